"""Run model-written everyday requests through a real model in a scratch home, and judge them by outcome."""

import argparse
import os
import re
import statistics
import tempfile
import tomllib
from pathlib import Path

import attrs

from dma_core import Agent, Session, open_model
from dma_core.settings import Folders
from dma_core.testing import ScratchHome


def furnish(home: ScratchHome, suite: dict) -> None:
    """Create the suite's files, and applications that only record how they were started."""
    for name, content in suite["files"].items():
        home.write(name, content)
    launcher = home.write(".launcher", '#!/bin/sh\necho "$@" >> "$HOME/.launched"\nsleep 1\n')
    launcher.chmod(0o755)
    for name, keys in suite.get("apps", {}).items():
        entry = f"[Desktop Entry]\nType=Application\nName={name}\nExec={launcher} {name} %U\n{keys}\n"
        home.write(f".local/share/applications/{name.lower()}.desktop", entry)
    home.environ |= {"DISPLAY": ":stub", "XDG_DATA_DIRS": str(home.path / ".none")}


def visible_files(home: Path) -> dict[str, bytes]:
    paths = (path.relative_to(home) for path in home.rglob("*") if path.is_file())
    return {str(p): (home / p).read_bytes() for p in paths if p.parts[0][0] != "." and p.parts[0] != "brain"}


def faults(case: dict, home: Path, before: dict[str, bytes], answer: str, calls: int) -> list[str]:
    """List how the outcome differs from what the case expects. Any change that it does not expect is a fault."""
    found = [f"answer lacks {text}" for text in case.get("answer", []) if not re.search(text, answer, re.IGNORECASE)]
    expected = set()
    for glob, text in case.get("files", {}).items():
        paths = [path for path in home.glob(glob) if path.is_dir() or re.search(text, path.read_text(), re.I | re.S)]
        expected |= {str(path.relative_to(home)) for path in paths}
        found += [] if paths else [f"no {glob} with {text}"]
    found += [f"{name} is still there" for name in case.get("gone", []) if (home / name).exists()]
    after = visible_files(home)
    changed = {name for name in before | after if before.get(name) != after.get(name)}
    found += [f"changed {name}" for name in sorted(changed - expected - set(case.get("gone", [])))]
    if (home / ".launched").exists() and ".launched" not in expected:
        found.append("launched something")
    return found + ["called a tool"] * bool(case.get("no_call") and calls)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path, nargs="?", default=Path(__file__).with_name("everyday.toml"))
    parser.add_argument("--model", default="")
    parser.add_argument("--only", default="", help="a regular expression that requests must match")
    arguments = parser.parse_args()
    suite = tomllib.loads(arguments.suite.read_text())
    model, outcomes = None, []
    for case in (case for case in suite["case"] if re.search(arguments.only, case["request"])):
        with tempfile.TemporaryDirectory() as folder:
            home = ScratchHome(Path(folder))
            furnish(home, suite)
            # The closed port keeps a stray web search on this machine.
            home.environ["DMA_WEB_SEARCH_URL"] = "http://127.0.0.1:9"
            options = {"web": {"wikipedia_url": "http://127.0.0.1:9"}}
            settings = home.settings(
                model=arguments.model or os.environ.get("DMA_MODEL"), embeddings=True, options=options
            )
            settings = attrs.evolve(settings, folders=attrs.evolve(settings.folders, cache=Folders.current().cache))
            model = model or open_model(settings)
            before = visible_files(home.path)
            done = Agent(model, Session(settings)).ask(case["request"])
            wrong = faults(case, home.path, before, done.answer, len(done.steps))
        outcomes.append((not wrong, done.seconds))
        print(f"{'WRONG' if wrong else 'right'} {done.seconds:5.1f} s  {case['request']}", flush=True)
        if wrong:
            print(*(f"        {step.call.tool} {dict(step.call.args)}" for step in done.steps), sep="\n")
            print(f"        {done.answer[:300]!r}\n        {'; '.join(wrong)}")
    right, seconds = zip(*outcomes, strict=True)
    print(f"{sum(right)} of {len(right)} right; median {statistics.median(seconds):.1f} s")


if __name__ == "__main__":
    main()
