"""search_documents, and the two other ways in which a question reaches the documents."""

import itertools
from pathlib import Path

import attrs

from dma_core import Ambiguous, Amend, Call, Context, DmaError, Evidence, NotFound, Request, Result
from dma_core.files import FORMATS, Reader
from dma_core.text import ENGLISH, clip, find_period, stems, words

_SHORT_TEXT = 150
_SHOWN_WHOLE = 800
"""Characters."""
_MOST_LINES, _LINES_QUOTED = 20_000, 5
_MOST_TELLING_IN_PROSE = 0.8
"""In English sentences, the rest are words such as "the" and "is"."""


@attrs.frozen
class SearchDocuments:
    """Answer a question from the user's own documents, letters and bills."""

    question: str
    path: str = ""


def search_documents(args: SearchDocuments, context: Context) -> Result:
    from dma_tools_docs.documents import answering, scope

    scope.excluded(context)  # Met in a hook, a fault in the config would end in "it does not say".
    if not (stems(args.question) or (words(args.question) and args.path.strip())):
        raise DmaError("That question has no word to look for. Say what you want to know.")
    question, place = args.question, context.home
    if args.path.strip():
        try:
            place = context.locate(args.path)
        except (Ambiguous, NotFound):
            if "/" in args.path or ENGLISH.pattern("file_ending").search(args.path):
                raise
            question = f"{args.path}. {question}"  # The question may tell which of several files is meant.
    everywhere = place == context.home
    evidence = context.evidence(question) if everywhere else answering.in_place(question, place, context)
    if not evidence and everywhere and (whole := ENGLISH.pattern("what_a_file_says").fullmatch(question)):
        place = context.described(whole["file"]) or place
    if not evidence and place.is_file() and (lines := _as_it_stands(question, place, context)):
        return attrs.evolve(Evidence.quoted(lines), cause=NotFound.cause)
    if not evidence:
        where = "your documents" if everywhere else context.show(place)
        return Result.nothing(f"I looked in {where}, and it does not say.")
    return Evidence.quoted(evidence)


