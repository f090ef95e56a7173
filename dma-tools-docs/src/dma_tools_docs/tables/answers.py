"""Work out the answer to a query, once its table and its rows are known."""

import decimal
import itertools
from collections.abc import Iterable, Sequence

import attrs

from dma_core import Call, Choice, DmaError, Figure, Result
from dma_core.text import ENGLISH, clip, words
from dma_tools_docs.tables.arguments import QueryTable
from dma_tools_docs.tables.columns import Column
from dma_tools_docs.tables.figures import Figures
from dma_tools_docs.tables.grids import Row
from dma_tools_docs.tables.lookups import closest_rows, lookup_lines
from dma_tools_docs.tables.measures import Measure, columns_asked, hides_direction
from dma_tools_docs.tables.selection import Selection, Test, blank_test, flag_test
from dma_tools_docs.tables.tallies import LeftOut, chosen_rows, rows_at_end, tally
from dma_tools_docs.tables.working import caveats, conditions_of, quoted

_DIGITS = 400
"""More than any sum of cells can have, so that nothing is rounded."""
_MOST_CHOICES = 9


@attrs.frozen
class Answer:
    result: Result
    rows: int = 0
    """How many took part."""


def answer(query: QueryTable, selection: Selection) -> Answer:
    if not selection.table.sample:
        return Answer(Result.nothing(f"{selection.table.name} has headings, and no rows under them."))
    with decimal.localcontext(prec=_DIGITS):
        selection = _with_column_settled(query, selection)
        if selection.wanted.missing:
            return Answer(_not_there(query, selection))
        query, selection = _as_meant(query, selection)
        if not _needs_figures(query, selection):
            counts_one_side = selection.conditions.direction and selection.account
            return _worked_out(query, selection, selection.account if counts_one_side else None)
        if len(selection.figures) != 1 or (query.op in ("sum", "mean") and _asks_for_text(query, selection)):
            return Answer(_which_column(query, selection))
        return _worked_out(query, selection, selection.measure())


def call_of(query: QueryTable) -> Call:
    return Call("query_table", {name: value for name, value in attrs.asdict(query).items() if value})


def _with_column_settled(query: QueryTable, selection: Selection) -> Selection:
    """Let `column` be the user's own word for the only figure that a table has, unless that is money."""
    unknown = [word for word in selection.wanted.missing + selection.wanted.ignored if word in query.column]
    is_only = len(selection.figures) == 1 and not selection.figures[0][0].is_money
    if not unknown:
        return selection
    missing = [word for word in selection.wanted.missing if word not in unknown]
    ignored = [word for word in selection.wanted.ignored if word not in unknown]
    missing = missing if missing or is_only or query.op in ("count", "lookup") else unknown
    return attrs.evolve(selection, wanted=attrs.evolve(selection.wanted, missing=missing, ignored=ignored))


def _not_there(query: QueryTable, selection: Selection) -> Result:
    missing = selection.wanted.missing
    if all(word in query.column for word in missing):
        return _which_column(query, selection, f'{selection.table.name} has no column "{clip(query.column, 60)}". ')
    none = f"No row of {selection.table.name} has {quoted(missing)}."
    if query.op == "count" and selection.wanted.may_be_any_row and not selection.account:
        without = answer(query, attrs.evolve(selection, wanted=attrs.evolve(selection.wanted, missing=[])))
        none += f" Without that: {without.result.text}" if without.rows else ""
    return Result.nothing(none)


def _as_meant(query: QueryTable, selection: Selection) -> tuple[QueryTable, Selection]:
    """The highest date is the last row, as the balance is, and the highest three are the top three."""
    wanted = selection.wanted
    named = columns_asked(query.column, selection.table)
    if query.op in ("max", "min") and named and named[0][0].kind == "date":
        conditions = attrs.evolve(selection.conditions, dates=named[0][0])
        wanted = attrs.evolve(wanted, end="last" if query.op == "max" else "first")
        return attrs.evolve(query, op="lookup"), attrs.evolve(selection, conditions=conditions, wanted=wanted)
    if query.op == "lookup" and selection.asks_for_balance:
        return query, attrs.evolve(selection, wanted=attrs.evolve(wanted, end=wanted.end or "last"))
    if query.op == "max" and wanted.end == "top" and not selection.conditions.grouping:
        return attrs.evolve(query, op="lookup"), selection
    return query, selection


def _needs_figures(query: QueryTable, selection: Selection) -> bool:
    grouping = selection.conditions.grouping
    if selection.wanted.end == "top" or any(not each.column for each in selection.conditions.comparisons):
        return True
    if grouping and (grouping.how == "different" or (not selection.figures and query.op in ("max", "min"))):
        return False
    return query.op not in ("count", "lookup")


def _asks_for_text(query: QueryTable, selection: Selection) -> bool:
    named = columns_asked(query.column, selection.table)
    is_direction = ENGLISH.pattern("about_money").search(query.column)
    return bool(named) and not is_direction and not any(column.kind == "number" for column in named[0])


