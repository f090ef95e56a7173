import contextlib
import sqlite3
import subprocess
import sys
from datetime import UTC, date, datetime

import icalendar
import pytest
import recurring_ical_events

from dma_core import Call

CHOIR = "UID:c|DTSTART:20270105T190000|DTEND:20270105T203000|RRULE:FREQ=WEEKLY|SUMMARY:Band rehearsal|LOCATION:Hall 2"
OPTICIAN = "DTSTAMP:20270101T000000Z|DTSTART:20270304T093000|SUMMARY:Optician (Dr. Rao)"


def test_a_day_lists_its_events_and_reminders_in_order(day):
    day.calendar(
        OPTICIAN,
        "DTSTART;VALUE=DATE:20270304|DTEND;VALUE=DATE:20270305|SUMMARY:Bin day",
        "DTSTART;VALUE=DATE:20270303|DTEND;VALUE=DATE:20270304|SUMMARY:Over by then",
        "DTSTART:20270304T180000|DURATION:PT2H|SUMMARY:Film\\, late|LOCATION:Rex",
        "DTSTART:20270304T120000|SUMMARY:Called off|STATUS:CANCELLED",
        "DTSTART:20270305T000000|SUMMARY:Next day",
    )
    day.call("remind", text="pills", when="every day at 8am")
    assert day.call("agenda", when="tomorrow").text.splitlines() == [
        "Thursday 4 March 2027 (tomorrow):",
        "  All day: Bin day",
        '  08:00 Reminder "pills" (every day)',
        "  09:30 Optician (Dr. Rao)",
        "  18:00-20:00 Film, late, at Rex",
    ]
    assert "Optician" not in day.call("agenda", when="tomorrow evening").text
    assert day.call("agenda", when="today", about="reminders").cause == "missing"


def test_with_no_words_it_gives_today_and_every_reminder(day):
    day.calendar(OPTICIAN)
    day.call("remind", text="rent", when="1 April at 9")
    assert day.call("agenda").text.splitlines() == [
        "Your calendar has nothing today.",
        "Next is Optician (Dr. Rao): Thursday 4 March 2027 at 09:30 (tomorrow)",
        'Reminder "rent": Thursday 1 April 2027 at 09:00 (in 29 days)',
    ]


def test_a_stay_that_has_begun_is_on_each_of_its_days(day):
    day.calendar("DTSTART;VALUE=DATE:20270220|DTEND;VALUE=DATE:20270307|SUMMARY:Lisbon")
    assert "until Saturday 6 March 2027: Lisbon" in day.call("agenda", when="Saturday").text
    assert day.call("agenda", when="Sunday").cause == "missing"


@pytest.mark.parametrize("about", ["band", "my next band practice", "the rehearsal", "when is band rehersal", "hall 2"])
def test_the_next_one_has_its_day_distance_and_place(day, about):
    day.calendar(CHOIR, OPTICIAN)
    first = day.call("agenda", about=about).text.splitlines()[0]
    assert first == "Band rehearsal: Tuesday 9 March 2027 at 19:00-20:30 (in 6 days), at Hall 2"


def test_exceptions_to_a_repeat_are_followed(day):
    moved = "UID:c|RECURRENCE-ID:20270316T190000|DTSTART:20270318T100000|SUMMARY:Band rehearsal"
    off = "UID:c|RECURRENCE-ID:20270323T190000|DTSTART:20270323T190000|SUMMARY:Band rehearsal|STATUS:CANCELLED"
    day.calendar(f"{CHOIR}|EXDATE:20270309T190000", moved, off)
    assert "Thursday 18 March 2027 at 10:00" in day.call("agenda", about="band").text
    days = [line for line in day.call("agenda", when="March").text.splitlines() if line[0] != " "]
    assert days == ["Thursday 18 March 2027 (in 15 days):", "Tuesday 30 March 2027 (in 27 days):"]


def test_the_last_one_is_given_when_it_is_asked_for_or_none_is_to_come(day):
    day.calendar(CHOIR, "DTSTART:20240506T080000|SUMMARY:MOT")
    assert "2 March 2027 at 19:00-20:30 (yesterday)" in day.call("agenda", about="my last band rehearsal").text
    day.calendar("DTSTART:20230102T090000|RRULE:FREQ=WEEKLY;UNTIL=20230301T000000|SUMMARY:Judo", name="old.ics")
    assert "27 February 2023" in day.call("agenda", about="judo").text
    assert "Judo" in day.call("agenda", when="20 February 2023").text
    assert "6 May 2024 at 08:00 (1,031 days ago)" in day.call("agenda", about="MOT").text


