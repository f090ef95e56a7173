"""Reminders, the calendar and contacts. The working code is imported when it is first needed."""

import functools
from pathlib import Path

from dma_core import (
    Amend,
    Call,
    Check,
    Context,
    Effect,
    Evidence,
    MemoryTier,
    Request,
    RowGenerator,
    Rule,
    Settings,
    Tool,
    hookimpl,
)
from dma_tools_time.arguments import AddEvent, Agenda, CancelEvent, CancelReminder, Contact, Remind, Reschedule
from dma_tools_time.places import reminders_file


@hookimpl
def dma_tools() -> list[Tool]:
    reminders = {
        "remind me to feed the goat in 25 minutes": Remind("feed the goat", "in 25 minutes"),
        "set a timer for 8 minutes": Remind("timer", "8 minutes"),
        "wake me at half six on Saturday": Remind("wake up", "half six on Saturday"),
    }
    looks = {
        "what's in my calendar on Thursday?": Agenda("Thursday"),
        "when is my appointment with the optician?": Agenda(about="optician"),
        "list my reminders": Agenda(about="reminders"),
    }
    cancellations = {"cancel the reminder about the goat": CancelReminder("the goat")}
    events = {"new calendar entry: pottery, 9 May at 6pm": AddEvent("Pottery", "9 May at 6pm")}
    people = {"what's Noor's phone number?": Contact("Noor"), "Pavel's email address": Contact("Pavel")}
    moves = {"shift the pottery class to Thursday at 7": Reschedule("the pottery class", "Thursday at 7")}
    removals = {"take the optician off my calendar": CancelEvent("the optician")}
    changing = functools.partial(Tool, effect=Effect.CHANGE, plans=True)
    return [
        changing("remind", Remind, "dma_tools_time.reminders.setting:remind", examples=reminders),
        Tool("agenda", Agenda, "dma_tools_time.asking:agenda", Effect.READ, examples=looks),
        changing(
            "cancel_reminder",
            CancelReminder,
            "dma_tools_time.reminders.cancelling:cancel_reminder",
            examples=cancellations,
        ),
        changing("add_event", AddEvent, "dma_tools_time.books.adding:add_event", examples=events),
        changing("reschedule", Reschedule, "dma_tools_time.changing:reschedule", examples=moves),
        changing("cancel_event", CancelEvent, "dma_tools_time.changing:cancel_event", examples=removals),
        Tool("contact", Contact, "dma_tools_time.asking:contact", Effect.READ, examples=people),
    ]


def time_as_said(call: Call, request: Request, context: Context) -> Amend | None:
    """Set the time that you said, where the model leaves out a part of it or makes one up."""
    from dma_tools_time.rules import mended

    return mended(call, request, context)


def event_or_reminder(call: Call, request: Request, context: Context) -> Amend | None:
    """Change the event, reminder or file that you describe, where the model took one for another."""
    from dma_tools_time.rules import of_the_right_kind

    return of_the_right_kind(call, request, context)


@hookimpl
def dma_rules() -> list[Rule]:
    return [
        Rule("time-as-said", time_as_said, ["remind", "add_event"]),
        Rule("event-or-reminder", event_or_reminder, ["cancel_reminder", "cancel_event", "reschedule"]),
    ]


@hookimpl
def dma_evidence_for(question: str, context: Context) -> list[Evidence]:
    from dma_tools_time import asking

    return asking.evidence_for(question, context)


@hookimpl
def dma_notices(context: Context) -> list[str]:
    if context.settings.incognito or not reminders_file(context.settings).exists():
        return []
    from dma_tools_time.reminders import delivering

    return delivering.in_chat(context)


@hookimpl
def dma_memory_tiers() -> list[MemoryTier]:
    # So that forgetting reaches them. None is recalled, since a line alone does not say whether it is still to come.
    return [MemoryTier("reminders", reminders_file, lambda _text: [])]


@hookimpl
def dma_doctor_checks(settings: Settings) -> list[Check]:
    from dma_tools_time.reminders import delivering

    return [delivering.check(settings)]


@hookimpl
def dma_row_generators() -> list[RowGenerator]:
    return [RowGenerator.from_folder("time", Path(__file__).with_name("banks"))]
