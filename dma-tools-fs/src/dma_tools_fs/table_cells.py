"""Turn words such as "mark Ada as paid" or "take 3 off the linen" into a change to one cell of a CSV file."""

import csv
import re
from decimal import Decimal
from pathlib import Path

from dma_core.text import ENGLISH, stems, words
from dma_tools_fs.language import FILE_WORDS
from dma_tools_fs.table_rows import separator_of, spelled_row

_NUMBER = re.compile(r"(?<![\w.,:/-])\d+(?:\.\d+)?(?![\d:/-]|[.,]\d)")

_Columns = dict[int, list[str]]
"""The filled cells of each column that may change, by its place."""


def changed_row(path: Path, table: str, name: str, said: str, action: str | None) -> tuple[str, str] | None:
    """Give the one line that has a name, and that line as it is to be. Where anything is open, give None."""
    lines = [line for line in table.removeprefix("\ufeff").splitlines() if line.strip()]
    if len(lines) < 2 or not re.search(r"[^\W\d]", name):
        return None
    separator = separator_of(path, lines[0])
    try:
        headings, *rows = csv.reader(lines, delimiter=separator)
    except csv.Error:
        return None
    named = [at for at, row in enumerate(rows) if any(_has(cell, name) for cell in row)]
    if len(named) != 1 or len(rows) != len(lines) - 1 or any(len(row) != len(headings) for row in rows):
        return None
    row, said = rows[named[0]], re.sub(re.escape(name), " ", said, flags=re.IGNORECASE)
    free = [at for at, cell in enumerate(row) if not _has(cell, name)]
    columns = {at: [other[at].strip() for other in rows if other[at].strip()] for at in free}
    change = _new_figure(row, headings, columns, said) or _new_status(row, columns, said)
    change = change or _new_flag(headings, columns, said, action)
    if not change:
        return None
    place, cell = change
    return lines[named[0] + 1], spelled_row([*row[:place], cell, *row[place + 1 :]], separator)


def _has(text: str, part: str) -> bool:
    return f" {' '.join(words(part))} " in f" {' '.join(words(text))} "


def _named(places: list[int], headings: list[str], said: str) -> list[int]:
    """Keep the columns whose headings were said in full."""
    return [at for at in places if stems(headings[at]) and set(stems(headings[at])) <= set(stems(said))]


def _new_figure(row: list[str], headings: list[str], columns: _Columns, said: str) -> tuple[int, str] | None:
    places = [
        at for at, cells in columns.items() if _NUMBER.fullmatch(row[at].strip()) and all(map(_NUMBER.fullmatch, cells))
    ]
    places, figures = _named(places, headings, said) or places, _NUMBER.findall(said)
    if len(places) != 1 or len(figures) != 1:
        return None
    old, figure = Decimal(row[places[0]]), Decimal(figures[0])
    before, _, after = said.partition(figures[0])
    if FILE_WORDS.pattern("before_a_new_figure").search(before) or FILE_WORDS.pattern("after_a_new_figure").match(
        after
    ):
        return places[0], str(figure)
    less, more = (bool(FILE_WORDS.pattern(name).search(said)) for name in ("lowering_a_figure", "raising_a_figure"))
    return (places[0], str(old - figure if less else old + figure)) if less != more else None


def _new_flag(headings: list[str], columns: _Columns, said: str, action: str | None) -> tuple[int, str] | None:
    values = ENGLISH.table("flag_values")
    flags = [at for at, cells in columns.items() if cells and all(cell.casefold() in values for cell in cells)]
    denied = FILE_WORDS.pattern("denying_a_flag")
    places = _named(flags, headings, denied.sub("", said)) or (flags if action else [])
    if len(places) != 1:
        return None
    wanted = action != "untick" and not _named(places, headings, " ".join(denied.split(said)[1:]))
    as_others = [cell for cell in columns[places[0]] if values[cell.casefold()] == wanted]
    return places[0], next(iter(as_others), "yes" if wanted else "no")


def _new_status(row: list[str], columns: _Columns, said: str) -> tuple[int, str] | None:
    """Give the cell that other rows have, and that follows an "as" or a "to"."""
    wanted = FILE_WORDS.pattern("before_a_status").split(said)[1:]
    found = {
        (at, cell)
        for at, cells in columns.items()
        for cell in cells
        if cell != row[at] and stems(cell) and any(words(text)[: len(words(cell))] == words(cell) for text in wanted)
    }
    return found.pop() if len(found) == 1 else None
