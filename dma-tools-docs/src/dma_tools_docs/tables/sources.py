"""Tables as a source for any question: the rules that send one to query_table, and the evidence for other tools."""

import contextlib
import re
from pathlib import Path

import attrs

from dma_core import Ambiguous, Amend, Call, Choice, Choose, Context, DmaError, Evidence, NotFound, Request
from dma_core.text import ENGLISH, stems
from dma_tools_docs.tables.answers import answer, call_of
from dma_tools_docs.tables.arguments import QueryTable
from dma_tools_docs.tables.asking import Asked, ask_all, ask_file
from dma_tools_docs.tables.finding import find_table, named_table
from dma_tools_docs.tables.grids import is_table_file
from dma_tools_docs.tables.questions import Question
from dma_tools_docs.tables.selection import Selection
from dma_tools_docs.tables.sheets import SHEET_MARK
from dma_tools_docs.tables.shelf import Shelf
from dma_tools_docs.tables.working import conditions_of

_COMPUTED, _LOOKED_UP = 0.97, 0.75
_MOST_ROWS_LOOKED_UP = 3
_MOST_TABLES = 3
_MOST_CHOICES = 9
_LARGEST_FOR_EVIDENCE = 20_000_000
_ASKING_ALL_SOURCES = {"recall": "query", "search_documents": "question"}


def redirect(call: Call, question: Question, context: Context) -> Amend | Choose | None:
    """Give the query that answers a question, in place of a call that would only read or search."""
    with Shelf(context) as shelf:
        try:
            path = _file_meant(call, question, context)
        except (Ambiguous, NotFound):  # The tool will offer the files that may be meant.
            return Amend(call_of(_unchecked(question, _file_name(question))))
        if path and not is_table_file(path.name):
            return None
        try:
            asked = [ask_file(question, path, shelf)] if path else ask_all(question, shelf)
        except DmaError:  # The tool will say why the table cannot answer.
            return (
                Amend(call_of(_unchecked(question, context.show(path)))) if path and question.op != "lookup" else None
            )
        asked = [each for each in asked if each.query.op != "lookup" or _finds_a_row(each, bool(path))]
    if not asked:
        return None
    if not (path or question.speaks_of_table) and asked[0].query.op == "lookup":
        # A note or a document may know better, so every source is asked.
        argument = _ASKING_ALL_SOURCES.get(call.tool)
        return Amend(call.with_args(**{argument: question.text})) if argument else None
    if len(asked) > 1:
        choices = [Choice(context.show(each.path), call_of(each.query)) for each in asked[:_MOST_CHOICES]]
        return Choose("Which table do you mean?", choices)
    return Amend(call_of(asked[0].query))


def corrected(call: Call, question: Question, request: Request, context: Context) -> Amend | Choose | None:
    """Give the call that a question needs, where the model's query is for other rows, or for no table at all."""
    own, path = QueryTable(**call.args), _file_of_query(call, question, context)
    if not path:
        if described := _on_the_table_described(own, question, request, context):
            return Amend(call_of(described))
        if verdict := redirect(call, question, context):
            return verdict
        if not question.speaks_of_table:
            return Amend(_arithmetic(question) or Call("recall", {"query": request.text}))
        return None if own.where else Amend(call_of(_unchecked(question, own.path)))
    with Shelf(context) as shelf:
        try:
            asked = ask_file(question, path, shelf)
        except DmaError:
            asked = None
        if not is_table_file(path.name) and not (asked and asked.is_sure and len(asked.selection.table.columns) > 1):
            return Amend(Call("read_file", {"path": context.show(path)}))
        if not asked:  # The tool will say why the table cannot answer.
            return Amend(call_of(_unchecked(question, context.show(path))))
        try:
            theirs = shelf.select(own, path, own.path.partition(SHEET_MARK)[2], quickly=True)[0]
        except DmaError:
            return Amend(call_of(asked.query))
    ours = asked.selection
    if _has_seen_what_matters(own, theirs, asked, request):
        return Amend(call_of(_with_its_rows(own, asked)))
    query = asked.query
    if len(ours.figures) > 1 and len(theirs.figures) == 1 and theirs.figures[0] in ours.figures:
        query = attrs.evolve(query, column=own.column)
    elif own.op == query.op and _meaning(ours, query.op) == _meaning(theirs, own.op):
        query = attrs.evolve(own, path=query.path) if not context.path(own.path).exists() else own
    return Amend(call_of(query))


def _file_of_query(call: Call, question: Question, context: Context) -> Path | None:
    """Give the file that is meant. One that is no table does not count if the model only guessed at it."""
    try:
        path = _file_meant(call, question, context)
    except (Ambiguous, NotFound):
        return None
    is_a_guess = set(stems(call.args["path"])).isdisjoint(stems(question.text))
    return None if path and is_a_guess and not is_table_file(path.name) else path


def _on_the_table_described(
    own: QueryTable, question: Question, request: Request, context: Context
) -> QueryTable | None:
    """Give the query for the table that the tool would take, if that has the words of the model or of the request."""
    with Shelf(context) as shelf, contextlib.suppress(DmaError):
        path, about = find_table(own, shelf)
        if is_table_file(path.name):
            asked, theirs = ask_file(question, path, shelf), shelf.select(own, path, about, quickly=True)[0]
            if _has_seen_what_matters(own, theirs, asked, request):
                return _with_its_rows(own, asked)
            if not (asked.selection.wanted.missing or theirs.wanted.missing):
                return attrs.evolve(asked.query, column=asked.query.column or own.column)
    return None


