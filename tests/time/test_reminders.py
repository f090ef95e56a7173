import os
import re
from datetime import datetime, timedelta

import pytest

from dma_core import Call, Chat, Notice
from dma_core.settings import Rehearsal


def timer_times(day):
    return re.findall("OnCalendar=(.*)", (day.home.path / ".config/systemd/user/dma-reminders.timer").read_text())


def told(day):
    """Give what a new chat says after its first line."""
    return Chat(day.agent()).greeting()[1:]


def test_a_reminder_is_a_line_and_a_timer_and_asks_nothing(day):
    result = day.call("remind", text="to call mum", when="quarter to six on Friday")
    assert result.text == "Reminder set for Friday 5 March 2027 at 17:45 (in 2 days): call mum"
    day.call("remind", text="bins", when="every Monday at 9 until 1 June")
    day.call("remind", text="sun cream", when="1 July at noon")
    assert day.lines()[:2] == ["2027-03-05 17:45 | call mum", "2027-03-08 09:00 every Monday until 2027-06-01 | bins"]
    assert timer_times(day) == ["2027-03-05 17:45:00 UTC", "2027-03-08 09:00:00 UTC", "2027-07-01 11:00:00 UTC"]
    assert not day.approvals
    assert day.file.parent.stat().st_mode & 0o777 == 0o700
    assert "mum" not in "".join(path.read_text() for path in day.home.path.glob(".config/systemd/user/*"))


def test_other_tools_still_ask_before_writing_the_reminders(day):
    assert not day.call("write_file", path="~/brain/reminders.txt", content="x").ok
    assert "DMA's own files" in day.approvals[0].reason


def test_nothing_is_stored_while_the_time_is_unclear(day):
    assert day.call("remind", text="a", when="tomorrow").text.startswith("No reminder is set yet. At what time")
    assert not day.file.exists()


def test_the_next_turn_picks_the_reading_of_a_date(day):
    agent = day.agent(Call("remind", {"text": "rent", "when": "05/04 at 9"}))
    assert agent.ask("remind me of the rent on 05/04 at 9").choices == ("Monday 5 April 2027", "Tuesday 4 May 2027")
    agent.ask("2")
    assert day.lines() == ["2027-05-04 09:00 | rent"]


def test_the_same_reminder_is_kept_once(day):
    day.call("remind", text="tea", when="at 5pm")
    assert day.call("remind", text="tea", when="17:00").text.startswith("You already have")
    assert len(day.lines()) == 1


def test_text_cannot_start_another_line(day):
    day.call("remind", text="a\n2027-03-03 15:00 | b\x1b[0m\u2028c", when="at 5pm")
    assert day.lines() == ["2027-03-03 17:00 | a 2027-03-03 15:00 | b [0m c"]


def test_a_reminder_can_hang_on_an_event(day):
    day.calendar("DTSTART:20260101T090000|SUMMARY:Dentist", "DTSTART:20270310T152000|SUMMARY:Dentist (Dr. Rao)")
    day.call("remind", text="leave", when="an hour before my dentist appointment")
    assert day.lines() == ["2027-03-10 14:20 | leave"]


def test_undo_reverts_setting_and_cancelling_also_after_a_reminder_was_shown(day):
    day.agent(Call("remind", {"text": "a", "when": "at 3pm"})).ask("remind me of a at 3pm")  # It also logs the request.
    day.call("remind", text="b", when="at 6pm")
    day.call("cancel_reminder", about="b")
    day.now += timedelta(hours=2)
    assert told(day) == ["Reminder: a (Wednesday 3 March 2027 at 15:00)"]
    day.session().undo()
    assert len(day.lines()) == 2
    day.session().undo()
    assert day.lines() == ["2027-03-03 15:00 | a"]
    assert told(day) == []
    day.session().undo()
    assert not day.file.exists()


@pytest.mark.parametrize("broken", ["systemctl", "notify-send"])
def test_without_a_timer_the_receipt_says_so_and_the_next_chat_shows_it_once(day, broken):
    (day.home.path / ".bin" / broken).unlink()
    receipt = day.call("remind", text="tea", when="in 5 minutes").text
    assert "in your first chat after that time" in receipt
    assert broken in receipt
    assert not list(day.home.path.glob(".config/systemd/user/*"))
    assert told(day) == []
    day.now += timedelta(days=1)
    assert "(due)" in day.call("agenda").text
    assert told(day) == ["Reminder: tea (Wednesday 3 March 2027 at 14:05)"]
    assert told(day) == []


def test_a_timer_that_systemd_refuses_to_change_stays_as_it_was(day):
    day.call("remind", text="a", when="at 5pm")
    day.program("systemctl", "echo Failed to connect to bus >&2; exit 1")
    assert "Failed to connect to bus" in day.call("remind", text="b", when="at 6pm").text
    assert timer_times(day) == ["2027-03-03 17:00:00 UTC"]


