"""Sums, counts and lookups in the user's tables. The code that reads one is imported only when it is needed."""

import re
from pathlib import Path

from dma_core import Amend, Call, Choose, Context, Effect, Evidence, Request, RowGenerator, Rule, Tool, hookimpl
from dma_core.text import stems
from dma_tools_docs.tables.arguments import QueryTable

_SECONDS = 600
_READING = ("read_file", "search_in_files", "recall", "grep_memories", "search_documents", "calculate", "read_url")
_LOOKING_ELSEWHERE = ("find_files", "list_folder", "web_search", "wiki_lookup", "docs_lookup", "system_info")
"""These may be just what is wanted, unless the request speaks of a table or of what the user did."""


def figure_is_computed(call: Call, request: Request, context: Context) -> Amend | Choose | None:
    """Work a figure out from your table, where the model would read or search and then guess it."""
    from dma_tools_docs.tables.questions import read_question

    question = read_question(request.text, request.earlier)
    if not question or _is_a_further_step(call, question.clause, question.rest, request):
        return None
    is_reading = call.tool == "read_file" or (call.tool in _READING and question.is_for_a_figure)
    is_reading |= call.tool == "search_documents" and bool(call.args.get("path")) and question.says("asks_for_rows")
    if not (is_reading or question.speaks_of_table or (question.op != "lookup" and question.says("of_own_doings"))):
        return None
    from dma_tools_docs.tables import sources

    return sources.redirect(call, question, context)


def _is_a_further_step(call: Call, asking: str, rest: str, request: Request) -> bool:
    """Say whether a call works on with a figure that a result gave, or does another job of the request."""
    from dma_tools_docs.tables.questions import Question

    text = " ".join(value for value in call.args.values() if isinstance(value, str))
    if call.tool == "calculate":
        return bool((_numbers_in(text) - _numbers_in(request.text)) & _numbers_in(request.results))
    own = set(stems(text))
    is_of_the_rest = bool(own) and own <= set(stems(rest)) - set(stems(asking))
    return is_of_the_rest and call.tool != "read_file" and not Question("lookup", text, "", text).speaks_of_table


def _numbers_in(text: str) -> set[float]:
    return {float(number) for number in re.findall(r"[0-9]+(?:\.[0-9]+)?", re.sub(r",(?=[0-9]{3}\b)", "", text))}


def query_as_asked(call: Call, request: Request, context: Context) -> Amend | Choose | None:
    """Take a table's rows and the figure from your words, where the model's query picks others or needs no table."""
    from dma_tools_docs.tables.questions import as_question, read_question

    if request.mentions("working_on_with_a_figure"):
        return None
    question = read_question(request.text, request.earlier)
    if not question and request.mentions("asks_for_flag") and not request.mentions("surely_a_table"):
        return Amend(Call("search_documents", {"question": request.text}))  # A report marks such lines in its own way.
    where = call.args.get("where", "")
    if not question and not ((where and request.was_typed(where)) or request.mentions("beside_tables")):
        question = as_question(call.args["op"], request.text)
    if not question:
        return None
    from dma_tools_docs.tables import sources

    return sources.corrected(call, question, request, context)


@hookimpl
def dma_tools() -> list[Tool]:
    examples = {
        "how much went on petrol in May, in card.csv?": QueryTable("card.csv", "sum", "petrol in May"),
        "how many runs over 10 km are in my running spreadsheet": QueryTable("running", "count", "over 10 km"),
    }
    return [
        Tool(
            "query_table",
            QueryTable,
            "dma_tools_docs.tables.querying:query_table",
            Effect.READ,
            examples=examples,
            timeout=_SECONDS,
        )
    ]


@hookimpl
def dma_rules() -> list[Rule]:
    return [
        Rule("figure-is-computed", figure_is_computed, [*_READING, *_LOOKING_ELSEWHERE]),
        Rule("query-as-asked", query_as_asked, ["query_table"], until_trained=True),
    ]


@hookimpl
def dma_evidence_for(question: str, context: Context) -> list[Evidence]:
    from dma_tools_docs.tables.questions import read_question

    asked = read_question(question)
    if not asked or not (asked.speaks_of_table or asked.is_for_a_figure):
        return []
    from dma_tools_docs.tables import sources

    return sources.evidence(asked, context)


@hookimpl
def dma_row_generators() -> list[RowGenerator]:
    return [RowGenerator.from_folder("tables", Path(__file__).with_name("banks"))]
