"""The words with which an answer shows its working."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal

from dma_core.text import clip, counted
from dma_tools_docs.tables.amounts import is_currency, is_duration, write_amount
from dma_tools_docs.tables.columns import Column
from dma_tools_docs.tables.grids import Row
from dma_tools_docs.tables.measures import Measure
from dma_tools_docs.tables.selection import Selection
from dma_tools_docs.tables.table import Table
from dma_tools_docs.tables.tallies import LeftOut

_LONGEST_CELL = 60
_NARROW = 5
_LONGEST_ROW = 260
_CAUSES = {
    "unread": "with no number",
    "sideless": "marked as neither out nor in",
    "undated": "with no date",
    "overlong": "with more cells than headings",
    "unlabelled": "at the end that looks like a total",
    "void": "that did not go through",
}


def figure(value: Decimal, unit: str, measure: Measure, *, is_mean: bool = False) -> str:
    """Write a value exactly. Only a mean is rounded, to two places or to four digits."""
    if is_mean:
        step = Decimal(1) if is_duration(unit) else Decimal(1).scaleb(min(-2, value.adjusted() - 1))
        value = value.quantize(step, ROUND_HALF_UP) if value != int(value) or _places(value) > 2 else value
    places = _places(value)
    is_money = is_currency(unit) or measure.columns[0].is_money
    return write_amount(value, unit, max(places, 2) if is_money and places else places)


def rows_of(count: int, selection: Selection, side: str = "") -> str:
    """Give "9 rows of march.csv with Lidl"."""
    return f"{counted(count, 'row')} of {selection.table.name}{conditions_of(selection, side)}"


def conditions_of(selection: Selection, side: str = "") -> str:
    wanted, conditions = selection.wanted, selection.conditions
    having = [" or ".join(name.label for name in group) for group in wanted.groups]
    having += [f"{column.name} {'yes' if value else 'no'}" for column, value in wanted.flags.items()]
    having += [f"{column.name} {'empty' if value else 'filled in'}" for column, value in conditions.blanks]
    for comparison in conditions.comparisons:
        number = write_amount(comparison.number, "h:mm" * comparison.is_duration, _places(comparison.number))
        number = number.replace(",", "") if comparison.column and comparison.column.holds_years else number
        name = comparison.column.name if comparison.column else "amounts"
        having.append(f"{name} {comparison.relation.replace('_', ' ')} {number}")
    for each in conditions.column_comparisons:
        having.append(f"{each.column.name} {each.relation.replace('_', ' ')} {each.other.name}")
    parts = [f"with {' and '.join(having)}"] if having else []
    if wanted.excluded:
        parts.append(f"without {' or '.join(name.label for name in wanted.excluded)}")
    within = " or ".join(span.label for span in selection.spans if span.relation == "in")
    parts += [within, *(span.label for span in selection.spans if span.relation != "in")]
    if conditions.weekdays:
        parts.append(f"on {' or '.join(map(str.capitalize, conditions.weekdays))}")
    if selection.dates and (selection.spans or conditions.weekdays) and len(selection.table.of_kind("date")) > 1:
        parts.append(f"by {selection.dates.name}")
    return "".join(f" {part}" for part in parts if part) + (f" (money {side})" if side else "")


def telling_columns(table: Table) -> list[Column]:
    """Leave out of a wide table what every row has, such as the number of the account."""
    if min(len(table.columns), len(table.sample)) <= _NARROW:
        return list(table.columns)
    return [column for column in table.columns if len({row[column.place] for row in table.sample}) > 1]


def row_line(row: Row, columns: Sequence[Column]) -> str:
    """Quote a row's cells with their headings. Of a wide one, the cells that come first."""
    cells = [f"{clip(c.name, _LONGEST_CELL)}: {clip(row[c.place], _LONGEST_CELL)}" for c in columns if row[c.place]]
    return clip(" · ".join(cells), _LONGEST_ROW)


def caveats(selection: Selection, used: Sequence[Column], left_out: LeftOut) -> list[str]:
    """Say what was assumed about the columns that were `used`, and what was left out."""
    notes = [column.doubt for column in dict.fromkeys(used) if column.doubt]
    if selection.wanted.ignored:
        notes.append(f"No row has {quoted(selection.wanted.ignored)}, so that was left out.")
    counts, examples = left_out.counts, {cause: clip(text, _LONGEST_CELL) for cause, text in left_out.examples.items()}
    if counts["total"]:
        notes.append("Its own rows of totals or balances were left out.")
    if counts["unmarked total"] and (last := selection.table.unmarked_total):
        label = next((last[column.place] for column in selection.table.of_kind("text") if last[column.place]), "")
        advice = f' If it is a total, add "except {clip(label, _LONGEST_CELL)}".' if label else ""
        notes.append(f"The last row was counted, though it equals the sum of the others.{advice}")
    for cause, why in _CAUSES.items():
        if counts[cause]:
            example = f', such as "{examples[cause]}"' if examples[cause] else ""
            notes.append(f"Left out: {counted(counts[cause], 'row')} {why}{example}.")
    return notes


def quoted(texts: Sequence[str]) -> str:
    return " or ".join(f'"{clip(text, _LONGEST_CELL)}"' for text in dict.fromkeys(texts))


def _places(value: Decimal) -> int:
    return max(0, -int(value.as_tuple().exponent))