def test_an_open_chat_shows_it_after_the_next_request_and_the_model_never_reads_it(day):
    day.call("remind", text="quokka", when="in 5 minutes")
    chat = Chat(day.agent("Hello.", "Hello."))
    day.now += timedelta(minutes=6)
    assert [event.text for event in chat.submit("hi") if isinstance(event, Notice)] == [
        "Reminder: quokka (Wednesday 3 March 2027 at 14:05)"
    ]
    assert not [event for event in chat.submit("hi") if isinstance(event, Notice)]
    assert "quokka" not in "".join(chat.agent.model.prompts)


def test_missed_repeats_show_as_one_and_a_clock_set_back_shows_none_again(day):
    day.call("remind", text="pills", when="every day at 8am")
    day.now = datetime(2027, 3, 9, 12)
    assert told(day) == ["Reminder: pills (Tuesday 9 March 2027 at 08:00)"]
    for day.now in (datetime(2027, 3, 9, 7), datetime(2027, 3, 9, 9), datetime(2027, 3, 5, 9)):
        assert told(day) == []
    day.now = datetime(2027, 3, 29, 8)  # The clocks have gone forward.
    assert told(day) == ["Reminder: pills (Monday 29 March 2027 at 08:00)"]


def test_what_is_over_leaves_the_file_at_the_next_change_and_the_rest_keeps_its_bytes(day):
    kept = "# Mine\r\n2027-04-01 09:00\tcafé crème à la française\r\nsomething odd\r\n"
    day.home.write(day.file, f"{kept}2027-03-01 09:00 | over".encode("cp1252"))
    assert "Reminder: over" in told(day)[0]
    day.call("remind", text="thé", when="at 5pm")
    assert day.file.read_bytes() == f"{kept}2027-03-03 17:00 | thé\r\n".encode("cp1252")
    assert "Save it as UTF-8" in day.call("remind", text="お茶", when="at 6pm").text


@pytest.mark.parametrize(
    "line", ["- 2027-03-08T09:00 | a", "8 March 2027 9am|a", "every Monday at 9 | a", "2027/3/8 9:00 | a"]
)
def test_a_line_may_be_typed_in_other_words(day, line):
    path = day.home.write(day.file, line)
    os.utime(path, (day.now.timestamp(),) * 2)
    assert told(day) == []
    assert timer_times(day) == ["2027-03-08 09:00:00 UTC"]


@pytest.mark.parametrize(
    "line",
    [
        "tomorrow at 9 | a",
        "8 March 9am | a",
        "2027-03-08 | a",
        "every day at 9 until 0507-01-01 | a",
        "2027-02-30 09:00 | a",
        "a",
    ],
)
def test_a_line_that_gives_no_one_time_is_named(day, line):
    day.home.write(day.file, f"2027-03-08 09:00 | good\n{line}\n")
    assert told(day)[0].startswith("Line 2 of ~/brain/reminders.txt will not be shown.")
    assert re.search("good.*Line 2", day.call("agenda", about="reminders").text, re.DOTALL)


FOUR = """2027-03-04 07:00 every weekday | alarm
2027-03-03 18:00 | water the ferns
2027-03-05 09:00 | water bill
2027-03-03 14:10 | timer (10 minutes)
"""


@pytest.mark.parametrize(
    ("about", "gone"),
    [
        ("the fern reminder", "ferns"),
        ("the 7am alarm", "alarm"),
        ("the alarm", "alarm"),
        ("the weekdays one", "alarm"),
        ("the one at six", "ferns"),
        ("Friday's water reminder", "bill"),
        ("the ten minute timer", "timer"),
        ("my timer", "timer"),
        ("the last one", "timer"),
    ],
)
def test_a_description_cancels_just_the_one_that_fits(day, about, gone):
    day.home.write(day.file, FOUR)
    assert day.call("cancel_reminder", about=about).ok
    assert day.lines() == [line for line in FOUR.splitlines() if gone not in line]
    assert len(timer_times(day)) == 3


@pytest.mark.parametrize(
    "about", ["the gas bill", "the 9pm one", "the 5 minute timer", "all but the goat", "water", ""]
)
def test_a_description_that_fits_none_or_several_cancels_nothing(day, about):
    day.home.write(day.file, FOUR)
    assert not day.call("cancel_reminder", about=about, approve=True).ok
    assert day.file.read_text() == FOUR


@pytest.mark.parametrize(
    ("about", "left"), [("all of them", 0), ("all except the alarm", 1), ("tomorrow's alarm", 3), ("the fernery", 3)]
)
def test_a_group_or_a_guess_is_shown_first(day, about, left):
    day.home.write(day.file, FOUR)
    assert not day.call("cancel_reminder", about=about).ok
    assert day.approvals
    assert day.call("cancel_reminder", about=about, approve=True).ok
    assert len(day.lines()) == left


def test_two_that_fit_are_a_numbered_choice(day):
    day.home.write(day.file, FOUR)
    agent = day.agent(Call("cancel_reminder", {"about": "water"}))
    assert len(agent.ask("cancel the water reminder").choices) == 2
    assert "water bill" in agent.ask("the second").answer
    assert len(day.lines()) == 3


