"""Take a `where` apart. Only the headings are known here: what the cells hold comes later."""

import re
import unicodedata
from collections.abc import Callable
from datetime import date
from decimal import Decimal

import attrs

from dma_core import DmaError
from dma_core.text import ENGLISH, stems
from dma_tools_docs.tables.amounts import is_duration, read_amount
from dma_tools_docs.tables.columns import Column, heading_fit, heading_stems, is_year, named_columns
from dma_tools_docs.tables.debts import due_column, paid_column, settled_statuses
from dma_tools_docs.tables.periods import Mention, mention_of
from dma_tools_docs.tables.phrases import Word, words_of
from dma_tools_docs.tables.surroundings import (
    heading_after,
    heading_before,
    in_a_cell,
    in_a_heading,
    is_value_next,
    starts_a_name,
)
from dma_tools_docs.tables.table import Table
from dma_tools_docs.tables.undated import no_dates, period_as_words

_LONGEST = 1000
_GAP = " ; "
"""Stands where something was taken out, so that the words on its two sides stay apart."""
_HERE = "\0"
"""Stands for a match until the heading beside it has been taken out too."""
_DATES_IN_FULL = {"quoted_figure": r"\1", "days_of_one_month": r"\2 \4 - \3 \4", "month_and_year": r"\2-\1"}
_RELATIONS = ("at_least", "at_most", "over", "under", "exactly")
_OPPOSITES = {"at_least": "under", "under": "at_least", "at_most": "over", "over": "at_most"}


@attrs.frozen
class Comparison:
    relation: str
    """One of `_RELATIONS`."""
    number: Decimal
    column: Column | None
    """With none, it is about the column that is added up."""
    is_duration: bool = False


@attrs.frozen
class ColumnComparison:
    """One cell of a row against another, as in "stock below the minimum"."""

    relation: str
    column: Column
    other: Column


@attrs.frozen
class Grouping:
    """`how` is "by" for every group, "which" for the top one, "per" for their mean, or "different" for their count."""

    how: str
    column: Column
    unit: str = ""
    """For a column of dates: "day", "week", "month", "quarter", "year" or "weekday"."""


@attrs.define
class Conditions:
    words: list[Word] = attrs.Factory(list)
    periods: list[Mention] = attrs.Factory(list)
    weekdays: dict[str, set[int]] = attrs.Factory(dict)
    comparisons: list[Comparison] = attrs.Factory(list)
    column_comparisons: list[ColumnComparison] = attrs.Factory(list)
    debt: ColumnComparison | None = None
    """What is due against what was paid, if the words ask what is still owed."""
    flags: dict[Column, bool] = attrs.Factory(dict)
    blanks: list[tuple[Column, bool]] = attrs.Factory(list)
    """Columns that must be empty, or must not be."""
    dates: Column | None = None
    grouping: Grouping | None = None
    direction: str = ""
    """Either "out" or "in", if the words speak of money that goes one way."""
    day_first: bool | None = None

    @property
    def picks_by_a_column(self) -> bool:
        """Say whether a column's cells pick rows, with no word to look for in them."""
        return bool(self.flags or self.column_comparisons or self.blanks or any(c.column for c in self.comparisons))


def read_conditions(where: str, table: Table, today: date) -> Conditions:
    """Take out each kind of condition in turn. The words that are left are for the cells."""
    if len(where) > _LONGEST:
        raise DmaError(f"The condition is longer than {_LONGEST:,} characters. Say it in a few words.")
    parser = _Parser(" ".join(unicodedata.normalize("NFKC", where).replace("_", " ").split()), table, today)
    parser.take("compared_number_word", lambda found: f"{found[1]} {ENGLISH.table('numbers')[found[2].lower()]}")
    parser.take("period_without_apostrophe", lambda found: found[1])
    if parser.found.dates:
        for name, longer in _DATES_IN_FULL.items():
            parser.text = ENGLISH.pattern(name).sub(longer, parser.text)
    elif any(column.holds_years for column in table.columns):
        parser.take("year_to_year", lambda found: f"from {found[1]} to {found[2]}")
    parser.take("date_order", parser.order)
    parser.take("vague_period", parser.vague_period)
    parser.take("either_way", parser.either_way)
    parser.take("not_paid", parser.debt)
    parser.take("column_comparison", parser.column_comparison)
    parser.take("table_range", parser.range)
    parser.take("table_comparison", parser.comparison)
    parser.take("table_period", parser.period)
    parser.take("table_weekday", parser.weekday)
    parser.take("table_grouping", parser.grouping)
    parser.take("table_blank", parser.blank)
    parser.take("money_in", lambda found: parser.direction(found, "in"))
    parser.take("money_out", lambda found: parser.direction(found, "out"))
    parser.found.words = words_of(parser.text)
    return parser.found


