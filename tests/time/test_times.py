from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dma_core import Ambiguous, DmaError
from dma_tools_time.reminders.lines import Reminder, read_line
from dma_tools_time.times.repeats import Repeat
from dma_tools_time.times.schedules import Schedule, schedule_of
from dma_tools_time.times.spans import span_of

NOW = datetime(2027, 3, 3, 14)  # A Wednesday.
pytestmark = pytest.mark.usefixtures("in_london")


def read(said, about="", now=NOW, lasts=False):
    dentist = Schedule(datetime(2027, 3, 10, 15, 20), datetime(2027, 3, 10, 16, 20))
    return schedule_of(said, now, about, lambda words, _: dentist if "dentist" in words else None, lasts=lasts)


def table(text):
    return [tuple(cell.strip() for cell in line.split("=")) for line in text.strip().splitlines()]


TIMES = """
in 20 minutes = 03-03 14:20
20 min = 03-03 14:20
for ten minutes = 03-03 14:10
in half an hour = 03-03 14:30
in an hour and a half = 03-03 15:30
in an hour and a quarter = 03-03 15:15
in two and a quarter hours = 03-03 16:15
in 2 and a half hours = 03-03 16:30
in three quarters of an hour = 03-03 14:45
1 hour, 15 minutes, and 30 seconds = 03-03 15:15:30
thirty second = 03-03 14:00:30
1h30 = 03-03 15:30
in 1h30m = 03-03 15:30
a 5-minute = 03-03 14:05
in 3 days = 03-06 14:00
in 3 days at 9 = 03-06 09:00
quarter to six on Friday = 03-05 17:45
twenty five to seven in the morning = 03-04 06:35
10 to 6 = 03-03 17:50
ten past three = 03-03 15:10
half eight tomorrow = 03-04 08:30
seven oh five = 03-03 19:05
five thirty p.m. = 03-03 17:30
at 9 = 03-03 21:00
at 1 = 03-04 13:00
at 09:00 = 03-04 09:00
today at 9 = 03-03 21:00
tomorrow at 7 = 03-04 07:00
tomorrow at 3 = 03-04 15:00
tomorrow morning = 03-04 09:00
tonight = 03-03 21:00
tonight at 1 = 03-04 01:00
tonight at 12 = 03-04 00:00
12am = 03-04 00:00
12pm tomorrow = 03-04 12:00
midnight on Friday = 03-06 00:00
1400 hours tomorrow = 03-04 14:00
the day after tomorrow at 9.30 = 03-05 09:30
Wednesday at 9am = 03-10 09:00
Wednesday at 3pm = 03-03 15:00
next Friday at 3pm = 03-12 15:00
Monday next week at 9 = 03-08 09:00
a week on Friday at 2 = 03-12 14:00
the 15th at noon = 03-15 12:00
the 2nd at noon = 04-02 12:00
march twenty second at 4 = 03-22 16:00
15th of next month at 9 = 04-15 09:00
Friday 5 March at 3 = 03-05 15:00
may 5 10am = 05-05 10:00
25/12 9am = 12-25 09:00
12/25/2027 9am = 12-25 09:00
3.4.2027 9:00 = 04-03 09:00
2027-03-05T17:45 = 03-05 17:45
an hour before the dentist = 03-10 14:20
30 minutes after my dentist appointment = 03-10 16:50
the evening before the dentist = 03-09 19:00
the day before the dentist at 6pm = 03-09 18:00
10 minutes before 3pm = 03-03 14:50
an hour before Friday at 5 = 03-05 16:00
"""


@pytest.mark.parametrize(("said", "meant"), table(TIMES))
def test_a_time_is_read_as_people_say_it(said, meant):
    assert read(said) == Schedule(datetime.fromisoformat(f"2027-{meant}"))


def test_a_date_without_a_year_is_the_next_one():
    assert read("5 jan at 3pm").start == datetime(2028, 1, 5, 15)
    assert read("feb 29 at 9").start == datetime(2028, 2, 29, 9)


def test_the_text_tells_waking_from_dinner():
    assert read("tomorrow at 6", "wake up").start.hour == 6
    assert [read(said, "alarm").start.hour for said in ("at 7", "at 4", "today at 7")] == [7, 16, 19]
    assert read("Friday at 8", "dinner with Ann").start.hour == 20
    assert read("Friday at 8am", "dinner shopping").start.hour == 8


REPEATS = """
every Monday at 9 = 03-08 09:00 = every Monday
mondays and thursdays at 6 = 03-04 18:00 = every Monday and Thursday
mon-fri 8am = 03-04 08:00 = every weekday
daily at 9pm = 03-03 21:00 = every day
every morning = 03-04 09:00 = every day
every other Tuesday at 7pm = 03-09 19:00 = every 2 weeks on Tuesday
every 2 hours = 03-03 16:00 = every 2 hours
every day at 8 until Friday = 03-04 08:00 = every day until 2027-03-05
every day next week at 8 = 03-08 08:00 = every day until 2027-03-14
first Monday of the month at 10 = 04-05 10:00 = every month on the 1st Monday
every 15th at 9 = 03-15 09:00 = every month on the 15th day
last day of each month 5pm = 03-31 17:00 = every month on the last day
every year on 5 March at 9 = 03-05 09:00 = every year
"""


