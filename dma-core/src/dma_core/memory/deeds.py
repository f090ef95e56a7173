"""What DMA itself did: its receipts and failures in the log, and each file's change in the undo journal."""

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from dma_core.files.journal import Journal
from dma_core.files.paths import shown
from dma_core.files.undo_records import Step, is_trashing
from dma_core.language.dates import find_period
from dma_core.language.pack import ENGLISH
from dma_core.language.words import forms_of, listed_stems, stem, stems, topic_of
from dma_core.memory.fitting import has_word
from dma_core.memory.log import FAILED, OUTCOME
from dma_core.memory.tiers import Entry
from dma_core.settings import Folders

if TYPE_CHECKING:
    from dma_core.memory.index import Index

_REQUESTS_READ = 1000
_MOST_LISTED = 8
_LEAST_SHARE = 0.6
"""The share of the words for a thing that a deed must have."""


def find_deeds(question: str, index: "Index", folders: Folders, today: date) -> list[Entry]:
    """List what last happened to the thing that a question names, or all that was done if it names none."""
    period = find_period(question, today)
    said = topic_of(period.rest if period else question)
    verbs = [word for word in said if ENGLISH.pattern("deed_verb").match(word) or word in ENGLISH.words("actions_done")]
    if named := ENGLISH.pattern("thing_named_as_a_deed").search(question):
        verbs = [word for word in verbs if word != named["thing"].casefold()]
    thing = [word for word in said if word not in verbs and stem(word) not in listed_stems("around_a_deed")]
    deeds = _all_deeds(index, folders)
    if period:
        deeds = [deed for deed in deeds if str(period.first) <= deed.date <= str(period.last)]
    if not thing:
        deeds = [deed for deed in deeds if _is_of_kind(deed, verbs)]
        asks_of_one = not period and ENGLISH.pattern("refers_back").search(question)
        return _newest_request(deeds) if asks_of_one else deeds[:_MOST_LISTED]
    shares = [sum(has_word(deed.body, word) for word in thing) / len(thing) for deed in deeds]
    best = max([_LEAST_SHARE, *shares])
    return _newest_request([deed for deed, share in zip(deeds, shares, strict=True) if share == best])


def _all_deeds(index: "Index", folders: Folders) -> list[Entry]:
    """List the newest first. A step of the journal is left out if a receipt of its day names the same files."""
    logged = [entry for entry in index.entries_of_kind("asked", _REQUESTS_READ) if OUTCOME in entry.body]
    deeds = list(logged)
    for moment, steps in Journal(folders).history():
        day, time = f"{moment:%Y-%m-%d}", f"{moment:%H:%M}"
        receipts = [entry.body.partition(OUTCOME)[2] for entry in logged if entry.date == day and not _failed(entry)]
        for sentence, paths in _in_words(steps, folders.home):
            if not any(all(path in receipt for path in paths) for receipt in receipts):
                deeds.append(Entry(f"[done] {sentence}", day, time))
    return sorted(deeds, key=lambda deed: (deed.date, deed.time), reverse=True)


def _in_words(steps: Sequence[Step], home: Path) -> Iterator[tuple[str, list[str]]]:
    """Word each step, and give the paths that the sentence has."""
    for step in steps:
        path = shown(Path(step["path"]), home)
        origin = shown(Path(step.get("source") or step.get("original") or step["path"]), home)
        if is_trashing(step):
            yield f"Moved {origin} to the trash.", [origin]
        elif origin != path:
            yield f"{'Moved' if 'source' in step else 'Copied'} {origin} to {path}.", [origin, path]
        elif step["kind"] == "create":
            yield f"{'Restored' if 'restored' in step else 'Created'} {path}.", [path]
        else:
            yield f"Changed {path}.", [path]


def _is_of_kind(deed: Entry, verbs: Sequence[str]) -> bool:
    asked = {form for verb in verbs for form in forms_of(stem(verb))}
    kinds = [told for told, others in ENGLISH.table("deeds").items() if asked.intersection(stems(others))]
    return not kinds or any(has_word(deed.body, word) for word in " ".join([*kinds, *verbs]).split())


def _newest_request(deeds: Sequence[Entry]) -> list[Entry]:
    """Give the newest deed, with the other steps of its minute. After a failure, add the last that went well."""
    if not deeds:
        return []
    newest = deeds[0]
    if _failed(newest):
        return [newest, *_newest_request([deed for deed in deeds if not _failed(deed)])]
    same_minute = [deed for deed in deeds[1:] if (deed.date, deed.time) == (newest.date, newest.time)]
    return [newest, *(deed for deed in same_minute if deed.kind == "done")][:_MOST_LISTED]


def _failed(deed: Entry) -> bool:
    return OUTCOME + FAILED in deed.body