class _Parser:
    """Each step gives what is to stand in place of a match, or None to leave it."""

    def __init__(self, text: str, table: Table, today: date) -> None:
        self.text, self._table, self._today = text, table, today
        self.found = Conditions(dates=_date_column(text, table))
        self._spent: list[str] = []
        """Matches, as `_HERE` with the words of their heading, that are still to become gaps."""

    def take(self, pattern: str, step: Callable[[re.Match[str]], str | None]) -> None:
        def replace(found: re.Match[str]) -> str:
            is_quoted = found.string.count('"', 0, found.start()) % 2 and '"' in found.string[found.end() :]
            replacement = None if is_quoted else step(found)
            return found[0] if replacement is None else replacement

        self.text = ENGLISH.pattern(pattern).sub(replace, self.text)
        while self._spent:
            self.text = self.text.replace(self._spent.pop(), _GAP, 1)

    def order(self, found: re.Match[str]) -> str:
        self.found.day_first = bool(found["day"])
        return _GAP

    def range(self, found: re.Match[str]) -> str | None:
        return self._compare(found, {"at_least": found["low"], "at_most": found["high"]})

    def comparison(self, found: re.Match[str]) -> str | None:
        relation = next(
            name for name in _RELATIONS if found.groupdict().get(name) or found.groupdict().get(f"{name}_2")
        )
        return self._compare(found, {relation: found["number"] or found["number_2"]})

    def column_comparison(self, found: re.Match[str]) -> str | None:
        quantities = [column for column in self._table.columns if column.is_quantity]
        other, said = heading_after(found, quantities)
        column, before = heading_before(found, quantities)
        if other and not column:
            alike = [each for each in quantities if each != other and each.is_money == other.is_money]
            column = alike[0] if len(alike) == 1 else None
        if not (other and column) or column == other:
            return None
        relation = _OPPOSITES[str(found.lastgroup)] if found["denied"] else str(found.lastgroup)
        self.found.column_comparisons.append(ColumnComparison(relation, column, other))
        self._spent.append(f"{before}{_HERE}{said}")
        return _HERE

    def either_way(self, found: re.Match[str]) -> str | None:
        return _GAP if named_columns(found[str(found.lastgroup)], self._table.of_kind("flag")) else None

    def debt(self, found: re.Match[str]) -> str | None:
        """Pick the rows that are not paid, or after an "except" the others, in whichever way the table notes that."""
        paid, says_paid = paid_column(self._table), bool(found["nothing"] or found["settled"])
        is_owed = says_paid == bool(found["denied"])
        if in_a_cell(found["owed"] or found["settled"], self._table, wholly=True) or starts_a_name(found, self._table):
            return None
        if not paid:
            settled = settled_statuses(self._table)
            picked = f"except {' or '.join(settled)}" if is_owed else "paid"
            return f"{_GAP}{picked}{_GAP}" if settled else None
        if paid.kind == "flag":
            self.found.flags[paid] = not is_owed
        elif paid.kind == "date":
            self.found.blanks.append((paid, is_owed))
        elif not (due := due_column(self._table, paid)):
            return None
        elif not is_owed:
            self.found.column_comparisons.append(ColumnComparison("at_least", paid, due))
        elif not self.found.debt:
            self.found.debt = ColumnComparison("under", paid, due)
            self.found.column_comparisons.append(self.found.debt)
        return _GAP

    def period(self, found: re.Match[str]) -> str | None:
        mention = mention_of(found)
        heading, _ = heading_before(found, self._table.columns)
        if not found["lead"] and starts_a_name(found, self._table):
            return None
        if not self.found.dates:
            return period_as_words(found, mention, self._table.name, self._today)
        is_plain = mention.relation == "in" and not mention.end
        if is_plain and heading and heading.kind != "date" and not found["lead"] and not heading.is_quantity:
            return None
        has_year_column = is_year(mention.text) and any(column.holds_years for column in self._table.columns)
        if is_plain and (has_year_column or named_columns(mention.text, self._table.columns)):
            return None
        self.found.periods.append(mention)
        return _GAP

    def vague_period(self, found: re.Match[str]) -> None:
        if self.found.dates and not in_a_cell(found[0], self._table):
            raise DmaError(f'I cannot tell which days "{found[0]}" means. Say them like "from 1 June to 31 August".')

    def weekday(self, found: re.Match[str]) -> str | None:
        if not self.found.dates:
            return None
        name = found[1].lower()
        days = ENGLISH.table("parts_of_week").get(name) or [ENGLISH.table("weekdays")[name]]
        self.found.weekdays[f"{name}s"] = set(days)
        return _GAP

    def grouping(self, found: re.Match[str]) -> str | None:
        how = next((name for name in ("which", "per", "different") if found[name]), "per" if found["adverb"] else "by")
        rest = found.string[found.end() :]
        if any(found[0].casefold() in column.name.casefold() for column in self._table.columns if found["adverb"]):
            return None
        unit = ENGLISH.pattern("calendar_unit").match(found["adverb"] or rest)
        heading, said = heading_after(found, self._table.columns)
        if heading and not stems(said.split()[0]) and said.strip().casefold() != heading.name.casefold():
            heading = heading if how == "by" and said.split()[0].lower() in ENGLISH.words("articles") else None
        if unit and self.found.dates and not (heading and heading.kind != "date"):
            name = next(name for name, text in unit.groupdict().items() if text)
            grouping, said = Grouping(how, self.found.dates, name), "" if found["adverb"] else unit[0]
        elif heading and not (how == "per" and in_a_heading(f"{found[0]}{said}", self._table)) and not found["article"]:
            grouping = Grouping(how, heading, "day" if heading.kind == "date" else "")
        elif (party := ENGLISH.pattern("other_party").match(rest)) and (names := _names_column(self._table, party)):
            grouping, said = Grouping(how, names), party[0]
        elif how == "which" and (kinds := _column_of_such(word := rest.partition(" ")[0], self._table)):
            grouping, said = Grouping(how, kinds), word
        elif unit and how == "by" and not self.found.dates:
            raise no_dates(self._table.name, found[0] + unit[0])
        else:
            return None
        if first := self.found.grouping:
            if first.how == how == "by" and first != grouping and not grouping.column.is_quantity:
                raise DmaError("Rows can be grouped in one way at a time. Ask for each in turn.")
            return None
        self.found.grouping = grouping
        self._spent.append(f"{_HERE}{said}")
        return _HERE

    def blank(self, found: re.Match[str]) -> str | None:
        columns = [column for column in self._table.columns if column.kind != "flag"]
        heading, said = (heading_after if found["lacking"] else heading_before)(found, columns)
        if not heading or (found["lacking"] and is_value_next(found, said)):
            return None
        self.found.blanks.append((heading, not found["not"]))
        self._spent.append(f"{_HERE}{said}" if found["lacking"] else f"{said}{_HERE}")
        return _HERE

    def direction(self, found: re.Match[str], way: str) -> str | None:
        """Note the way that money goes. The words stay if a heading or a cell may mean them too: "Going out"."""
        self.found.direction = self.found.direction or way
        stays = (
            " " not in found[0] or in_a_heading(found[0], self._table) or in_a_cell(found[0], self._table, wholly=True)
        )
        return None if stays else _GAP

    def _compare(self, found: re.Match[str], bounds: dict[str, str]) -> str | None:
        numbers = self._table.of_kind("number")
        heading, said = heading_before(found, numbers)
        spent = f"{said}{_HERE}"
        if not heading:
            heading, said = heading_after(found, numbers)
            spent = f"{_HERE}{said}"
        if noun := found.groupdict().get("noun"):
            heading, spent = next(iter(named_columns(noun, numbers)), None), _HERE
        of_years = all(map(is_year, bounds.values())) and ENGLISH.pattern("comparing_times").match(found[0])
        if of_years and not (heading and (heading.holds_years or len(bounds) > 1)):
            heading, spent = next((column for column in numbers if column.holds_years), None), _HERE
            if not heading:
                return None
        if "exactly" in bounds and not heading and heading_before(found, self._table.columns)[0]:
            return None
        comparisons = []
        for relation, text in bounds.items():
            scaled = ENGLISH.pattern("thousands").fullmatch(text)
            amount = read_amount(scaled[1] if scaled else text)
            if not amount:
                return None
            number = amount.value * (1000 if scaled else 1)
            comparisons.append(Comparison(relation, number, heading, is_duration(amount.unit)))
        before, after = found.string[: found.start()], found.string[found.end() :]
        if ENGLISH.pattern("or_at_end").search(before) or ENGLISH.pattern("or_at_start").match(after):
            raise DmaError('A comparison cannot be joined to another condition by "or". Ask for each in turn.')
        self.found.comparisons += comparisons
        self._spent.append(spent)
        return _HERE


def _date_column(where: str, table: Table) -> Column | None:
    """Take the column of dates whose heading has most of the words, and of equals the first."""
    said = [(stem,) for stem in heading_stems(where)]
    return max(table.of_kind("date"), key=lambda column: sum(heading_fit(s, column) > 0 for s in said), default=None)


def _names_column(table: Table, party: re.Match[str]) -> Column | None:
    """Find the column that says who was paid, or who paid."""
    headings = ("person_heading", "party_heading") if party["person"] else ("party_heading", "description_heading")
    texts = table.of_kind("text")
    by_heading = [column for name in headings for column in texts if column.is_called(name)]
    return next(iter(by_heading or texts), None)


def _column_of_such(word: str, table: Table) -> Column | None:
    """For "which class", find the one column that has cells such as "Spin class", and none that is just the word."""
    wanted = stems(word)
    cells = {column: [stems(row[column.place]) for row in table.sample] for column in table.of_kind("text")}
    found = [column for column, own in cells.items() if any(cell[-1:] == wanted for cell in own) and wanted not in own]
    return found[0] if wanted and len(found) == 1 else None
