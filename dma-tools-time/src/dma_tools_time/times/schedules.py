"""Settle when a reminder or an event is to be, or ask."""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta

import attrs
from dateutil.relativedelta import relativedelta

from dma_tools_time.language import ENGLISH
from dma_tools_time.times.clocks import Clock
from dma_tools_time.times.days import Days
from dma_tools_time.times.phrases import Phrase, read_phrase
from dma_tools_time.times.repeats import Repeat
from dma_tools_time.times.scanning import UnclearTime, duration_of, is_whole_days
from dma_tools_time.times.spelling import respelled
from dma_tools_time.times.wording import day_text, moment_text

_SMALL_HOURS, _STAYING_UP = 5, timedelta(hours=3)
"""A bare hour is not taken for one of the small hours, unless that is this near."""
_LAST_YEAR = 2200
HOW_TO_SAY = 'Say it like "in 20 minutes", "Friday at 3pm" or "every Monday at 9".'


@attrs.frozen
class Schedule:
    """Times are on the local clock. One of `all_day` runs from midnight to the midnight after its last day."""

    start: datetime
    end: datetime | None = None
    all_day: bool = False
    repeat: Repeat | None = None


FindEvent = Callable[[str, Days | None], Schedule | None]
"""Gives the next event that some words describe, on those days if any were named."""


def schedule_of(said: str, now: datetime, about: str, find_event: FindEvent, *, lasts: bool = False) -> Schedule:
    """Read when something is to be. Only what `lasts` may have an end, or no time of day.

    `about` is its text, which may tell whether "at 6" is for waking or for dinner.
    """
    now = now.replace(microsecond=0)
    try:
        schedule = _beside_another(said, now, find_event) or _as_said(said, now, about, lasts)
    except (OverflowError, ValueError):
        schedule = None
    return checked(schedule, said, now, lasts=lasts)


def checked(schedule: Schedule | None, said: str, now: datetime, *, lasts: bool) -> Schedule:
    """Give a schedule back, unless it is too far off, is past, or lacks a time of day that it needs."""
    if schedule is None or schedule.start.year > _LAST_YEAR:
        raise UnclearTime(f'"{said}" is too far off. When do you mean?')
    if schedule.all_day and not lasts:
        days = schedule.repeat.words() if schedule.repeat else f"on {day_text(schedule.start)}"
        if schedule.start.date() >= now.date():
            raise UnclearTime(f"At what time {days}?")
    if schedule.all_day and schedule.start.date() < now.date():
        raise UnclearTime(f"{day_text(schedule.start)} is past. When do you mean?")
    if not schedule.all_day and schedule.start.timestamp() <= now.timestamp():
        raise UnclearTime(f"{moment_text(schedule.start)} is past. When do you mean?")
    return schedule


def later(moment: datetime, duration: relativedelta) -> datetime:
    """Count days on the calendar, and hours as they really pass, also when the clocks change meanwhile."""
    day = moment + relativedelta(years=duration.years, months=duration.months, days=duration.days)
    start = day if day != moment else moment  # Adding forgets which of two equal hours a moment is in.
    hours = timedelta(hours=duration.hours, minutes=duration.minutes, seconds=duration.seconds)
    return datetime.fromtimestamp(start.timestamp() + hours.total_seconds())


def _as_said(said: str, now: datetime, about: str, lasts: bool) -> Schedule:
    phrase = read_phrase(said, now.date(), has_ranges=lasts)
    if phrase.rest or phrase.bound:
        raise UnclearTime(f'I cannot read "{said}" as a time. {HOW_TO_SAY}')
    if phrase.clock and not phrase.clock.is_sure:
        is_a_nap = phrase.days.first == now.date() if phrase.days else phrase.clock.hour % 12 < _SMALL_HOURS
        if ENGLISH.pattern("in_the_evening").search(about):
            phrase.clock = phrase.clock.within("evening")
        elif ENGLISH.pattern("waking").search(about) and not is_a_nap:
            phrase.clock = phrase.clock.within("morning")
    return settled(phrase, now, lasts=lasts)


def settled(phrase: Phrase, now: datetime, *, lasts: bool = False) -> Schedule:
    """Join the parts of a phrase. The result may be past, or lack a time of day."""
    if phrase.delay and (phrase.days or phrase.has_time_of_day or phrase.repeat):
        phrase = _with_delay_as_day(phrase, phrase.delay, now.date())
    if phrase.repeat:
        schedule = _repeating(phrase, phrase.repeat, now)
    elif phrase.delay and lasts and is_whole_days(phrase.delay):
        schedule = Schedule(_midnight(now + phrase.delay), all_day=True)
    elif phrase.delay:
        schedule = Schedule(later(now, phrase.delay))
    elif phrase.days:
        schedule = _on_days(phrase, phrase.days, now, lasts)
    elif phrase.has_time_of_day:
        schedule = Schedule(_next_time(_clock_of(phrase), now))
    else:
        raise UnclearTime(f"When? {HOW_TO_SAY}")
    if phrase.length and not lasts:
        raise UnclearTime(f"A reminder has no length. {HOW_TO_SAY}")
    return attrs.evolve(schedule, end=_end_of(phrase, schedule) or schedule.end)


