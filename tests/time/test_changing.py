"""Moving and removing events, moving reminders, and times that lean on the last answer."""

import json

import icalendar
import pytest

VET = "SUMMARY:Vet|DTSTART:20270310T100000Z|DTEND:20270310T104500Z|LOCATION:Mill Road"
YOGA = "SUMMARY:Yoga|DTSTART;TZID=Europe/London:20270202T190000|DURATION:PT1H|RRULE:FREQ=WEEKLY"
FAIR = "SUMMARY:Book fair|DTSTART;VALUE=DATE:20270320|DTEND;VALUE=DATE:20270322"


def call(tool, **args):
    return json.dumps({"tool": tool, **args})


@pytest.mark.parametrize(
    ("when", "new"),
    [
        ("3pm", "Wednesday 10 March 2027 at 15:00-15:45"),
        ("same day, but 11", "Wednesday 10 March 2027 at 11:00-11:45"),
        ("4:30", "Wednesday 10 March 2027 at 16:30-17:15"),
        ("an hour", "Wednesday 10 March 2027 at 11:00-11:45"),
        ("Friday", "Friday 5 March 2027 at 10:00-10:45"),
        ("to 12 March at the same time", "Friday 12 March 2027 at 10:00-10:45"),
        ("tomorrow from 2 to 4", "Thursday 4 March 2027 at 14:00-16:00"),
        ("half an hour later", "Wednesday 10 March 2027 at 10:30-11:15"),
        ("forward by 2 days", "Monday 8 March 2027 at 10:00-10:45"),
        ("back a week", "Wednesday 17 March 2027 at 10:00-10:45"),
        ("the week after next", "Wednesday 17 March 2027 at 10:00-10:45"),
    ],
)
def test_a_moved_event_keeps_what_was_not_said(day, when, new):
    day.calendar(VET, YOGA)
    result = day.call("reschedule", about="my vet appointment", when=when)
    assert result.text == f"Moved Vet from Wednesday 10 March 2027 at 10:00-10:45 to {new}."
    assert new in day.call("agenda", about="vet").text
    assert not day.approvals


def test_a_bare_hour_is_the_one_nearer_the_old_time(day):
    day.calendar(YOGA)
    assert "at 20:00-21:00" in day.call("reschedule", about="yoga", when="8").text


def test_days_that_move_keep_their_number(day):
    day.calendar(FAIR)
    day.call("reschedule", about="book fair", when="27 March")
    assert "Saturday 27 March 2027 to Sunday 28 March 2027" in day.call("agenda", about="fair").text


def test_all_other_lines_stay_and_undo_reverts(day):
    alarm = "BEGIN:VALARM|TRIGGER:-PT5M|DURATION:PT1M|END:VALARM"
    path = day.calendar(f"{VET}|X-ODD;a=b:kept\r\n  folded|{alarm}", YOGA)
    before = path.read_bytes()
    day.call("reschedule", about="vet", when="3pm")
    lost = set(before.split(b"\r\n")) - set(path.read_bytes().split(b"\r\n"))
    assert lost == {b"DTSTART:20270310T100000Z", b"DTEND:20270310T104500Z"}
    assert icalendar.Calendar.from_ical(path.read_bytes()).events[0]["SEQUENCE"] == 1
    day.session().undo()
    assert path.read_bytes() == before


def test_one_time_of_a_series_is_moved_twice_and_then_removed(day):
    day.calendar(YOGA)
    assert day.call("reschedule", about="yoga", when="6pm").text.endswith("Its other times stay.")
    day.call("reschedule", about="yoga", when="10 March")
    assert day.call("agenda", when="next week").text.count("Yoga") == 1
    assert "Wednesday 10 March 2027 at 18:00-19:00" in day.call("agenda", about="yoga").text
    day.call("cancel_event", about="yoga")
    assert "Tuesday 16 March 2027 at 19:00" in day.call("agenda", about="yoga").text


@pytest.mark.parametrize("start", [";TZID=Europe/London:20270202T190000", ":20270202T190000", ";VALUE=DATE:20270202"])
def test_a_named_time_of_a_series_is_removed_in_summer_too(day, start):
    day.calendar(f"SUMMARY:Yoga|DTSTART{start}|RRULE:FREQ=WEEKLY")
    assert day.call("cancel_event", about="yoga on 6 April").ok
    assert "nothing" in day.call("agenda", when="6 April").text
    assert "Yoga" in day.call("agenda", when="13 April").text


def test_a_whole_series_goes_only_once_that_is_approved(day):
    path = day.calendar(YOGA, VET)
    day.call("cancel_event", about="all yoga classes")
    assert "Yoga" in path.read_text()
    day.call("cancel_event", about="all yoga classes", approve=True)
    assert "Yoga" not in path.read_text()
    assert "Vet" in path.read_text()


def test_an_event_goes_from_every_copy_and_takes_its_vdir_file(day):
    export = day.calendar(f"UID:1|{VET}", FAIR)
    single = day.calendar(f"UID:1|{VET}", name=".calendars/home/1.ics")
    assert day.call("cancel_event", about="vet", approve=True).ok
    assert "Vet" not in export.read_text()
    assert not single.exists()


