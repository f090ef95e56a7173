"""A query held against one table: which rows it means, and which column."""

import operator
from collections.abc import Callable, Sequence
from datetime import date

import attrs

from dma_core import DmaError
from dma_core.text import ENGLISH
from dma_tools_docs.tables.amounts import HOUR, is_duration
from dma_tools_docs.tables.arguments import QueryTable
from dma_tools_docs.tables.columns import Column, is_blank
from dma_tools_docs.tables.conditions import ColumnComparison, Comparison, Conditions, read_conditions
from dma_tools_docs.tables.grids import Row
from dma_tools_docs.tables.layout import RowKind
from dma_tools_docs.tables.measures import Measure, account_of, best_named, columns_asked, likeliest_columns, measure_of
from dma_tools_docs.tables.periods import Span, spans_of
from dma_tools_docs.tables.roles import is_idle, terms_of
from dma_tools_docs.tables.survey import survey
from dma_tools_docs.tables.table import Table
from dma_tools_docs.tables.wanted import Wanted, wanted_by

_COMPARE = {
    "at_least": operator.ge,
    "at_most": operator.le,
    "over": operator.gt,
    "under": operator.lt,
    "exactly": operator.eq,
}

Test = Callable[[Row], bool]


@attrs.frozen
class Selection:
    table: Table
    conditions: Conditions
    wanted: Wanted
    spans: list[Span]
    has_those_days: bool
    row_kinds: tuple[RowKind, ...]
    """The rows that count. A lookup may be after a total."""
    account: Measure | None
    asked: list[list[Column]]
    """The columns that were named. Each entry is one of them, or several that fit equally."""
    figures: list[list[Column]]
    """What may be added up. Each entry is one choice."""

    def own(self, column: Column) -> Column:
        """Give a column as the survey has settled it."""
        return self.table.columns[column.place]

    @property
    def dates(self) -> Column | None:
        return self.own(self.conditions.dates) if self.conditions.dates else None

    @property
    def status(self) -> Column | None:
        """An account's column that says whether a payment went through, unless the query is about that."""
        if not self.account:
            return None
        named = self.wanted.columns | {column for columns in self.asked for column in columns}
        named |= {self.own(self.conditions.grouping.column)} if self.conditions.grouping else set()
        return next((c for c in self.table.of_kind("text") if c.is_called("status_heading") and c not in named), None)

    @property
    def asks_for_balance(self) -> bool:
        is_balance = len(self.asked) == 1 and self.asked[0][0].is_called("balance_heading")
        return is_balance and self.dates is not None and not self.wanted.groups

    def tests(self, measure: Measure | None) -> list[Test]:
        """Give the tests of a row, other than of its date."""
        tests = [_any_of([name.is_in for name in group]) for group in self.wanted.groups]
        tests += [_opposite(name.is_in) for name in self.wanted.excluded]
        tests += [flag_test(column, value) for column, value in self.wanted.flags.items()]
        tests += [blank_test(column, value) for column, value in self.conditions.blanks]
        tests += map(self._comparing_columns, self.conditions.column_comparisons)
        return tests + [self._comparing(comparison, measure) for comparison in self.conditions.comparisons]

    def has_day(self, day: date) -> bool:
        weekdays = self.conditions.weekdays.values()
        if weekdays and not any(day.weekday() in days for days in weekdays):
            return False
        within = None
        for span in self.spans:
            inside = span.first <= day <= span.last
            if span.relation == "in":
                within = within or inside
            elif inside == (span.relation == "outside"):
                return False
        return within is not False

    def measure(self) -> Measure:
        """Give what is added up, once `figures` has only one choice."""
        measure, debt = measure_of(self.figures[0], self.table), self.conditions.debt
        is_owed = debt and measure.columns == (self.own(debt.other),)
        return attrs.evolve(measure, less=self.own(debt.column)) if debt and is_owed else measure

    def _comparing_columns(self, comparison: ColumnComparison) -> Test:
        column, other = self.own(comparison.column), self.own(comparison.other)
        is_debt = comparison == self.conditions.debt

        def test(row: Row) -> bool:
            own, bound = column.amount(row[column.place]), other.amount(row[other.place])
            if own is None:
                return is_debt and bound is not None and bound.value > 0 and is_blank(row[column.place])
            if bound is not None and own.unit and bound.unit and own.unit != bound.unit:
                raise DmaError(
                    f"{column.name} and {other.name} have different units ({own.unit}, {bound.unit}). Use one for both."
                )
            return bound is not None and bool(_COMPARE[comparison.relation](own.value, bound.value))

        return test

    def _comparing(self, comparison: Comparison, measure: Measure | None) -> Test:
        column = self.own(comparison.column) if comparison.column else None
        read = Measure((column,)) if column else measure
        assert read
        # In an account, a payment of -60 is over 50.
        by_size = comparison.number > 0 and self.account is not None and read.columns[0] in self.account.columns
        compare = _COMPARE[comparison.relation]

        def test(row: Row) -> bool:
            amount = read.of(row)
            if amount is None:
                return False
            scale = HOUR if is_duration(amount.unit) and not comparison.is_duration else 1
            return bool(compare(abs(amount.value) if by_size else amount.value, comparison.number * scale))

        return test


