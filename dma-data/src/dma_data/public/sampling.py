"""Draw an even sample of the datasets' training requests, and make rows of it."""

import itertools
import random
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from dma_core.lab import Message, Row, words
from dma_data.public.labels import load_labels
from dma_data.public.splits import Request, read_split
from dma_data.validation import overlaps, shingles

# Home Assistant's slots are values and not the words that were said, which is right only for other languages.
_LANGUAGES = {"clinc150": ["en"], "hwu64": ["en"], "home-assistant": ["de", "es", "fr", "it", "pt", "pt-br"]}
_MOST_ROWS = {"refusal": 1100, "chat": 330, "web": 550, "other languages": 350, "other tools": 1150}


def public_rows(
    folder: Path, seed: int, tools: Collection[str], taught: Sequence[str], held_out: Sequence[str]
) -> list[Row]:
    """Draw rows for these tools. None repeats a request of `taught`, or is worded like one of `held_out`."""
    seen = {tuple(words(request)) for request in taught}
    groups: dict[str, dict[str, list[Row]]] = {group: defaultdict(list) for group in _MOST_ROWS}
    for request, row in _labelled(folder):
        wording = tuple(words(request.text))
        if wording not in seen and all(call.tool in tools for _, call, _ in row.calls()):
            seen.add(wording)
            groups[_group(row.extra["skill"], request.language)][request.intent].append(row)
    probes = list(map(shingles, held_out))
    drawn: list[Row] = []
    for name, by_intent in groups.items():
        fresh = (row for row in _in_turns(by_intent, seed) if not overlaps(row.request, probes))
        drawn += itertools.islice(fresh, _MOST_ROWS[name])
    random.Random(seed).shuffle(drawn)
    return drawn


def _labelled(folder: Path) -> Iterator[tuple[Request, Row]]:
    """Give each training request that a label fits, with its row."""
    for dataset, labels in load_labels().items():
        for request in read_split(folder, dataset, "train"):
            if request.language not in _LANGUAGES[dataset]:
                continue
            for label in labels:
                if reply := label.reply(request):
                    yield (
                        request,
                        Row([Message("user", request.text), reply], {"skill": label.skill, "source": dataset}),
                    )
                    break


def _group(skill: str, language: str) -> str:
    if language != "en":
        return "other languages"
    return skill if skill in _MOST_ROWS else "other tools"


def _in_turns(by_intent: Mapping[str, Sequence[Row]], seed: int) -> list[Row]:
    """Shuffle each intent's rows, and then take one of each intent in turn."""
    shuffled = [random.Random(f"{seed} {intent}").sample(own, len(own)) for intent, own in by_intent.items()]
    return [row for lap in itertools.zip_longest(*shuffled) for row in lap if row]
