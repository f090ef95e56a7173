"""For the rules: the list that a request speaks of, and the one that the conversation used last."""

import os
import re

import attrs

from dma_core import Call, Context, Request
from dma_tools_fs.lists.locating import is_description, lists_for
from dma_tools_fs.lists.matching import holds
from dma_tools_fs.lists.names import shares_a_term, terms
from dma_tools_fs.lists.stored import StoredList, load
from dma_tools_fs.plain_files import existing_file

_LONGEST_READ = 2000


@attrs.frozen
class Spoken:
    """The lists that fit the user's words equally."""

    lists: list[StoredList]
    phrase: str
    """The words for it, or nothing if it is only the list that was used last."""

    @property
    def path(self) -> str:
        """What a tool is to be given for it."""
        return self.lists[0].name if len(self.lists) == 1 else self.phrase


@attrs.frozen
class Use:
    """A result that was about one list."""

    stored: StoredList
    is_latest: bool
    """No later result names a file."""


def items_given(call: Call) -> str:
    """Give the argument of a call that holds a list's items."""
    return str(next((call.args[key] for key in ("content", "old") if key in call.args), ""))


def without(text: str, parts: str) -> str:
    """Take the lines of an argument out of a request, so that their words are not read as the user's order."""
    for part in filter(None, map(str.strip, parts[:_LONGEST_READ].splitlines())):
        text = re.sub(rf"(?<!\w){re.escape(part)}(?!\w)", "…", text, count=1, flags=re.IGNORECASE)
    return text[:_LONGEST_READ]


def said_besides(request: Request, items: str) -> Request:
    """Give a request without the words of its items."""
    return attrs.evolve(request, text=without(request.text, items))


def path_of(call: Call) -> str:
    return str(call.args.get("path", call.args.get("source", "")))


def list_call(path: str, action: str, items: str = "", to: str = "") -> Call:
    """Write the call for one of `edit_file`'s actions, or for "remove"."""
    call = Call("edit_file", {"path": path, "old": items, "new": to})
    return call if action == "remove" else call.with_args(action=action)


def lists_at(call: Call, context: Context) -> Spoken:
    """Give the lists that a call's own path leads to."""
    text = path_of(call)
    if is_description(text) and not context.path(text).is_file():
        return Spoken(_lists_for(text, call, context), text)
    path = existing_file(text, context) if "\n" not in text and "*" not in text else None
    stored = load(path, context) if path else None
    return Spoken([stored] if stored and stored.is_list else [], text)


def lists_meant(call: Call, request: Request, context: Context) -> Spoken:
    """Give the lists that a call is for: by its own path, unless the request describes one or that leads nowhere."""
    text, spoken = path_of(call), list_spoken_of(call, request, context)
    name = context.path(text).name
    is_typed = request.was_typed(name) and bool(context.path(text).suffix)
    if spoken and spoken.lists and terms(spoken.phrase) and not (is_typed or request.mentions("next_job")):
        return spoken
    own = lists_at(call, context)
    is_telling = bool(own.lists) and (bool(terms(text)) or not is_description(text))
    return own if is_telling or is_typed or not spoken else spoken


def list_spoken_of(call: Call, request: Request, context: Context) -> Spoken | None:
    """Give the list that the request describes, or else the one that was just used."""
    items, own = items_given(call), terms(os.path.basename(path_of(call)))
    pattern = request.language.pattern("list_phrase")
    found = [match[0] for match in pattern.finditer(without(request.text, items))]
    found = found or [match[0] for match in pattern.finditer(request.text[:_LONGEST_READ])]
    # Of two lists in one request, the call is for the one whose words it has.
    found.sort(key=lambda phrase: (not shares_a_term(own, phrase), not terms(phrase)))
    phrase = _as_description(found[0], request, context) if found else ""
    use = None if terms(phrase) else last_use(request, context)
    if not phrase:
        return Spoken([use.stored], "") if use else None
    lists = _lists_for(phrase, call, context)
    is_elsewhere = "old" in call.args and len(lists) == 1 and holds(lists[0].outline, items)
    if use and (holds(use.stored.outline, items) or not is_elsewhere):
        lists = [use.stored]
    return Spoken(lists, phrase)


def last_use(request: Request, context: Context) -> Use | None:
    """Find the last list that a result of this conversation changed or showed."""
    results = re.sub(r"(?s)<(error|cancelled)>.*?</\1>", "", request.results)
    lines = [line for line in results.splitlines() if "~/" in line]
    for later, line in enumerate(reversed(lines)):
        if not line.endswith((".", ":")):
            continue
        text = line[line.rindex("~/") :][:300]
        paths = (context.home / text[2 : end.start()] for end in reversed(list(re.finditer(r"[.,: ]", text))))
        path = next(filter(os.path.isfile, paths), None)
        stored = load(path, context) if path else None
        if stored and (stored.is_list or len(stored.outline.items) <= 1):
            return Use(stored, not later)
    return None


def _lists_for(description: str, call: Call, context: Context) -> list[StoredList]:
    return lists_for(description, context, holding=call.args.get("old", ""), adding=call.args.get("content", ""))


def _as_description(phrase: str, request: Request, context: Context) -> str:
    """A phrase with no "my" or "the" may have begun too early, as "open grocery list" has."""
    if request.language.pattern("definite_list").match(phrase):
        return phrase
    parts = phrase.split()
    shorter = [" ".join(parts[at:]) for at in range(len(parts))]
    telling = [text for text in shorter if terms(text)]
    fits = next((text for text in telling if lists_for(text, context)), None)
    return fits or (telling[-1] if telling else phrase)