def test_a_subject_that_is_not_there_gets_no_neighbour(day):
    day.calendar("DTSTART:20270304T120000|SUMMARY:Lunch with Ann")
    assert day.call("agenda", about="lunch with Bob").text == "Your calendar has nothing that fits."
    assert "Ann" in day.call("agenda", about="lunch tomorrow").text
    assert "Ann" in day.call("agenda", when="lunch with Ann").text


OWN_ZONE = "BEGIN:VTIMEZONE|TZID:Office|BEGIN:STANDARD|DTSTART:19700101T000000|TZOFFSETFROM:+0530|TZOFFSETTO:+0530|"


@pytest.mark.parametrize(
    ("start", "head", "shown"),
    [
        (":20270701T090000Z", "", "Thursday 1 July 2027 at 10:00"),
        (";TZID=America/New_York:20270304T220000", "", "Friday 5 March 2027 at 03:00"),
        (";TZID=America/New_York:20270101T090000|RRULE:FREQ=MONTHLY;BYMONTHDAY=20", "", "20 March 2027 at 13:00"),
        (';TZID="W. Europe Standard Time":20270304T090000', "", "4 March 2027 at 08:00"),
        (";TZID=/freeassociation.sourceforge.net/Europe/Berlin:20270304T090000", "", "4 March 2027 at 08:00"),
        (";TZID=Office:20270304T090000", f"{OWN_ZONE}END:STANDARD|END:VTIMEZONE|", "4 March 2027 at 03:30"),
        (";TZID=Mars:20270304T090000", "", "09:00 (tomorrow) (in the unknown time zone Mars)"),
        (":20270304T090000  ", "", "4 March 2027 at 09:00"),
        (":20270304T090000", "X-WR-TIMEZONE:Europe/Berlin|", "4 March 2027 at 08:00"),
    ],
)
def test_a_time_is_given_on_the_local_clock(day, start, head, shown):
    day.calendar(f"DTSTART{start}|SUMMARY:Call", head=head)
    assert shown in day.call("agenda", about="call").text


def evolution_cache(path, *rows):
    path.parent.mkdir(parents=True)
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE ECacheObjects (ECacheUID TEXT, ECacheOBJ TEXT, ECacheState INTEGER)")
        db.executemany("INSERT INTO ECacheObjects VALUES ('', ?, ?)", rows)


def test_vdirs_and_evolutions_stores_are_read_and_the_trash_is_not(day):
    places = [
        ".calendars/a/1.ics",
        ".local/share/calendars/b/2.ics",
        ".local/share/evolution/calendar/system/calendar.ics",
    ]
    for number, name in enumerate([*places, ".local/share/Trash/files/4.ics", "Old/5.ics", ".mine/6.ICS"], 1):
        day.calendar(f"DTSTART:20270304T0{number}0000|SUMMARY:E{number}", name=name)
    rows = [
        (f"BEGIN:VEVENT\r\nUID:{n}\r\nDTSTART:20270304T0{n}0000\r\nSUMMARY:E{n}\r\nEND:VEVENT\r\n", s)
        for n, s in ((7, 0), (8, 3))
    ]
    evolution_cache(day.home.path / ".cache/evolution/calendar/abc/cache.db", *rows)
    day.home.write(
        ".config/dma/config.toml", 'embeddings = false\n[calendar]\nfolders = ["~/.mine"]\nexclude = ["Old"]'
    )
    assert [line[-2:] for line in day.call("agenda", when="tomorrow").text.splitlines()[1:]] == [
        "E1",
        "E2",
        "E3",
        "E6",
        "E7",
    ]


def test_of_two_copies_the_later_version_counts(day):
    day.calendar("UID:x|SEQUENCE:1|DTSTART:20270305T090000|SUMMARY:Review")
    day.calendar("UID:x|DTSTART:20270304T090000|SUMMARY:Review", name="export.ics")
    assert day.call("agenda", about="review").text == "Review: Friday 5 March 2027 at 09:00 (in 2 days)"


def test_a_change_is_seen_and_a_deleted_file_leaves_the_index(day):
    path = day.calendar(OPTICIAN)
    assert "Optician" in day.call("agenda", when="tomorrow").text
    day.calendar("DTSTART:20270304T093000|SUMMARY:Quokka (Dr. Raoul)")
    assert "Quokka" in day.call("agenda", when="tomorrow").text
    path.unlink()
    assert "no calendar" in day.call("agenda", when="tomorrow").text
    assert b"uokka" not in (day.home.path / ".local/state/dma/calendar.sqlite").read_bytes()


