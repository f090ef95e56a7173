"""The tools reschedule and cancel_event."""

from collections.abc import Callable
from pathlib import Path

from dma_core import Ambiguous, Context, DmaError, NotFound, Plan, Result
from dma_core.files import Change, Trash
from dma_core.text import clip, stems
from dma_tools_time.arguments import CancelEvent, Reschedule
from dma_tools_time.books import rewriting
from dma_tools_time.books.events import Calendar, best_first
from dma_tools_time.books.finding import is_in_a_vdir, is_of_evolution
from dma_tools_time.books.series import Damaged
from dma_tools_time.entries import Entry
from dma_tools_time.language import ENGLISH
from dma_tools_time.places import own_calendar
from dma_tools_time.reminders import moving
from dma_tools_time.subjects import EXACTLY, Subject
from dma_tools_time.text_files import read_text_file
from dma_tools_time.times.moving import moved
from dma_tools_time.times.scanning import UnclearTime
from dma_tools_time.times.spans import span_of
from dma_tools_time.times.wording import day_text, moment_text

_MOST_NAMED = 9


def reschedule(args: Reschedule, context: Context) -> Plan | Result:
    events = events_for(args.about, context)
    if not events and (plan := moving.move_reminder(args, context)):
        return plan
    entry = _only_one(events, args.about, "moved")
    try:
        new = moved(entry, args.when, context.now)
    except UnclearTime as error:
        raise DmaError(f"{entry.title} was not moved. {error}") from None
    if new == entry:
        return Result.done(f"{entry.title} is on {entry.when()} already.")
    changes = _in_every_file(entry, lambda text: rewriting.with_new_time(text, entry, new, context.now), context)
    what = f"{entry.title} from {entry.when()} to {new.when()}"
    return _plan(f"Move {what}", f"Moved {what}.", entry, args.about, changes)


def cancel_event(args: CancelEvent, context: Context) -> Plan:
    entry = _only_one(events_for(args.about, context), args.about, "removed")
    if entry.repeats and ENGLISH.pattern("whole_series").search(args.about):
        what = f"every {entry.title} from your calendar, past ones too"
        changes = _in_every_file(entry, lambda text: rewriting.without_series(text, entry.uid), context)
        return Plan(f"Remove {what}", lambda: Result.done(f"Removed {what}."), changes, guessed=True)
    changes = _in_every_file(entry, lambda text: rewriting.without_time(text, entry, context.now), context)
    what = f"{entry.title}, {entry.when()}, from your calendar"
    return _plan(f"Remove {what}", f"Removed {what}.", entry, args.about, changes)


def events_for(about: str, context: Context) -> list[Entry]:
    """Give the events to come that fit a description best. Of one that repeats, that is the next time or the named."""
    calendar, about = Calendar(context), ENGLISH.pattern("whole_series").sub(" ", about)
    subject = Subject.of(about)
    if not subject.wants_events:
        return []
    events = calendar.coming(subject) if subject.telling else []
    if not events:  # "March" or "5" is read as a time only where no title has it.
        span, rest = span_of(about, context.now)
        subject = Subject.of(rest)
        if span:
            events = [event for event in calendar.within(span, subject) if event.end > context.now]
        elif subject.kinds and not subject.telling:
            events = calendar.coming(subject)
    events = best_first([event for event in events if not event.is_downloaded], subject)
    return [event for event in events if _fit(event, subject) == _fit(events[0], subject)]


def _fit(entry: Entry, subject: Subject) -> tuple[int, bool]:
    known = set(stems(f"{entry.title} {entry.place}"))
    return subject.fit(known), bool(subject.kinds & known)


def _only_one(events: list[Entry], about: str, verb: str) -> Entry:
    if not events:
        raise NotFound(f'Nothing was {verb}: your calendar has nothing to come that fits "{clip(about, 80)}".')
    if len(events) == 1 or about.strip() == _described(events[0]):
        return events[0]
    options = {f"{event.title}, {event.when()}": _described(event) for event in events[:_MOST_NAMED]}
    raise Ambiguous(f"Which one should be {verb}?", about, options)


def _described(entry: Entry) -> str:
    """Give words that fit this event alone, for a choice."""
    return f"{entry.title} on {day_text(entry.start) if entry.all_day else moment_text(entry.start)}"


def _plan(summary: str, receipt: str, entry: Entry, about: str, changes: tuple[Change, ...]) -> Plan:
    receipt += " Its other times stay." * entry.repeats
    detail = "It was an invitation. Its organizer has not been told." * entry.foreign
    subject = Subject(frozenset(Subject.of(about).telling & set(stems(entry.title))), frozenset())
    is_sure = bool(subject.telling) and _fit(entry, subject)[0] == EXACTLY

    def finish() -> Result:
        return Result("done", receipt, entry.foreign, detail=detail)

    return Plan(summary, finish, changes, guessed=not is_sure)


def _in_every_file(entry: Entry, change: Callable[[str], str], context: Context) -> tuple[Change, ...]:
    """Plan the change for each calendar that has the event, since a copy that is left would stand in for it."""
    paths = [path for path in Calendar(context).files_with(entry.uid) if not context.is_foreign(path)]
    if any(is_of_evolution(path, context) for path in paths):
        raise DmaError(f"Nothing was changed: only Evolution may write its store. Change {entry.title} in that app.")
    changes = [own for path in paths if (own := _changed(path, change, context))]
    if not changes:
        raise DmaError(f"Nothing was changed: the entry for {entry.title} is damaged. Change it in a calendar app.")
    return tuple(changes)


def _changed(path: Path, change: Callable[[str], str], context: Context) -> Change | None:
    is_own = path == own_calendar(context.settings)
    if is_own and context.settings.incognito:
        raise DmaError("With --incognito nothing is stored, so the event stays. Ask again without it.")
    file = read_text_file(path, context)
    try:
        text = change(file.text)
    except Damaged:  # An older copy need not have this time.
        return None
    if "BEGIN:VEVENT" not in text.upper() and is_in_a_vdir(path, context):
        return Trash(path)
    return file.rewritten(text, context, own=is_own) if text != file.text else None
