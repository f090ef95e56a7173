"""Evidence recall@10 on LoCoMo: each turn is one log line, and categories 1 to 4 are asked."""

import argparse
import json
import re
import statistics
import sys
import tempfile
from collections import defaultdict
from datetime import datetime
from pathlib import Path

import attrs

from dma_core import Session
from dma_core.settings import Folders
from dma_core.testing import ScratchHome

DATA = Path(__file__).resolve().parents[2] / "shared/data/locomo/locomo5.json"


def write_log(home: ScratchHome, conversation: dict) -> dict[str, tuple[str, str]]:
    """Write a conversation as a hand-made log, and give each turn's date and text."""
    turns, days = {}, defaultdict(list)
    for key, session in conversation.items():
        if re.fullmatch(r"session_\d+", key):
            moment = datetime.strptime(conversation[f"{key}_date_time"], "%I:%M %p on %d %B, %Y")
            for turn in session:
                text = " ".join(f"{turn['speaker']}: {turn['text']}".split())
                turns[turn["dia_id"]] = (f"{moment:%Y-%m-%d}", text)
                days[f"{moment:%Y-%m-%d}"].append(f"[{moment:%H:%M}] {text}\n")
    for day, lines in days.items():
        home.write(f"brain/memories/{day}.txt", "".join(lines))
    return turns


def recalls(sample: dict, folder: Path, *, embeddings: bool) -> list[float]:
    """Give, for each question, the share of its evidence among the first ten entries."""
    home = ScratchHome(folder)
    turns = write_log(home, sample["conversation"])
    settings = home.settings(embeddings=embeddings)
    settings = attrs.evolve(settings, folders=attrs.evolve(settings.folders, cache=Folders.current().cache))
    memory, shares = Session(settings).memory, []
    for question in sample["qa"]:
        evidence = {name for name in re.findall(r"D\d+:\d+", " ".join(question["evidence"])) if name in turns}
        if question["category"] != 5 and evidence:
            found = {(entry.date, entry.text) for entry in memory.search(question["question"], 10)}
            shares.append(statistics.mean(turns[name] in found for name in evidence))
    return shares


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words-only", action="store_true", help="leave the embeddings out")
    words_only = parser.parse_args().words_only
    if not DATA.exists():
        sys.exit(f"Skipped: {DATA} is absent.")
    every = []
    for sample in json.loads(DATA.read_bytes()):
        with tempfile.TemporaryDirectory() as folder:
            shares = recalls(sample, Path(folder), embeddings=not words_only)
        print(f"{sample['sample_id']}: {statistics.mean(shares):.1%} of {len(shares)} questions")
        every += shares
    print(f"all: {statistics.mean(every):.1%} of {len(every)} questions")


if __name__ == "__main__":
    main()
