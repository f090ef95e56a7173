"""Give the writer what the user asked for, and the text that it is about."""

from dma_core import Amend, Call, Context, Request
from dma_core.text import stems
from dma_tools_fs.language import FILE_WORDS
from dma_tools_fs.spelling import PREVIOUS, file_names_in

_LONGEST_WITHOUT_A_TEXT = 30
"""Words. A longer request may hold the very text that it speaks of."""


def task_is_whole(call: Call, request: Request, _context: Context) -> Amend | None:
    """Give the writer all of your request, where the model cut words off it."""
    if request.is_under_way:
        return None
    from dma_tools_fs.composing.tasks import without_saving

    asked = without_saving(request.text, call.args.get("path", ""))
    if FILE_WORDS.pattern("next_file_order").search(asked):
        return None  # The task may rightly leave out another job.
    source = call.args.get("source", "")
    if FILE_WORDS.pattern("a_language").fullmatch(source.strip()) or _holds_its_text(source, request):
        return Amend(call.with_args(task=request.text, source=None))
    given = " ".join([call.args["task"], source, call.args.get("path", "")])
    is_cut = call.args["task"].strip(" .").casefold() in request.text.casefold() and not set(stems(asked)) <= set(
        stems(given)
    )
    return Amend(call.with_args(task=request.text)) if is_cut else None


def _holds_its_text(source: str, request: Request) -> bool:
    """Say whether the source only names the long text that follows the request's colon."""
    from dma_tools_fs.composing.tasks import order_and_text

    order, text = order_and_text(request.text)
    is_named = bool(source) and source in order and not file_names_in(source)
    return is_named and len(text.split()) > _LONGEST_WITHOUT_A_TEXT and not FILE_WORDS.pattern("replying").search(order)


def draft_goes_on(call: Call, request: Request, context: Context) -> Amend | None:
    """Write the last text again with your addition, where the model would write or save the addition alone."""
    if request.is_under_way or not request.earlier or not FILE_WORDS.pattern("adding_to_a_text").match(request.text):
        return None
    last, before = context.last_result(), FILE_WORDS.pattern("before_a_task").sub("", request.earlier[-1])
    if not (last and FILE_WORDS.pattern("verb_of_writing").match(before) and "~/" not in last.text):
        return None
    if call.tool == "compose":
        is_alone = call.args["kind"] == "draft" and call.args.get("source", "") in ("", PREVIOUS)
    else:
        path = call.args["path"]
        is_alone = not context.path(path).exists() and set(stems(path)).isdisjoint(stems(request.text))
    addition = FILE_WORDS.pattern("adding_words").sub("say ", request.text)
    task = f"{request.earlier[-1].rstrip('.')}, and {addition}"
    return Amend(Call("compose", {"kind": "draft", "task": task})) if is_alone else None


def result_is_the_source(call: Call, request: Request, context: Context) -> Amend | None:
    """Give the writer the last result, where the model named a value of it as if that were a file."""
    source, last = call.args.get("source", "").strip(), context.last_result()
    if not (request.is_under_way and source and last) or source not in last.text or request.was_typed(source):
        return None
    return None if context.path(source).exists() or file_names_in(source) else Amend(call.with_args(source=PREVIOUS))


def source_is_found(call: Call, request: Request, context: Context) -> Amend | None:
    """Summarize or correct the file that you describe, where the model would work on your request itself."""
    if call.args["kind"] not in ("summary", "correction") or call.args.get("source") or request.is_under_way:
        return None
    if len(request.text.split()) > _LONGEST_WITHOUT_A_TEXT or FILE_WORDS.pattern("typed_text").search(request.text):
        return None
    description = " ".join(FILE_WORDS.pattern("about_writing").sub(" ", request.text).split())
    names = file_names_in(request.text)
    if len(names) == 1 and "://" not in request.text:
        return Amend(call.with_args(source=names[0]))
    # Where no file clearly fits something of the user's own, the tool asks which, or says that there is none.
    if stems(description) and (request.mentions("own_affair") or context.described(description)):
        return Amend(call.with_args(source=description))
    return None


def own_papers_answer(call: Call, request: Request, context: Context) -> Amend | None:
    """Quote your own papers or memory where they answer a question, in place of the writer's guess."""
    if call.args["kind"] != "answer" or call.args.get("source") or request.is_under_way:
        return None
    if request.mentions("asking_how") or not request.mentions("asking_for_a_fact"):
        return None
    return Amend(Call("recall", {"query": request.text})) if context.is_answered(request.text) else None
