"""Hold the files that a model chose against the words by which the user chose them."""

import contextlib
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from dma_core import Amend, Call, Context, DmaError, Refuse, Request
from dma_core.files import Query
from dma_core.text import stems, words
from dma_tools_fs.kinds import is_any_file, is_plural, is_type, items_of, means_unfinished
from dma_tools_fs.language import FILE_WORDS
from dma_tools_fs.rules.listings import as_lines, listed_at, listed_folder
from dma_tools_fs.rules.names import has_name, subject_of, was_typed_whole, with_plain_exception, without_exception
from dma_tools_fs.spelling import is_glob

if TYPE_CHECKING:
    from dma_tools_fs.selections import Selection
    from dma_tools_fs.wording import Wording

_TAKING_ONE = ("read_file", "open_file")


def glob_is_placed(call: Call, request: Request, context: Context) -> Amend | None:
    """Look for a pattern in the folder that you named or just listed, where the model left the folder out."""
    key = subject_of(call)
    if not is_glob(call.args[key]) or "/" in call.args[key]:
        return None
    from dma_tools_fs.wording import place_in

    place, folder = place_in(_job_of(call, request), context), listed_folder(request)
    if not place and folder and request.mentions("in_there"):
        place = context.show(folder)
    if not place or context.path(place) == context.path(call.args.get("target") or "~"):
        return None
    placed = f"{place}/{call.args[key].strip()}"
    # The folder may have been named for another reason, but then the pattern has a meaning of its own.
    is_meant = _selected(placed, context) or not _selected(call.args[key], context)
    return Amend(call.with_args(**{key: placed})) if is_meant else None


def exception_is_kept(call: Call, request: Request, context: Context) -> Amend | Refuse | None:
    """Leave out what follows your "except" or "but keep", also where the model chose those very files."""
    from dma_tools_fs.narrowing import fitting, neighbours
    from dma_tools_fs.selecting import select
    from dma_tools_fs.wording import Wording, parted

    key, text = subject_of(call), with_plain_exception(request)
    found, wording = _exception_in(text, request), parted(call.args[key], context)
    if not found or wording.spared or _takes_only_spare_copies(call.args[key], request, context):
        return None
    verb = (found["verb"] or call.tool).casefold()
    if call.tool != ("trash" if request.language.pattern("deleting").fullmatch(verb) else verb):
        return None  # "Don't move it, just delete it."
    selection, before = select(call.args[key], context), text[: found.start()]
    paths = selection.paths
    said = FILE_WORDS.pattern("next_file_order").split(found["spared"])[0]
    if request.earlier and FILE_WORDS.pattern("not_this_but_that").match(text):
        said = said.partition(",")[0]
    if before.strip()[-1:] in ("", ".", "?", "!") and _is_told_where(said, call, request):
        return None
    spared = ", ".join(path.name for path in listed_at(said, request) or ()) or said
    after = text[found.start("spared") + len(said) :]
    if selection.folder and not has_name(spared, selection.folder):
        wording = Wording(context.show(selection.folder), "*")
        paths = select(wording.path, context).paths
    elif len(paths) == 1 and (has_name(before, paths[0]) or _is_ordered_in(after, paths[0])):
        return None  # The one file was named in its own right.
    # "The newest" is that of the group, if the model chose one.
    among = [neighbours(paths), paths] if len(paths) > 1 else [neighbours(paths)]
    fit = {path for item in items_of(spared) for there in among for path in fitting(there, item, context)}
    if fit.issuperset(paths):
        group = _group_named(before, paths[0].parent, request)
        if not group:
            return Refuse(
                f"Nothing was changed: the model chose {spared}, which you left out. Name what to {call.tool}."
            )
        wording = Wording(context.show(paths[0].parent), group)
    elif fit.isdisjoint(paths) and (fit or not found["sure"]):
        return None
    call = call.with_args(**{key: str(attrs.evolve(wording, spared=spared))})
    return Amend(_without_unsaid_age(call, before, request), guessed=spared)


def _exception_in(text: str, request: Request) -> re.Match[str] | None:
    """Find the first exception that is one. "Keep a spare of it" and "but chuck this one" are orders."""
    pattern, position = request.language.pattern("exception"), 0
    orders = [found.span() for found in FILE_WORDS.pattern("no_exception").finditer(text)]
    while found := pattern.search(text, position):
        is_an_order = any(start < found.start("spared") <= end for start, end in orders)
        if not is_an_order:
            return found
        position = found.start("spared")
    return None


