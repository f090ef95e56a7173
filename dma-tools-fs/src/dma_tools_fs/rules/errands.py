"""Lead a request to the tool that is made for it, where the model called a neighbour that it knows better."""

import contextlib
import os
import re
from pathlib import Path

from dma_core import Amend, Call, Confirm, Context, DmaError, Refuse, Request
from dma_core.files import FORMATS, in_trash
from dma_core.text import stems
from dma_tools_fs.rules.names import has_name, subject_of, was_typed_whole, without_other_jobs
from dma_tools_fs.spelling import ending_of, file_names_in

_OWN_VERB = {"move": "moving", "copy": "copying", "trash": "deleting", "open_file": "opening", "read_file": "opening"}
_ARCHIVE_NAME = r"(?i)[\w~./-]*\w\.(?:zip|tar(?:\.\w+)?|tgz)\b"
NEAR_AN_ARCHIVE = ("move", "copy", "trash", "write_file", "read_file", "open_file", "archive", "extract")
NEAR_THE_TRASH = ("move", "copy", "trash", "undo", "restore", "list_folder", "find_files")


def archive_was_asked(call: Call, request: Request, context: Context) -> Amend | Refuse | None:
    """Pack or unpack as you said, where the model would only move, copy or read the files, or do the opposite."""
    text, target = call.args[subject_of(call)], call.args.get("target", "")
    if not (request.mentions("packing") or request.mentions("unpacking")):
        is_read = call.tool == "read_file" and ending_of(Path(text))
        return Amend(Call("list_folder", {"path": text})) if is_read else None
    from dma_tools_fs.selecting import select

    paths = []
    with contextlib.suppress(DmaError):
        paths = select(text, context).paths
    is_packed = all(map(ending_of, paths or [Path(text)]))
    has_its_own_order = call.tool in _OWN_VERB and request.mentions(_OWN_VERB[call.tool])
    if is_packed and request.mentions("unpacking") and not has_its_own_order:
        is_kept = target and _was_said(target, request) and not ending_of(Path(target))
        return Amend(Call("extract", {"path": text, "target": target} if is_kept else {"path": text}))
    if not request.mentions("packing"):  # "Extract the date from memo.txt"
        is_text = call.tool == "extract" and len(paths) == 1 and paths[0].suffix.casefold() in FORMATS
        return Amend(Call("read_file", {"path": text})) if is_text else None
    if call.tool == "write_file":
        return Refuse("Nothing was changed: text makes no archive. Say which files to zip.") if is_packed else None
    if (is_packed and paths) or (has_its_own_order and not ending_of(Path(target))):
        return None
    target = _archive_target(target, request, context)
    return Amend(Call("archive", {"source": text, "target": target} if target else {"source": text}))


def archive_was_not_asked(_call: Call, request: Request, _context: Context) -> Confirm | None:
    """Ask first before packing or unpacking, if the request has no word of either."""
    return None if request.mentions("any_word_of_archives") else Confirm("You did not ask to zip or unzip anything.")


def trash_was_meant(call: Call, request: Request, context: Context) -> Amend | Refuse | None:
    """Restore what you want back from the trash, where the model would look elsewhere or undo another change."""
    if (without_other_jobs(call, request) if call.tool == "trash" else request).mentions("purging"):
        return Refuse("Nothing was changed: I delete nothing for good. Your file manager can empty the trash.")
    if call.tool in ("restore", "trash"):
        return None
    if call.tool in ("list_folder", "find_files") and request.mentions("in_the_trash"):
        return Amend(Call("list_folder", {"path": "trash"}))
    if not request.mentions("restoring") or call.tool in ("list_folder", "find_files"):
        return None
    from dma_tools_fs.selecting import select

    named = [item.original for item in in_trash(context.settings) if has_name(request.text, item.original)]
    named = [path for path in named if was_typed_whole(path, request) and path.name in request.text] or named
    with contextlib.suppress(DmaError):
        if call.tool != "undo":
            select(call.args["source"], context)
            return None
        if any(f"{context.show(path)} back" in context.last_change().preview for path in named):
            return None
    names = list(dict.fromkeys(path.name for path in named))
    return Amend(Call("restore", {"name": "\n".join(names)})) if names else None


