"""Turn words such as "mark Ada as paid" or "take 3 off the linen" into a change to one cell of a CSV file."""

import csv
import re
from decimal import Decimal
from pathlib import Path

from dma_core.text import ENGLISH, stems, words
from dma_tools_fs.arguments import EditFile
from dma_tools_fs.language import FILE_WORDS
from dma_tools_fs.table_rows import filled_lines, separator_of, spelled_row

_NUMBER = re.compile(r"(?<![\w.,:/-])\d+(?:\.\d+)?(?![\d:/%x-]|[.,]\d)")
_LETTER = re.compile(r"[^\W\d]")
_CURRENCIES = "$£€"

_Columns = dict[int, list[str]]
"""The filled cells of each column that may change, by its place."""


def changed_row(path: Path, table: str, edit: EditFile, request: str) -> tuple[str, str] | None:
    """Give the one line that has `edit.old` as a name, and that line as it is to be. If anything is open, give None."""
    lines, name = filled_lines(table), edit.old
    if not _LETTER.search(name):
        return None
    headings, rows = _cells_of(path, lines)
    named = [row for row in rows if any(_has(cell, name) for cell in row)]
    if len(named) != 1 or len(rows) != len(lines) - 1 or any(len(row) != len(headings) for row in rows):
        return None
    row = named[0]
    of_names = next(at for at, cell in enumerate(row) if _has(cell, name))
    said = _said_of(name, request, [other[of_names] for other in rows if other is not row])
    columns = _columns_meant(headings, rows, of_names, said)
    change = None if edit.action else _new_figure(row, columns, said)
    change = change or _new_status(row, columns, said) or _new_flag(headings, columns, said, edit)
    if not change:
        return None
    place, cell = change
    return lines[rows.index(row) + 1], spelled_row(
        [*row[:place], cell, *row[place + 1 :]], separator_of(path, lines[0])
    )


def row_named_in(request: str, path: Path, table: str) -> str:
    """Give the one name that a request says, of those in the first column that has words."""
    _, rows = _cells_of(path, filled_lines(table))
    of_words = (column for column in zip(*rows, strict=False) if any(map(_LETTER.search, column)))
    names = [cell for cell in next(of_words, ()) if stems(cell) and _has(request, cell)]
    return names[0] if len(names) == 1 else ""


def _cells_of(path: Path, lines: list[str]) -> tuple[list[str], list[list[str]]]:
    """Give the headings and the rows, or none of either if the lines are no table."""
    if not lines:
        return [], []
    try:
        headings, *rows = csv.reader(lines, delimiter=separator_of(path, lines[0]))
    except csv.Error:
        return [], []
    return headings, rows


def _has(text: str, part: str) -> bool:
    return bool(words(part)) and f" {' '.join(words(part))} " in f" {' '.join(words(text))} "


def _said_of(name: str, request: str, other_names: list[str]) -> str:
    """Leave out the name itself, and the clauses that are about other rows."""
    others = {stem for other in other_names for stem in stems(other)} - set(stems(name))
    clauses = FILE_WORDS.pattern("clause_end").split(request)
    own = [clause for clause in clauses if _has(clause, name) or others.isdisjoint(stems(clause))]
    return re.sub(rf"(?i)\b{re.escape(name)}\b", " ", " , ".join(own))


def _columns_meant(headings: list[str], rows: list[list[str]], of_names: int, said: str) -> _Columns:
    """Keep to the columns whose headings were said in full, if there are such."""
    free = [at for at in range(len(headings)) if at != of_names]
    spoken = set(stems(f"{said} {FILE_WORDS.pattern('denying_a_flag').sub('', said)}"))
    named = [at for at in free if stems(headings[at]) and set(stems(headings[at])) <= spoken]
    return {at: [row[at].strip() for row in rows if row[at].strip()] for at in named or free}


def _new_figure(row: list[str], columns: _Columns, said: str) -> tuple[int, str] | None:
    bare = {at: [cell.lstrip(_CURRENCIES) for cell in cells] for at, cells in columns.items() if cells}
    places, figures = [at for at in bare if all(map(_NUMBER.fullmatch, bare[at]))], _NUMBER.findall(said)
    if len(places) != 1 or len(figures) != 1:
        return None
    [place], [figure] = places, figures
    currency, old = columns[place][0].removesuffix(bare[place][0]), row[place].strip().lstrip(_CURRENCIES)
    said = re.sub(rf"[{_CURRENCIES}]?{_NUMBER.pattern}", "#", said)
    if FILE_WORDS.pattern("lowering_a_figure").search(said):
        left = Decimal(old or 0) - Decimal(figure)
        return (place, f"{currency}{left}") if left >= 0 else None
    if FILE_WORDS.pattern("raising_a_figure").search(said):
        return place, f"{currency}{Decimal(old or 0) + Decimal(figure)}"
    return (place, f"{currency}{figure}") if FILE_WORDS.pattern("setting_a_figure").search(said) else None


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


def _new_flag(headings: list[str], columns: _Columns, said: str, edit: EditFile) -> tuple[int, str] | None:
    """Give a yes or a no as the column writes it. One that was not named must be the only thing to tick."""
    values = ENGLISH.table("flag_values")
    places = [at for at, cells in columns.items() if cells and all(cell.casefold() in values for cell in cells)]
    if len(places) != 1:
        return None
    heading = re.escape(headings[places[0]].strip(" ?"))
    is_named = re.search(rf"(?i){heading}\b", said)
    if not is_named and (not edit.action or FILE_WORDS.pattern("marking_as").search(said)):
        return None
    is_denied = re.search(rf"(?i){FILE_WORDS.pattern('denying_a_flag').pattern}{heading}\b", said)
    wanted = values.get(edit.new.casefold(), edit.action != "untick" and not is_denied)
    as_others = [cell for cell in columns[places[0]] if values[cell.casefold()] == wanted]
    return places[0], next(iter(as_others), "yes" if wanted else "no")