def _which_column(query: QueryTable, selection: Selection, lead: str = "") -> Result:
    table = selection.table
    if not selection.figures:
        listed = clip(", ".join(column.name for column in table.columns), 300)
        raise DmaError(f"{lead}{table.name} has no column of amounts. Its columns are: {listed}. Name one, or count.")
    if not lead and _asks_for_text(query, selection):
        lead = f"{columns_asked(query.column, table)[0][0].name} in {table.name} holds no numbers. "
    names = [" and ".join(column.name for column in columns) for columns in selection.figures[:_MOST_CHOICES]]
    choices = [Choice(name, call_of(attrs.evolve(query, column=name)), argument="column") for name in names]
    question = f"Do you mean {names[0]}?" if len(names) == 1 else f"Which column of {table.name} do you mean?"
    return Result.asking(lead + question, choices)


def _worked_out(query: QueryTable, selection: Selection, measure: Measure | None) -> Answer:
    left_out = LeftOut()
    end, direction = selection.wanted.end, selection.conditions.direction
    tests = selection.tests(measure) + _counted_column(query, selection)
    if measure and measure.is_account and (query.op == "lookup" or end) and (direction or end == "top"):
        tests.append(_side_test(measure, direction or "out"))
    rows: Iterable[Row] = chosen_rows(selection, tests, left_out)
    ranks_groups = end == "top" and selection.conditions.grouping
    if end and not ranks_groups:
        rows = rows_at_end(rows, selection, measure, end)
    charted: list[Figure] = []
    if query.op == "lookup":
        found, count = closest_rows(rows, selection)
        lines = lookup_lines(found, count, selection, _shown_columns(query, selection), end) if count else []
        side = ""
    else:
        figures = Figures(selection, "sum" if ranks_groups and query.op == "max" else query.op, measure)
        tallies = tally(rows, selection, measure, query.op, left_out)
        side = figures.side_of(tallies)
        count = sum(each.count for key, each in tallies.items() if key.side == side or not side)
        lines, charted = figures.lines(tallies, side) if count else ([], [])
        if lines and end and not ranks_groups:
            lines.append(f"Only the {end} {'row was' if count == 1 else 'rows were'} taken.")
    notes = _notes(query, selection, measure, left_out, count)
    if not count:
        had = f" has a number in {measure.name}" if measure and not measure.is_account and query.op != "count" else ""
        none = f"No row of {selection.table.name}{conditions_of(selection, side)}{had or ' was found'}."
        return Answer(Result.nothing("\n".join([none, *notes])))
    return Answer(Result.shown("\n".join([*lines, *notes]), figures=charted), count)


def _notes(
    query: QueryTable, selection: Selection, measure: Measure | None, left_out: LeftOut, count: int
) -> list[str]:
    """Give the caveats that bear on an answer from `count` rows."""
    if query.op == "lookup":
        del left_out.counts["total"], left_out.counts["unlabelled"]
    if query.op in ("lookup", "count") or count < 2:
        del left_out.counts["unmarked total"]
    notes = caveats(selection, _used_columns(query, selection, measure), left_out)
    if measure and measure.is_reversed and count:
        notes.append("Positive amounts were read as money out.")
    is_by_direction = selection.conditions.direction and not selection.wanted.groups
    if measure and is_by_direction and count > 1 and hides_direction(measure, selection.table):
        notes.append(f"{measure.name} does not show which way money goes, so rows of both kinds may be in this.")
    return notes


def _counted_column(query: QueryTable, selection: Selection) -> list[Test]:
    """A count of a column is a count of its filled cells, or of its yeses."""
    named = selection.asked
    # A quantity that the condition only mentions may be the user's word for any row, as in "how many times I paid".
    if query.op != "count" or not named or len(named[0]) > 1 or (named[0][0].is_quantity and not query.column):
        return []
    column = named[0][0]
    tested = selection.wanted.columns | set(selection.wanted.flags) | {each for each, _ in selection.conditions.blanks}
    if column.place in {each.place for each in tested}:
        return []
    if column.kind == "flag":
        selection.wanted.flags[column] = True
        return [flag_test(column, True)]
    if any(blank_test(column, True)(row) for row in selection.table.sample):
        selection.conditions.blanks.append((column, False))
    return [blank_test(column, False)]


def _side_test(measure: Measure, side: str) -> Test:
    def test(row: Row) -> bool:
        amount = measure.of(row)
        return amount is not None and (amount.value > 0) == (side == "in")

    return test


def _shown_columns(query: QueryTable, selection: Selection) -> list[Column]:
    """Give the columns that a lookup is after, or none for whole rows."""
    asked = [column for columns in selection.asked for column in columns]
    if asked and (query.column or len(asked) == 1) and selection.wanted.end != "top":
        return asked
    is_about_money = words(query.column) and ENGLISH.pattern("about_money").search(query.column)
    return selection.figures[0] if is_about_money and len(selection.figures) == 1 else []


def _used_columns(query: QueryTable, selection: Selection, measure: Measure | None) -> Sequence[Column]:
    conditions = selection.conditions
    used = list(measure.columns) if measure and (query.op != "count" or conditions.comparisons) else []
    used += [selection.own(each.column) for each in conditions.comparisons if each.column]
    used += [selection.own(own) for each in conditions.column_comparisons for own in (each.column, each.other)]
    is_dated = selection.spans or conditions.weekdays or selection.wanted.end in ("first", "last")
    if selection.dates and (is_dated or (conditions.grouping and conditions.grouping.unit)):
        used.append(selection.dates)
    names = [*itertools.chain(*selection.wanted.groups), *selection.wanted.excluded]
    used += [column for column in selection.table.of_kind("text") if any(column in name.columns for name in names)]
    used += [selection.own(conditions.grouping.column)] if conditions.grouping else []
    return used
