"""Times that lean on the last answer: "at ten that day", "the evening before"."""

import contextlib
from datetime import date

from dma_core import Context
from dma_tools_time.language import ENGLISH
from dma_tools_time.times.phrases import read_phrase
from dma_tools_time.times.scanning import UnclearTime, duration_of, is_whole_days
from dma_tools_time.times.spelling import respelled

_MOST_READ = 2000
"""Characters."""


def with_its_day(said: str, context: Context) -> str:
    """Name the day that a time leans on, if the last answer has just one to come. Any other time stays as it is."""
    text = respelled(said[:_MOST_READ])
    found = ENGLISH.pattern("leaning_on_a_day").search(text)
    if not found:
        return said
    rest = f"{text[: found.start()]} {text[found.end() :]}".strip()
    if read_phrase(rest, context.now.date()).days:
        return said
    last = context.last_result()
    days = _days_in(last.text[:_MOST_READ], context.now.date()) if last else {}
    if len(days) != 1:
        raise UnclearTime(f'I cannot tell which day "{said}" counts from. Name the day.')
    [(day, clock)] = days.items()
    if not found["offset"]:
        return f"{day} {found['part'] or ''} {rest}"
    if found["amounts"] and not is_whole_days(duration_of(found["amounts"])):
        return f"{found['offset']} {day} {clock}"
    own_clock = f"at {rest.removeprefix('at ')}" if rest else ""
    return f"{found['offset']} {day} {own_clock or clock * (not found['part_before'])}".strip()


def _days_in(answer: str, today: date) -> dict[date, str]:
    """Give each day to come that an answer names, with the time of day that follows it."""
    days: dict[date, str] = {}
    for line in ENGLISH.pattern("beside_the_day").sub("", answer).splitlines():
        for found in ENGLISH.pattern("day_in_an_answer").finditer(respelled(line)):
            with contextlib.suppress(UnclearTime):
                named = read_phrase(found["day"], today).days
                if named and named.first >= today:
                    days.setdefault(named.first, found["clock"] or "")
    return days