@pytest.mark.parametrize(
    "event",
    [
        "SUMMARY:No start",
        "DTSTART:20270399T990000|DTEND:20270304T100000|SUMMARY:Bad day",
        "DTSTART:20270301T090000|RRULE:FREQ=OFTEN|SUMMARY:Bad rule",
        "DTSTART:19900301T090000|RRULE:FREQ=SECONDLY|SUMMARY:Endless",
        "DTSTART:20270301T090000|RRULE:FREQ=DAILY;INTERVAL=0|SUMMARY:Stuck",
        "DTSTART:20270304T090000|BEGIN:VEVENT|SUMMARY:Cut off",
    ],
)
def test_a_damaged_event_costs_only_itself_and_is_owned_up_to(day, event):
    day.calendar(event, OPTICIAN)
    text = day.call("agenda", when="tomorrow").text
    assert "09:30 Optician" in text
    assert "damaged" in text


def test_a_character_that_a_fold_splits_is_whole(day):
    day.home.write("a.ics", b"BEGIN:VEVENT\r\nDTSTART:20270304T090000\r\nSUMMARY:Caf\xc3\r\n \xa9\r\nEND:VEVENT\r\n")
    assert "Café" in day.call("agenda", about="cafe").text


def test_an_invitation_is_foreign_text(day):
    day.calendar(OPTICIAN)
    day.calendar("DTSTART:20270305T090000|SUMMARY:Webinar", name="Downloads/invite.ics")
    day.calendar("DTSTART:20270306T090000|SUMMARY:Review|ORGANIZER:mailto:a@example.org", name="work.ics")
    assert [day.call("agenda", when=when).foreign for when in ("Thursday", "Friday", "Saturday")] == [False, True, True]
    assert "(in ~/Downloads/invite.ics)" in day.call("agenda", about="webinar").text


def test_a_link_to_a_calendar_outside_the_roots_is_not_read(day, tmp_path):
    outside = day.calendar(OPTICIAN).rename(tmp_path / "outside.ics")
    (day.home.path / "link.ics").symlink_to(outside)
    assert "Optician" not in day.call("agenda", when="tomorrow").text


def added(day, name="brain/calendar.ics"):
    calendar = icalendar.Calendar.from_ical((day.home.path / name).read_bytes())
    assert calendar["VERSION"] == "2.0"
    assert all(not event.errors and event["UID"] and event["DTSTAMP"] for event in calendar.events)
    return calendar


def test_a_new_event_is_valid_is_found_and_can_be_undone(day):
    title = "Tea; cake, and\nEND:VEVENT \\ ünïcödé " + "long " * 12
    assert "Thursday 1 July 2027 at 15:00-16:00" in day.call("add_event", title=title, when="1 July at 3pm").text
    (event,) = added(day).events
    assert (event["SUMMARY"], event.start) == (" ".join(title.split()), datetime(2027, 7, 1, 14, tzinfo=UTC))
    day.call("add_event", title="Lisbon", when="3 to 9 May")
    assert (added(day).events[1].start, added(day).events[1].end) == (date(2027, 5, 3), date(2027, 5, 10))
    assert "in 61 days" in day.call("agenda", about="Lisbon").text
    assert not day.approvals
    day.session().undo()
    assert day.call("agenda", about="Lisbon").cause == "missing"


def test_a_repeating_event_keeps_its_hour_and_its_end(day):
    day.call("add_event", title="Yoga", when="every other Tuesday at 7pm until 20 April")
    times = [event.start for event in recurring_ical_events.of(added(day)).all()]
    assert times == [datetime(2027, month, number, 19) for month, number in ((3, 9), (3, 23), (4, 6), (4, 20))]


def test_the_configured_calendar_keeps_all_its_other_bytes(day):
    path = day.calendar(OPTICIAN, head="X-ODD;a=b:kept|")
    before = path.read_bytes()
    day.home.write(".config/dma/config.toml", 'embeddings = false\n[calendar]\nfile = "~/Documents/mine.ics"')
    assert day.call("add_event", title="Run", when="tomorrow at 9").detail == "It overlaps 09:30 Optician (Dr. Rao)"
    assert path.read_bytes().startswith(before.removesuffix(b"END:VCALENDAR\r\n"))
    assert len(added(day, path).events) == 2
    assert "already has" in day.call("add_event", title="run", when="tomorrow at 9").text
    day.session().undo()
    assert path.read_bytes() == before


