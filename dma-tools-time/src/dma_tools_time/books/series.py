"""Split a calendar into its events without parsing them, and have icalendar parse those that a question needs."""

import hashlib
import itertools
import re
import warnings
from collections.abc import Iterator
from datetime import date, datetime, time
from typing import Any

from dma_core.text import clip, stems
from dma_tools_time.books.finding import blocks
from dma_tools_time.books.shelf import Contents, Item
from dma_tools_time.entries import Entry

_ENDLESS = "99999999"
_MOST_CANCELLED = 500


class Damaged(Exception):
    """An event that the library cannot make sense of."""


def read_calendar(text: str) -> Contents:
    events, damaged = blocks(text, "VEVENT")
    series: dict[str, list[str]] = {}
    for event in events:
        # A rule by seconds or minutes is never a person's, and would take hours to follow. One by 0 never ends.
        if not _days(event, "DTSTART") or re.search(
            "SECONDLY|MINUTELY|INTERVAL=(?!0*[1-9])", " ".join(_values(event, "RRULE")).upper()
        ):
            damaged += 1
            continue
        series.setdefault(uid_of(event), []).append(event)
    return Contents([_item(uid, "".join(own)) for uid, own in series.items()], damaged, head_of(text))


def uid_of(event: str) -> str:
    return next(iter(_values(event, "UID")), "") or hashlib.sha256(event.encode(errors="replace")).hexdigest()


def version_of(text: str) -> int:
    return max((int(value) for value in _values(text, "SEQUENCE") if re.fullmatch("[0-9]{1,9}", value)), default=0)


def head_of(text: str) -> str:
    """Give what a calendar says of its time zones."""
    named = [f"X-WR-TIMEZONE:{zone}\n" for zone in _values(text, "X-WR-TIMEZONE")[:1]]
    return "".join(named + blocks(text, "VTIMEZONE")[0])


def _item(uid: str, text: str) -> Item:
    words = stems(" ".join(_values(text, "SUMMARY|LOCATION|CATEGORIES")).replace("\\n", " "))
    first = min(_days(text, "DTSTART|DTEND|RDATE"))
    return Item(uid, version_of(text), first, _last_day(text), " ".join(words), text)


def _last_day(text: str) -> str:
    """Give a day after which the event has no time, or `_ENDLESS` where only parsing it could tell."""
    days, rules = _days(text, "DTSTART|DTEND"), _values(text, "RRULE")
    ends = re.findall("UNTIL=([0-9]{8})", " ".join(rules))
    is_open = len(ends) < len(rules) or re.search(r"(?im)^RDATE|^DURATION:P\d|THISANDFUTURE", text)
    lasts_days = rules and set(_days(text, "DTEND")) - set(_days(text, "DTSTART"))
    return _ENDLESS if is_open or lasts_days else max(days + ends)


def _values(text: str, names: str) -> list[str]:
    return [value.strip() for value in re.findall(rf'(?im)^(?:{names})(?:;(?:"[^"\n]*"|[^:"\n])*)?:(.*)', text)]


def _days(text: str, names: str) -> list[str]:
    return [value[:8] for value in _values(text, names) if re.match("[0-9]{8}", value)]


def times_of(head: str, text: str, start: datetime, end: datetime | None) -> list[Entry]:
    """Give an event's times between two moments, on the local clock. With no end, give only the next."""
    import icalendar
    import recurring_ical_events

    try:
        with warnings.catch_warnings(action="ignore"):
            calendar = icalendar.Calendar.from_ical(f"BEGIN:VCALENDAR\n{head}{text}END:VCALENDAR\n".encode())
            query = recurring_ical_events.of(calendar)
            note = _doubt_of_zone(calendar.events[0]["DTSTART"])
            repeats = bool(_values(text, "RRULE|RDATE"))
            if end:
                return list(_entries(query.between(start.astimezone(), end.astimezone()), note, repeats))
            coming = itertools.islice(query.after(start.astimezone()), _MOST_CANCELLED)
            return list(itertools.islice(_entries(coming, note, repeats), 1))
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, OSError, AssertionError) as error:
        raise Damaged from error


def _doubt_of_zone(start: Any) -> str:
    is_unknown = "TZID" in start.params and isinstance(start.dt, datetime) and not start.dt.tzinfo
    return f"in the unknown time zone {clip(str(start.params['TZID']), 40)}" if is_unknown else ""


def _entries(events: Any, note: str, repeats: bool) -> Iterator[Entry]:
    for event in events:
        if str(event.get("STATUS", "")).upper() == "CANCELLED":
            continue
        start, end = event["DTSTART"].dt, event["DTEND"].dt
        title, place = (clip(_text(event.get(name, "")), 100) for name in ("SUMMARY", "LOCATION"))
        all_day = not isinstance(start, datetime)
        invited = "ORGANIZER" in event  # Whoever sent the invitation wrote its text.
        yield Entry(
            title or "(no title)", local(start), local(end), all_day, place, note, foreign=invited, repeats=repeats
        )


def _text(value: object) -> str:
    return str(value[0] if isinstance(value, list) else value)


def local(moment: date) -> datetime:
    if not isinstance(moment, datetime):
        return datetime.combine(moment, time())
    return datetime.fromtimestamp(moment.timestamp()) if moment.tzinfo else moment
