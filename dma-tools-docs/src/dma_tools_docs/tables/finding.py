"""Find the table that a path or a description means. A table is preferred to any other file."""

import contextlib
import os
import re
from collections.abc import Sequence
from pathlib import Path

from dma_core import Ambiguous, Context, DmaError, NotFound
from dma_core.text import ENGLISH, stems, words
from dma_tools_docs.tables.arguments import QueryTable
from dma_tools_docs.tables.grids import is_table_file
from dma_tools_docs.tables.measures import account_of
from dma_tools_docs.tables.roles import listed
from dma_tools_docs.tables.sheets import SHEET_MARK, fit_of
from dma_tools_docs.tables.shelf import Shelf
from dma_tools_docs.tables.table import Table

_IN_NAME, _OF_AN_ACCOUNT, _IN_HEADING, _OF_ITS_KIND, _IN_CELL = 1.0, 0.8, 0.7, 0.6, 0.4
MOST_WORDS, _HALF_THE_WORDS = 0.6, 0.5
_CLEAR_LEAD = 0.35
_ROWS_READ = 200
_MOST_TIED = 9
_MOST_WORDS_IN_NAME = 8
_STATEMENT_ABROAD = "Kontoauszug extracto estado cuenta relevé compte extrato estratto conto bancario bancaire"


def find_table(query: QueryTable, shelf: Shelf) -> tuple[Path, str]:
    """Give the file, and what else the path says, which may name a sheet."""
    context, text = shelf.context, query.path.strip()
    if named := named_table(text, context):
        return named
    place = context.path(text or "~")
    if place.is_dir() and (text or not context.candidates(text)):
        return _one(fitting(query, shelf.files(context.locate(text or "~"), ""), shelf), query, context), ""
    if place.exists() or place.suffix[1:].isalpha():
        return context.locate(text), ""
    located = None
    with contextlib.suppress(NotFound, Ambiguous):
        located = context.locate(text)
    if located and is_table_file(located.name):
        return located, text
    offered = [path for path in context.candidates(text) if is_table_file(path.name)]
    tables = list(dict.fromkeys(offered + shelf.files(context.home, text)))
    described = best_described(text, tables, shelf, MOST_WORDS if located else _HALF_THE_WORDS)
    if described or offered:
        return _one(fitting(query, described or offered, shelf), query, context), text
    if located and located.is_dir():
        return _one(fitting(query, shelf.files(located, ""), shelf), query, context), ""
    if located:
        return located, text
    raise context.not_found(text)


def named_table(text: str, context: Context) -> tuple[Path, str] | None:
    """Find a table's file name in a text, as in "budget.xlsx#Food" or "the Food tab of budget.xlsx"."""
    if os.path.exists(context.path(text)):
        return None
    file, mark, sheet = text.partition(SHEET_MARK)
    if mark and os.path.isfile(context.path(file)):
        return context.locate(file), sheet
    found = ENGLISH.pattern("table_file_name").search(text)
    if not found:
        return None
    lead, after = text[: found.end()], text[found.end() :]
    name = _whole_name(lead, found[0], context)
    try:
        path = context.locate(name)
    except Ambiguous as error:  # A choice replaces the whole argument.
        error.text = text
        raise
    return path, after[1:] if after.startswith(SHEET_MARK) else f"{lead[: -len(name)]} {after}".strip(" :!()")


def _whole_name(lead: str, last_word: str, context: Context) -> str:
    """Give the longest end of a text that is a file's name, which may have spaces in it."""
    ends = [lead[word.start() :] for word in re.finditer(r"""[^\s"'`]+""", lead)][-_MOST_WORDS_IN_NAME:]
    existing = next((end for end in ends if os.path.exists(context.path(end))), "")
    similar = {path.name.casefold() for path in context.candidates(last_word)} if "/" not in existing else set()
    return next((end for end in ends if end == existing or end.casefold() in similar), last_word)


def best_described(text: str, paths: Sequence[Path], shelf: Shelf, least: float) -> list[Path]:
    """Give the tables that a description fits best, by their names, titles, headings and cells.

    A table must have the `least` share of its words.
    """
    said = set(stems(text))
    telling = said - listed("table_nouns")
    scores = {}
    for path, tables in shelf.readable(paths):
        weights = _weights(
            path.relative_to(shelf.context.home) if path.is_relative_to(shelf.context.home) else path, tables
        )
        if len(telling & weights.keys()) >= least * len(telling) and said:
            scores[path] = sum(weights.get(stem, 0) * (1 if stem in telling else 0.3) for stem in said)
    best = max(scores.values(), default=0)
    return [path for path, score in scores.items() if best - score < _CLEAR_LEAD]


def fitting(query: QueryTable, paths: Sequence[Path], shelf: Shelf) -> list[Path]:
    """Of several tables, keep those that best have the query's words, days and column."""
    if len(paths) < 2:
        return list(paths)
    fits = {}
    for path, tables in shelf.readable(paths):
        with contextlib.suppress(DmaError):
            if tables:
                fits[path] = fit_of(query, shelf.select(query, path, quickly=True)[0])
    return [path for path, fit in fits.items() if fit == max(fits.values())] or list(paths)


def _one(paths: Sequence[Path], query: QueryTable, context: Context) -> Path:
    if not paths:
        raise NotFound(f"There is no spreadsheet or CSV file in {query.path or 'your home folder'}. Name the file.")
    if len(paths) > 1:
        options = {context.show(path): context.show(path) for path in paths[:_MOST_TIED]}
        count = f", of {len(paths)}" if len(paths) > _MOST_TIED else ""
        raise Ambiguous(f"Which table do you mean{count}?", query.path, options)
    return paths[0]


def _weights(path: Path, tables: Sequence[Table]) -> dict[str, float]:
    """Say how much each word that could describe a file counts."""
    weights: dict[str, float] = {}
    for table in tables:
        cells = {row[column.place] for row in table.sample[:_ROWS_READ] for column in table.of_kind("text")}
        weights |= dict.fromkeys(stems(" ".join(cells)), _IN_CELL)
    for table in tables:
        if table.of_kind("date") and any(column.is_money for column in table.of_kind("number")):
            weights |= dict.fromkeys(listed("spending_words"), _OF_ITS_KIND)
        weights |= dict.fromkeys(stems(" ".join(column.name for column in table.columns)), _IN_HEADING)
        if table.of_kind("date") and account_of(table):
            weights |= dict.fromkeys([*listed("account_words"), *stems(_STATEMENT_ABROAD)], _OF_AN_ACCOUNT)
    names = " ".join([str(path), *(f"{table.title} {' '.join(table.sheets)}" for table in tables)])
    names = re.sub(r"(?<=[^\W\d])(?=\d)|(?<=[a-z])(?=[A-Z])", " ", names)
    months = ENGLISH.table("months")
    spelled = [name for name, number in months.items() for word in words(names) if months.get(word) == number]
    is_workbook = any(table.is_typed for table in tables)
    kinds = ENGLISH.words("workbook_nouns") if is_workbook else []
    return weights | dict.fromkeys(stems(" ".join([names, *spelled, *kinds])), _IN_NAME)
