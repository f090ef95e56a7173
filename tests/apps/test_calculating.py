import time
from datetime import date, datetime, timedelta
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dma_core import Call, DmaError
from dma_tools_apps.arguments import Calculate
from dma_tools_apps.calculating.tool import calculate

WEDNESDAY = datetime(2027, 3, 10, 14, 20)


@pytest.fixture(autouse=True)
def in_berlin(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


def worked_out(expression, now=WEDNESDAY):
    return calculate(Calculate(expression), SimpleNamespace(now=now, settings=SimpleNamespace(rehearsal=None))).text


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        ("tomorrow's date", "Thursday, 11 March 2027."),
        ("the day after tomorrow", "Friday, 12 March 2027."),
        ("what day of the week is July 4th, 2030?", "Thursday, 4 July 2030."),
        ("ninety days from today", "Tuesday, 8 June 2027."),
        ("today+90 days", "Tuesday, 8 June 2027."),
        ("3 days ago", "Sunday, 7 March 2027."),
        ("in 2 weeks and a day", "Thursday, 25 March 2027."),
        ("next wednesday", "Wednesday, 17 March 2027."),
        ("last friday", "Friday, 5 March 2027."),
        ("31 jan 2027 + 1 month", "Sunday, 28 February 2027."),
        ("2027-05-03 - 10 days", "Friday, 23 April 2027."),
        ("2 weeks before Easter", "Sunday, 14 March 2027."),
        ("10 working days from friday", "Friday, 26 March 2027."),
        ("29 feb", "Tuesday, 29 February 2028."),
        ("25/12/2027", "Saturday, 25 December 2027."),
        ("9:30 + 45 minutes", "10:15 on Wednesday, 10 March 2027."),
        ("2 hours after 1am on 28 March", "04:00 on Sunday, 28 March 2027."),
        ("days until 3 May", "54 days, from Wednesday, 10 March 2027 to Monday, 3 May 2027."),
        ("how many days until 9 March?", "365 days, from Wednesday, 10 March 2027 to Thursday, 9 March 2028."),
        ("days until 3 May 2020", "2,502 days, back from Wednesday, 10 March 2027 to Sunday, 3 May 2020."),
        ("weeks since christmas", "10 weeks 5 days, from Friday, 25 December 2026 to"),
        ("days from 20 Dec to 5 Jan", "16 days,"),
        ("days between 1 February and 1 March 2024", "29 days,"),
        ("working days until 22 March", "8 working days"),
        ("2027-05-03 - today", "54 days,"),
        ("age if born on 4 July 1990", "36 years 8 months 6 days,"),
        ("how long from 22:15 to 6:40", "8 hours 25 minutes,"),
        ("time in Tokyo", "It is 22:20 in Tokyo (UTC+09:00), on Wednesday, 10 March 2027."),
        ("what time is it in São Paulo?", "It is 10:20 in Sao Paulo"),
        ("date in New Zealand", "It is 02:20 in New Zealand (UTC+13:00), on Thursday, 11 March 2027."),
        ("time in Nepal", "It is 19:05 in Nepal"),
        ("time in Sydney, Australia", "It is 00:20 in Sydney"),
        ("time in Paris, Texas", "It is 07:20 in Texas"),
        ("time in UTC-3:30", "It is 09:50 in UTC-03:30, on"),
        ("3pm in Tokyo", "15:00 here is 23:00 in Tokyo"),
        ("3pm Tokyo time", "15:00 in Tokyo is 07:00 here (UTC+01:00)"),
        ("9am PST in London", "09:00 in PST is 17:00 in London"),
        ("9am New York on 20 March in London", "09:00 in New York is 13:00 in London"),
        ("time in Paris when it is noon in Chicago", "12:00 in Chicago is 19:00 in Paris"),
        ("time difference between India and here", "The time in India is 4 hours 30 minutes ahead of the time here."),
        ("150lbs to kg", "150 lb ≈ 68.0389 kg"),
        ("5 ft 4 in cm", "5 ft 4 in = 162.56 cm"),
        ("11 stone 4 in kg", "11 stone 4 lb ≈ 71.6676 kg"),
        ("5 ft 10 in to cm", "5 ft 10 in = 177.8 cm"),
        ("5'10\" in cm", "5 ft 10 in = 177.8 cm"),
        ("180 cm in feet and inches", "180 cm ≈ 5 ft 10.8661 in"),
        ("5 cm in in", "5 cm ≈ 1.9685 in"),
        ("-40°C in F", "-40 °C = -40 °F"),
        ("how many ounces are in half a cup", "0.5 US cups = 4 US fluid ounces"),
        ("1 1/2 UK pints in ml", "1.5 imperial pints ≈ 852.392 ml"),
        ("100 km per hour to mph", "100 km/h ≈ 62.1371 mph"),
        ("50 sq m in square feet", "50 m² ≈ 538.196 ft²"),
        ("2 gb in mb", "2 GB = 2,000 MB"),
        ("1 mW in MW", "1 mW = 1e-09 MW"),
        ("one second in ms", "1 second = 1,000 milliseconds"),
    ],
)
def test_dates_zones_and_units(expression, text):
    assert worked_out(expression).startswith(text)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("12 is what percent of 80", "15"),
        ("what percent of 80 is 12?", "15"),
        ("12 out of 80 as a percentage", "15"),
        ("percent change from 80 to 60", "-25"),
        ("increase 80 by 15%", "92"),
        ("18% tip on $20", "3.6"),
        ("subtract eighty-five from two hundred", "115"),
        ("1.5 million / two dozen", "62500"),
        ("2024-1950", "74"),
        ("12/4/2", "1.5"),
    ],
)
def test_percentages_and_numbers_in_words(expression, value):
    assert worked_out(expression).endswith(f" = {value}")


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("days until 30 February", "not in the calendar"),
        ("99999 years from now", "not in the calendar"),
        ("03/04/2027 + 1 day", "may be 3 April or 4 March"),
        ("days until my birthday", "cannot be worked out"),
        ("25:00 in Tokyo", "no time of day"),
        ("time in Narnia", '"narnia"'),
        ("time in the USA", "several time zones. Name a city, such as New York, Chicago"),
        ("5 kg in miles", "different things"),
        ("5 pounds in euros", "no exchange rates"),
        ("1,5 km in m", "with a point"),
        ("9**9**9 m in km", "cannot be worked out"),
    ],
)
def test_what_cannot_be_known_is_not_guessed(expression, cause):
    with pytest.raises(DmaError, match=cause):
        worked_out(expression)


@given(st.dates(date(1990, 1, 1), date(2090, 1, 1)), st.integers(1, 40))
def test_working_days_agree_with_counting_them(start, count):
    days = [start + timedelta(step) for step in range(1, 70)]
    end = [day for day in days if day.weekday() < 5][count - 1]
    assert worked_out(f"{count} working days after {start}") == f"{end:%A}, {end.day} {end:%B %Y}."
    assert worked_out(f"working days from {start} to {end}").startswith(f"{count} working day")


@pytest.mark.parametrize(
    ("line", "tool"),
    [
        ("which date was it yesterday?", "calculate"),
        ("what time is it in Lima", "calculate"),
        ("what day is it", "system_info"),
        ("what time is it in this dreary place", "system_info"),
    ],
)
def test_the_clock_does_not_answer_for_another_day_or_place(home, line, tool):
    assert [step.call.tool for step in home.agent(Call("system_info", {"topic": "time"})).ask(line).steps] == [tool]
