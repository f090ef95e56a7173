"""Look up events and reminders together: by their time, by their subject, or all that is pending."""

import contextlib

import attrs

from dma_core import Context, DmaError
from dma_core.text import stems
from dma_tools_time.books.events import Calendar, best_first
from dma_tools_time.entries import Entry, as_sentences, by_day, in_order
from dma_tools_time.language import ENGLISH
from dma_tools_time.reminders import store
from dma_tools_time.subjects import Subject
from dma_tools_time.times.spans import Span, span_of

_MOST_FITTING = 3


@attrs.frozen
class Found:
    entries: list[Entry]
    lines: list[str]
    """The answer, which says so if there are no entries."""
    subject: Subject


def look_up(when: str, about: str, context: Context) -> Found:
    """Answer for a time and a subject. Either may hold some of the other's words."""
    span, rest = span_of(when, context.now)
    lookup, asked = _Lookup(context, in_passing=False), f"{when} {about}"
    found = lookup.find(span, Subject.of(f"{rest} {about}"), asked)
    if not found.entries and not span:  # "March" or "5" is read as a time only where no title has it.
        span, rest = span_of(asked, context.now)
        if span:
            return lookup.find(span, Subject.of(rest), asked)
    return found


def in_passing(question: str, asked: str, context: Context) -> Found | None:
    """Look up a question that may be about anything else. `asked` also has the user's own words for it."""
    lookup, subject = _Lookup(context, in_passing=True), Subject.of(question)
    span = None
    is_for_the_agenda = bool(ENGLISH.pattern("asks_for_the_agenda").search(asked))
    found = lookup.find(None, subject, asked) if subject.telling else None
    if not (found and found.entries) and (is_for_the_agenda or lookup.has_any()):
        with contextlib.suppress(DmaError):  # Its numbers need not be a time at all.
            span, rest = span_of(question, context.now)
            subject = Subject.of(rest) if span else subject
        if (span and subject.telling) or (not subject.telling and (subject.kinds or (span and is_for_the_agenda))):
            found = lookup.find(span, subject, asked)
    if not found or not found.entries:
        return None
    is_for_a_place = ENGLISH.pattern("asks_where").search(asked)
    return None if is_for_a_place and not any(entry.place for entry in found.entries) else found


class _Lookup:
    def __init__(self, context: Context, *, in_passing: bool) -> None:
        self._context, self._now = context, context.now
        self._calendar = Calendar(context, in_passing=in_passing)
        held = store.load(context)
        self._reminders = held.pending()
        for problem in [] if in_passing else held.problems:
            context.caveat(problem)

    def has_any(self) -> bool:
        return self._calendar.exists or bool(self._reminders)

    def find(self, span: Span | None, subject: Subject, asked: str) -> Found:
        if span:
            entries = self._within(span, subject)
            lines = by_day(entries, self._now.date()) or self._others_within(span, subject)
        elif subject.telling or subject.kinds or ENGLISH.pattern("asks_for_the_next").search(asked):
            entries = self._about(subject, past=bool(ENGLISH.pattern("asks_of_the_past").search(asked)))
            lines = as_sentences(entries, self._now) or [self._nothing(subject, "")]
        else:
            return self._overview(subject)
        return Found(entries, lines, subject)

    def _within(self, span: Span, subject: Subject) -> list[Entry]:
        events = self._calendar.within(span, subject) if subject.wants_events else []
        reminders = [
            reminder.entry(time)
            for reminder in self._reminders
            if subject.wants_reminders and subject.fit(set(stems(reminder.text)))
            for time in reminder.times_between(span.start, span.end)
        ]
        return in_order(events + reminders)

    def _others_within(self, span: Span, subject: Subject) -> list[str]:
        """Say that nothing fits. The day's few events follow, since one may be there under another name."""
        others = self._calendar.within(span) if subject.telling and subject.wants_events else []
        own = [entry for entry in others if not entry.foreign] if span.is_within_a_day else []
        shown = ["It has:", *(f"  {entry.line()}" for entry in own)] if 0 < len(own) <= _MOST_FITTING else []
        return [self._nothing(subject, f" {span.words()}"), *shown]

    def _about(self, subject: Subject, *, past: bool) -> list[Entry]:
        if not subject.wants_events:
            return self._pending(subject)
        events = [] if past else self._calendar.coming(subject)
        if past or (subject.telling and not events):
            events = self._calendar.last(subject) or (self._calendar.coming(subject) if past else [])
        reminders = self._pending(subject) if subject.wants_reminders or (subject.telling and not events) else []
        if subject.head and not (events or reminders):
            return self._about(Subject(frozenset([subject.head]), subject.kinds), past=past)
        return best_first(in_order(events + reminders), subject)[:_MOST_FITTING]

    def _pending(self, subject: Subject) -> list[Entry]:
        entries = []
        for reminder in self._reminders:
            missed, coming = reminder.due(self._now), reminder.next_after(0)
            if coming and subject.fit(set(stems(reminder.text))):
                entries.append(attrs.evolve(reminder.entry(missed), note="due") if missed else reminder.entry(coming))
        return in_order(entries)

    def _overview(self, subject: Subject) -> Found:
        """Give today's events, or else the next one, and every pending reminder."""
        today = self._now.date()
        events = self._calendar.within(Span.of_days(today, today))
        lines = by_day(events, today)
        if not events:
            events = self._calendar.coming(subject)[:1]
            lines = ["Your calendar has nothing today." if self._calendar.exists else "I found no calendar."]
            lines += [f"Next is {entry.sentence(self._now)}" for entry in events]
        reminders = self._pending(subject)
        return Found(
            events + reminders, lines + (as_sentences(reminders, self._now) or ["You have no reminders."]), subject
        )

    def _nothing(self, subject: Subject, when: str) -> str:
        fitting = " that fits" if subject.telling else ""
        if not subject.wants_events:
            return f"You have no reminder or timer{fitting}{when}."
        if not self._calendar.exists:
            return f"I found no calendar (.ics file), and you have no reminder{fitting}{when}."
        return f"Your calendar has nothing{fitting}{when}."