@pytest.mark.parametrize(
    ("words", "acts"),
    [
        ("Cancel my 7am alarm", True),
        ("stop waking me with that alarm", True),
        ("there's no need for the alarm now", True),
        ("turn off the alarm", True),
        ("don't cancel the alarm", False),
        ("leave the alarm alone", False),
        ("did I cancel the alarm?", False),
    ],
)
def test_only_a_wish_to_be_rid_of_it_cancels(day, words, acts):
    day.home.write(day.file, FOUR)
    day.agent(Call("cancel_reminder", {"about": "alarm"})).ask(words)
    assert len(day.lines()) == 4 - acts


@pytest.mark.parametrize(
    ("words", "acts"),
    [("do not let me miss the bus at 5", True), ("tell me when it's 5", True), ("don't remind me at 5", False)],
)
def test_only_a_wish_for_it_sets_one(day, words, acts):
    day.agent(Call("remind", {"text": "bus", "when": "at 5"})).ask(words)
    assert day.file.exists() == acts


def test_a_launch_for_later_is_answered_with_the_offer_of_a_reminder(day):
    answer = day.agent(Call("open_app", {"name": "gimp"})).ask("start gimp in an hour").answer
    assert answer.startswith("Nothing was done")
    assert "remind you" in answer


def test_forgetting_reaches_a_reminder(day):
    day.call("remind", text="feed the quokka", when="at 5pm")
    assert day.call("forget", query="quokka", approve=True).ok
    assert not [path for path in day.home.path.rglob("*") if path.is_file() and b"quokka" in path.read_bytes()]


def test_incognito_stores_none_and_a_rehearsal_leaves_systemd_alone(day):
    call = Call("remind", {"text": "tea", "when": "at 5"})
    assert "--incognito" in day.agent(call, incognito=True).ask("remind me at 5").answer
    assert not day.file.exists()
    assert day.agent(call, rehearsal=Rehearsal(1, "")).ask("remind me at 5").answer.startswith("Reminder set")
    assert not (day.home.path / ".config/systemd").exists()


def test_the_command_keeps_what_no_server_took(day, dma):
    day.home.write(day.file, "2020-01-02 09:00 | -t tea\n")
    day.program("notify-send", "exit 1")
    assert "It stays due" in dma("reminders").stderr
    day.program("notify-send", 'printf "%s\\n" "$@" >> "$HOME/shown"')
    assert [dma("reminders").returncode for _ in range(2)] == [0, 0]
    assert (day.home.path / "shown").read_text().splitlines()[2:] == [
        "--",
        "-t tea",
        "Thursday 2 January 2020 at 09:00",
    ]


@pytest.mark.parametrize(
    ("request_", "text", "when", "line"),
    [
        ("remind me tomorrow at 9 to ring Al", "tomorrow at 9 to ring Al", "9", "2027-03-04 09:00 | ring Al"),
        ("timer for 25 minutes", "timer for 25 minutes", "16:00", "2027-03-03 14:25 | timer (25 minutes)"),
        ("remind me every Sunday at 7pm to iron", "every Sunday at 7pm", "7pm", "2027-03-07 19:00 every Sunday | iron"),
        ("remind me at 3pm that tea is at 5pm", "tea is at 5pm", "at 3pm", "2027-03-03 15:00 | tea is at 5pm"),
    ],
)
def test_the_time_is_the_one_that_was_said(day, request_, text, when, line):
    day.agent(Call("remind", {"text": text, "when": when})).ask(request_)
    assert day.lines() == [line]


@pytest.mark.parametrize(
    ("request_", "text", "when", "line"),
    [
        ("Erinnere mich morgen um 20 Uhr an den Müll", "Müll", "tomorrow at 20:00", "2027-03-04 20:00 | Müll"),
        ("mañana a las ocho de la noche, aviso: basura", "basura", "tomorrow at 8pm", "2027-03-04 20:00 | basura"),
        ("remind me tomorrow at 5 to iron", "iron", "tomorrow at 5", "2027-03-04 17:00 | iron"),
        ("remind me: quiz night tomorrow at 8pm", "quiz night", "tomorrow at 8pm", "2027-03-04 20:00 | quiz night"),
    ],
)
def test_a_time_that_is_right_is_left_as_it_is(day, request_, text, when, line):
    done = day.agent(Call("remind", {"text": text, "when": when})).ask(request_)
    assert (day.lines(), done.steps[0].rules) == ([line], ())


def test_a_time_that_nobody_said_is_asked_for_and_the_answer_joins_the_day(day):
    replies = [Call("remind", {"text": "iron", "when": when}) for when in ("16:00", "tomorrow", "tomorrow at 8pm")]
    agent = day.agent(*(item for call in replies for item in (call, "")))
    assert agent.ask("remind me to iron").answer.startswith("No reminder is set yet.")
    assert agent.ask("make it tomorrow").answer.startswith("No reminder is set yet.")
    agent.ask("at 8pm")
    assert day.lines() == ["2027-03-04 20:00 | iron"]


def test_a_time_before_an_event_is_not_cut_down_to_its_length(home):
    call = Call("remind", {"text": "the optician", "when": "two hours before then"})
    assert "Reminder set" not in home.agent(call).ask("warn me two hours before the optician").answer
