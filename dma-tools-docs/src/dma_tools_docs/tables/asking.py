"""Put a question in the user's own words to their tables."""

import contextlib
import re
from pathlib import Path

import attrs

from dma_core import DmaError
from dma_core.text import ENGLISH, stems, words
from dma_tools_docs.tables.arguments import Operation, QueryTable
from dma_tools_docs.tables.debts import paid_column
from dma_tools_docs.tables.finding import MOST_WORDS, best_described
from dma_tools_docs.tables.grids import is_table_file
from dma_tools_docs.tables.questions import Question
from dma_tools_docs.tables.roles import listed
from dma_tools_docs.tables.selection import Selection
from dma_tools_docs.tables.sheets import SHEET_MARK, Fit, fit_of
from dma_tools_docs.tables.shelf import Shelf
from dma_tools_docs.tables.table import Table
from dma_tools_docs.tables.terms import EXACT


@attrs.frozen
class Asked:
    """A question as a query on one file, and what its first rows make of it."""

    path: Path
    query: QueryTable
    selection: Selection
    question: Question

    @property
    def fit(self) -> Fit:
        return fit_of(self.query, self.selection)

    @property
    def is_sure(self) -> bool:
        """Say whether the table has every word of the question, and is plainly about the same thing."""
        selection, wanted = self.selection, self.selection.wanted
        own = set(stems(f"{selection.table.name} {selection.table.title}")) - listed("table_nouns")
        is_named = own & set(stems(self.question.text))
        if wanted.missing or (wanted.ignored and not is_named) or not all(self.fit[:2]) or not selection.has_those_days:
            return False
        if self.question.says("names_a_cost") and not (wanted.groups or _may_hold_money(selection.table)):
            return False  # A meter's reading is no bill.
        hits = [hit for group in wanted.groups for name in group for hit, _ in name.parts]
        if any(hit.is_far_fetched for hit in hits) and not is_named:
            return False
        is_of_account = selection.account and selection.conditions.direction and self.query.op != "lookup"
        picks_rows = wanted.groups or selection.conditions.picks_by_a_column
        return bool(picks_rows or is_of_account or (self.query.op != "lookup" and (is_named or selection.asked)))


def _may_hold_money(table: Table) -> bool:
    figures = table.of_kind("number")
    cells = " ".join(row[column.place] for row in table.sample[:1] for column in figures)
    is_marked = ENGLISH.pattern("names_a_cost").search(table.name) or ENGLISH.pattern("gives_money").search(cells)
    return bool(is_marked or paid_column(table)) or any(column.is_money for column in figures)


def ask_file(question: Question, path: Path, shelf: Shelf) -> Asked:
    """Make the query that a question is for one file."""
    reference = ENGLISH.pattern("table_reference").search(question.text)
    about = reference["description"] if reference else ""
    query = QueryTable(shelf.context.show(path), question.op, _where(question, question.clause, path, shelf))
    found = shelf.select(query, path, about, quickly=True)
    if not found[0].wanted.groups and not found[0].wanted.missing and question.rest:
        query = _with_rest(question, query, path, shelf)
        found = shelf.select(query, path, about, quickly=True)
    selection = found[0]
    query = attrs.evolve(query, op=_operation(question, selection))
    if query.op == "lookup" and not selection.asked and question.is_for_a_price:
        query = attrs.evolve(query, column="price")
    if len(found) == 1 and len(selection.table.sheets) == 1 < len(shelf.tables(path)):
        query = attrs.evolve(query, path=f"{query.path}{SHEET_MARK}{selection.table.sheets[0]}")
    return Asked(path, query, selection, question)


def ask_all(question: Question, shelf: Shelf) -> list[Asked]:
    """Give the tables that fit a question best: of those it describes, or else of those that are sure to."""
    paths = shelf.files(shelf.context.home, question.text)
    reference = ENGLISH.pattern("table_reference").search(question.text)
    described = best_described(reference["description"], paths, shelf, MOST_WORDS) if reference else []
    if reference and not described and (other := shelf.context.described(reference["description"])):
        if not is_table_file(other.name):  # "My pension statement" may be a letter.
            return []
        described = [other]
    asked = []
    for path, tables in shelf.readable(described or paths):
        with contextlib.suppress(DmaError):
            asked += [ask_file(question, path, shelf)] if tables else []
    if len(described) != 1:
        has_answer = [each for each in asked if all(each.fit[:2]) and (each.selection.wanted.groups or described)]
        sure = [each for each in asked if each.is_sure]
        sure = [each for each in sure if described or not reference or each.selection.wanted.groups]
        asked = sure or (has_answer if question.speaks_of_table else []) or (asked if described else [])
    best = [each for each in asked if each.fit == max(other.fit for other in asked)]
    closest = best_described(question.text, [each.path for each in best], shelf, least=0) if len(best) > 1 else []
    return [each for each in best if each.path in closest] or best