def _with_delay_as_day(phrase: Phrase, delay: relativedelta, today: date) -> Phrase:
    """Read "in 3 days at 9" and "a week on Friday"."""
    if not is_whole_days(delay):
        if phrase.clock or phrase.repeat or (phrase.days and phrase.days.first != today):
            raise UnclearTime(f"That gives two times. {HOW_TO_SAY}")
        return attrs.evolve(phrase, days=None, part="")
    day = (phrase.days.first if phrase.days else today) + delay
    return attrs.evolve(phrase, days=Days(day, day), delay=None)


def _on_days(phrase: Phrase, days: Days, now: datetime, lasts: bool) -> Schedule:
    if days.first != days.last and not (lasts and days.as_a_whole and (phrase.end or not phrase.has_time_of_day)):
        raise UnclearTime(f"On which day from {day_text(days.first)} to {day_text(days.last)}, and at what time?")
    if not phrase.has_time_of_day:
        return Schedule(_midnight(days.first), _midnight(days.last + timedelta(1)), all_day=True)
    starts = [_midnight(days.first) + reading for reading in _clock_of(phrase).readings()]
    if days.comes_again:
        starts.append(starts[0] + timedelta(weeks=1))
    return Schedule(next((start for start in starts if start > now), starts[0]))


def _next_time(clock: Clock, now: datetime) -> datetime:
    times = sorted(
        _midnight(now) + timedelta(ahead) + reading for ahead in range(-1, 3) for reading in clock.readings()
    )
    coming = [moment for moment in times if moment > now]
    likely = (moment for moment in coming if moment.hour >= _SMALL_HOURS or moment - now <= _STAYING_UP)
    return next(likely, coming[0])


def _repeating(phrase: Phrase, repeat: Repeat, now: datetime) -> Schedule:
    days = phrase.days
    if days and (days.first != days.last or repeat.is_within_a_day) and not repeat.until:  # "Every day next week"
        repeat = attrs.evolve(repeat, until=days.last)
    first = days.first if days else now.date()
    if phrase.length and is_whole_days(phrase.length) and repeat.names_its_days:  # As in "every day for 2 weeks".
        repeat, phrase.length = attrs.evolve(repeat, until=first + phrase.length - timedelta(1)), None
    if repeat.unit == "months" and days and not repeat.nth:
        repeat = attrs.evolve(repeat, nth=first.day)
    all_day = not (phrase.has_time_of_day or repeat.is_within_a_day)
    if phrase.has_time_of_day:
        start = _midnight(first) + _clock_of(phrase).readings()[0]
    else:
        start = _midnight(first) if all_day else max(now, _midnight(first))
    if not (days or repeat.names_its_days or repeat.is_within_a_day):
        raise UnclearTime(f"On which day {repeat.words()}?")
    # The interval counts from the first time to come, and not from a day on which that has passed.
    stepping = attrs.evolve(repeat, interval=1) if repeat.names_its_days and not days else repeat
    coming = stepping.times(start).after(_midnight(now) if all_day else now, inc=all_day)
    if coming is None:
        raise UnclearTime(f'"{repeat.words()}" has no time to come. When do you mean?')
    return Schedule(coming, all_day=all_day, repeat=repeat)


def _end_of(phrase: Phrase, schedule: Schedule) -> datetime | None:
    if phrase.length:
        return later(schedule.start, phrase.length)
    if not phrase.end:
        return None
    last = schedule.start.date()
    if phrase.days and not phrase.repeat:
        last = max(last, phrase.days.last)
    ends = (_midnight(last) + timedelta(ahead) + reading for ahead in (0, 1) for reading in phrase.end.readings())
    return min((end for end in ends if end > schedule.start), default=None)


def _beside_another(said: str, now: datetime, find_event: FindEvent) -> Schedule | None:
    """Read "an hour before the dentist" or "the evening before 3 May"."""
    text = respelled(said)
    found = ENGLISH.pattern("offset").fullmatch(text)
    if not found or ENGLISH.pattern("minutes_from_hour").search(text):
        return None
    part = found["whole"] if found["whole"] in ENGLISH.table("parts_of_day") else ""
    distance = duration_of(found["amounts"] or ("1 day" if part else f"1 {found['whole']}"))
    words, clock = found["anchor"], None
    if is_whole_days(distance) and (at := ENGLISH.pattern("at_a_clock").search(words)):
        own = read_phrase(f"{at[0]} {part}", now.date())
        if not own.rest and not own.days:
            words, clock = words[: at.start()], own.clock
    anchor = _anchor(words, now, find_event)
    start = later(anchor.start, -distance if found["before"] else distance)
    if not found["before"] and anchor.end and not is_whole_days(distance):
        start = later(anchor.end, distance)
    if clock or part:
        return Schedule(_midnight(start) + _clock_of(Phrase(clock=clock, part=part)).readings()[0])
    if anchor.all_day and not is_whole_days(distance):
        raise UnclearTime(f"That has no time of day. At what time on {day_text(anchor.start)}?")
    return Schedule(start, all_day=anchor.all_day)


def _anchor(words: str, now: datetime, find_event: FindEvent) -> Schedule:
    phrase = read_phrase(words, now.date())
    if phrase.repeat:
        raise UnclearTime(f"DMA cannot repeat a time that depends on another. {HOW_TO_SAY}")
    if phrase.rest and not phrase.clock:
        if event := find_event(phrase.rest, phrase.days):
            return event
        raise UnclearTime(f'Your calendar has nothing to come for "{phrase.rest}". At what time do you mean?')
    return settled(phrase, now)


def _clock_of(phrase: Phrase) -> Clock:
    return phrase.clock or Clock(ENGLISH.table("parts_of_day")[phrase.part][1])


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time())
