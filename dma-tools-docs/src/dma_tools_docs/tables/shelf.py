"""The user's tables, read as they are needed."""

import contextlib
import itertools
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

import attrs

from dma_core import Context, DmaError
from dma_core.files import Reader, walk
from dma_core.text import stems
from dma_tools_docs.tables.arguments import QueryTable
from dma_tools_docs.tables.grids import Grid, Row, grids_of, is_table_file
from dma_tools_docs.tables.selection import Selection
from dma_tools_docs.tables.sheets import selections
from dma_tools_docs.tables.table import Table, read_tables

_MOST_ENTRIES = 200_000
_MOST_OPENED = 40
_SECONDS = 4
_LARGEST_WORKBOOK_OPENED = 3_000_000
_ROWS_BETWEEN_CHECKS = 5000


class Shelf:
    """Keeps the start of each table that one call has opened. Use it in a `with`."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self._reader = Reader(context.environ)
        self._tables: dict[Path, list[Table]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._reader.__exit__()

    def tables(self, path: Path) -> list[Table]:
        """Give the tables of a file: those of each sheet in turn."""
        if path not in self._tables:
            grids = map(self._stoppable, grids_of(path, self.context, self._reader))
            folder = "" if path.parent == self.context.home else path.parent.name
            self._tables[path] = [attrs.evolve(table, folder=folder) for grid in grids for table in read_tables(grid)]
        if not self._tables[path]:
            raise DmaError(f"{self.context.show(path)} has no table in it.")
        return self._tables[path]

    def select(self, query: QueryTable, path: Path, about: str = "", *, quickly: bool = False) -> list[Selection]:
        """Hold a query against the sheets that fit it best, or `quickly`, against their first rows."""
        tables = [table.start_only() if quickly else table for table in self.tables(path)]
        environ = self.context.environ
        language = environ.get("LC_ALL") or environ.get("LC_TIME") or environ.get("LANG", "")
        return selections(query, tables, about, self.context.now.date(), language)

    def files(self, folder: Path, text: str) -> list[Path]:
        """List the tables in a folder: those whose paths share most words with a text, and of equals the newest."""
        entries = itertools.islice(itertools.chain.from_iterable(walk(folder)), _MOST_ENTRIES)
        ranks, said = {}, set(stems(text))
        for entry in entries:
            if not entry.name.startswith((".", "~$")) and is_table_file(entry.name):
                with contextlib.suppress(OSError):
                    shared = len(said & set(stems(entry.path.removeprefix(str(folder)))))
                    ranks[Path(entry.path)] = (-shared, -entry.stat().st_mtime)
        allowed = (path for path in sorted(ranks, key=ranks.__getitem__) if self.context.may_read(path))
        return list(itertools.islice(allowed, _MOST_OPENED))

    def readable(self, paths: Sequence[Path]) -> Iterator[tuple[Path, list[Table]]]:
        """Open files in turn for a few seconds. One that cannot be read quickly has no tables."""
        deadline = time.monotonic() + _SECONDS
        for path in paths:
            tables = []
            with contextlib.suppress(DmaError, OSError):
                is_heavy = (
                    path.suffix.lower() not in (".csv", ".tsv") and path.stat().st_size > _LARGEST_WORKBOOK_OPENED
                )
                if path in self._tables or not (is_heavy or time.monotonic() > deadline):
                    tables = self.tables(path)
            yield path, tables

    def _stoppable(self, grid: Grid) -> Grid:
        def rows() -> Iterator[Row]:
            remaining = grid.rows()
            for row in remaining:
                if self.context.stop.is_set():
                    raise DmaError(f"Reading {grid.file} was stopped.")
                yield row
                yield from itertools.islice(remaining, _ROWS_BETWEEN_CHECKS)

        return attrs.evolve(grid, rows=rows)
