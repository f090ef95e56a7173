"""Hold a model's call against the user's words, and against what is in the calendar."""

import contextlib
from datetime import date, datetime

from dma_core import Ambiguous, Amend, Call, Context, NotFound, Request
from dma_core.text import stems, words
from dma_tools_time.language import ENGLISH
from dma_tools_time.subjects import Subject
from dma_tools_time.times.phrases import Phrase, read_phrase
from dma_tools_time.times.scanning import UnclearTime
from dma_tools_time.times.spelling import respelled

_MOST_WORDS, _MOST_WORDS_OF_A_TIME = 60, 10
_LONGEST_TIME = 100


def mended(call: Call, request: Request, context: Context) -> Amend | None:
    """Give the call with the user's own time, if it has only a part of that, or one that nobody said."""
    if not request.is_english:
        return None
    when, today = call.args["when"], context.now.date()
    if ENGLISH.pattern("beside_an_event").search(when):  # Cut down to "an hour", it would count from now.
        return None
    leaning = ENGLISH.pattern("leaning_on_a_day")
    if leaning.search(respelled(when[:_LONGEST_TIME])):
        return None
    times = _times_in(request.text, today)
    if (request.earlier or request.is_under_way) and (own := _phrase_of(when, today)) and not own.days:
        found = ENGLISH.pattern("leaning_in_a_request").search(request.text)
        if found and own.clock:
            return Amend(call.with_args(when=f"{when} {found[0]}"))
    if set(words(when)) <= set(words(" ".join([request.text, *request.earlier, request.results]))):
        times = [time for time in times if f" {' '.join(words(when))} " in f" {' '.join(words(time))} "]
    elif not times and _phrase_of(when, today):
        return Amend(call.with_args(when=""))  # The tool then asks.
    longest = max(times, key=len, default="")
    if not longest or any(time not in longest for time in times):  # Of several, nothing says which is meant.
        return None
    phrase = _phrase_of(longest, today)
    if _are_one_time(longest, when, context.now):
        return None
    time = min((time for time in times if _phrase_of(time, today) == phrase), key=len)
    name = "text" if "text" in call.args else "title"
    subject = _without(call.args[name], time) or _without(request.text, time)
    return Amend(call.with_args(**{name: subject, "when": time}))


def of_the_right_kind(call: Call, request: Request, context: Context) -> Amend | None:
    """Keep to a reminder if the request says so. Else give the other tool that cancels, if only that has a fit."""
    from dma_tools_time.books.choosing import events_for

    about, tool = call.args["about"], call.tool
    if tool == "reschedule" and request.is_under_way:
        return None
    has_event = bool(events_for(about, context).events)
    if not Subject.of(request.text).wants_events and Subject.of(about).wants_events and not request.is_under_way:
        if tool == "reschedule":
            return Amend(call.with_args(about=f"{about} reminder")) if has_event else None
        return Amend(Call("cancel_reminder", call.args)) if has_event else None
    if tool == "reschedule" and has_event:
        return None
    has_reminder = _fits_a_reminder(about, context)
    if not (has_event or has_reminder or request.is_under_way or tool == "cancel_reminder"):
        said = _without_times(request.text, context.now.date())  # It may hold the title that the model passed over.
        if said and len(events_for(said, context).events) == 1:
            return Amend(call.with_args(about=said))
        return _as_a_file(about, request, context) if tool == "cancel_event" else None
    if tool != "reschedule" and has_event != has_reminder:
        return Amend(Call("cancel_event" if has_event else "cancel_reminder", call.args))
    return None


def _as_a_file(about: str, request: Request, context: Context) -> Amend | None:
    """Offer to trash the one file whose whole name is what the user said to delete, if no word is of an event."""
    subject = Subject.of(request.text)
    if not request.mentions("deleting") or subject.kinds or _times_in(request.text, context.now.date()):
        return None
    named = [file for file in context.candidates(about) if set(stems(file.stem)) == set(stems(about))]
    if len(named) != 1 or not named[0].is_file():
        return None
    return Amend(Call("trash", {"path": context.show(named[0])}), guessed=about)


def _without_times(text: str, today: date) -> str:
    return " ".join(word for word in words(text) if word.isalpha() and not _phrase_of(word, today))


def _fits_a_reminder(about: str, context: Context) -> bool:
    from dma_tools_time.reminders import cancelling, store

    if not Subject.of(about).wants_reminders:
        return False
    try:
        cancelling.chosen_by(about, store.load(context).pending(), context.now, "cancelled")
    except (Ambiguous, NotFound) as error:
        return isinstance(error, Ambiguous)
    return True


def _times_in(text: str, today: date) -> list[str]:
    """List each run of words that is a time and nothing else."""
    said = text.split()[:_MOST_WORDS]
    runs = (
        " ".join(said[start:end]).strip(",.;:!?")
        for start in range(len(said))
        for end in range(start + 1, min(start + _MOST_WORDS_OF_A_TIME, len(said)) + 1)
    )
    return [run for run in runs if not ENGLISH.pattern("leading_on").search(run) and _phrase_of(run, today)]


def _are_one_time(first: str, second: str, now: datetime) -> bool:
    """The "night" of "quiz night, 6 May at 8pm" could be a part of the time, and would add nothing to it."""
    one, other = _phrase_of(first, now.date()), _phrase_of(second, now.date())
    if one and other and one.clock and other.clock and other.clock.is_sure:
        one.part = other.part
    return one == other


def _phrase_of(text: str, today: date) -> Phrase | None:
    with contextlib.suppress(UnclearTime):
        phrase = read_phrase(text[:_LONGEST_TIME], today, has_ranges=True)
        if not phrase.rest and phrase != Phrase():
            return phrase
    return None


def _without(text: str, time: str) -> str:
    rest = " ".join(text.replace(time, " ").split())
    return ENGLISH.pattern("left_by_a_time").sub("", rest)