def _is_ordered_in(text: str, path: Path) -> bool:
    """Say whether a job that follows an exception names a file."""
    return any(has_name(job, path) for job in FILE_WORDS.pattern("next_file_order").split(text)[1:])


def _is_told_where(kept: str, call: Call, request: Request) -> bool:
    """Say whether what is to be kept ends with the call's own target, as in "keep the quote in House"."""
    places = request.language.pattern("destination").findall(kept)
    return bool(places) and places[-1].casefold() == Path(call.args.get("target", "")).name.casefold()


def limits_are_kept(call: Call, request: Request, context: Context) -> Amend | None:
    """Choose a group by the time, size or "both" that you gave ("from March", "over 1 GB"), where the model did not."""
    from dma_tools_fs.selecting import select
    from dma_tools_fs.wording import parted

    key, text = subject_of(call), _job_of(call, request)
    wording = parted(call.args[key], context)
    if request.was_typed(both := f"both {call.args[key]}") and not _selected(call.args[key], context):
        return Amend(call.with_args(**{key: both}))
    elsewhere = f"{Path(call.args.get('target', '')).name} {wording.path}"
    times = request.language.pattern("file_time").finditer(text)
    time = next((time[0] for time in times if not (time["when"] and time["when"] in elsewhere)), "")
    size = next((size[0] for size in request.language.pattern("file_size").finditer(text)), "")
    limited = attrs.evolve(wording, time=wording.time or time, size=wording.size or size)
    if limited == wording:
        return None
    selection = select(call.args[key], context)
    if not (selection.is_group or (selection.folder and not request.mentions("whole_folder"))):
        return None
    with contextlib.suppress(DmaError):
        if select(call.args[key], context, call.args.get("days", 0)).paths == select(str(limited), context).paths:
            return None
    call = call.with_args(**{key: str(limited)})
    return Amend(call.with_args(days=None) if time else _without_unsaid_age(call, text, request), guessed=time or size)


def one_copy_is_kept(call: Call, request: Request, context: Context) -> Amend | None:
    """Trash only the spare copies of the file that you describe, where you said to keep one."""
    if not FILE_WORDS.pattern("keeping_one").search(request.text) or _selected(call.args["path"], context):
        return None
    from dma_tools_fs.duplicates import duplicates

    offered = context.candidates(call.args["path"])
    groups = [group for group in duplicates(offered, context)[0] if offered[0] in group]
    copies = as_lines(groups[0][1:], context) if groups else ""
    return Amend(call.with_args(path=copies), guessed=copies) if copies else None


def _takes_only_spare_copies(text: str, request: Request, context: Context) -> bool:
    """Say whether "keep one" is met already: each chosen file has a twin beside it that stays."""
    selection = _selected(text, context) if FILE_WORDS.pattern("keeping_one").search(request.text) else None
    if not selection:
        return False
    from dma_tools_fs.duplicates import duplicates

    chosen = set(selection.paths)
    groups = duplicates(selection.paths[0].parent.iterdir(), context)[0]
    return chosen <= {path for group in groups if not chosen.issuperset(group) for path in group}


def extreme_is_kept(call: Call, request: Request, context: Context) -> Amend | None:
    """Take only "the newest" or "the three biggest", where the model chose them all or guessed a name."""
    if subject_of(call) not in call.args:
        return None
    key, text = subject_of(call), _job_of(call, request)
    found = request.language.pattern("extreme_files").search(text)
    if not found or call.args.get("by") or request.language.pattern("giving_a_reason").search(text[: found.start()]):
        return None
    if call.tool == "list_folder":
        return _search_for_the_one(call, found, request, context)
    from dma_tools_fs.wording import extreme_of, parted

    wording, extreme = parted(call.args[key], context), extreme_of(found)
    if set(words(found[0])[-1:]) & set(words(call.args.get("target", ""))):
        return None
    selection = _selected(call.args[key], context)
    if selection and not selection.is_group and was_typed_whole(selection.paths[0], request):
        return None
    if selection and (selection.is_group or selection.folder or wording.extreme):
        meant = attrs.evolve(wording, extreme=extreme)
    else:
        meant = attrs.evolve(_group_after(found, wording, request, context), extreme=extreme)
    chosen = _selected(str(meant), context)
    is_wrong_anyway = selection and call.tool not in _TAKING_ONE and (selection.is_group or selection.folder)
    if not (chosen or is_wrong_anyway) or (chosen and selection and chosen.paths == selection.paths):
        return None
    name = as_lines(chosen.paths, context) if chosen and call.tool in _TAKING_ONE else str(meant)
    call = _without_unsaid_age(call.with_args(**{key: name}), text.replace(found[0], ""), request)
    return Amend(call, guessed=name if call.tool != "copy" else "")


