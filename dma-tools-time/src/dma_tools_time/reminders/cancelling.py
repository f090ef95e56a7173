"""The tool cancel_reminder."""

from datetime import datetime

from dma_core import Ambiguous, Context, NotFound, Plan, Result
from dma_core.text import clip, counted, stems
from dma_tools_time.arguments import CancelReminder
from dma_tools_time.language import ENGLISH
from dma_tools_time.reminders import delivering, store
from dma_tools_time.reminders.lines import Reminder
from dma_tools_time.subjects import EXACTLY, Subject
from dma_tools_time.times.phrases import read_phrase
from dma_tools_time.times.spans import span_of
from dma_tools_time.times.spelling import respelled
from dma_tools_time.times.wording import moment_text

_MOST_NAMED = 10


def cancel_reminder(args: CancelReminder, context: Context) -> Plan | Result:
    held = store.load(context)
    chosen, is_sure = chosen_by(args.about, held.pending(), context.now, "cancelled")
    if len(chosen) == 1:
        what = f"the reminder {_label(chosen[0])}"
    else:
        what = "\n".join([f"{counted(len(chosen), 'reminder')}:", *map(_label, chosen[:_MOST_NAMED])])

    def finish() -> Result:
        delivering.set_timer(context)
        return Result.done(f"Cancelled {what}")

    change = held.changed(context, drop=chosen)
    return Plan(f"Cancel {what}", finish, (change,), guessed=len(chosen) > 1 or not is_sure)


def chosen_by(about: str, pending: list[Reminder], now: datetime, verb: str) -> tuple[list[Reminder], bool]:
    """Give the reminders that are meant, and whether they fit beyond doubt. Several that fit are a choice."""
    if not pending:
        raise NotFound(f"Nothing was {verb}: you have no reminders.")
    if picked := [reminder for reminder in pending if about == reminder.line()]:
        return picked, True
    wanted, *excepted = ENGLISH.pattern("exception").split(about, maxsplit=1)
    fitting, is_sure = _fitting(wanted, pending, now)
    for words in excepted:
        spared = _fitting(words, pending, now)[0]
        fitting = [reminder for reminder in fitting if spared and reminder not in spared]
    if not fitting:
        names = "; ".join(f'"{clip(reminder.text, 40)}"' for reminder in pending[:_MOST_NAMED])
        raise NotFound(f'Nothing was {verb}: no reminder fits "{clip(about, 80)}". You have {names}.')
    if len(fitting) == 1 or ENGLISH.pattern("every_reminder").search(wanted):
        return fitting, is_sure and not excepted
    if ENGLISH.pattern("latest_reminder").search(wanted) and not Subject.of(wanted).telling:
        return fitting[-1:], True
    options = {_label(reminder): reminder.line() for reminder in fitting[:_MOST_NAMED]}
    raise Ambiguous(f"Which reminder should be {verb}?", about, options)


def _fitting(about: str, pending: list[Reminder], now: datetime) -> tuple[list[Reminder], bool]:
    """Go by the words, and failing that, read a time in them."""
    found, is_sure = _by_words(respelled(about), pending)
    if found:
        return found, is_sure
    phrase = read_phrase(about, now.date())
    if phrase.repeat and not phrase.has_time_of_day:
        days = set(phrase.repeat.weekdays)
        found = [reminder for reminder in pending if reminder.repeat and days <= set(reminder.repeat.weekdays)]
    elif phrase.clock and not phrase.days:
        times = {(datetime(2000, 1, 2) + reading).time() for reading in phrase.clock.readings()}
        found = [reminder for reminder in pending if reminder.start.time().replace(second=0) in times]
    elif not phrase.delay and (span := span_of(about, now)[0]):
        found = [reminder for reminder in pending if reminder.times_between(span.start, span.end)]
    found, is_sure = _by_words(phrase.rest, found)
    # "Tomorrow's alarm" may not mean every other day's too.
    return found, is_sure and not (phrase.days and any(reminder.repeat for reminder in found))


def _by_words(about: str, reminders: list[Reminder]) -> tuple[list[Reminder], bool]:
    subject = Subject.of(about)
    words = {reminder: set(stems(respelled(reminder.text))) for reminder in reminders}
    fits = {reminder: subject.fit(known) for reminder, known in words.items()}
    best = max(fits.values(), default=0)
    found = [reminder for reminder in reminders if best and fits[reminder] == best]
    if subject.telling or subject.kinds <= set(stems("reminder")):
        return found, best == EXACTLY
    of_that_kind = [reminder for reminder in found if subject.kinds & words[reminder]]
    return of_that_kind or found, bool(of_that_kind)


def _label(reminder: Reminder) -> str:
    time = reminder.next_after(0) or reminder.start
    repeat = f", {reminder.repeat.words()}" if reminder.repeat else ""
    return f'"{clip(reminder.text, 80)}" ({moment_text(time)}{repeat})'