def _with_its_rows(own: QueryTable, asked: Asked) -> QueryTable:
    """Keep the model's rows. "Who" and "most often" still say what is wanted of them."""
    is_plain = asked.question.says("asks_for_rows") or asked.question.says("counting_by_frequency")
    return attrs.evolve(own, path=asked.query.path, op=asked.query.op if is_plain else own.op)


def _has_seen_what_matters(own: QueryTable, theirs: Selection, asked: Asked, request: Request) -> bool:
    """Say whether the model's query fits the table, where the request's words as a whole do not."""
    ours, path = asked.selection, asked.query.path
    if theirs.wanted.missing:
        return False
    if (theirs.wanted.groups or theirs.conditions.grouping) and request.was_typed(own.where) and ours.wanted.missing:
        return True
    has_the_same_rows = conditions_of(ours).lower() == conditions_of(theirs).lower()
    is_follow_up = request.earlier and ENGLISH.pattern("table_follow_up").fullmatch(request.text)
    if is_follow_up:  # Its words do not say which figure is wanted.
        return has_the_same_rows
    # The other words may only describe the table. A shop that no row has must not be passed over.
    describes_it = bool(set(stems(" ".join(ours.wanted.missing))) & set(stems(path)))
    has_the_days = len(ours.conditions.periods) <= len(theirs.conditions.periods)
    return describes_it and has_the_days and len(ours.wanted.groups) <= len(theirs.wanted.groups)


def _arithmetic(question: Question) -> Call | None:
    """Give the sum or the mean of numbers that stand in the question itself."""
    listed = ENGLISH.pattern("numbers_to_add").search(question.text)
    numbers = re.findall(r"[0-9]+(?:\.[0-9]+)?", re.sub(r",(?=[0-9]{3}\b)", "", listed[0])) if listed else []
    if not numbers or question.op not in ("sum", "mean"):
        return None
    total = " + ".join(numbers)
    return Call("calculate", {"expression": total if question.op == "sum" else f"({total}) / {len(numbers)}"})


def _meaning(selection: Selection, op: str) -> tuple[object, ...]:
    """Give all that decides an answer, however it was worded."""
    conditions, wanted = selection.conditions, selection.wanted
    side = conditions.direction if selection.account else ""
    columns = selection.asked if op == "lookup" else selection.figures
    return conditions_of(selection, side).lower(), conditions.grouping, wanted.end, wanted.missing, columns


def evidence(question: Question, context: Context) -> list[Evidence]:
    """Work out the answer in each table that is sure to be about the question."""
    found = []
    with Shelf(context) as shelf, contextlib.suppress(Ambiguous, NotFound):
        named = named_table(question.text, context)
        with contextlib.suppress(DmaError):
            asked = [ask_file(question, named[0], shelf)] if named else ask_all(question, shelf)
            for each in asked[:_MOST_TABLES]:
                found += _evidence_of(each, shelf, bool(named))
    return found


def _evidence_of(asked: Asked, shelf: Shelf, is_named: bool) -> list[Evidence]:
    context, query = shelf.context, asked.query
    is_lookup = query.op == "lookup"
    if (is_lookup and not _finds_a_row(asked, is_named)) or asked.path.stat().st_size > _LARGEST_FOR_EVIDENCE:
        return []
    sheet = query.path.removeprefix(context.show(asked.path)).removeprefix(SHEET_MARK)
    answers = [answer(query, selection) for selection in shelf.select(query, asked.path, sheet)[:_MOST_TABLES]]
    is_one_row = all(each.rows <= 1 for each in answers)  # Nothing was added up, and a bill may say it better.
    is_worked_out = _picks_debtors(asked) or not (is_lookup or is_one_row)
    score, foreign = _COMPUTED if is_worked_out else _LOOKED_UP, context.is_foreign(asked.path)
    name, results = context.show(asked.path), [each.result for each in answers if each.rows]
    return [
        Evidence(result.text, name, score, foreign=foreign, file=asked.path, figures=result.figures)
        for result in results
    ]


def _finds_a_row(asked: Asked, is_named: bool) -> bool:
    """Tell a question on some rows from one on the file as such, or on what a statement only repeats."""
    wanted, conditions = asked.selection.wanted, asked.selection.conditions
    by_words = wanted.groups or wanted.excluded or wanted.flags or wanted.end
    if wanted.missing or not (
        by_words
        or conditions.picks_by_a_column
        or conditions.comparisons
        or conditions.periods
        or asked.selection.asks_for_balance
    ):
        return False
    return (
        is_named
        or asked.question.speaks_of_table
        or _picks_debtors(asked)
        or 0 < answer(asked.query, asked.selection).rows <= _MOST_ROWS_LOOKED_UP
    )


def _picks_debtors(asked: Asked) -> bool:
    return asked.question.is_for_debtors and asked.selection.conditions.picks_by_a_column


def _file_meant(call: Call, question: Question, context: Context) -> Path | None:
    """Give the table that the user named, or else the file that the call's path leads to."""
    if named := named_table(question.text, context):
        return named[0]
    text = str(call.args.get("path") or "").partition(SHEET_MARK)[0]
    if not text.strip():
        return None
    with contextlib.suppress(DmaError):
        path = context.locate(text)
        is_exact = path == context.path(text) or path.name.casefold() in question.text.casefold()
        if path.is_file() and (is_exact or is_table_file(path.name) or not question.says_plainly_table):
            return path
    return None


def _file_name(question: Question) -> str:
    found = ENGLISH.pattern("table_file_name").search(question.text)
    return found[0] if found else ""


def _unchecked(question: Question, path: str) -> QueryTable:
    where = ENGLISH.pattern("asking_words").sub(";", ENGLISH.pattern("table_file_name").sub(";", question.clause))
    return QueryTable(path, question.op, where.strip(" ;?"))