def _search_for_the_one(call: Call, extreme: re.Match[str], request: Request, context: Context) -> Amend | None:
    """Name "the biggest file" of a folder, and not all of them. The biggest "thing" may be a folder, so that stays."""
    after = request.language.pattern("noun_after").match(extreme.string, extreme.end())
    noun = after[0].strip() if after else ""
    if not (noun.casefold() == "file" or is_type(noun)) or is_plural(noun):
        return None
    if not context.path(call.args["path"]).is_dir():
        return None
    return Amend(Call("find_files", {"name": f"{extreme[0]} {noun}", "folder": call.args["path"]}))


def unfinished_were_meant(call: Call, request: Request, context: Context) -> Amend | None:
    """Take the unfinished downloads that you asked for, where the model chose other files."""
    from dma_tools_fs.wording import parted, place_in

    key, text = subject_of(call), _job_of(call, request)
    found = request.language.pattern("unfinished_downloads").search(text)
    if not found or means_unfinished(parted(call.args[key], context).name):
        return None
    name = "unfinished downloads"
    return Amend(call.with_args(**{key: os.path.join(place_in(text, context) or "Downloads", name)}), guessed=name)


def _selected(text: str, context: Context) -> "Selection | None":
    from dma_tools_fs.selecting import select

    try:
        return select(text, context)
    except DmaError:
        return None


def _job_of(call: Call, request: Request) -> str:
    """Give the words that choose a call's files: of several orders the ones that name them, without any exception."""
    text = without_exception(request)
    orders = request.language.pattern("next_order").split(text)
    jobs = [job for order in orders for job in FILE_WORDS.pattern("next_file_order").split(order)]
    name = {word.removesuffix("s") for word in stems(Path(call.args[subject_of(call)]).name)}
    return ", ".join(job for job in jobs if name & {word.removesuffix("s") for word in stems(job)}) or text


def _without_unsaid_age(call: Call, text: str, request: Request) -> Call:
    """Having no argument for an exception or a size, a model may put an age in its place."""
    return call if request.language.pattern("any_time").search(text) else call.with_args(days=None)


def _group_after(extreme: re.Match[str], wording: "Wording", request: Request, context: Context) -> "Wording":
    """Give the group that the user's words after "the newest" name."""
    from dma_tools_fs.wording import Wording, place_in

    after = request.language.pattern("noun_after").match(extreme.string, extreme.end())
    noun, place = after[0].strip() if after else "", place_in(extreme.string[extreme.end() :], context)
    if not place and is_any_file(noun) and request.listed:
        return Wording("", as_lines(list(request.listed), context))
    folder = context.path(wording.path).parent
    if not place and "/" in wording.path and folder.is_dir() and has_name(request.text, folder):
        place = context.show(folder)
    return Wording(place, noun or "files")


def _group_named(text: str, folder: Path, request: Request) -> str:
    """Give the pattern or the plural for the group that the words before an exception name, or "" if they name none."""
    said = [word for word in words(re.sub(r"\w\.\w+", "", text)) if word not in words(folder.name)]
    endings = {path.suffix[1:].casefold() for path in folder.iterdir() if path.suffix}
    for word in said:
        if word.removesuffix("s") in endings:
            return f"*.{word.removesuffix('s')}"
    kinds = Query.parse(" ".join(said)).kinds
    if kinds:
        return f"{kinds[0][0]}s"
    is_all = request.language.pattern("everything").search(text) or has_name(text, folder)
    return "*" if is_all else ""
