"""The events of all the calendars in the home, by time and by subject."""

import os
from datetime import datetime, timedelta
from pathlib import Path

import attrs

from dma_core import Context
from dma_core.text import stems
from dma_tools_time.books.finding import CALENDARS
from dma_tools_time.books.series import Damaged, read_calendar, times_of
from dma_tools_time.books.shelf import open_shelf
from dma_tools_time.entries import Entry, in_order
from dma_tools_time.subjects import Subject
from dma_tools_time.times.days import Days
from dma_tools_time.times.schedules import Schedule
from dma_tools_time.times.spans import Span

_ZONES_APART = timedelta(2)
"""The index has each event's days in its own time zone."""
_LOOKING_BACK = timedelta(400)
_EARLIEST = datetime(1971, 1, 1)
_MOST_PARSED = 20
"""Of the events that are wholly ahead, or over, only the nearest are parsed."""
_ANYTHING = Subject(frozenset(), frozenset())


@attrs.frozen
class _Series:
    uid: str
    row: int
    path: bytes
    first: str
    last: str


class Calendar:
    """All the calendars as one. Of an event that several hold, the latest version counts."""

    def __init__(self, context: Context, *, in_passing: bool = False, with_downloads: bool = True) -> None:
        self._context, self._with_downloads = context, with_downloads
        self._index = open_shelf(CALENDARS, read_calendar, context, in_passing=in_passing)

    @property
    def exists(self) -> bool:
        return self._index is not None

    def within(self, span: Span, subject: Subject = _ANYTHING) -> list[Entry]:
        return in_order(self._during(span, subject))

    def _during(self, span: Span, subject: Subject) -> list[Entry]:
        first, last = f"{span.start - _ZONES_APART:%Y%m%d}", f"{span.end + _ZONES_APART:%Y%m%d}"
        near = [series for series in self._about(subject) if series.first <= last and series.last >= first]
        entries = [entry for series in near for entry in self._times(series, span.start, span.end)]
        return [entry for entry in entries if span.meets(entry.start, entry.end)]

    def coming(self, subject: Subject) -> list[Entry]:
        """Give the next time of each event that fits."""
        now = self._context.now
        _, under_way, ahead = self._by_now(subject)
        near = under_way + sorted(ahead, key=lambda series: series.first)[:_MOST_PARSED]
        return in_order([entry for series in near for entry in self._times(series, now, None)])

    def last(self, subject: Subject) -> list[Entry]:
        """Give the latest time that is over, if there is one."""
        now = self._context.now
        over, under_way, _ = self._by_now(subject)
        entries = [entry for series in under_way for entry in self._times(series, now - _LOOKING_BACK, now)]
        for series in sorted(over, key=lambda series: series.last)[-_MOST_PARSED:]:
            entries += self._times(series, _EARLIEST, now)
        return in_order([entry for entry in entries if entry.end <= now])[-1:]

    def copies_of(self, entry: Entry) -> dict[Path, list[Entry]]:
        """Give each file that has this event, with the event under each UID that it has there."""
        span, copies = Span(entry.start, max(entry.end, entry.start + timedelta(minutes=1))), dict[Path, list[Entry]]()
        for uid in {own.uid for own in self._during(span, _ANYTHING) if own == entry}:
            for path in self._paths("SELECT path FROM items WHERE uid = ?", uid):
                copies[path] = [*copies.get(path, []), attrs.evolve(entry, uid=uid)]
        return copies

    def _paths(self, query: str, *values: str) -> list[Path]:
        paths = [Path(os.fsdecode(path)) for (path,) in self._index.rows(query, values)] if self._index else []
        return [path for path in paths if self._with_downloads or not self._context.is_foreign(path)]

    def _by_now(self, subject: Subject) -> tuple[list[_Series], list[_Series], list[_Series]]:
        """Part the events that fit into those that are over, those that may be under way, and those ahead."""
        before, after = (f"{self._context.now + side * _ZONES_APART:%Y%m%d}" for side in (-1, 1))
        found = self._about(subject)
        return (
            [series for series in found if series.last < before],
            [series for series in found if series.first <= after and series.last >= before],
            [series for series in found if series.first > after],
        )

    def _about(self, subject: Subject) -> list[_Series]:
        if not self._index:
            return []
        if subject.telling:  # Most questions have a word that no event has.
            every_word = self._index.rows("SELECT group_concat(words, ' ') FROM items")[0][0] or ""
            if not subject.fit(set(every_word.split())):
                return []
        query = "SELECT uid, words, items.rowid, path, first, last FROM items JOIN files USING (path)"
        rows = self._index.rows(f"{query} ORDER BY version, stamp")
        if not self._with_downloads:
            own = set(map(os.fsencode, self._paths("SELECT path FROM files")))
            rows = [row for row in rows if row[3] in own]
        latest = {uid: row for uid, *row in rows}
        return [_Series(uid, *row) for uid, (words, *row) in latest.items() if subject.fit(set(words.split()))]

    def _times(self, series: _Series, start: datetime, end: datetime | None) -> list[Entry]:
        assert self._index
        context, path = self._context, Path(os.fsdecode(series.path))
        rows = self._index.rows(
            "SELECT head, text FROM items JOIN files USING (path) WHERE items.rowid = ?", (series.row,)
        )
        try:
            entries = times_of(rows[0][0], rows[0][1], start, end) if rows and context.may_read(path) else []
        except Damaged:
            context.caveat(f"Left out a damaged event of {context.show(path)}.")
            return []
        entries = [attrs.evolve(entry, uid=series.uid) for entry in entries]
        if context.is_foreign(path):  # It may be an invitation that was never accepted.
            return [attrs.evolve(entry, note=f"in {context.show(path)}", foreign=True) for entry in entries]
        return entries


def best_first(entries: list[Entry], subject: Subject) -> list[Entry]:
    """Keep the order of time, but put "Piano lesson" before "Piano practice" where a lesson was asked for."""
    return sorted(entries, key=lambda entry: fit_of(entry, subject), reverse=True)


def fit_of(entry: Entry, subject: Subject) -> tuple[int, bool]:
    """Say how well an event has a description's telling words, and whether it has its word for the kind."""
    known = set(stems(f"{entry.title} {entry.place}"))
    return subject.fit(known), bool(subject.kinds & known)


def schedule_of_event(words: str, days: Days | None, context: Context) -> Schedule | None:
    """Give the next event that some words describe, for a time such as "an hour before the dentist"."""
    subject, calendar = Subject.of(words), Calendar(context)
    if not (subject.telling or subject.kinds):
        return None
    entries = calendar.within(Span.of_days(days.first, days.last), subject) if days else calendar.coming(subject)
    entry = next(iter(best_first(entries, subject)), None)
    return Schedule(entry.start, entry.end, entry.all_day) if entry else None
