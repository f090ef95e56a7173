"""Settle the new time of something that is moved. What is not said stays as it was."""

from datetime import datetime

import attrs

from dma_tools_time.entries import Entry
from dma_tools_time.language import ENGLISH
from dma_tools_time.times.clocks import FIRST_LIKELY_HOUR, Clock
from dma_tools_time.times.days import Days
from dma_tools_time.times.phrases import read_phrase
from dma_tools_time.times.scanning import UnclearTime, duration_of, is_whole_days
from dma_tools_time.times.schedules import Schedule, checked, later, settled
from dma_tools_time.times.spelling import respelled

_HOW_TO_SAY = 'Say it like "3pm", "Friday" or "an hour later".'


def moved(entry: Entry, said: str, now: datetime) -> Entry:
    text = ENGLISH.pattern("around_a_new_time").sub(" ", respelled(said)).strip()
    try:
        shift = ENGLISH.pattern("shift").fullmatch(text)
        schedule = (
            _shifted(entry, shift["amounts"], shift["earlier"] is not None) if shift else _as_said(entry, text, now)
        )
        end = schedule.end or schedule.start + (entry.end - entry.start)
    except (OverflowError, ValueError):
        raise UnclearTime(f'"{said}" is too far off. When do you mean?') from None
    checked(schedule, said, now, lasts=not entry.is_reminder)
    return attrs.evolve(entry, start=schedule.start, end=end, all_day=schedule.all_day)


def _shifted(entry: Entry, amounts: str, earlier: bool) -> Schedule:
    distance = duration_of(amounts)
    if entry.all_day and not is_whole_days(distance):
        raise UnclearTime(f"It lasts all day. {_HOW_TO_SAY}")
    return Schedule(later(entry.start, -distance if earlier else distance), all_day=entry.all_day)


def _as_said(entry: Entry, text: str, now: datetime) -> Schedule:
    phrase = read_phrase(text, now.date(), has_ranges=not entry.is_reminder)
    if phrase.rest or phrase.bound or phrase.repeat or not (phrase.days or phrase.delay or phrase.has_time_of_day):
        raise UnclearTime(f"To when? {_HOW_TO_SAY}")
    if not (phrase.days or phrase.delay):
        phrase.days = Days(entry.start.date(), entry.start.date())
    elif phrase.days and not phrase.days.as_a_whole:
        phrase.days = _on_its_weekday(phrase.days, entry)
    if phrase.clock and not phrase.clock.is_sure and phrase.clock.hour % 12 >= FIRST_LIKELY_HOUR and not entry.all_day:
        old = entry.start - entry.start.replace(hour=0, minute=0)
        nearest = min(phrase.clock.readings(), key=lambda reading: abs(reading - old))
        phrase.clock = Clock(0, nearest)
    new = settled(phrase, now, lasts=True)
    if new.all_day and not entry.all_day:
        return Schedule(datetime.combine(new.start.date(), entry.start.time()))
    if entry.all_day and not new.all_day:
        return attrs.evolve(new, end=new.end or later(new.start, duration_of("1 hour")))
    keeps_its_length = new.all_day and not (phrase.length or (phrase.days and phrase.days.as_a_whole))
    return attrs.evolve(new, end=None) if keeps_its_length else new


def _on_its_weekday(days: Days, entry: Entry) -> Days:
    """Of "next week", take the weekday that it has now."""
    every = map(days.first.fromordinal, range(days.first.toordinal(), days.last.toordinal() + 1))
    same = [day for day in every if day.weekday() == entry.start.weekday()]
    return Days(same[0], same[0]) if len(same) == 1 and days.first != days.last else days