@pytest.mark.parametrize(("said", "first", "words"), table(REPEATS))
def test_a_repeat_has_its_first_time(said, first, words):
    schedule = read(said)
    assert (schedule.start, schedule.repeat.words()) == (datetime.fromisoformat(f"2027-{first}"), words)


def test_a_month_that_lacks_the_day_has_it_on_its_last():
    schedule = read("on the 31st of every month at 9")
    assert [moment.day for moment in schedule.repeat.times(schedule.start)[:3]] == [31, 30, 31]


ASKED = """
 = When?
tomorrow = At what time on Thursday 4 March 2027?
every Monday = At what time every Monday?
next week at 9 = On which day
every week at 9 = On which day
today at 9am = Wednesday 3 March 2027 at 09:00 is past
yesterday = is past
1 March at 9 = is past
31 feb at 9 = no such day
Thursday 5 March at 3 = is a Friday
at 25:00 = no time of day
at 7:75 = cannot read
3pm UTC = cannot read
when I get home = cannot read
in a few minutes = cannot read
last Friday at 9 = cannot read
every 2 hours until 6pm = cannot read
every 10 minutes for an hour = no length
in 2 hours at 5 = two times
in 999999 years = too far off
an hour before the vet = nothing to come for "vet"
"""


@pytest.mark.parametrize(("said", "question"), table(ASKED))
def test_a_time_that_is_missing_past_or_unclear_is_asked_for(said, question):
    with pytest.raises(DmaError) as raised:
        read(said)
    assert question in str(raised.value)


def test_a_date_in_digits_that_reads_both_ways_is_a_choice():
    with pytest.raises(Ambiguous) as raised:
        read("03/04 at 9")
    assert list(raised.value.options.values()) == ["2027-03-04 at 9", "2027-04-03 at 9"]


EVENTS = """
friday 3-5pm = 03-05 15:00 = 03-05 17:00
12 March 5 to 7 = 03-12 17:00 = 03-12 19:00
friday from 10 to 12 = 03-05 10:00 = 03-05 12:00
tomorrow at 3 for 2 hours = 03-04 15:00 = 03-04 17:00
saturday 10pm until 2am = 03-06 22:00 = 03-07 02:00
friday 6pm to sunday 2pm = 03-05 18:00 = 03-07 14:00
all day friday = 03-05 = 03-06
june 20-25 = 06-20 = 06-26
this weekend = 03-06 = 03-08
monday for 3 days = 03-08 = 03-11
"""


@pytest.mark.parametrize(("said", "start", "end"), table(EVENTS))
def test_an_event_may_have_an_end(said, start, end):
    moments = (datetime.fromisoformat(f"2027-{text}") for text in (start, end))
    assert read(said, lasts=True) == Schedule(*moments, all_day=":" not in start)


SPANS = """
today = 03-03 = 03-04
friday afternoon = 03-05 12:00 = 03-05 19:00
this week = 03-03 = 03-08
next week = 03-08 = 03-15
the next 3 days = 03-03 = 03-07
in May = 05-01 = 06-01
between 3 and 5 today = 03-03 15:00 = 03-03 17:00
after 6pm = 03-03 18:00 = 03-04
last Friday = 02-26 = 02-27
1 March = 03-01 = 03-02
monday to thursday = 03-08 = 03-12
"""


@pytest.mark.parametrize(("said", "start", "end"), table(SPANS))
def test_a_look_covers_a_span(said, start, end):
    span, rest = span_of(said, NOW)
    assert [span.start, span.end] == [datetime.fromisoformat(f"2027-{text}") for text in (start, end)]
    assert not rest.strip()


@pytest.mark.parametrize("now", [datetime(2027, 3, 28, 0, 50), datetime(2027, 10, 31, 1, 50)])
def test_a_timer_keeps_its_length_when_the_clocks_change(now):
    written = Reminder("tea", read("20 minutes", now=now).start).line()
    assert read_line(written, 0).start.timestamp() - now.timestamp() == 1200


@given(
    st.one_of(
        st.builds(
            Repeat, st.sampled_from(["minutes", "hours", "days", "weeks", "months", "years"]), st.integers(1, 40)
        ),
        st.builds(Repeat, st.just("weeks"), st.integers(1, 4), st.sets(st.integers(0, 6)).map(sorted).map(tuple)),
        st.builds(Repeat, st.just("months"), st.integers(1, 4), nth=st.integers(-1, 31)),
        st.builds(Repeat, st.just("months"), weekdays=st.tuples(st.integers(0, 6)), nth=st.sampled_from([-1, 1, 2, 4])),
        st.builds(Repeat, st.just("days"), until=st.dates(date(2027, 4, 1), date(2040, 1, 1))),
    )
)
def test_a_repeat_is_read_back_as_it_was_written(repeat):
    reminder = Reminder("a | b", repeat.times(NOW)[0], repeat)
    assert read_line(reminder.line(), 0) == reminder
