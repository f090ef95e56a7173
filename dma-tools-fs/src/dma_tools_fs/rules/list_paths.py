"""Find the list that a text is meant for, and make none unasked."""

from pathlib import Path

from dma_core import Amend, Call, Choose, Context, Request
from dma_core.text import stems, words
from dma_tools_fs.lists.locating import is_description
from dma_tools_fs.lists.matching import headings_meant
from dma_tools_fs.lists.names import shares_a_term, speaks_of_list, terms
from dma_tools_fs.lists.offering import nearest_texts, other_places
from dma_tools_fs.lists.spoken import Spoken, items_given, list_spoken_of, lists_at, path_of, said_besides
from dma_tools_fs.plain_files import existing_file
from dma_tools_fs.wording import very_named


def with_list_meant(call: Call, request: Request, context: Context) -> Amend | None:
    """Give a call with the list that the request speaks of, if its own path yields to that."""
    text, path = path_of(call).strip(), context.path(path_of(call))
    is_moved_from = call.args.get("action") == "move" and path.is_file()
    if "*" in text or path == context.settings.working_memory or is_moved_from:
        return None
    rest = said_besides(request, items_given(call))
    if not path.exists() and call.tool in ("write_file", "append_file") and rest.mentions("wants_new_file"):
        return _as_new_list(call, rest, context)
    if call.tool == "write_file" and (rest.mentions("replaces_all") or not rest.mentions("asks_to_add")):
        return None
    spoken = list_spoken_of(call, request, context)
    if not spoken or not _gives_way(call, spoken, request, context):
        return None
    if call.tool == "write_file":
        return Amend(Call("append_file", call.args).with_args(path=spoken.path)) if spoken.lists else None
    if call.tool == "list_folder":
        is_named = spoken.lists and terms(spoken.phrase) and not request.mentions("lists_a_folder")
        return Amend(Call("read_file", {"path": spoken.path})) if is_named else None
    if is_description(text) and call.tool != "read_file" and lists_at(call, context).lists == spoken.lists:
        return None  # The tool finds the same.
    return Amend(call.with_args(path=spoken.path))


def _as_new_list(call: Call, request: Request, context: Context) -> Amend | None:
    """Give a list that is to be started the ending of a text file, so that no other list is taken for it."""
    path = context.path(call.args["path"])
    if path.suffix or not speaks_of_list(path.name) or not request.mentions("starts_a_list"):
        return None
    return Amend(call.with_args(path=context.show(path.with_name(f"{path.name}.txt"))))


def _gives_way(call: Call, spoken: Spoken, request: Request, context: Context) -> bool:
    """Say whether the model's path yields to the list that the user spoke of."""
    text = path_of(call).strip()
    path = context.path(text)
    is_typed = (path.suffix and path.name.casefold() in request.text.casefold()) or (
        "/" in text and text in request.text
    )
    if is_typed or any(part.casefold() in words(request.text) for part in Path(text).parts[:-1]):
        return False
    own = terms(Path(text).stem)  # Its path may be another's: "movies" is also the folder Videos.
    if path.is_file():  # The model may have stayed with the list of an earlier turn.
        is_another = len(spoken.lists) == 1 and bool(terms(spoken.phrase)) and not request.mentions("next_job")
        is_list = call.tool != "read_file" and bool(lists_at(call, context).lists)
        return is_another and is_list and not shares_a_term(own, request.text)
    if not own and (speaks_of_list(path.stem) or not stems(path.name)):
        return True
    if shares_a_term(own, spoken.phrase) or any(headings_meant(stored.outline, path.stem) for stored in spoken.lists):
        return bool(spoken.lists and spoken.phrase)
    is_made_up = set(stems(path.stem)).isdisjoint(stems(request.text)) and not context.namesakes(text)
    return is_made_up and bool(spoken.lists) and bool(spoken.phrase or speaks_of_list(path.stem))


def places_offered(call: Call, request: Request, context: Context) -> Choose | None:
    """Give the choices for a text whose file the request speaks of, and which does not exist."""
    text, path = call.args["path"], context.path(call.args["path"])
    rest = said_besides(request, items_given(call))
    if rest.mentions("wants_new_file"):
        return None
    if call.tool == "write_file":
        if not (request.mentions("existing_list") or _fits_one_file(text, context)) or rest.mentions("replaces_all"):
            return None
    elif is_description(text) or existing_file(text, context) or (not path.suffix and context.described(text)):
        return None  # The tool finds the file, or asks.
    if not (
        request.mentions("existing_list")
        or set(stems(path.stem)) & set(stems(request.text))
        or speaks_of_list(path.stem)
    ):
        return None  # The user spoke of no file.
    named = context.named_in(request, text, loosely=True)
    if path.suffix and request.was_said(path.name) and not nearest_texts(text, context, named):
        return None  # The user has named one file, and nothing suggests a slip.
    return Choose(*other_places(call, context, named))


def _fits_one_file(text: str, context: Context) -> bool:
    """Say whether a name with no folder is that of one file elsewhere, or clearly describes one."""
    if "/" in text:
        return False
    return len(very_named(text, context)) == 1 if Path(text).suffix else bool(context.described(text))
