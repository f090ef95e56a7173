"""Find the event that is to be moved or removed."""

import hashlib
import re

import attrs

from dma_core import Context
from dma_core.text import words
from dma_tools_time.books.events import Calendar, best_first, fit_of
from dma_tools_time.entries import Entry, in_order
from dma_tools_time.language import ENGLISH
from dma_tools_time.subjects import EXACTLY, Subject, listed
from dma_tools_time.times.spans import span_of

_KEY = r"(\d{4}-\d\d-\d\d)T\d\d:\d\d #[0-9a-f]{8}"


@attrs.frozen
class Fitting:
    """The events to come that fit a description best. Of one that repeats, that is the next time or the named."""

    events: list[Entry]
    is_sure: bool = True
    whole_series: bool = False


def key_of(entry: Entry) -> str:
    """Give a description that fits this time of this event alone, for a choice. It holds none of the event's text."""
    return f"{entry.start:%Y-%m-%dT%H:%M} #{hashlib.sha256(ascii(entry.uid).encode()).hexdigest()[:8]}"


def events_for(about: str, context: Context) -> Fitting:
    calendar = Calendar(context, with_downloads=False)
    if key := re.fullmatch(_KEY, about):
        day = span_of(key[1], context.now)[0]
        return Fitting([event for event in calendar.within(day) if key_of(event) == about] if day else [])
    every = ENGLISH.pattern("whole_series").search(about)
    about = about.replace(every[0], " ", 1) if every else about
    subject, span = Subject.of(about), None
    events = calendar.coming(subject) if subject.telling else []
    if not events:  # "March" or "5" is read as a time only where no title has it.
        span, rest = span_of(about, context.now)
        subject = Subject.of(rest)
        if span:
            events = [event for event in calendar.within(span, subject) if event.end > context.now]
        elif subject.kinds and not subject.telling:
            events = calendar.coming(subject)
        else:
            return Fitting(_named_within(subject, calendar), is_sure=False)
    events = [event for event in best_first(events, subject) if subject.wants_events or fit_of(event, subject)[1]]
    if not events:
        return Fitting([])
    best = fit_of(events[0], subject)
    whole = bool(every and not span and not set(words(every[0])) <= set(words(events[0].title)))
    is_sure = bool(subject.telling) and best[0] == EXACTLY
    return Fitting([event for event in events if fit_of(event, subject) == best], is_sure, whole)


def _named_within(subject: Subject, calendar: Calendar) -> list[Entry]:
    """Give the events whose whole title stands in a description that has other words too."""
    alone = (Subject(frozenset([word]), frozenset()) for word in subject.telling - listed("had_by_many"))
    events = in_order([event for word in alone for event in calendar.coming(word)])
    return [event for event in events if subject.wants_events and Subject.of(event.title).telling <= subject.telling]
