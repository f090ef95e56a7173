"""The time of day that a text names, which is counted from midnight."""

import re
from datetime import timedelta

import attrs

from dma_tools_time.language import ENGLISH
from dma_tools_time.times.scanning import Scanner, UnclearTime

HALF_DAY = timedelta(hours=12)
FIRST_LIKELY_HOUR = 7
"""A bare hour before this one is in the afternoon: people meet at 3, and at 9."""


@attrs.frozen
class Clock:
    """A time as it was said. Unless it `is_sure`, the hour may be meant for either half of the day."""

    hour: int
    past: timedelta = timedelta()
    """How long after the hour. It is negative for "ten to"."""
    is_sure: bool = True

    def readings(self) -> list[timedelta]:
        """Give each time that may be meant, the likelier first."""
        if self.is_sure:
            return [timedelta(hours=self.hour) + self.past]
        early = timedelta(hours=self.hour % 12) + self.past
        return [early, early + HALF_DAY] if self.hour % 12 >= FIRST_LIKELY_HOUR else [early + HALF_DAY, early]

    def within(self, part: str) -> "Clock":
        """Settle the half of the day by a word such as "evening". "Tonight at 1" is after midnight."""
        first, _, last = ENGLISH.table("parts_of_day")[part]
        step = 24 if self.is_sure else 12
        hour = next((hour for hour in range(self.hour % step, 30, step) if first <= hour <= last), None)
        return self if hour is None else Clock(hour, self.past)


def take_minutes_from_hour(scanner: Scanner, *, has_ranges: bool) -> Clock | None:
    """Take a time such as "20 minutes past 3". Where a range may be meant, "10 to 12" is left for one."""
    found = scanner.take("minutes_from_hour") or (None if has_ranges else scanner.take("short_minutes_to"))
    if not found:
        return None
    return _clock(found, timedelta(minutes=int(found["minutes"]) * (-1 if found["to"] else 1)), in_digits=False)


def take_clock(scanner: Scanner) -> Clock | None:
    found = scanner.take("clock")
    if not found:
        return None
    return _clock(found, timedelta(minutes=int(found["minute"] or 0), seconds=int(found["second"] or 0)))


def take_range(scanner: Scanner) -> tuple[Clock, Clock] | None:
    """Take a start and an end. In "3 to 5pm", the end settles the start."""
    found = scanner.take("clock_range")
    if not found:
        return None
    start, end = take_clock(Scanner(found["start"])), take_clock(Scanner(found["end"]))
    assert start
    assert end
    if end.is_sure and not start.is_sure:
        latest = max((time for time in start.readings() if time < end.readings()[0]), default=max(start.readings()))
        start = Clock(0, latest)
    return start, end


def _clock(found: re.Match[str], past: timedelta, *, in_digits: bool = True) -> Clock:
    if found["named"]:
        return Clock(ENGLISH.table("named_hours")[found["named"]], past)
    hour = int(found["hour"])
    if hour > 24 or (hour > 12 and found["half"] == "a"):
        raise UnclearTime(f'"{found[0]}" is no time of day. At what time do you mean?')
    if found["half"]:
        return Clock(hour % 12 + (12 if found["half"] == "p" else 0), past)
    return Clock(hour, past, is_sure=hour > 12 or hour == 0 or (in_digits and found["hour"].startswith("0")))
