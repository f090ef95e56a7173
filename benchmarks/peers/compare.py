"""Run DMA beside its peers: one base model, quantization, server, machine and set of tasks. See `nox -s bench`.

Contenders take turns, a whole chat at a time, since the server has one prompt cache. The order rotates each round.
"""

import argparse
import json
import math
import re
import select
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
from server import serving, unload
from tasks import floor, furnish

from dma_core import load_settings
from dma_core.models import catalog
from dma_core.testing import ScratchHome
from dma_data.evaluation.reports import aligned

FLOOR = "The floor"
CONTENDERS = {
    "Ollama chat loop": ("ollama_loop", "stock:latest"),
    "smolagents": ("smolagents", "stock:latest"),
    "llm": ("llm", "stock:latest"),
    "DMA, stock, Ollama": ("dma", "stock:latest"),
    "DMA, tuned, Ollama": ("dma", "tuned:latest"),
    "DMA, tuned, embedded": ("dma", ""),
}


def peak_memory(*processes: psutil.Process) -> int:
    statuses = (Path(f"/proc/{process.pid}/status").read_text() for process in processes)
    return sum(int(found[1]) * 1024 for status in statuses if (found := re.search(r"VmHWM:\s*(\d+)", status)))


def chat(name: str, number: int, options: argparse.Namespace, tuned: Path, host: str, server: int) -> dict:
    """Hold one chat, from a cold prompt cache. A request that outlasts the patience ends it, and the rest fail."""
    kind, model = CONTENDERS[name]
    unload(host)
    with tempfile.TemporaryDirectory() as folder:
        home = ScratchHome(Path(folder))
        tasks = furnish(home, number)
        command = [sys.executable if kind == "dma" else options.python, Path(__file__).with_name("contenders.py")]
        env, pipes = home.environ | {"OLLAMA_HOST": host}, {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([*command, kind, model or tuned], env=env, cwd=folder, text=True, **pipes) as worker:
            replies = []
            for task in tasks:
                print(task.request, file=worker.stdin, flush=True)
                if not select.select([worker.stdout], [], [], options.patience)[0]:
                    break
                reply = json.loads(worker.stdout.readline())
                replies.append(reply | {"right": task.succeeded(reply["answer"])})
            replies += [{"seconds": math.inf, "right": False}] * (len(tasks) - len(replies))
            served = [psutil.Process(server), *psutil.Process(server).children()] if model else []
            memory = peak_memory(psutil.Process(worker.pid), *served)
            worker.kill()
    return {"replies": replies, "memory": memory}


def spread(values: list[float]) -> str:
    text = f"{statistics.median(values):.2f} ({min(values):.2f} to {max(values):.2f})"
    return "unfinished" if min(values) == math.inf else text.replace("inf", "unfinished")


def table(chats: dict[str, list[dict]]) -> str:
    rows = [["", "First request, cold, s", "Later requests, s", "Times the floor", "Right", "Peak GB"]]
    floors = [reply["seconds"] for held in chats[FLOOR] for reply in held["replies"][1:]]
    for name, held in chats.items():
        cold = [one["replies"][0]["seconds"] for one in held]
        warm = [reply["seconds"] for one in held for reply in one["replies"][1:]]
        if name == FLOOR:
            rows.append([name, "", spread(warm), "1", "", ""])
        elif held:
            right = [reply["right"] for one in held for reply in one["replies"]]
            ratio = statistics.median(seconds / least for seconds, least in zip(warm, floors, strict=True))
            memory = max(one["memory"] for one in held) / 1e9
            rows.append(
                [
                    name,
                    spread(cold),
                    spread(warm),
                    f"{ratio:.2f}".replace("inf", ""),
                    f"{sum(right)} of {len(right)}",
                    f"{memory:.1f}",
                ]
            )
    return aligned(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="the Python of an environment with the peers, core and the tool plugins")
    parser.add_argument("--size", choices=["360m", "1.7b"], default="360m")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--patience", type=float, default=600, help="the most seconds to wait for a request")
    parser.add_argument("--without", action="append", default=[], choices=CONTENDERS, metavar="CONTENDER")
    arguments = parser.parse_args()
    stock, tuned = (catalog.pull(load_settings(model=f"{kind}-{arguments.size}")) for kind in ("smollm2", "dma"))
    names = [name for name in CONTENDERS if name not in arguments.without]
    chats: dict[str, list[dict]] = {name: [] for name in (*names, FLOOR)}
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder), {"stock": stock, "tuned": tuned}) as server:
        for number in range(arguments.rounds):
            for name in names[2 * number % len(names) :] + names[: 2 * number % len(names)]:
                chats[name].append(held := chat(name, number, arguments, tuned, *server))
                print(name, json.dumps(held), file=sys.stderr, flush=True)
            times = floor(stock, furnish(ScratchHome(Path(folder, str(number))), number))
            chats[FLOOR].append({"replies": [{"seconds": seconds} for seconds in times]})
    print(table(chats))


if __name__ == "__main__":
    main()
