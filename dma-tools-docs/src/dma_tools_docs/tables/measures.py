"""Choose what is added up: one column, several, or the money that goes out of and into an account."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

import attrs

from dma_core import DmaError
from dma_core.text import ENGLISH, words
from dma_tools_docs.tables.amounts import Amount, is_currency
from dma_tools_docs.tables.columns import Column, heading_fit, heading_stems, is_year, named_columns
from dma_tools_docs.tables.grids import Row
from dma_tools_docs.tables.table import Table

_MOST_OF_A_CARD = 2 / 3


@attrs.frozen
class Measure:
    """Gives each row's number. In an account, money that goes out is negative."""

    columns: tuple[Column, ...]
    is_account: bool = False
    debit: Column | None = None
    """Of two columns, the one for money that goes out."""
    debit_sign: int = 1
    """The one that most of its cells have. A cell with the other takes a payment back."""
    side: Column | None = None
    """The column that says "debit" or "credit"."""
    is_reversed: bool = False
    """The table has spending as positive, and a refund as negative."""
    marks_credit: bool = False
    """Money that comes in has "CR" after it, and all else goes out."""
    currency: Column | None = None
    less: Column | None = None
    """The column that is taken off, as what was paid is off what is due."""

    @property
    def name(self) -> str:
        names = [column.name for column in self.columns]
        if self.less:
            return f"{names[0]} less {self.less.name}"
        return " and ".join(names) if len(names) < 3 else f"{names[0]} to {names[-1]}"

    def of(self, row: Row) -> Amount | None:
        total = None
        for column in self.columns:
            amount = column.amount(row[column.place])
            if amount is None:
                continue
            value, unit = column.with_unit(amount)
            if self.debit:
                value = -value * self.debit_sign if column is self.debit else value
            elif self.side:
                if not (sign := _sign_named(row[self.side.place])):
                    return None
                value = abs(value) * sign
            elif self.is_reversed or (self.marks_credit and not _is_credit(row[column.place])):
                value = -value
            unit = (row[self.currency.place] if self.currency else "") or unit
            if total and total.unit and unit and total.unit != unit:
                raise DmaError(f"{self.name} have different units ({total.unit}, {unit}). Ask for one column.")
            total = Amount(total.value + value if total else value, unit)
        if total and self.less and (taken := self.less.amount(row[self.less.place])):
            return Amount(total.value - taken.value, total.unit)
        return total

    def why_unread(self, row: Row) -> tuple[str, str] | None:
        """Give the cause why a row has no number, and the cell that shows it, unless such a gap is usual."""
        if self.side and not _sign_named(row[self.side.place]):
            return "sideless", row[self.side.place]
        cells = [row[column.place] for column in self.columns]
        first, *others = self.columns
        is_needed = first.is_called("amount_heading") or (first.is_money and not (others or first.is_one_side))
        cell = next(filter(words, cells), "")
        return ("unread", cell) if cell or is_needed else None


def columns_asked(text: str, table: Table) -> list[list[Column]]:
    """Give the columns that the argument `column` names: a list of equally good ones for each of its parts."""
    whole = named_columns(text, table.columns)
    if whole:
        return [whole]
    parts = [named_columns(part, table.columns) for part in re.split(ENGLISH.pattern("column_joiner"), text)]
    if all(parts):
        return parts
    known = [stem for stem in heading_stems(text) if any(heading_fit([stem], column) for column in table.columns)]
    best = best_named(known, table.columns)
    return [best] if best else []


def best_named(stems: Sequence[str], columns: Sequence[Column]) -> list[Column]:
    """Give the columns that have the most of some stems, and the least besides."""
    idle = set(heading_stems(" ".join(ENGLISH.words("idle_in_headings"))))
    ranks = {}
    for column in columns:
        own = [stem for stem in dict.fromkeys(stems) if heading_fit([stem], column)]
        if own:
            ranks[column] = (len(set(own) - idle), heading_fit(own, column))
    return [column for column, rank in ranks.items() if rank == max(ranks.values())]


def likeliest_columns(table: Table, about_money: bool, direction: str = "") -> list[list[Column]]:
    """Give what may be added up where the user named nothing. More than one is a question for them."""
    quantities = [column for column in table.columns if column.is_quantity]
    if pair := _debit_and_credit(quantities):
        if _exclude_each_other(pair, table):
            return [pair]
        return {"out": [pair[:1]], "in": [pair[1:]]}.get(direction) or [pair[:1], pair[1:]]
    figures = [column for column in quantities if not column.is_called("balance_heading")] or quantities
    figures = [column for column in figures if not column.is_called("rate_heading")] or figures
    for heading in ("amount_heading", "total_heading"):
        if called := [column for column in figures if column.is_called(heading)]:
            shortest = min(len(words(column.name)) for column in called)
            return [[column] for column in called if len(words(column.name)) == shortest]
    periods = [
        column for column in figures if column.name.lower()[:3] in ENGLISH.table("months") or is_year(column.name)
    ]
    if len(periods) > 2:
        return [periods]
    money = [column for column in figures if column.is_money]
    return [[column] for column in (money if money and (about_money or len(money) == 1) else figures)]


