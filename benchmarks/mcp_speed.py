"""Time requests that need no MCP server, with none set up and with ten. The target is at most 1.1 times as long.

The ten are the reference time, git and filesystem servers in turn. The requests are model-written.
"""

import argparse
import contextlib
import itertools
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from mcp_calls import furnished_home

from dma_core import Agent, Session, Settings, load_settings, open_model
from dma_core.settings import borrowing
from dma_core.testing import ScratchHome
from dma_data.evaluation.reports import aligned

DMA = str(Path(sys.executable).with_name("dma"))
REQUESTS = [
    "make a folder called Album{}",
    "what does plan.txt say?",
    "add {} eggs to my shopping list",
    "find my seeds file",
    "what is 15% of {}?",
    "copy seeds.txt to seeds{}.txt",
    "how much disk space is left?",
    "what's on my calendar tomorrow?",
    "write a note called idea{}.txt saying buy a rake",
]
COUNTS = (0, 10)
NUMBERS = itertools.count(10)


def home_with(count: int, folder: Path, settings: Settings) -> ScratchHome:
    home = furnished_home(folder / str(count), settings)
    home.write("shopping.txt", "milk\n")
    config = home.path / ".config/dma/mcp.json"
    reference = itertools.cycle(json.loads(config.read_text())["mcpServers"].items())
    servers = {f"{name}{number}": entry for number, (name, entry) in zip(range(count), reference, strict=False)}
    config.write_text(json.dumps({"mcpServers": servers}))
    if not servers:
        config.unlink()
    home.environ |= {"XDG_CACHE_HOME": str(settings.folders.cache.parent), "DMA_MODEL": settings.model}
    home.write(".config/dma/config.toml", f"threads = {settings.threads}\n")
    subprocess.run([DMA, "mcp", "list"], env=home.environ, capture_output=True, check=True)
    return home


def compared(label: str, repeats: int, seconds: Callable[[int, str], float]) -> list[str]:
    """Put each request to both homes in turn, after one that fills the caches."""
    times: dict[int, list[float]] = {count: [] for count in COUNTS}
    for template in [REQUESTS[0], *REQUESTS * repeats]:
        request = template.format(next(NUMBERS))
        for count in COUNTS:
            times[count].append(seconds(count, request))
    none, ten = (statistics.median(values[1:]) for values in times.values())
    return [label, f"{none:.3f}", f"{ten:.3f}", f"{ten / none:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    settings = load_settings(model=arguments.model)
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        homes = {count: home_with(count, Path(folder), settings) for count in COUNTS}

        def in_a_process(count: int, request: str) -> float:
            home, started = homes[count], time.perf_counter()
            command = [DMA, "ask", "--yes", request]
            subprocess.run(command, env=home.environ, cwd=home.path, input=b"", capture_output=True, check=True)
            return time.perf_counter() - started

        rows = [
            ["Median, s", "No server", "Ten", "Times as long"],
            compared("dma ask, with no facts", arguments.repeats, in_a_process),
        ]
        for home in homes.values():  # Recall then loads the embedder, with or without servers.
            home.write("brain/memories/2025-01-06.txt", "[09:00] [fact:general] the spare key is with Mo\n")
        rows.append(compared("dma ask, with a fact in memory", arguments.repeats, in_a_process))
        model = stack.enter_context(contextlib.closing(open_model(settings)))
        sessions = {n: stack.enter_context(Session(borrowing(homes[n].settings(), settings))) for n in COUNTS}

        def in_a_chat(count: int, request: str) -> float:
            agent = Agent(model, sessions[count])
            agent.session.reset()
            agent.session.warm_up()
            agent.read_ahead()  # As the chat does while the user types.
            return agent.ask(request, approve=True).seconds

        rows.append(compared("In an open chat", arguments.repeats, in_a_chat))
    print(aligned(rows))


if __name__ == "__main__":
    main()
