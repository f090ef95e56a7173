"""The day that a document is of, and the words with which a person picks one of several by date."""

import re
from collections.abc import Iterator
from datetime import date

import attrs

from dma_core.text import ENGLISH, find_period

_AMERICAN = ("en_US", "en_PH")


@attrs.frozen
class Timing:
    """What a description or a question says of when, and its other words."""

    rest: str
    order: str = ""
    """Is "newest", "previous", "oldest" or nothing."""
    first: date | None = None
    last: date | None = None
    month: int = 0
    """A month that was named without its year."""
    said: str = ""
    """The words that named the days."""

    @property
    def is_given(self) -> bool:
        return bool(self.order or self.first)

    def holds(self, day: date) -> bool:
        if self.month:
            return day.month == self.month
        return not (self.first and self.last) or self.first <= day <= self.last


def timing_of(text: str, today: date) -> Timing:
    """Read "the newest payslip", "the gas bill from March" or "last year's tax return"."""
    first, last, month, whole = None, None, 0, text.split()
    if period := find_period(text, today):
        first, last = period.first, period.last
        month = first.month if _is_month_alone(text, first, last) else 0
        text = period.rest
    elif bare := ENGLISH.pattern("bare_month_or_year").search(text):
        named = find_period(f"in {bare[0]}", today)
        if named:
            first, last, month = named.first, named.last, 0 if bare[0].isdigit() else named.first.month
            text = text.replace(bare[0], " ", 1)
    said = " ".join(word for word in whole if word not in text.split())
    order = ENGLISH.pattern("before_the_newest").search(text) or ENGLISH.pattern("one_of_a_series").search(text)
    if order:
        text = text.replace(order[0], " ", 1)
    return Timing(" ".join(text.split()), (order.lastgroup or "previous") if order else "", first, last, month, said)


def day_of(name: str, opening: str, modified: date, locale: str) -> date:
    """Give the date in a file's name, else the first in its text that is no birthday, else the day it was changed."""
    text = ENGLISH.pattern("day_of_birth").sub(" ", opening)
    month_first = bool(re.search(r"\b\d\d?/(?:1[3-9]|[23]\d)/\d\d", text)) or (
        locale.startswith(_AMERICAN) and not re.search(r"\b(?:1[3-9]|[23]\d)/\d\d?/\d\d", text)
    )
    labelled = ENGLISH.pattern("own_date").search(text)
    sources = [name.replace("_", " "), text[labelled.end() :][:30] if labelled else "", text]
    found = next((day for source in sources for day in _days(source, month_first)), None)
    return found or _by_parts_of_name(name, modified)


def _is_month_alone(text: str, first: date, last: date) -> bool:
    is_a_month = first != last and first.day == 1 and first.month == last.month
    return is_a_month and str(first.year) not in text and bool(re.search(rf"(?i)\b{first:%b}", text))


def _days(text: str, month_first: bool) -> Iterator[date]:
    for found in ENGLISH.pattern("written_date").finditer(text):
        parts = {name.partition("_")[0]: value.lower() for name, value in found.groupdict().items() if value}
        if "one" in parts:
            swapped = month_first and "/" in found[0]
            parts["month"], parts["day"] = (parts["one"], parts["two"])[:: 1 if swapped else -1]
        month = ENGLISH.table("months").get(parts["month"]) or int(parts["month"])
        try:
            yield date(int(parts["year"]), month, int(parts.get("day", 1)))
        except ValueError:
            continue


def _by_parts_of_name(name: str, modified: date) -> date:
    """Read a name with only a year or only a month. The time of the file gives the rest."""
    found = ENGLISH.pattern("bare_month_or_year").search(name.replace("_", " "))
    if not found:
        return modified
    if found[0].isdigit():
        return modified if modified.year == int(found[0]) else date(int(found[0]), 12, 31)
    month = ENGLISH.table("months")[found[0].lower()]
    return date(modified.year - (month > modified.month), month, 1)
