"""Mend a file's name or place, where the model's differs from the user's."""

import os
import re
from pathlib import Path

import attrs

from dma_core import Amend, Call, Context, Request
from dma_core.files import Query
from dma_core.text import stems, words
from dma_tools_fs.kinds import is_plural, is_type
from dma_tools_fs.language import FILE_WORDS
from dma_tools_fs.spelling import file_names_in, is_bare, is_glob

SELECTING = ("copy", "move", "trash", "archive")
"""The tools that change a group of files."""


def subject_of(call: Call) -> str:
    """Name the argument that holds the files which a call acts on."""
    return "source" if "source" in call.args else "path"


def without_other_jobs(call: Call, request: Request) -> Request:
    """Give the request without the clauses that are about other files than the call's."""
    name = Path(call.args[subject_of(call)]).name
    clauses = FILE_WORDS.pattern("clause_end").split(request.text)
    naming = [clause for clause in clauses if _names_it(clause, name)]
    others = [
        clause
        for clause in clauses
        if clause not in naming and (file_names_in(clause) or FILE_WORDS.pattern("own_object").search(clause))
    ]
    if not (naming and others):
        return request
    return attrs.evolve(request, text=", ".join(clause.strip() for clause in clauses if clause not in others))


def _names_it(clause: str, name: str) -> bool:
    if file_names_in(name):
        return name.casefold() in clause.casefold()
    return bool(stems(name)) and set(stems(name)) <= set(stems(clause))


def with_plain_exception(request: Request) -> str:
    """Give the request's text, with "the newest can stay" turned into "except the newest"."""
    text = request.language.pattern("whatever_is_no").sub(r"\g<0> that", request.text)
    return request.language.pattern("staying").sub(r" except \g<spared>", text)


def without_exception(request: Request) -> str:
    return request.language.pattern("exception").sub("", with_plain_exception(request))


def has_name(text: str, path: Path) -> bool:
    """Say whether a text has the words of a path's name, without its ending."""
    name = " ".join(words(path.stem))
    return bool(name) and f" {name} " in f" {' '.join(words(text))} "


def name_parts(name: str) -> list[str]:
    """Give the words of a name without its ending, or all the words of a pattern."""
    return re.findall(r"[^\W_]+", name.casefold() if "*" in name else Path(name).stem.casefold())


def was_named(name: str, request: Request) -> bool:
    kinds = Query.parse(request.text.replace("?", " ")).kinds
    endings, asked = {ending[1:] for _, kind in kinds for ending in kind}, set(stems(request.text))
    if is_type(name) and any(kind in dict(kinds).values() for _, kind in Query.parse(name).kinds):
        return True  # "Photos" for "pictures"
    return any(request.was_said(part) or part in endings or asked & set(stems(part)) for part in name_parts(name))


def was_typed_whole(path: Path, request: Request) -> bool:
    """Say whether the user typed a file's name, with or without its ending, and not just inside a longer word."""
    whole = rf"(?<![\w-]){re.escape(path.name)}(?![\w-]|\.\w|/\w)"
    without_ending = rf"(?<![\w-]){re.escape(path.stem)}(?![\w-]|\.\w|/\w)"
    searches = [(without_ending, request.text), *((whole, typed) for typed in (request.text, *request.earlier))]
    for pattern, typed in searches:
        for found in re.finditer(pattern, typed, re.IGNORECASE):
            # "the installers in Stuff" does not name the folder Stuff.
            if not (path.is_dir() and request.language.pattern("in_a_place").search(typed[: found.start()])):
                return True
    return False


def place_follows_name(call: Call, request: Request, context: Context) -> Amend | None:
    """Put a bare name into the folder that you name right after it, as in "plan.txt on the desktop"."""
    name, language = call.args["path"].strip().removeprefix("~/"), request.language
    placed = re.search(rf"(?<![\w/]){re.escape(name)}{language.pattern('place_after_name').pattern}", request.text)
    if not placed or "/" in name:
        return None
    typed = placed[1].split()
    phrase = [word.rstrip(".,:;!?") for word in typed]
    for count in range(len(phrase), 0, -1):
        spoken = " ".join(phrase[:count])
        ends_clause = count == len(phrase) or typed[count - 1] != phrase[count - 1]
        is_place = ends_clause or language.pattern("names_a_place").search(spoken)  # "on music theory" is a subject.
        if spoken and is_place and context.path(spoken).is_dir():
            path = context.path(spoken) / name
            return None if path == context.path(call.args["path"]) else Amend(call.with_args(path=context.show(path)))
    return None


def has_invented_home(text: str, request: Request, context: Context) -> bool:
    """Say whether the model put a ~/ that nobody gave in front of a name, where there is no such file."""
    in_home = str(Path(text.strip()).parent) == "~"
    return in_home and not request.was_said(text) and not os.path.lexists(context.path(text))


def spoken_file(text: str, request: Request, context: Context) -> Path | None:
    """For a name without an ending, give the only file that fits it and whose whole name is in the request."""
    path = context.path(text)
    if path.suffix or os.path.lexists(path):
        return None
    anywhere = is_bare(text) or has_invented_home(text, request, context)
    files = [file for file in context.named_in(request, text) if file in context.candidates(text)]
    files = [file for file in files if anywhere or file.parent == path.parent]
    return files[0] if len(files) == 1 else None


def name_without_ending(call: Call, request: Request, context: Context) -> Amend | None:
    """Take the one file whose whole name you said without its ending, and show it before it is moved or trashed."""
    from dma_tools_fs.wording import parted

    key = subject_of(call)
    text = call.args[key]
    file = None if is_glob(text) else spoken_file(text, request, context)
    wording = parted(text, context)
    if not file or wording.narrows or (wording.place and is_plural(wording.name)) or context.described(text):
        return None
    if is_plural(wording.name) and words(wording.name)[-1] not in words(file.stem):
        return None  # "The bills" are more than bill.pdf.
    if any(other.name.casefold() == Path(text).name.casefold() for other in context.namesakes(text)):
        return None  # Something has that very name.
    name = context.show(file)
    return Amend(call.with_args(**{key: name}), guessed="" if call.tool in ("copy", "archive") else name)
