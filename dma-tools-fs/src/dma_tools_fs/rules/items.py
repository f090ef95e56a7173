"""Put an item at the place in its list that the user named."""

import re

from dma_core import Amend, Call, Context, Request
from dma_tools_fs.lists.matching import fitting, headings_meant, holds
from dma_tools_fs.lists.names import speaks_of_list
from dma_tools_fs.lists.spoken import list_call, lists_at, said_besides, without
from dma_tools_fs.lists.stored import StoredList

_WORDS_OF_A_NEW_HEADING = 3


def placed_item(call: Call, request: Request, context: Context) -> Amend | None:
    """Give an addition with the place in its list that the request names."""
    content, where, lists = call.args["content"], call.args.get("where", ""), lists_at(call, context).lists
    if not lists:
        return None
    tail = request.language.pattern("place_in_request").search(content)
    if tail and tail["sure"] and tail.start() and tail.end() == len(content) and _is_heading(tail[0], lists, request):
        return Amend(call.with_args(content=content[: tail.start()].rstrip(" ,"), where=tail[0]))
    before, _, after = without(request.text, content).partition("…")
    places = (_place_said(stored, text, request) for text in (after, before) for stored in lists)
    own = where if where and request.was_typed(where) and not speaks_of_list(where) else None
    place = next(filter(None, places), own)
    if (
        place
        and said_besides(request, content).mentions("moves_an_item")
        and all(holds(stored.outline, content) for stored in lists)
    ):
        return Amend(list_call(call.args["path"], "move", content, place))
    return Amend(call.with_args(where=place))


def _place_said(stored: StoredList, text: str, request: Request) -> str:
    """Give the first words of a text that name a place in a list."""
    language, outline = request.language, stored.outline
    places = {}
    for found in language.pattern("place_in_request").finditer(text):
        parts = language.pattern("place_in_a_list").fullmatch(found[0])
        if not parts or language.pattern("list_phrase").search(found[0]):
            continue
        is_heading = found["sure"] and _may_be_a_heading(parts["heading"] or "")
        if parts["top"] or is_heading or (parts["item"] and fitting(outline.items, parts["item"])):
            places[found.start()] = found[0]
    unnamed = language.pattern("list_phrase").sub(lambda found: "…" * len(found[0]), text)
    lead = language.pattern("before_a_heading").pattern
    for line in outline.lines:
        is_section = line.kind == "heading" and line is not stored.title_line
        if is_section and (said := re.search(rf"{lead}{re.escape(line.text)}\b", unnamed, re.IGNORECASE)):
            places[said.start()] = line.text
    return places[min(places)] if places else ""


def _may_be_a_heading(text: str) -> bool:
    """Say whether the words after "under" are a heading's, and not those of "under 20 euros"."""
    return 0 < len(text.split()) <= _WORDS_OF_A_NEW_HEADING and not re.search(r"[\d.…]", text)


def _is_heading(place: str, lists: list[StoredList], request: Request) -> bool:
    parts = request.language.pattern("place_in_a_list").fullmatch(place)
    heading = parts["heading"] if parts else ""
    return bool(heading) and any(headings_meant(stored.outline, heading) for stored in lists)
