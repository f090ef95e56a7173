"""One time of an event or a reminder, and how it is put into words."""

import itertools
from collections.abc import Sequence
from datetime import date, datetime, timedelta

import attrs

from dma_tools_time.times.wording import day_text, days_away, moment_text, time_away, time_text

_MOST_LISTED = 12


@attrs.frozen
class Entry:
    title: str
    start: datetime
    end: datetime
    all_day: bool = False
    place: str = attrs.field(default="", eq=False)
    note: str = attrs.field(default="", eq=False)
    """What follows it in brackets, such as how it repeats."""
    is_reminder: bool = False
    foreign: bool = attrs.field(default=False, eq=False)
    uid: str = attrs.field(default="", eq=False)
    repeats: bool = attrs.field(default=False, eq=False)

    @property
    def last_day(self) -> date:
        return max(self.start, self.end - timedelta(seconds=1)).date()

    def when(self) -> str:
        """Give its days and times in full."""
        if self.all_day:
            several = self.last_day > self.start.date()
            return f"{day_text(self.start)} to {day_text(self.last_day)}" if several else day_text(self.start)
        return f"{moment_text(self.start)}{self._until()}"

    def sentence(self, now: datetime) -> str:
        """Say when it is, how far off, and where."""
        if self.start <= now < self.end:
            away = "today" if self.all_day and self.start.date() == now.date() else "on now"
        else:
            away = days_away(self.start.date(), now.date()) if self.all_day else time_away(self.start, now)
        return f"{self._name()}: {self.when()} ({away}){self._more()}"

    def line(self) -> str:
        """Give it as it stands under its day."""
        if not self.all_day:
            return f"{time_text(self.start)}{self._until()} {self._name()}{self._more()}"
        until = f" until {day_text(self.last_day)}" if self.last_day > self.start.date() else ""
        return f"All day{until}: {self._name()}{self._more()}"

    def _name(self) -> str:
        return f'Reminder "{self.title}"' if self.is_reminder else self.title

    def _until(self) -> str:
        if self.end <= self.start:
            return ""
        return f"-{time_text(self.end)}" if self.last_day == self.start.date() else f" until {moment_text(self.end)}"

    def _more(self) -> str:
        return (f", at {self.place}" if self.place else "") + (f" ({self.note})" if self.note else "")


def in_order(entries: Sequence[Entry]) -> list[Entry]:
    """Sort by time, and give once what stands in several calendars."""
    return sorted(dict.fromkeys(entries), key=lambda entry: (entry.start, not entry.all_day, entry.title))


def by_day(entries: Sequence[Entry], today: date) -> list[str]:
    """List entries that are in order under the days on which they start."""
    lines = []
    for day, own in itertools.groupby(entries[:_MOST_LISTED], key=lambda entry: entry.start.date()):
        lines += [f"{day_text(day)} ({days_away(day, today)}):", *(f"  {entry.line()}" for entry in own)]
    return lines + _left_out(entries)


def as_sentences(entries: Sequence[Entry], now: datetime) -> list[str]:
    return [entry.sentence(now) for entry in entries[:_MOST_LISTED]] + _left_out(entries)


def _left_out(entries: Sequence[Entry]) -> list[str]:
    rest = entries[_MOST_LISTED:]
    return [f"… and more, from {day_text(rest[0].start)} on. Ask about fewer days."] if rest else []