def test_an_event_with_no_uid_is_found_in_its_file(day):
    path = day.home.write(
        "a.ics", "BEGIN:VCALENDAR\nBEGIN:VEVENT\n" + VET.replace("|", "\n") + "\nEND:VEVENT\nEND:VCALENDAR\n"
    )
    day.call("cancel_event", about="vet")
    assert path.read_text() == "BEGIN:VCALENDAR\nEND:VCALENDAR\n"


def test_two_that_fit_are_a_choice(day):
    path = day.calendar(VET, VET.replace("0310", "0324"))
    agent = day.agent(call("cancel_event", about="the vet"), "")
    assert "2. Vet, Wednesday 24 March" in agent.ask("take the vet off my calendar").answer
    agent.ask("2")
    assert "20270324" not in path.read_text()
    assert "20270310" in path.read_text()


def test_an_event_that_only_its_time_describes_is_shown_first(day):
    day.calendar(VET)
    assert not day.call("cancel_event", about="my 10am on 10 March").ok
    assert day.approvals


@pytest.mark.parametrize(
    ("name", "args", "cause"),
    [
        ("Documents/a.ics", {"about": "barber", "when": "3pm"}, "nothing to come that fits"),
        ("Documents/a.ics", {"about": "vet", "when": "whenever"}, "To when?"),
        ("Documents/a.ics", {"about": "vet", "when": "2 weeks earlier"}, "is past"),
        ("Downloads/a.ics", {"about": "vet", "when": "3pm"}, "nothing to come that fits"),
        (".local/share/evolution/calendar/system/calendar.ics", {"about": "vet", "when": "3pm"}, "only Evolution"),
    ],
)
def test_what_cannot_be_moved_stays(day, name, args, cause):
    path = day.calendar(VET, name=name)
    before = path.read_bytes()
    assert cause in day.call("reschedule", approve=True, **args).text
    assert path.read_bytes() == before


def test_a_reminder_is_moved(day):
    day.call("remind", text="ring the bank", when="Friday at 9am")
    day.call("remind", text="pills", when="every day at 8pm")
    day.call("reschedule", about="the bank reminder", when="11")
    day.call("reschedule", about="pills", when="an hour later")
    assert day.lines() == ["2027-03-05 11:00 | ring the bank", "2027-03-03 21:00 every day | pills"]
    assert "keeps its days" in day.call("reschedule", about="pills", when="Friday").text


def test_the_model_may_take_an_event_for_a_reminder_and_the_other_way_round(day):
    path = day.calendar(VET)
    day.call("remind", text="ring the bank", when="Friday at 9am")
    day.agent(call("cancel_reminder", about="the vet"), "").ask("cancel the vet")
    day.agent(call("cancel_event", about="the bank"), "").ask("cancel the one about the bank")
    assert "Vet" not in path.read_text()
    assert day.lines() == []


@pytest.mark.parametrize(
    ("said", "when", "stamp"),
    [
        ("the night before", "the night before", "2027-03-09 21:00"),
        ("at 6 the evening before", "at 6 the evening before", "2027-03-09 18:00"),
        ("two days before that at 8am", "two days before that at 8am", "2027-03-08 08:00"),
        ("the day before, 8pm", "the day before, 8pm", "2027-03-09 20:00"),
        ("a day before", "a day before", "2027-03-09 10:00"),
        ("the day before at noon", "the day before at noon", "2027-03-09 12:00"),
        ("45 minutes beforehand", "45 minutes beforehand", "2027-03-10 09:15"),
        ("that morning", "that morning", "2027-03-10 09:00"),
        ("at 8am on the day", "8am", "2027-03-10 08:00"),
        ("the day before at 5pm", "5pm", "2027-03-09 17:00"),
    ],
)
def test_a_time_may_lean_on_the_last_answer(day, said, when, stamp):
    day.calendar(VET)
    agent = day.agent(call("agenda", about="vet"), "", call("remind", text="vet", when=when), "")
    agent.ask("when is the vet?")
    agent.ask(f"remind me {said}")
    assert day.lines() == [f"{stamp} | vet"]


def test_with_no_day_to_lean_on_it_asks(day):
    assert "Name the day" in day.call("remind", text="vet", when="the day before at 5pm").text


def test_a_request_on_a_reminder_leaves_the_event_of_that_name_alone(day):
    path = day.calendar(VET)
    before = path.read_bytes()
    day.agent(call("cancel_reminder", about="the vet"), "").ask("cancel the reminder about the vet")
    day.call("remind", text="vet", when="Friday at 9am")
    day.agent(call("reschedule", about="the vet", when="10am"), "").ask("move the reminder about the vet to 10am")
    assert (path.read_bytes(), day.lines()) == (before, ["2027-03-05 10:00 | vet"])


