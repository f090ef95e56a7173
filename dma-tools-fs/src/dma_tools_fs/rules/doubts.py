"""Reasons to ask before a change, where the request speaks against it or leaves its files to a guess."""

import contextlib
import os
import re
from pathlib import Path

import attrs

from dma_core import Amend, Call, Confirm, Context, DmaError, Refuse, Request
from dma_core.text import clip, stems, words
from dma_tools_fs.kinds import is_any_file
from dma_tools_fs.language import FILE_WORDS
from dma_tools_fs.rules.names import SELECTING, name_parts, subject_of, was_named, was_typed_whole, without_other_jobs
from dma_tools_fs.spelling import file_names_in, is_glob, last_name

_OTHER_JOBS = ("packing", "unpacking", "copying", "opening")
_SHORTEST_ITEM = 3
_SAY_WHICH = "Nothing was changed, since I cannot tell which files you mean. Say which: a name, a kind or an age."


def too_vague(call: Call, request: Request, context: Context) -> Refuse | None:
    """Ask what is meant, where the request gives nothing to tell the files by, as in "delete the junk"."""
    vague = request.language.pattern("vague_target").search(request.text)
    if not vague or call.args.get("by") or (call.args.get("days") and request.mentions("any_time")):
        return None
    text = call.args[subject_of(call)]
    path = context.path(text)
    if is_any_file(vague["word"]) and request.was_typed(text):
        from dma_tools_fs.wording import parted

        if parted(text, context).narrows:  # "Whatever is older than a year"
            return None
    if vague["word"].casefold() in path.name.casefold():  # It is precise if something has that very name.
        is_precise = not is_glob(text) and (os.path.lexists(path) or bool(context.namesakes(text)))
    else:
        # "In Documents" names a folder, and no kind of file.
        rest = attrs.evolve(request, text=re.sub(re.escape(path.parent.name), "", request.text, flags=re.IGNORECASE))
        is_precise = not path.is_dir() and was_named(path.name, rest)
    return None if is_precise else Refuse(_SAY_WHICH)


def name_was_not_said(call: Call, request: Request, context: Context) -> Confirm | None:
    """Ask first if no word of a name, a pattern or a new text comes from you or from a result."""
    text = call.args["new"].replace("/", " ") if call.tool == "edit_file" else call.args[subject_of(call)]
    if call.tool in SELECTING:
        from dma_tools_fs.wording import parted

        text = parted(text, context).path
    name = Path(text.strip()).name
    if name_parts(name) and not is_any_file(name) and not was_named(name, request):
        return Confirm(f"Neither you nor a result named {name}.")
    return None


def stray_words_change_nothing(call: Call, request: Request, _context: Context) -> Confirm | None:
    """Ask first where a stray key in a chat would change a file, or words that point at nothing would edit one."""
    if not request.earlier or not request.text.isascii():
        return None
    said, of_the_call = words(request.text), " ".join([call.tool, *map(str, call.args.values())])
    if len(said) > 1:
        is_unrelated = request.is_english and set(stems(request.text)).isdisjoint(stems(of_the_call))
        is_stray = (
            call.tool == "edit_file" and is_unrelated and not FILE_WORDS.pattern("about_an_edit").search(request.text)
        )
    else:  # "Lentils" may well go on with a list.
        is_stray = not (said and len(said[0]) >= _SHORTEST_ITEM and said[0] in words(of_the_call))
    return Confirm(f'You only said "{clip(request.text.strip(), 60)}".') if is_stray else None


def all_was_not_said(call: Call, request: Request, context: Context) -> Confirm | None:
    """Ask first before trashing all of a folder, unless you said so."""
    from dma_tools_fs.wording import parted

    wording = parted(call.args["path"], context)
    is_all = Path(wording.name).name in ("*", "*.*", "files") and not wording.narrows
    if is_all and not request.mentions("everything"):
        return Confirm("That is everything in the folder, and you did not say so.")
    return None


def emptying_was_not_asked(call: Call, request: Request, _context: Context) -> Confirm | None:
    """Ask first before taking every line out of a file, unless you said so."""
    if call.args.get("action") == "empty" and not (request.mentions("asks_to_empty") or request.mentions("everything")):
        return Confirm("That empties the file, and you did not say so.")
    return None


