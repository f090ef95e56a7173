"""The tools reschedule and cancel_event."""

import contextlib
from collections.abc import Callable
from pathlib import Path

import attrs

from dma_core import Call, Choice, Context, DmaError, NotFound, Plan, Result
from dma_core.files import Change, Trash
from dma_core.text import clip
from dma_tools_time.arguments import CancelEvent, Reschedule
from dma_tools_time.books import rewriting
from dma_tools_time.books.choosing import events_for, key_of
from dma_tools_time.books.events import Calendar
from dma_tools_time.books.finding import is_in_a_vdir, is_of_evolution
from dma_tools_time.books.series import Damaged
from dma_tools_time.entries import Entry
from dma_tools_time.new_times import moved
from dma_tools_time.places import own_calendar
from dma_tools_time.reminders import moving
from dma_tools_time.text_files import read_text_file
from dma_tools_time.times.scanning import UnclearTime

_MOST_NAMED = 9

Rewrite = Callable[[str, Entry], str]
"""Gives a calendar's text with one of its events changed."""


def reschedule(args: Reschedule, context: Context) -> Plan | Result:
    found = events_for(args.about, context)
    if not found.events and (plan := moving.move_reminder(args, context)):
        return plan
    if len(found.events) != 1:
        return _which(found.events, Call("reschedule", attrs.asdict(args)), "moved")
    [entry] = found.events
    try:
        new = moved(entry, args.when, context.now)
    except UnclearTime as error:
        raise DmaError(f"The event was not moved. {error}") from None
    if new == entry:
        return Result.done(f"It is on {entry.when()} already.")
    changes = _in_every_file(entry, lambda text, own: rewriting.with_new_time(text, own, new, context.now), context)
    what = f"{entry.title} from {entry.when()} to {new.when()}"
    return _plan(f"Move {what}", f"Moved {what}.{_others(entry)}", entry, changes, found.is_sure)


def cancel_event(args: CancelEvent, context: Context) -> Plan | Result:
    found = events_for(args.about, context)
    if len(found.events) != 1:
        return _which(found.events, Call("cancel_event", attrs.asdict(args)), "removed")
    [entry] = found.events
    if entry.repeats and found.whole_series:
        what = f"every {entry.title} from your calendar, past ones too"
        changes = _in_every_file(entry, rewriting.without_series, context)
        return _plan(f"Remove {what}", f"Removed {what}.", entry, changes, is_sure=False)
    changes = _in_every_file(entry, lambda text, own: rewriting.without_time(text, own, context.now), context)
    what = f"{entry.title}, {entry.when()}, from your calendar"
    return _plan(f"Remove {what}", f"Removed {what}.{_others(entry)}", entry, changes, found.is_sure)


def _which(events: list[Entry], call: Call, verb: str) -> Result:
    if not events:
        about = clip(call.args["about"], 80)
        raise NotFound(f'Nothing was {verb}: your calendar has nothing to come that fits "{about}".')
    choices = [Choice(f"{one.title}, {one.when()}", call.with_args(about=key_of(one))) for one in events[:_MOST_NAMED]]
    question = Result.asking(f"Which one should be {verb}?", choices)
    return attrs.evolve(question, foreign=any(event.foreign for event in events))


def _others(entry: Entry) -> str:
    return " Its other times stay." if entry.repeats else ""


def _plan(summary: str, receipt: str, entry: Entry, changes: tuple[Change, ...], is_sure: bool) -> Plan:
    detail = "It was an invitation. Its organizer has not been told." if entry.foreign else ""
    return Plan(summary, lambda: Result("done", receipt, entry.foreign, detail=detail), changes, guessed=not is_sure)


def _in_every_file(entry: Entry, rewrite: Rewrite, context: Context) -> tuple[Change, ...]:
    """Plan the change for each calendar that has the event, since a copy that is left would stand in for it."""
    copies = Calendar(context, with_downloads=False).copies_of(entry)
    if any(is_of_evolution(path, context) for path in copies):
        raise DmaError("Nothing was changed: only Evolution may write its store. Change the event in that app.")
    changes = [change for path, own in copies.items() if (change := _changed(path, own, rewrite, context))]
    if not changes:
        raise DmaError("Nothing was changed: that event's entry is damaged. Change it in a calendar app.")
    return tuple(changes)


def _changed(path: Path, entries: list[Entry], rewrite: Rewrite, context: Context) -> Change | None:
    is_own = path == own_calendar(context.settings)
    if is_own and context.settings.incognito:
        raise DmaError("With --incognito nothing is stored, so the event stays. Ask again without it.")
    file = read_text_file(path, context)
    text = file.text.replace("\r", "\n") if file.newline == "\r" else file.text
    for entry in entries:
        with contextlib.suppress(Damaged):  # An older copy need not have this time.
            text = rewrite(text, entry)
    text = text.replace("\n", "\r") if file.newline == "\r" else text
    if "BEGIN:VEVENT" not in text.upper() and is_in_a_vdir(path, context):
        return Trash(path)
    return file.rewritten(text, context, own=is_own) if text != file.text else None