def test_a_configured_vdir_gets_a_file_for_each_event(day):
    (day.home.path / ".cal").mkdir()
    day.home.write(".config/dma/config.toml", 'embeddings = false\n[calendar]\nfile = ".cal"')
    day.call("add_event", title="Run", when="tomorrow at 9")
    (path,) = day.home.path.glob(".cal/*.ics")
    assert added(day, path).events[0]["UID"] == path.stem
    assert "Run" in day.call("agenda", when="tomorrow").text


@pytest.mark.parametrize(
    ("config", "says"),
    [
        ("file = 3", "path in quotes"),
        ('fiel = "a"', "no setting fiel"),
        ('file = "a.txt"', ".ics"),
        ('file = "cut.ics"', "not a whole"),
    ],
)
def test_a_calendar_that_cannot_be_used_is_named_and_left_alone(day, config, says):
    cut = day.home.write("cut.ics", "BEGIN:VCALENDAR\n")
    day.home.write(".config/dma/config.toml", f"embeddings = false\n[calendar]\n{config}")
    assert says in day.call("add_event", title="Run", when="tomorrow at 9").text
    assert cut.read_text() == "BEGIN:VCALENDAR\n"


@pytest.mark.parametrize(
    ("question", "query", "says"),
    [
        ("when is band practice?", "band practice", "9 March 2027"),
        ("where's the band rehearsal?", "where is the band rehearsal", "Hall 2"),
        ("how many days until the optician", "days until the optician", "tomorrow"),
        ("do I have anything on tomorrow?", "tomorrow", "Optician"),
        ("when is my next appointment", "next appointment", "Optician"),
    ],
)
@pytest.mark.parametrize("tool", ["recall", "search_documents"])
def test_the_calendar_answers_a_question_that_was_put_to_another_tool(day, tool, question, query, says):
    day.calendar(CHOIR, OPTICIAN)
    answer = day.agent(Call(tool, {"query" if tool == "recall" else "question": query})).ask(question).answer
    assert answer.startswith("From your calendar:")
    assert says in answer
    assert "SUMMARY" not in answer


@pytest.mark.parametrize(
    "question",
    [
        "when does the band's licence expire?",
        "where is the optician",
        "what did I do yesterday?",
        "when did I visit Rome?",
        "when?",
    ],
)
def test_the_calendar_offers_nothing_for_what_it_does_not_say(day, question):
    day.calendar(CHOIR, OPTICIAN)
    assert "your calendar" not in {item.source for item in day.session().context().evidence(question)}


def test_memory_answers_where_the_calendar_has_nothing(day):
    day.calendar(OPTICIAN)
    day.call("remember", fact="The regatta is on 9 June")
    assert "9 June" in day.call("agenda", about="the regatta").text


@pytest.mark.parametrize(
    ("question", "indexed"), [("what is my cat called?", False), ("when was the boiler serviced?", True)]
)
def test_a_question_on_something_else_loads_no_calendar_library(day, question, indexed):
    day.calendar(CHOIR)
    day.cards("FN:Ann")
    code = f"""import sys, dma_core, dma_tools_time
assert dma_tools_time.dma_evidence_for({question!r}, dma_core.Session(installed=False).context()) == []
assert not {{"icalendar", "vobject", "recurring_ical_events"}} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", code], env=day.home.environ, check=True)
    assert bool(list(day.home.path.glob(".local/state/dma/*.sqlite"))) == indexed


@pytest.mark.parametrize(
    ("about", "is_found"),
    [
        ("the pony's farrier", False),
        ("the pony and the farrier", True),
        ("ann birthday", False),
        ("car insurance", False),
    ],
)
def test_the_last_of_two_words_may_find_an_event_alone(day, about, is_found):
    day.calendar(*(f"SUMMARY:{title}|DTSTART:20270310T100000Z" for title in ("Farrier", "Bo birthday", "Car service")))
    assert ("10 March" in day.call("agenda", about=about).text) is is_found


def test_a_day_with_nothing_that_fits_shows_what_it_has(day):
    day.calendar("SUMMARY:Dentist|DTSTART:20270304T100000Z")
    answer = day.call("agenda", when="tomorrow", about="Zahnarzt").text
    assert answer == "Your calendar has nothing that fits on Thursday 4 March 2027.\nIt has:\n  10:00 Dentist"
