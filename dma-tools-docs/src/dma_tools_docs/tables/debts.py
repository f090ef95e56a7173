"""Find where a table notes that a row has been paid."""

import attrs

from dma_core.text import ENGLISH, words
from dma_tools_docs.tables.columns import Column
from dma_tools_docs.tables.measures import likeliest_columns
from dma_tools_docs.tables.table import Table


def paid_column(table: Table) -> Column | None:
    """Give the one column that has a yes, a date or an amount for what is paid, unless another has the debts."""
    found = [column for column in table.columns if column.is_called("paid_heading") and column.kind != "text"]
    has_the_answer = any(column.is_called("owed_heading") for column in table.of_kind("number"))
    return found[0] if len(found) == 1 and (found[0].kind == "flag" or not has_the_answer) else None


def due_column(table: Table, paid: Column) -> Column | None:
    """Give the one column of amounts from which those in `paid` are to be taken off."""
    others = [column for column in table.of_kind("number") if column != paid]
    found = [column for column in others if column.is_called("due_heading")]
    if not found:
        likeliest = likeliest_columns(attrs.evolve(table, columns=tuple(others)), about_money=True)
        found = [column for columns in likeliest for column in columns if column.is_money]
    return found[0] if len(found) == 1 else None


def settled_statuses(table: Table) -> list[str]:
    """Give the cells for which nothing is owed, if one is "paid" and no other has that word, as "not paid" does."""
    cells = {" ".join(words(row[column.place])) for column in table.of_kind("text") for row in table.sample}
    if {cell for cell in cells if "paid" in cell.split()} != {"paid"}:
        return []
    return sorted(filter(ENGLISH.pattern("nothing_owed_status").fullmatch, cells))
