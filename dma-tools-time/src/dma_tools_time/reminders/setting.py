"""The tool remind."""

import functools

from dma_core import Context, DmaError, Plan, Result
from dma_core.text import stems
from dma_tools_time.arguments import Remind
from dma_tools_time.books.events import schedule_of_event
from dma_tools_time.language import ENGLISH
from dma_tools_time.reminders import delivering, store
from dma_tools_time.reminders.lines import LONGEST_TEXT, Reminder
from dma_tools_time.subjects import listed
from dma_tools_time.text_files import one_line
from dma_tools_time.times.leaning import with_its_day
from dma_tools_time.times.scanning import UnclearTime
from dma_tools_time.times.schedules import schedule_of
from dma_tools_time.times.spelling import respelled
from dma_tools_time.times.wording import moment_text, time_away


def remind(args: Remind, context: Context) -> Plan | Result:
    if context.settings.incognito:
        raise DmaError("With --incognito nothing is stored, so no reminder was set. Ask again without it.")
    text = _text_of(args)
    try:
        when = with_its_day(args.when, context)
        schedule = schedule_of(when, context.now, text, functools.partial(schedule_of_event, context=context))
    except UnclearTime as error:
        raise DmaError(f"No reminder is set yet. {error}") from None
    reminder, held = Reminder(text, schedule.start, schedule.repeat), store.load(context)
    when = f"{moment_text(reminder.start)} ({time_away(reminder.start, context.now)})"
    when += f", and then {reminder.repeat.words()}" if reminder.repeat else ""

    def finish(opening: str) -> Result:
        receipt = f"{opening} for {when}: {text}"
        if obstacle := delivering.set_timer(context):
            receipt += f"\nIt will show in your first chat after that time, and not while DMA is closed. {obstacle}"
        return Result.done(receipt)

    summary = f"Set a reminder for {when}: {text}"
    if reminder in held.pending():
        return Plan(summary, functools.partial(finish, "You already have that reminder"))
    return Plan(summary, functools.partial(finish, "Reminder set"), (held.changed(context, add=[reminder]),))


def _text_of(args: Remind) -> str:
    """Give the text to show. A timer that has no other is named by its length, by which it can be cancelled."""
    text = one_line(args.text, "A reminder", LONGEST_TEXT)
    if not set(stems(text)) <= listed("kinds_of_reminder") or (text and not stems(text)):
        return ENGLISH.pattern("leading_to").sub("", text)
    length = ENGLISH.pattern("whole_delay").fullmatch(respelled(args.when[:LONGEST_TEXT]))
    return f"{text or 'timer'} ({length['amounts']})" if length else text or "Reminder"
