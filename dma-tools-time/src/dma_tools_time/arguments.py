"""The tools' arguments, which hold the user's own words."""

import attrs


@attrs.frozen
class Remind:
    """Set a reminder, timer or alarm."""

    text: str
    when: str


@attrs.frozen
class Agenda:
    """Look up calendar events, appointments, meetings and pending reminders."""

    when: str = ""
    about: str = ""


@attrs.frozen
class CancelReminder:
    """Cancel a reminder, timer or alarm."""

    about: str


@attrs.frozen
class AddEvent:
    """Add an event, appointment or meeting to the calendar."""

    title: str
    when: str


@attrs.frozen
class Reschedule:
    """Reschedule or postpone an event, appointment or reminder."""

    about: str
    when: str


@attrs.frozen
class CancelEvent:
    """Cancel an event, appointment or meeting in the calendar."""

    about: str


@attrs.frozen
class Contact:
    """Look up a person's phone number, email, address or birthday in the contacts."""

    name: str