def select(query: QueryTable, table: Table, today: date, language: str) -> Selection:
    """Read a table once, to learn what a query means in it."""
    # A column that no heading names may be a row, or the way that money goes.
    is_heading = bool(columns_asked(query.column, table))
    where = query.where if is_heading else f"{query.where} ; {query.column}"
    conditions = read_conditions(where, table, today)
    row_kinds: tuple[RowKind, ...] = ("data", "total") if query.op == "lookup" else ("data",)
    seen = survey(table, terms_of(conditions.words), row_kinds, conditions.day_first, language)
    table, account = seen.table, account_of(seen.table)
    wanted = wanted_by(conditions, seen.hits, table, account is not None)
    spans, months = [], frozenset[date]()
    if conditions.dates:
        months = seen.months[conditions.dates.place]
        spans = spans_of(conditions.periods, months, today, table.columns[conditions.dates.place].day_first)
    inside = [span for span in spans if span.relation != "outside"]
    has_those_days = not inside or any(s.first.replace(day=1) <= m <= s.last for s in inside for m in months)
    asked = columns_asked(query.column, table) or _mentioned(wanted, table, query.op)
    about_money = bool(conditions.direction or ENGLISH.pattern("about_money").search(where))
    named = is_heading and not is_idle(query.column)
    if account and account.debit and query.op not in ("sum", "lookup") and asked in ([[c]] for c in account.columns):
        # The highest of "Debit" is the largest payment, whatever its sign, and the zeros beside credits are none.
        conditions.direction, asked = "out" if asked[0][0] == account.debit else "in", []
    figures = _figures(asked, account, about_money, named) or likeliest_columns(
        table, about_money, conditions.direction
    )
    if conditions.debt and not named:
        asked, figures = [], [[table.columns[conditions.debt.other.place]]]
    row_kinds = row_kinds if wanted.groups else ("data",)
    return Selection(table, conditions, wanted, spans, has_those_days, row_kinds, account, asked, figures)


def flag_test(column: Column, value: bool) -> Test:
    values = ENGLISH.table("flag_values")
    return lambda row: values.get(row[column.place].casefold(), False) == value


def blank_test(column: Column, value: bool) -> Test:
    return lambda row: is_blank(row[column.place]) == value


def _mentioned(wanted: Wanted, table: Table, op: str) -> list[list[Column]]:
    """Give the columns that a condition names without a value, as "hours in March" does."""
    columns = table.columns if op == "lookup" else table.of_kind("number")
    parts = [best for stems in wanted.headings if (best := best_named(stems, columns))]
    if len(parts) > 1 and op in ("sum", "lookup") and all(len(best) == 1 for best in parts):
        return parts  # "January and February"
    best = best_named([stem for stems in wanted.headings for stem in stems], columns)
    return [best] if best else []


def _figures(
    asked: Sequence[list[Column]], account: Measure | None, about_money: bool, named: bool
) -> list[list[Column]]:
    """Give what may be added up of the columns that were asked for, if any."""
    numbers = [[c for c in columns if c.is_quantity or (c.kind == "number" and named)] for columns in asked]
    if not numbers or not all(numbers):
        return []
    if account and set(numbers[0]) <= set(account.columns) and (len(numbers[0]) > 1 or (about_money and not named)):
        return [list(account.columns)]
    if len(numbers) > 1:
        return [list(dict.fromkeys(columns[0] for columns in numbers))]
    return [[column] for column in numbers[0]]


def _any_of(tests: Sequence[Test]) -> Test:
    return tests[0] if len(tests) == 1 else lambda row: any(test(row) for test in tests)


def _opposite(test: Test) -> Test:
    return lambda row: not test(row)
