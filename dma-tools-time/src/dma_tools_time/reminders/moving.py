"""Move a reminder to another time."""

import attrs

from dma_core import Context, DmaError, NotFound, Plan, Result
from dma_core.text import clip
from dma_tools_time.arguments import Reschedule
from dma_tools_time.new_times import moved
from dma_tools_time.reminders import delivering, store
from dma_tools_time.reminders.cancelling import chosen_by
from dma_tools_time.subjects import Subject
from dma_tools_time.times.scanning import UnclearTime
from dma_tools_time.times.wording import moment_text


def move_reminder(args: Reschedule, context: Context) -> Plan | None:
    """Give None if no reminder fits."""
    held = store.load(context)
    try:
        chosen, is_sure = chosen_by(args.about, held.pending(), context.now, "moved")
    except NotFound:
        if Subject.of(args.about).wants_events:
            return None
        raise
    if len(chosen) > 1:
        raise DmaError("Nothing was moved: DMA moves one reminder at a time. Say which.")
    if context.settings.incognito:
        raise DmaError("With --incognito nothing is stored, so the reminder stays. Ask again without it.")
    [old] = chosen
    entry = old.entry(old.next_after(0) or old.start)
    try:
        start = moved(entry, args.when, context.now).start
    except UnclearTime as error:
        raise DmaError(f"The reminder was not moved. {error}") from None
    if old.repeat and start.date() != entry.start.date():
        raise DmaError("Nothing was moved: a repeating reminder keeps its days. Cancel it, and set a new one.")
    what = f'the reminder "{clip(old.text, 80)}" from {moment_text(entry.start)} to {moment_text(start)}'
    what += f", and then {old.repeat.words()}" if old.repeat else ""

    def finish() -> Result:
        delivering.set_timer(context)
        return Result.done(f"Moved {what}.")

    change = held.changed(context, drop=[old], add=[attrs.evolve(old, start=start)])
    return Plan(f"Move {what}", finish, (change,), guessed=not is_sure)