def _where(question: Question, clause: str, path: Path, shelf: Shelf) -> str:
    """Leave out the words that name the file, and those that say which figure is wanted."""
    lead, any_name = (ENGLISH.pattern(name).pattern for name in ("before_file_name", "table_file_name"))
    text = clause
    for name in (rf"(?:\S*/)?{re.escape(path.name)}", any_name):
        text = re.sub(rf"{lead}(?<!\w){name}", " ; ", text, flags=re.IGNORECASE)
    text = ENGLISH.pattern("some_of_the_biggest").sub(r"top \1 ", text)
    text = ENGLISH.pattern("table_reference").sub(lambda found: _kept_of_reference(found, path, shelf), text)
    text = ENGLISH.pattern("table_as_source").sub(
        lambda found: " ; " if _is_name_of(path, found[1]) else found[0], text
    )
    if not question.says("ranking_groups"):
        text = ENGLISH.pattern("which").sub(" ", text)
    elif question.says("about_money") or question.says("counting_by_frequency"):
        text = ENGLISH.pattern("where_or_who").sub(
            lambda found: "which shop" if found["where"] else "which person", text
        )
    text = ENGLISH.pattern("asking_words").sub(" ; ", text)
    # "The cottage expenses" are all the rows of cottage.csv, and not only the cottage's insurance.
    titles = " ".join([path.stem, *(table.title for table in shelf.tables(path))])
    own = set(stems(titles)) - set(ENGLISH.table("months"))
    text = ENGLISH.pattern("own_thing").sub(lambda found: " ; " if own & set(stems(found[1])) else found[0], text)
    parts = [
        " ".join(part.split()).strip(" ?.!,:\"'`" if part.count('"') % 2 else " ?.!,:") for part in text.split(";")
    ]
    return "; ".join(part for part in parts if stems(part) or ENGLISH.pattern("which").search(part))


def _is_name_of(path: Path, text: str) -> bool:
    """Say whether several words are all of a file's name. One alone may as well pick rows."""
    said = set(stems(text))
    return len(said) > 1 and said <= set(stems(path.stem)) and said.isdisjoint(ENGLISH.table("months"))


def _kept_of_reference(found: re.Match[str], path: Path, shelf: Shelf) -> str:
    """In "my Lidl transactions" and "the March statement", a word may pick rows as well as describe the file."""
    described = ENGLISH.pattern("kind_of_table").sub(" ", found["description"])
    if ENGLISH.pattern("rows_as_table").search(found["description"]):
        return f" {described} "
    unnamed = [word for word in words(described) if word in ENGLISH.table("months") and word not in path.stem.lower()]
    has_dates = any(table.of_kind("date") for table in shelf.tables(path))
    return f" ; in {unnamed[0]} ; " if unnamed and has_dates else " ; "


def _with_rest(question: Question, query: QueryTable, path: Path, shelf: Shelf) -> QueryTable:
    """Take names and days from the other sentences: "I go to Lidl a lot. How much have I spent there?"."""
    rest = _where(question, question.rest, path, shelf)
    with contextlib.suppress(DmaError):
        wanted = shelf.select(attrs.evolve(query, where=rest), path, quickly=True)[0].wanted
        names = [
            " or ".join(" ".join(hit.label for hit, _ in name.parts) for name in group)
            for group in wanted.groups
            if all(hit.closeness == EXACT for name in group for hit, _ in name.parts)
        ]
        period = ENGLISH.pattern("table_period")
        days = [found[0] for found in period.finditer(rest) if found["lead"] and not period.search(query.where)]
        return attrs.evolve(query, where="; ".join(filter(None, [query.where, *names, *days])))
    return query


def _operation(question: Question, selection: Selection) -> Operation:
    """Where hours are a column, "how many hours" is a sum. And "most often" is a count."""
    grouping, wanted = selection.conditions.grouping, selection.wanted
    has_figure = any(column.is_quantity for columns in selection.asked for column in columns)
    counts_rows = question.says("counting_rows") or (grouping and grouping.how == "different")
    if question.op == "count" and has_figure and not counts_rows:
        return "sum"
    if question.op == "max" and grouping and grouping.how == "which" and question.says("counting_by_frequency"):
        return "count"
    if question.op == "lookup" and question.is_for_a_price and question.says("asks_what_is_owed"):
        return "sum"
    lists_groups = grouping and grouping.how != "which"
    asks_who = question.says("asks_for_rows") and wanted.flags
    picks_rows = wanted.groups or wanted.end or asks_who or selection.conditions.column_comparisons
    if question.op == "lookup" and (lists_groups or (selection.conditions.direction and not picks_rows)):
        return "sum"
    is_over_days = selection.conditions.periods and has_figure and not (picks_rows or question.says("asks_for_rows"))
    if question.op == "lookup" and is_over_days and question.says("of_own_doings"):
        return "sum"
    return question.op