def account_of(table: Table) -> Measure | None:
    """Give the money that goes out and comes in, if the table is an account."""
    likeliest = likeliest_columns(table, about_money=True)
    measure = measure_of(likeliest[0], table) if len(likeliest) == 1 else None
    return measure if measure and measure.is_account else None


def measure_of(columns: Sequence[Column], table: Table) -> Measure:
    """Say how the rows' numbers are to be read from some columns."""
    first, *others = columns
    measure = Measure(tuple(columns), currency=_currency_column(first, table) if first.is_money else None)
    if others:
        pair = _debit_and_credit(columns) if len(others) == 1 else []
        if not (pair and _exclude_each_other(pair, table)):
            return measure
        signs = Counter(value > 0 for row in table.sample if (value := _value(pair[0], row)))
        return attrs.evolve(measure, is_account=True, debit=pair[0], debit_sign=-1 if signs[False] > signs[True] else 1)
    if not first.is_money or first.is_called("balance_heading") or first.is_called("debit_heading"):
        return measure
    values = [(amount.value, row) for row in table.sample if (amount := first.amount(row[first.place]))]
    if any(value < 0 for value, _ in values):
        if not (table.of_kind("date") or first.is_called("amount_heading")):
            return measure
        rows = [(value > 0, row) for value, row in values if value]
        return attrs.evolve(measure, is_account=True, is_reversed=_spending_is_positive(rows))
    if any(_is_credit(row[first.place]) for _, row in values):
        return attrs.evolve(measure, is_account=True, marks_credit=True)
    side = next((column for column in table.of_kind("text") if _names_sides(column, table)), None)
    return attrs.evolve(measure, is_account=True, side=side) if side else measure


def _debit_and_credit(columns: Sequence[Column]) -> list[Column]:
    debits = [column for column in columns if column.is_called("debit_heading")]
    credits = [column for column in columns if column.is_called("credit_heading") and column not in debits]
    return [debits[0], credits[0]] if debits and credits else []


def _exclude_each_other(pair: Sequence[Column], table: Table) -> bool:
    """Tell an account, whose rows each go one way, from a budget that has income and expenses in every row."""
    return not any(all(_value(column, row) for column in pair) for row in table.sample)


def _value(column: Column, row: Row) -> Decimal:
    amount = column.amount(row[column.place])
    return amount.value if amount else Decimal(0)


def _currency_column(money: Column, table: Table) -> Column | None:
    """Find the column that names each row's currency. That of "Local amount" is "Local currency"."""
    own = set(heading_stems(money.name))
    ranks = {
        column: sum(1 if stem in own else -1 for stem in heading_stems(column.name))
        for column in table.of_kind("text")
        if column.is_called("currency_heading") and any(_names_currency(row[column.place]) for row in table.sample)
    }
    return max(ranks, key=ranks.__getitem__, default=None)


def _names_currency(cell: str) -> bool:
    return is_currency(cell) or is_currency(cell.upper())


def _is_credit(cell: str) -> bool:
    return bool(ENGLISH.pattern("credit_mark").search(cell))


def _sign_named(cell: str) -> int:
    return int(ENGLISH.table("amount_sides").get(cell.casefold(), 0))


def _names_sides(column: Column, table: Table) -> bool:
    """Every cell must say "debit" or "credit", or most must if they are words: a D among grades is none."""
    cells = [row[column.place] for row in table.sample]
    signs = [_sign_named(cell) for cell in cells]
    in_words = [sign for sign, cell in zip(signs, cells, strict=True) if sign and len(cell) > 1]
    return -1 in signs and (all(signs) or (1 in in_words and 2 * len(in_words) > len(cells)))


def hides_direction(measure: Measure, table: Table) -> bool:
    """Say whether money seems to go both ways in a statement that does not mark which, as a balance or wages show."""
    first = measure.columns[0]
    if measure.is_account or first.is_one_side or not (first.is_money and table.of_kind("date")):
        return False
    incoming = {bool(ENGLISH.pattern("incoming_row").search(" ".join(row))) for row in table.sample}
    return len(incoming) > 1 or any(column.is_called("balance_heading") for column in table.of_kind("number"))


def _spending_is_positive(rows: Sequence[tuple[bool, Row]]) -> bool:
    """It is on a card's statement: most rows are positive, and wages and refunds are not."""
    incoming = Counter(
        is_positive for is_positive, row in rows if ENGLISH.pattern("incoming_row").search(" ".join(row))
    )
    share = 0.5 if incoming[False] > incoming[True] else _MOST_OF_A_CARD
    return incoming[True] <= incoming[False] and sum(is_positive for is_positive, _ in rows) >= share * len(rows)
