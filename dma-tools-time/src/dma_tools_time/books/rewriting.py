"""Move or drop one event in a calendar's text. Every other line stays as it is written."""

import re
from datetime import UTC, date, datetime, timedelta
from typing import Any

import icalendar
import recurring_ical_events

from dma_core import DmaError
from dma_tools_time.books.finding import blocks, unfolded
from dma_tools_time.books.series import Damaged, head_of, local, uid_of, version_of
from dma_tools_time.entries import Entry

_EVENT = re.compile(r"(?ims)^BEGIN:VEVENT[ \t]*\r?\n.*?^END:VEVENT[ \t]*(?:\r?\n|\Z)")
_ALARM = re.compile(r"(?ims)(^BEGIN:VALARM\b.*?^END:VALARM\b)")
_OF_A_SERIES = "RRULE|RDATE|EXRULE|EXDATE"


def without_series(text: str, entry: Entry) -> str:
    return _EVENT.sub(lambda found: "" if _uid(found[0]) == entry.uid else found[0], text)


def without_time(text: str, entry: Entry, now: datetime) -> str:
    """Drop one time of an event, which is all of it unless it repeats."""
    if _happens_once(text, entry):
        return without_series(text, entry)
    series, own, day = _parts(text, entry)
    if own:
        text = text.replace(own, "", 1)
    if series:
        stamps = _stamps(series, now)
        text = text.replace(series, _with(_without(series, "|".join(stamps)), {"EXDATE": day, **stamps}), 1)
    return text


def with_new_time(text: str, entry: Entry, new: Entry, now: datetime) -> str:
    """Move one time of an event. One of a series becomes an exception to it."""
    if _happens_once(text, entry):
        return _EVENT.sub(lambda found: _moved(found[0], new, now) if _uid(found[0]) == entry.uid else found[0], text)
    series, own, day = _parts(text, entry)
    if own:
        return text.replace(own, _moved(own, new, now), 1)
    return text.replace(series, series + _with(_moved(series, new, now), {"RECURRENCE-ID": day}), 1)


def _moved(event: str, new: Entry, now: datetime) -> str:
    times = {"DTSTART": new.start, "DTEND": new.end}
    values: dict[str, Any] = {name: at.date() if new.all_day else at.astimezone(UTC) for name, at in times.items()}
    values |= _stamps(event, now)
    return _with(_without(event, "|".join([*values, "DURATION", _OF_A_SERIES])), values)


def _blocks_of(text: str, entry: Entry) -> list[str]:
    return [found[0] for found in _EVENT.finditer(text) if _uid(found[0]) == entry.uid]


def _happens_once(text: str, entry: Entry) -> bool:
    """Then each block with its UID is a version of it, whatever time that has."""
    return not (entry.repeats or re.search("(?im)^(?:RECURRENCE-ID|RRULE|RDATE)", "".join(_blocks_of(text, entry))))


def _parts(text: str, entry: Entry) -> tuple[str, str, date]:
    """Give the block that repeats, the block of this time alone, and the time as the series has it."""
    events = sorted(_blocks_of(text, entry), key=lambda event: version_of(unfolded(event)))
    if "THISANDFUTURE" in unfolded("".join(events)).upper():
        raise DmaError("Nothing was changed: that series was altered from one day on. Change it in a calendar app.")
    head = head_of(unfolded(text))
    try:
        calendar: Any = icalendar.Calendar.from_ical(
            f"BEGIN:VCALENDAR\n{head}{unfolded(''.join(events))}\nEND:VCALENDAR\n"
        )
        start = entry.start.astimezone()
        times = recurring_ical_events.of(calendar).between(start - timedelta(1), start + timedelta(1))
        day = next(time["RECURRENCE-ID"].dt for time in times if local(time["DTSTART"].dt) == entry.start)
    except (ValueError, TypeError, LookupError, AttributeError, StopIteration) as error:
        raise Damaged from error
    series = own = ""
    for written, event in zip(events, calendar.events, strict=True):
        if "RECURRENCE-ID" in event:
            own = written if local(event["RECURRENCE-ID"].dt) == local(day) else own
        elif "RRULE" in event or "RDATE" in event:
            series = written
        else:
            own = written
    return series, own, day.astimezone(UTC) if isinstance(day, datetime) and day.tzinfo else day


def _uid(event: str) -> str:
    return uid_of("".join(blocks(unfolded(event), "VEVENT")[0]))


def _stamps(event: str, now: datetime) -> dict[str, Any]:
    """Other programs take the version with the higher number."""
    return {"SEQUENCE": version_of(unfolded(event)) + 1, "DTSTAMP": now.astimezone(UTC)}


def _without(event: str, names: str) -> str:
    """Leave out some of an event's properties, but not those of its alarms."""
    line = re.compile(rf"(?im)^(?:{names})[;:].*\n(?:[ \t].*\n)*")
    return "".join(part if _ALARM.match(part) else line.sub("", part) for part in _ALARM.split(event))


def _with(event: str, values: dict[str, Any]) -> str:
    added = icalendar.Event()
    for name, value in values.items():
        is_a_day = isinstance(value, date) and not isinstance(value, datetime)
        added.add(name, value, parameters={"VALUE": "DATE"} if is_a_day else {})
    begin, newline, rest = re.split(r"(\r?\n)", event, maxsplit=1)
    return newline.join([begin, *added.to_ical().decode().splitlines()[1:-1], rest])
