"""A table: the heading row of a grid, its columns, and the rows that are data."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import attrs

from dma_core.text import ENGLISH, clip
from dma_tools_docs.tables.columns import Column, judge_column, unnamed
from dma_tools_docs.tables.grids import Grid, Row, fitted, length_of
from dma_tools_docs.tables.headings import heading_place, joined_heading, usual_length
from dma_tools_docs.tables.layout import Layout, RowKind, Rows, names_groups_once, sums_the_others, with_groups
from dma_tools_docs.tables.parts import parts_of

SAMPLE = 2000
"""A table's layout is told from so many rows."""
PART_MARK = ", "
"""Between the name of a sheet and that of one of its tables."""
_MOST_COLUMNS = 500
_LONGEST_NAME = 200
_MOST_SHEETS_NAMED = 3


@attrs.frozen
class Table:
    """The rows are read anew for each pass, unless the sample holds them all."""

    file: str
    sheets: tuple[str, ...]
    """Those that it was read from. Each of several tables in one grid has a name here too."""
    title: str
    """What stands above the heading row."""
    columns: tuple[Column, ...]
    sample: Sequence[Row]
    """The first rows of data."""
    rows: Callable[[], Rows]
    is_typed: bool
    noun: str = "sheet"
    """What `sheets` names: a "sheet", or a "table" of several in one."""
    folder: str = ""
    """The name of the one that its file is in, which may say what all of it is about."""
    unmarked_total: Row | None = None
    """The last row, if its figures are the sums of those above, though no word says so."""

    @property
    def name(self) -> str:
        if not self.sheets:
            return self.file
        if len(self.sheets) == 1:
            return f"{self.file} ({self.noun} {self.sheets[0]})"
        if len(self.sheets) <= _MOST_SHEETS_NAMED and self.noun == "sheet":
            return f"{self.file} (sheets {', '.join(self.sheets)})"
        return f"{self.file} ({len(self.sheets)} {self.noun}s)"

    def of_kind(self, kind: str) -> list[Column]:
        return [column for column in self.columns if column.kind == kind]

    def start_only(self) -> "Table":
        """Give the table cut to its sample, for a quick look."""
        return attrs.evolve(self, rows=lambda: (("data", row) for row in self.sample))


def read_tables(grid: Grid) -> list[Table]:
    """Find the tables in a grid. One that is longer than the sample is taken for one table."""
    start = [row[:_MOST_COLUMNS] for row in itertools.islice(grid.rows(), SAMPLE)]
    if not any(map(any, start)):
        return []
    if len(start) == SAMPLE:
        return [_filled_down(_read_table(grid, start, grid.rows))]
    parts = parts_of(start)
    if len(parts) == 1:
        return [_short_table(grid, start)]
    names = _distinct([clip(PART_MARK.join(filter(None, [grid.sheet, name])), _LONGEST_NAME) for name, _ in parts])
    tables = [_short_table(grid, rows) for _, rows in parts]
    title = tables[0].title.removesuffix(parts[0][0])  # What stands above the first is said of them all.
    return [
        attrs.evolve(table, sheets=(name,), noun="table", title=f"{title} {table.title.removeprefix(title)}")
        for name, table in zip(names, tables, strict=True)
    ]


def _short_table(grid: Grid, rows: list[Row]) -> Table:
    return _filled_down(_with_last_row_checked(_read_table(grid, rows, lambda: iter(rows))))


def _read_table(grid: Grid, start: list[Row], every_row: Callable[[], Iterator[Row]]) -> Table:
    usual = usual_length(start)
    place = heading_place(start, usual)
    top = place + 1 if place is not None else next(at for at, row in enumerate(start) if length_of(row) >= usual)
    heading = joined_heading(start, place) if place is not None else []
    width = max(length_of(heading), usual) if heading else max(map(length_of, start))
    body = [fitted(row, width) for row in start[top:] if any(row)]
    names = _distinct([clip(name, _LONGEST_NAME) or unnamed(at) for at, name in enumerate(fitted(heading, width))])
    columns = tuple(judge_column(at, name, [row[at] for row in body]) for at, name in enumerate(names))
    # Cells to the right of a sheet's table are notes. In a text file, they show that a delimiter stands in a cell.
    layout = Layout(columns, fitted(start[place], width) if place is not None else [], not grid.is_typed)

    def rows() -> Rows:
        return layout.sort(itertools.islice(every_row(), top, None))

    title = " ".join(cell for row in start[: top if place is None else place] for cell in row if cell)
    sample = [row for kind, row in layout.sort(start[top:]) if kind == "data"]
    return Table(grid.file, (grid.sheet,) if grid.sheet else (), title, columns, sample, rows, grid.is_typed)


def _distinct(names: Sequence[str]) -> list[str]:
    """Number the names that stand twice, so that an answer to "which?" can tell them apart."""
    counts, seen = Counter(map(str.casefold, names)), Counter[str]()
    numbered = []
    for name in names:
        seen[name.casefold()] += 1
        numbered.append(f"{name} ({seen[name.casefold()]})" if counts[name.casefold()] > 1 else name)
    return numbered


def _with_last_row_checked(table: Table) -> Table:
    """Know a total by its figures, where its label is none of the usual ones."""
    if not sums_the_others(table.sample, table.columns):
        return table
    last = table.sample[-1]
    if not ENGLISH.pattern("total_in_label").search(" ".join(last)):
        return attrs.evolve(table, unmarked_total=last)
    rows: list[tuple[RowKind, Row]] = [("total" if row == last else kind, row) for kind, row in table.rows()]
    return attrs.evolve(table, sample=table.sample[:-1], rows=lambda: iter(rows))


def _filled_down(table: Table) -> Table:
    """Give each row its group, where the first column names that only once, as merged cells do."""
    first = table.columns[0]
    if not names_groups_once(table.sample, table.columns):
        return table
    doubt = f"Empty cells of {first.name} were read as the one above."
    return attrs.evolve(
        table,
        columns=(attrs.evolve(first, doubt=doubt), *table.columns[1:]),
        sample=[row for _, row in with_groups(("data", row) for row in table.sample)],
        rows=lambda: with_groups(table.rows()),
    )
