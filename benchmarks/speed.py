"""Time what a user waits for around the model: starting up, a one-shot request, and the turns of a long chat."""

import argparse
import itertools
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from dma_core import Agent, Session, load_settings, open_model
from dma_core.settings import borrowing
from dma_core.testing import ScratchHome
from dma_data.evaluation.reports import aligned

DMA = str(Path(sys.executable).with_name("dma"))
SETTINGS = load_settings()
NAMES = itertools.count(1000)


def request() -> str:
    return f"make a folder called Album{next(NAMES)}"


def new_home(folder: str, *, facts: bool) -> ScratchHome:
    home = ScratchHome(Path(tempfile.mkdtemp(dir=folder)))
    home.environ |= {"XDG_CACHE_HOME": str(SETTINGS.folders.cache.parent), "DMA_MODEL": SETTINGS.model}
    home.write(".config/dma/config.toml", "")
    home.write("notes.txt", "A note.\n")
    home.write("brain/memories/2025-01-06.txt", "[09:00] [fact:general] the spare key is with Mo\n" * facts)
    return home


def commands(folder: str, repeats: int) -> dict[str, list[float]]:
    bare, used = new_home(folder, facts=False), new_home(folder, facts=True)
    cases = {
        "Importing click, attrs and pluggy": (bare, lambda: [sys.executable, "-c", "import click, attrs, pluggy"]),
        "dma --help": (bare, lambda: [DMA, "--help"]),
        "dma call of read_file": (bare, lambda: [DMA, "call", '{"tool": "read_file", "path": "notes.txt"}']),
        "dma ask, with no facts in memory": (bare, lambda: [DMA, "ask", request()]),
        "dma ask, with facts to search by meaning": (used, lambda: [DMA, "ask", request()]),
    }
    times: dict[str, list[float]] = {name: [] for name in cases}
    for _ in range(repeats + 1):
        for name, (home, command) in cases.items():
            started = time.perf_counter()
            subprocess.run(command(), env=home.environ, cwd=home.path, input=b"", capture_output=True, check=True)
            times[name].append(time.perf_counter() - started)
    return {name: values[1:] for name, values in times.items()}  # The first round fills the caches.


def chat(folder: str, turns: int) -> list[tuple[float, int]]:
    """Give each turn's time, and the process's memory after it."""
    session = Session(borrowing(new_home(folder, facts=True).settings(), SETTINGS))
    agent, figures = Agent(open_model(SETTINGS), session), []
    session.warm_up()
    for _ in range(turns):
        agent.read_ahead()  # As the chat does while the user types.
        figures.append((agent.ask(request()).seconds, psutil.Process().memory_info().rss))
    agent.model.close()
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=9)
    parser.add_argument("--turns", type=int, default=0, help="also hold one chat of this many turns")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        times = commands(folder, arguments.repeats)
        chats = [chat(folder, 30) for _ in range(3)]
        times["The same request in an open chat"] = [seconds for held in chats for seconds, _ in held]
        times |= {f"Turn {turn} of a chat": [held[turn - 1][0] for held in chats] for turn in (1, 30)}
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
        long = chat(folder, arguments.turns) if arguments.turns else []
    span = min(50, len(long))
    for start in (0, len(long) - span) if long else ():
        part = long[start : start + span]
        name = f"Turns {start + 1} to {start + span} of a long chat, then at {part[-1][1] / 1e6:.0f} MB"
        times[name] = [seconds for seconds, _ in part]
    rows = [[name, f"{statistics.median(t):.3f}", f"{min(t):.3f} to {max(t):.3f}"] for name, t in times.items()]
    print(aligned([["", "Median, s", "Range"], *rows]), f"\nPeak memory in a chat, with recall: {peak / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
