"""Documents that differ only in their dates and figures, as bills and payslips do."""

import functools
import sqlite3
from collections.abc import Collection, Iterable, Sequence
from datetime import date

from dma_core import Context
from dma_core.text import ENGLISH, words
from dma_tools_docs.documents import store
from dma_tools_docs.documents.contents import spelled
from dma_tools_docs.documents.dating import Timing, day_of
from dma_tools_docs.documents.matching import Term, sections_with
from dma_tools_docs.documents.store import SPAN, Indexed

_ALIKE = 0.6
_LONGEST_SERIES = 300


@functools.lru_cache(maxsize=1024)
def shape(text: str) -> frozenset[str]:
    """Give a text's words without its dates and figures."""
    months, weekdays = ENGLISH.table("months"), ENGLISH.table("weekdays")
    return frozenset(word for word in words(text) if word.isalpha() and word not in months and word not in weekdays)


def likeness(one: str, other: str) -> float:
    first, second = shape(one), shape(other)
    return len(first & second) / len(first | second) if first and second else 0


def are_alike(one: Indexed, other: Indexed) -> bool:
    if one.opening and other.opening:
        return likeness(one.opening, other.opening) >= _ALIKE
    return likeness(one.path.name, other.path.name) == 1


def series_of(db: sqlite3.Connection, file: Indexed, terms: Collection[Term]) -> list[Indexed]:
    """Give a file, and those like it that have all of the words that it has."""
    sections = sections_with(db, " ".join(sorted(shape(file.opening))), _LONGEST_SERIES)
    needed = [term for term in terms if not term.stem.isdigit()]
    numbers = {section // SPAN for section in sections} - {file.id}
    sharing = sorted(number for number in numbers if all(term.is_shared(file.id, number) for term in needed))
    return [file, *(other for other in store.files(db, sharing).values() if are_alike(file, other))]


def dated(file: Indexed, context: Context) -> date:
    locale = next(filter(None, map(context.environ.get, ("LC_ALL", "LC_TIME", "LANG"))), "")
    return day_of(file.path.stem, file.opening, file.modified, locale)


def in_order(files: Iterable[Indexed], timing: Timing, context: Context) -> list[Indexed]:
    """Keep the files of the time that was asked for, the newest first unless the oldest was."""
    days = {file: dated(file, context) for file in files}
    fitting = [file for file, day in days.items() if timing.holds(day)]
    fitting.sort(key=lambda file: (days[file], file.saved, file.path))
    if timing.order == "previous" and len(fitting) > 1:
        fitting.pop()
    return fitting if timing.order == "oldest" else fitting[::-1]


def of_the_time(files: Sequence[Indexed], timing: Timing, context: Context) -> list[Indexed]:
    """Keep the files that are of the time by their name, or else by their date, or else that speak of it."""
    every = in_order(files, Timing("", timing.order), context)
    if not timing.first:
        return every
    said = set(words(timing.said)) - set(ENGLISH.words("stop_words"))
    by_name = [file for file in every if said <= set(words(spelled(file.path.stem)))]
    return by_name or in_order(files, timing, context) or [f for f in every if said <= set(words(f.opening))]