def trash_was_not_asked(call: Call, request: Request, context: Context) -> Amend | Confirm | None:
    """Restore what you want back in place of trashing it, and ask first if you named a folder for it to go to."""
    request = without_other_jobs(call, request)
    if request.mentions("restoring"):
        return Amend(Call("restore", {"name": call.args["path"]}))
    if request.mentions("deleting"):
        return None
    from dma_tools_fs.selecting import select

    paths = select(call.args["path"], context, call.args.get("days", 0)).paths
    for name in request.language.pattern("destination").findall(request.text):
        places = [place for place in (context.path(name), *context.namesakes(name)) if place.is_dir()]
        if places and not any(path.is_relative_to(place) for path in paths for place in places):
            return Confirm(f"You named {context.show(places[0])}, so you may have meant to move it there.")
    return None


def undo_was_not_asked(_call: Call, request: Request, context: Context) -> Confirm | None:
    """Ask first before an undo that the request does not call for, or that reaches outside this chat."""
    if request.mentions("undoing"):
        return None
    change = context.last_change()
    if request.earlier and not change.in_this_chat:
        return Confirm("That change was not made in this chat.")
    if change.in_this_chat and _is_a_correction(request.text):
        return None
    # Any other request that names a file which the undo would not touch is about something else.
    said, touched = (set(map(last_name, file_names_in(text))) for text in (request.text, change.preview))
    may_be_meant = change.in_this_chat and not any(map(request.mentions, _OTHER_JOBS))
    if said - touched or not (may_be_meant or request.mentions("regret")):
        return Confirm("You did not ask to undo that.")
    return None


def undone_stays_undone(call: Call, request: Request, context: Context) -> Refuse | None:
    """After an undo, make no change that only repeats the request before, with nothing new from yours."""
    last = context.last_result() if request.is_under_way and request.earlier else None
    if not (last and last.text.startswith("Undone:")):
        return None
    own = set(stems(" ".join(map(str, call.args.values()))))
    is_a_repeat = own and own <= set(stems(request.earlier[-1])) and own.isdisjoint(stems(request.text))
    return Refuse("Nothing else was changed.") if is_a_repeat and not _names_the_job(call, request) else None


def _names_the_job(call: Call, request: Request) -> bool:
    """As "no, copy it" does."""
    if call.tool == "trash":
        return request.mentions("deleting")
    return call.tool in words(request.text) and call.tool not in words(request.earlier[-1])


def _is_a_correction(text: str) -> bool:
    """Tell "no, b.txt" and "delete b.txt instead" from a further order, such as "delete b.txt, not c.txt"."""
    if FILE_WORDS.pattern("in_its_place").search(text):
        return True
    return bool(FILE_WORDS.pattern("correcting").search(text)) and not FILE_WORDS.pattern("new_order").match(text)


def preview_guessed_files(call: Call, request: Request, context: Context) -> Confirm | None:
    """Name the files and ask once, before moving or trashing a group, or a file whose name you did not type."""
    from dma_tools_fs.selecting import select
    from dma_tools_fs.wording import parted

    text = call.args[subject_of(call)]
    paths = select(text, context, call.args.get("days", 0)).paths
    if call.args.get("days") or call.args.get("by") or parted(text, context).narrows:
        is_named = False
    elif is_glob(text):
        is_named = request.was_typed(Path(text.strip()).name)
    else:
        is_named = len(paths) == 1 and (
            was_typed_whole(paths[0], request) or _renames_the_last_result(call, paths[0], request, context)
        )
    return None if is_named else Confirm("DMA had to guess which files you mean.", guessed=True)


def _renames_the_last_result(call: Call, path: Path, request: Request, context: Context) -> bool:
    """Say whether "it" gets a name that was typed, and is the very file that this chat has just changed."""
    name, last = Path(call.args.get("target", "")).name, context.last_result()
    is_a_new_name = Path(name).suffix == path.suffix != "" and name != path.name and name in request.text
    if not (is_a_new_name and FILE_WORDS.pattern("the_last_file").search(request.text)):
        return False
    if not last or context.show(path) not in last.text:
        return False
    with contextlib.suppress(DmaError):
        change = context.last_change()
        return change.in_this_chat and context.show(path) in change.preview
    return False