def deleted_thing_is_a_file(call: Call, request: Request, context: Context) -> Amend | None:
    """Offer to trash the file that you said to delete, where the model would forget it and memory has no such fact."""
    if not request.mentions("deleting") or request.mentions("about_memory"):
        return None
    text = call.args["query"]
    wanted, files = set(stems(text)), context.candidates(text)
    if not (wanted and files):
        return None
    # A line that names one of the files only says where that is.
    known = [entry for entry in context.memory.search(text) if not any(file.name in entry.body for file in files)]
    if any(entry.kind != "asked" and wanted <= set(stems(entry.body)) for entry in known):
        return None
    return Amend(Call("trash", {"path": text}), guessed=text)


def count_was_asked(call: Call, request: Request, _context: Context) -> Amend | None:
    """Count the words or lines that you asked for, where the model would read the file and guess."""
    found = request.language.pattern("counting").search(request.text)
    if not found:
        return None
    return Amend(
        Call("count_in", {"path": call.args["path"], "what": f"{found['unit'] or found['unit_first']}s".lower()})
    )


def difference_was_asked(call: Call, request: Request, context: Context) -> Amend | None:
    """Compare the two files that you asked about, where the model would read them one by one."""
    if not request.mentions("comparing"):
        return None
    typed = file_names_in(request.text)
    if len(typed) != 2 and not request.mentions("two_versions") and not request.mentions("difference_of_files"):
        return None
    from dma_tools_fs.comparing import pair_of

    one, other = typed if len(typed) == 2 else (call.args["path"], "")
    first, second = pair_of(one, other, context)
    return Amend(Call("compare_files", {"first": context.show(first), "second": context.show(second)}))


def versions_are_found(call: Call, request: Request, context: Context) -> Amend | None:
    """Compare the two versions of the file that you spoke of, where the model made up their names."""
    names = [Path(call.args[key]) for key in ("first", "second") if call.args.get(key)]
    if all(request.was_said(name.name) or context.namesakes(name.name) for name in names):
        return None
    said = [word for word in re.findall(r"[^\W\d_]+", names[0].stem) if request.was_typed(word)]
    if not said:
        return None
    from dma_tools_fs.comparing import pair_of

    first, second = pair_of(" ".join(said), "", context)
    return Amend(call.with_args(first=context.show(first), second=context.show(second)))


def _was_said(target: str, request: Request) -> bool:
    """Say whether a target is the user's, and more than the folder where the archive lies or its name."""
    text = re.sub(_ARCHIVE_NAME, " ", request.text)
    start = request.language.pattern("unpacking").search(text)
    where = request.language.pattern("towards").search(text, start.start() if start else 0)
    return bool(where and has_name(text[where.start() :], Path(target)))


def _archive_target(target: str, request: Request, context: Context) -> str:
    """Give the archive's name and folder as far as the user said them. A model invents both."""
    names = [name for name in re.findall(_ARCHIVE_NAME, request.text) if not os.path.lexists(context.path(name))]
    own = Path(target)
    name = names[-1] if names else own.name if ending_of(own) and has_name(request.text, own) else ""
    if "/" in name:
        return name
    places = [found[1] for found in request.language.pattern("towards").finditer(request.text)]
    folder = next((place for place in reversed(places) if os.path.isdir(context.path(place))), "")
    if not (name or folder) and target and not own.suffix and has_name(request.text, own):
        return target
    if request.mentions("tar_named") and not name.casefold().endswith((".tar", ".tgz", ".gz", ".xz", ".bz2")):
        name = "*.tar.gz"
    return os.path.join(folder, name) if name else folder
