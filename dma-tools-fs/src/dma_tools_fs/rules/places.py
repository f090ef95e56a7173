"""Mend the folder or the new name in a path, where the model took the user's words too literally or miscopied them."""

import difflib
import os
import re
from pathlib import Path, PurePath

from dma_core import Amend, Call, Confirm, Context, Request
from dma_core.text import ENGLISH, stems, words
from dma_tools_fs.kinds import is_plural, of_kind
from dma_tools_fs.language import FILE_WORDS
from dma_tools_fs.rules.names import subject_of
from dma_tools_fs.spelling import file_names_in, is_file_name, is_glob, last_name

CREATING = ("write_file", "append_file", "make_folder", "compose_file", "copy", "move")
_NEARLY_THE_SAME, _A_SLIP = 0.7, 0.88
"""How alike two names must be: those of files with one ending, and any others."""


def new_place_of(call: Call) -> str:
    """Name the argument that says where something is to be."""
    return "target" if "target" in call.args else "path"


def folder_is_found(call: Call, request: Request, context: Context) -> Amend | None:
    """Use your one folder of that name, where "Poems/moon.txt" would make a second one at the top of your home."""
    key = new_place_of(call)
    first, _, rest = call.args[key].strip().removeprefix("~/").partition("/")
    if not (first and rest) or is_glob(first) or request.was_typed(f"~/{first}"):
        return None
    from dma_tools_fs.placing import folder_named

    folder = folder_named(first, context)
    return Amend(call.with_args(**{key: f"{context.show(folder)}/{rest}"})) if folder else None


def new_folder_as_said(call: Call, request: Request, context: Context) -> Amend | None:
    """For "make a Tax folder in the work folder and move the bill into it", keep both the name and the place."""
    said = FILE_WORDS.pattern("new_folder_in_a_place").search(request.text)
    if not said:
        return None
    from dma_tools_fs.placing import folder_named

    place = folder_named(said["place"], context) or context.path(said["place"])
    name, key = (said["called"] or said["name"]).strip("\"'"), new_place_of(call)
    folder, own = place / name, last_name(call.args[key]).casefold()
    if not place.is_dir() or own not in (name.casefold(), place.name.casefold()):
        return None
    rest = request.text[said.end() :]
    if call.tool == "make_folder":
        parent = PurePath(call.args[key]).parent.name
        is_meant = not (parent and parent.casefold() in rest.casefold())
    else:
        filling = [
            job for job in FILE_WORDS.pattern("next_file_order").split(rest) if _fills_it(job, call.args["source"])
        ]
        is_meant = folder.is_dir() and bool(filling)
    if not is_meant or context.path(call.args[key]) == folder:
        return None
    return Amend(call.with_args(**{key: context.show(folder)}))


def _fills_it(job: str, source: str) -> bool:
    """Say whether a job names a source before its "into it"."""
    before, *after = FILE_WORDS.pattern("into_the_new_folder").split(job)
    own = set(stems(PurePath(source).stem) or words(PurePath(source).stem))
    return bool(after) and not own.isdisjoint([*stems(before), *words(before)])


def name_as_typed(call: Call, request: Request, context: Context) -> Amend | None:
    """Give a new file the name that you typed, where the model nearly copied it."""
    key = new_place_of(call)
    text, name = call.args[key].strip(), last_name(call.args[key])
    if call.tool == "move" and _renames_by_a_slip(call, request):
        return Amend(call.with_args(target=text.removesuffix(name) + last_name(call.args["source"])))
    if request.was_said(PurePath(name).stem) or is_glob(name) or os.path.lexists(context.path(text)):
        return None
    if is_file_name(name):
        given = " ".join(str(value) for other, value in call.args.items() if other != "task").casefold()
        typed = [last_name(each) for each in file_names_in(request.text)]
        typed = [
            each for each in typed if each.casefold() not in given and PurePath(each).suffix == PurePath(name).suffix
        ]
        is_for_one_text = call.tool == "compose_file" and len(typed) == 1 and not context.namesakes(typed[0])
        nearest = difflib.get_close_matches(name, typed, n=1, cutoff=0 if is_for_one_text else _NEARLY_THE_SAME)
    elif key == "target" or call.tool == "make_folder":
        nearest = [] if context.namesakes(name) else _nearest_words(name, request)
    else:
        return None
    return Amend(call.with_args(**{key: text.replace(name, nearest[0])})) if nearest else None


def _renames_by_a_slip(call: Call, request: Request) -> bool:
    """Say whether a file that is only to go into a folder would get a name there that is nearly its own."""
    target = call.args["target"].strip()
    old, new = last_name(call.args["source"]), last_name(target)
    if not (target.endswith(f"/{new}") and is_file_name(old) and PurePath(old).suffix == PurePath(new).suffix):
        return False
    if request.was_typed(PurePath(new).stem) or request.mentions("renaming") or not request.is_english:
        return False
    folder = PurePath(target).parent.name
    is_elsewhere = request.was_typed(folder) and folder not in call.args["source"]
    return is_elsewhere and bool(difflib.get_close_matches(new, [old], cutoff=_NEARLY_THE_SAME))


def _nearest_words(name: str, request: Request) -> list[str]:
    """Give the words in a row that a name without an ending is a slip for, if there are such."""
    said, count = [word.strip(".,:;!?\"'") for word in request.text.split()], len(name.split())
    if set(words(name)) <= set(words(request.text)):
        return []
    lengths = range(max(1, count - 1), count + 1)
    runs = [" ".join(said[start : start + length]) for length in lengths for start in range(len(said))]
    return difflib.get_close_matches(name, [run for run in runs if "/" not in run], n=1, cutoff=_A_SLIP)


def folder_is_only_the_place(call: Call, request: Request, context: Context) -> Amend | Confirm | None:
    """Take the kind of file that you spoke of, or ask, where the model would move or trash Desktop or the like."""
    from dma_tools_fs.selections import loose_files

    key = subject_of(call)
    folder = context.path(call.args[key])
    standard = [context.path(names.split()[0].title()) for names in ENGLISH.table("user_folders").values()]
    is_standard = folder in standard and folder.is_dir()
    if not is_standard or call.args.get("by") or call.args.get("days") or _is_renamed_inside(call, context):
        return None
    files, of_the_folder = loose_files(folder), words(folder.name)
    said = words(re.sub(r"\S*/\S*", " ", request.text))
    kinds = {word for word in said if is_plural(word) and word not in of_the_folder and _some_of(files, word)}
    if len(kinds) != 1:
        return Confirm(f"That is your whole {folder.name} folder.")
    selection = f"{context.show(folder)}/{kinds.pop()}"
    return Amend(call.with_args(**{key: selection}), guessed=selection)


def _some_of(files: list[Path], kind: str) -> bool:
    return 0 < len(of_kind(files, kind)) < len(files)


def _is_renamed_inside(call: Call, context: Context) -> bool:
    from dma_tools_fs.placing import renames_each

    return "target" in call.args and renames_each(call.args["target"], context)
