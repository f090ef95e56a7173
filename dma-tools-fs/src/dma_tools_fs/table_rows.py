"""Turn words such as "12 km, 58 minutes" into a row with the columns of a CSV file."""

import csv
import io
import re
from datetime import date
from pathlib import Path

from dma_core.text import ENGLISH, find_period, stems
from dma_tools_fs.language import FILE_WORDS

_SEPARATORS = {".csv": ",;", ".tsv": "\t"}
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_LOCAL_DATE = re.compile(r"(\d\d?)([./])(\d\d?)\2\d{4}")
_FIGURE = re.compile(r"-?\W?-?\d[\d.,:]*")
_MONTHS = 12


def is_table(path: Path) -> bool:
    return path.suffix.lower() in _SEPARATORS


def filled_lines(table: str) -> list[str]:
    return [line for line in table.removeprefix("\ufeff").splitlines() if line.strip()]


def separator_of(path: Path, headings: str) -> str:
    return max(_SEPARATORS[path.suffix.lower()], key=headings.count)


def spelled_row(cells: list[str], separator: str) -> str:
    written = io.StringIO()
    csv.writer(written, delimiter=separator, lineterminator="").writerow(cells)
    return written.getvalue()


def as_row(text: str, path: Path, table: str, today: date) -> str:
    """Give the row for a text. The text comes back if it is a row already, or if a value has no sure column."""
    lines = filled_lines(table)
    if len(lines) < 2 or "\n" in text.strip():
        return text
    separator = separator_of(path, lines[0])
    try:
        headings, *rows, given = csv.reader([*lines, text.strip()], delimiter=separator)
    except csv.Error:
        return text
    is_a_row = len(given) == len(headings) or '"' in text or _is_date(given[0]) or not all(map(str.strip, given))
    rows = [[cell.strip() for cell in row] for row in rows if len(row) == len(headings)]
    if is_a_row or not rows or len(headings) == 1:
        return text
    cells = _cells(re.sub(r"(?<=\d),(?=\d{3}\b)", "", text) if separator == "," else text, headings, rows, today)
    return spelled_row(cells, separator) if cells else text


def _cells(text: str, headings: list[str], rows: list[list[str]], today: date) -> list[str]:
    """Give a cell for each column, or none. A column's last value tells whether it has dates, figures or words."""
    last = [next(filter(None, reversed(column)), "") for column in zip(*rows, strict=True)]
    cells, of_dates = [""] * len(headings), [at for at, cell in enumerate(last) if _is_date(cell)]
    of_figures = [at for at, cell in enumerate(last) if _FIGURE.fullmatch(cell) and at not in of_dates]
    of_words = [at for at in range(len(last)) if at not in (*of_dates, *of_figures)]
    if any(FILE_WORDS.pattern("heading_of_dates").search(headings[at]) for at in of_words):
        return []
    if of_dates:
        period = find_period(text, today)
        if period and period.first != period.last:
            return []
        text = period.rest if period else text
        cells[of_dates[0]] = _in_the_style_of(period.first if period else today, [row[of_dates[0]] for row in rows])
    figures = list(FILE_WORDS.pattern("figure_for_a_row").finditer(text))
    places = _places_of(figures, {at: headings[at] for at in of_figures})
    if not len(places) == len(figures) == len(of_figures):
        return []
    for figure, at in places.items():
        sign = figure["currency"] if figure["currency"] and figure["currency"] in last[at] else ""
        cells[at] = f"{figure['minus'] or ''}{sign}{figure['number']}"
        is_its_unit = _names(figure["unit"] or "", headings[at])
        text = text.replace(figure[0], "," if is_its_unit else f", {figure['unit'] or ''}", 1)
    parts = [FILE_WORDS.pattern("around_a_cell").sub("", part.strip()) for part in re.split("[,;]", text)]
    parts = [part for part in parts if stems(part)]
    if len(parts) > len(of_words) or not (of_dates or figures):
        return []
    for at, part in zip(of_words, parts, strict=False):
        cells[at] = part
    return cells


def _is_date(cell: str) -> bool:
    return bool(_ISO_DATE.fullmatch(cell) or _LOCAL_DATE.fullmatch(cell))


def _places_of(figures: list[re.Match[str]], headings: dict[int, str]) -> dict[re.Match[str], int]:
    """Give each figure the column that its unit names. The others follow in order, if they fill the columns left."""
    places, free = {}, dict(headings)
    for figure in figures:
        named = [at for at, heading in free.items() if _names(figure["unit"] or "", heading)]
        if figure["currency"] and not named:
            named = [at for at, heading in free.items() if ENGLISH.pattern("names_a_cost").search(heading)]
        if len(named) == 1:
            places[figure] = named[0]
            del free[named[0]]
    others = [figure for figure in figures if figure not in places]
    return places | dict(zip(others, free, strict=True)) if len(others) == len(free) else places


def _names(unit: str, heading: str) -> bool:
    """Say whether a unit is a word of a heading, or one is short for the other, as "min" is for "minutes"."""
    return any(word.startswith(own) or own.startswith(word) for word in stems(heading) for own in stems(unit))


def _in_the_style_of(day: date, column: list[str]) -> str:
    """Write a day as a column does. The day comes first, unless one of its dates can only have the month first."""
    local = [found for cell in column if (found := _LOCAL_DATE.fullmatch(cell.strip()))]
    if not local:
        return day.isoformat()
    order = ("%m", "%d") if any(int(found[3]) > _MONTHS for found in local) else ("%d", "%m")
    return day.strftime(local[-1][2].join([*order, "%Y"]))
