"""The tool add_event."""

import functools
import re
import uuid
from datetime import UTC, datetime, time, timedelta

import icalendar

from dma_core import Context, DmaError, Plan, Result
from dma_core.files import Write
from dma_tools_time.arguments import AddEvent
from dma_tools_time.books.events import Calendar, schedule_of_event
from dma_tools_time.entries import Entry
from dma_tools_time.places import calendar_options, own_calendar
from dma_tools_time.text_files import one_line, read_text_file
from dma_tools_time.times.leaning import with_its_day
from dma_tools_time.times.repeats import Repeat
from dma_tools_time.times.scanning import UnclearTime
from dma_tools_time.times.schedules import schedule_of
from dma_tools_time.times.spans import Span

_LONGEST_TITLE = 100
_USUAL_LENGTH = timedelta(hours=1)
_EMPTY = "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//DMA//dma-tools-time//EN\r\nEND:VCALENDAR\r\n"


def add_event(args: AddEvent, context: Context) -> Plan | Result:
    title = one_line(args.title, "An event's title", _LONGEST_TITLE)
    if not title:
        raise DmaError("Nothing is in the calendar yet. What is the event called?")
    try:
        find_event = functools.partial(schedule_of_event, context=context)
        schedule = schedule_of(with_its_day(args.when, context), context.now, title, find_event, lasts=True)
    except UnclearTime as error:
        raise DmaError(f"Nothing is in the calendar yet. {error}") from None
    end = schedule.end or schedule.start + (timedelta(1) if schedule.all_day else _USUAL_LENGTH)
    entry = Entry(title, schedule.start, end, schedule.all_day)
    what = f"{title}, {entry.when()}" + (f", and then {schedule.repeat.words()}" if schedule.repeat else "")
    others = Calendar(context).within(Span(entry.start, entry.end))
    if not schedule.repeat and any(
        other.title.casefold() == title.casefold() and other.start == entry.start for other in others
    ):
        return Result.done(f"Your calendar already has {what}.")
    change = _adding(_event(entry, schedule.repeat, context.now), context)
    clash = next((other for other in others if not (other.all_day or entry.all_day)), None)
    receipt = f"Added to {context.show(change.path)}: {what}."
    # The model does not read a detail, so another person's title does not reach it.
    detail = f"It overlaps {clash.line()}" if clash else ""
    return Plan(f"Add to {context.show(change.path)}: {what}", lambda: Result.done(receipt, detail=detail), (change,))


def _event(entry: Entry, repeat: Repeat | None, now: datetime) -> icalendar.Event:
    event = icalendar.Event()
    event.add("uid", str(uuid.uuid4()))
    event.add("dtstamp", now.astimezone(UTC))
    event.add("summary", entry.title)
    for name, moment in (("dtstart", entry.start), ("dtend", entry.end)):
        # One that repeats is left on the local clock, so that it keeps its hour when the clocks change.
        event.add(name, moment.date() if entry.all_day else moment if repeat else moment.astimezone(UTC))
    if repeat:
        rule = icalendar.vRecur.from_ical(repeat.rule())
        if repeat.until:
            rule["UNTIL"] = [repeat.until if entry.all_day else datetime.combine(repeat.until, time(23, 59, 59))]
        event.add("rrule", rule)
    return event


def _adding(event: icalendar.Event, context: Context) -> Write:
    """Plan the calendar with one more event. All else in the file stays as it is written."""
    path = calendar_options(context).file
    is_own = path == own_calendar(context.settings)
    if is_own and context.settings.incognito:
        raise DmaError("With --incognito nothing is stored, so no event was added. Ask again without it.")
    if path.is_dir():
        path /= f"{event['uid']}.ics"
    elif path.suffix.lower() != ".ics":
        raise DmaError(
            f"{context.show(path)} is neither a folder nor an .ics file. Mend `file` under [calendar] in the config."
        )
    file = read_text_file(path, context)
    text, newline = (file.text, file.newline) if file.text.strip() else (_EMPTY, "\r\n")
    ends = list(re.finditer(r"(?i)(?<=[\r\n])END:VCALENDAR", text))
    if not ends:
        raise DmaError(f"{context.show(path)} is not a whole calendar, so it was left alone. Mend it, or move it away.")
    at = ends[-1].start()
    return file.rewritten(
        text[:at] + event.to_ical().decode().replace("\r\n", newline) + text[at:], context, own=is_own
    )