def test_a_name_that_only_starts_alike_is_shown_first(day):
    day.calendar(VET.replace("Vet", "Lunch with Christine"))
    assert not day.call("cancel_event", about="lunch with Chris").ok


@pytest.mark.parametrize("tool", ["reschedule", "cancel_event"])
@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("Documents/old.ics", f"UID:1|{VET.replace('0310', '0308')}"),
        ("Documents/old.ics", f"UID:2|{VET}"),
        ("Documents/mine.ics", f"UID:1|{VET.replace('0310', '0308')}"),
    ],
)
def test_no_copy_stands_in_for_a_changed_event(day, tool, name, other):
    latest = f"UID:1|SEQUENCE:2|{VET}"
    day.calendar(latest)
    day.calendar(other, *[latest] * ("mine" in name), name=name)
    assert day.call(tool, about="vet", **({"when": "3pm"} if tool == "reschedule" else {})).ok
    answer = day.call("agenda", when="March").text
    assert (answer.count("Vet"), "10:00" in answer) == (tool == "reschedule", False)


@pytest.mark.parametrize("newline", ["\r", "\n"])
def test_odd_line_ends_do_no_damage(day, newline):
    path = day.calendar(VET)
    path.write_bytes(
        path.read_bytes().replace(b"\r\n", newline.encode()).replace(b"Mill ", b"Mill\r\n  " * (newline == "\n"))
    )
    assert day.call("reschedule", about="vet", when="3pm").ok
    assert "15:00-15:45" in day.call("agenda", about="vet").text


def test_a_series_that_was_altered_from_one_day_on_is_left_to_a_calendar_app(day):
    later = "UID:1|SUMMARY:Yoga|RECURRENCE-ID;RANGE=THISANDFUTURE:20270309T190000Z|DTSTART:20270309T200000Z"
    day.calendar(f"UID:1|{YOGA}", later)
    assert "calendar app" in day.call("cancel_event", about="yoga").text


@pytest.mark.parametrize(("title", "about"), [("All hands", "all hands"), ("Alarm service", "the alarm service")])
def test_a_title_may_hold_a_word_that_means_more(day, title, about):
    day.calendar(YOGA.replace("Yoga", title))
    assert day.call("cancel_event", about=about).text.endswith("Its other times stay.")


def test_a_choice_of_invitations_is_foreign_and_picks_just_one(day):
    invited = f"{VET}|ORGANIZER:mailto:a@example.org"
    path = day.calendar(invited, invited.replace("T100000", "T103000"))
    question = day.call("cancel_event", about="vet")
    assert question.foreign
    assert day.call("cancel_event", **question.choices[1].call.args).foreign
    assert ("T100000" in path.read_text(), "T103000" in path.read_text()) == (True, False)


def test_a_newer_copy_in_downloads_does_not_hide_an_event(day):
    day.calendar(f"UID:1|{VET}")
    day.calendar(f"UID:1|SEQUENCE:3|{VET}", name="Downloads/invite.ics")
    assert day.call("cancel_event", about="vet").ok


def test_a_time_leans_on_where_an_event_was_moved_to(day):
    day.calendar(VET)
    moving, reminding = call("reschedule", about="vet", when="3pm"), call("remind", text="vet", when="an hour before")
    agent = day.agent(moving, "", reminding, "")
    agent.ask("move the vet to 3pm")
    agent.ask("remind me an hour before")
    assert day.lines() == ["2027-03-10 14:00 | vet"]


def test_a_time_that_names_its_day_leans_on_nothing(day):
    assert "5 May 2027 at 09:00" in day.call("remind", text="vet", when="5 May at 9 that morning").text


def test_a_title_within_other_words_is_a_guess(day):
    day.calendar(VET, VET.replace("Vet", "Lunch"))
    assert not day.call("cancel_event", about="the vet phoned").ok
    assert day.call("cancel_event", about="the vet phoned", approve=True).text.startswith("Removed Vet")
    assert day.call("cancel_event", about="lunch with Bo", approve=True).cause == "missing"


def test_the_request_may_hold_the_title_that_the_model_passed_over(day):
    day.calendar(VET, FAIR)
    agent = day.agent(call("reschedule", about="the surgery", when="3pm"), "")
    assert agent.ask("the surgery phoned, the vet is at 3pm now. Change it", approve=True).answer.startswith(
        "Moved Vet"
    )


@pytest.mark.parametrize(
    ("request_", "about", "goes"),
    [
        ("erase the vet prices", "vet prices", True),
        ("cancel the vet prices", "vet prices", False),
        ("remove the vet", "vet", False),
        ("remove the vet prices meeting", "vet prices", False),
    ],
)
def test_what_is_no_event_may_be_a_file_of_just_that_name(home, day, request_, about, goes):
    day.calendar(FAIR)
    file = home.write("Documents/vet-prices.txt", "Jabs 40")
    day.agent(call("cancel_event", about=about), "").ask(request_)
    assert file.exists()
    day.agent(call("cancel_event", about=about), "").ask(request_, approve=True)
    assert file.exists() != goes