def _as_it_stands(question: str, path: Path, context: Context) -> list[Evidence]:
    """Give all of a short file, or the lines that have the question's words of a long one that holds no sentences."""
    with Reader(context.environ) as reader, context.open(path) as file:
        document = reader.read(file, path, scans=False)
        lines = [line.rstrip() for line in itertools.islice(document.lines, _MOST_LINES) if line.strip()]
    if sum(map(len, lines)) > _SHOWN_WHOLE:
        if _reads_as_prose(" ".join(lines[:_SHORT_TEXT])):
            return []
        wanted = set(stems(question)) - set(stems(path.name))
        shared = {line: len(wanted.intersection(stems(line))) for line in lines}
        most = max(1, (len(wanted) + 1) // 2, *shared.values())
        lines = [clip(line, _SHORT_TEXT * 2) for line in shared if shared[line] == most][-_LINES_QUOTED:]
    if lines:
        context.caveat("No line is sure to answer that, so this is the text as it stands.")
    foreign = document.foreign or context.is_foreign(path)
    return [Evidence(line, context.show(path), 0.5, foreign=foreign) for line in lines]


def _reads_as_prose(text: str) -> bool:
    return len(stems(text)) < _MOST_TELLING_IN_PROSE * len(words(text))


def evidence_for(question: str, context: Context) -> list[Evidence]:
    period = find_period(question, context.now.date())
    of_memory = stems(" ".join([*ENGLISH.words("about_the_past"), *ENGLISH.words("about_the_profile")]))
    if set(stems(period.rest if period else question)) <= set(of_memory):
        return []
    from dma_tools_docs.documents import answering
    from dma_tools_docs.tables.questions import read_question

    quotes = answering.in_index(_as_asked(question, context.request), context)
    asked = read_question(question)
    if asked and asked.is_for_debtors:  # Rows that are quoted for their words would name those who have paid too.
        from dma_tools_docs.tables.grids import is_table_file

        return [quote for quote in quotes if not is_table_file(quote.source)]
    return quotes


def _as_asked(query: str, request: str) -> str:
    """Give the user's own question, where a model has cut it down to a few words."""
    following = request.partition(query)[2].rstrip(".!? ")
    if ENGLISH.pattern("asking_for_a_fact").match(query) and ENGLISH.pattern("question_end").search(following):
        return query  # It is the question, and what follows it in the request is something else.
    wanted, said = set(stems(query)), set(stems(request))
    is_its_source = bool(wanted & said) and len(wanted - said) <= min(1, len(said - wanted))
    return request if is_its_source and _is_one_question(request) else query


def _is_one_question(request: str) -> bool:
    asks = ENGLISH.pattern("asking_for_a_fact").search(request)
    return bool(asks) and not ENGLISH.pattern("further_job").search(request)


def question_as_asked(call: Call, request: Request, context: Context) -> Amend | None:
    """Ask your papers in your own words, where the model put in others, or lost the subject or a follow-up's time."""
    follow_up = ENGLISH.pattern("table_follow_up").fullmatch(request.text)
    if follow_up and request.earlier:
        return _with_its_time(call, follow_up[1], context)
    path = call.args.get("path", "")
    if path and not (request.is_english or request.earlier or ENGLISH.pattern("file_ending").search(path)):
        return Amend(call.with_args(path=None))  # Only a search of all papers puts a question into English.
    if request.earlier or request.is_under_way or not request.is_english or not _is_one_question(request.text):
        return None
    own = set(stems(call.args["question"])) - set(stems(" ".join(ENGLISH.words("idle_in_a_search"))))
    is_copied = own and own <= set(stems(request.text))
    return None if is_copied else Amend(call.with_args(question=request.text))


def _with_its_time(call: Call, follow_up: str, context: Context) -> Amend | None:
    """For "and the one from March?", a model may repeat the question before, with the time that stood in that."""
    from dma_tools_docs.documents.dating import timing_of

    own, meant = (timing_of(text, context.now.date()) for text in (call.args["question"], follow_up))
    if not meant.is_given or (own.order, own.first) == (meant.order, meant.first):
        return None
    return Amend(call.with_args(question=f"{own.rest.rstrip('?')}, {meant.said or meant.order}?"))


def question_on_a_file(call: Call, request: Request, context: Context) -> Amend | None:
    """Quote the sentence that answers your question on a document, where the model would read it and retell it."""
    if call.args.get("part") or call.args.get("lines"):
        return None
    text = call.args["path"]
    asked = " ".join(
        word for word in request.text.split() if not ENGLISH.pattern("file_ending").search(word.strip("?,.:;\"'"))
    )
    if not _is_one_question(asked) or ENGLISH.pattern("asking_for_more_than_a_fact").search(asked):
        return None
    naming = stems(" ".join([text, *ENGLISH.words("about_reading"), *ENGLISH.words("idle_in_a_search")]))
    if set(stems(asked)) <= set(naming) and not request.mentions("asking_for_a_value"):
        return None
    if not _is_prose(text, context) or context.meaning.relevance(asked, []) is None:
        return None  # By words alone, "it does not say" is too often wrong.
    if _is_short_and_silent(text, request.text, context):
        return None
    return Amend(Call("search_documents", {"question": request.text, "path": text}))


def _is_short_and_silent(text: str, question: str, context: Context) -> bool:
    """Say whether a line or two that are no English prose seem not to answer. The re-ranker misses most on those."""
    from dma_tools_docs.documents import answering

    try:
        path = context.locate(text)
        with Reader(context.environ) as reader, context.open(path) as file:
            lines = itertools.islice(reader.read(file, path, scans=False).lines, _SHORT_TEXT)
            start = " ".join(lines)
    except DmaError:
        return False
    return len(start) < _SHORT_TEXT and not _reads_as_prose(start) and not answering.in_place(question, path, context)


def _is_prose(text: str, context: Context) -> bool:
    """Say whether a path is a document's, or is a description that only the question can settle."""
    try:
        path = context.locate(text)
    except (Ambiguous, NotFound):
        return "/" not in text and not Path(text).suffix
    ending = path.suffix.lower()
    return FORMATS.get(ending, "workbook") != "workbook" and ending not in (".csv", ".tsv") and path.is_file()
