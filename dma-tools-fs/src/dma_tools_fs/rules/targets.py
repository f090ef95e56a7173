"""Settle what the target of a move or a copy is. A bare word can be a new name or a folder."""

import contextlib
import os
import re
from pathlib import Path

from dma_core import Amend, Call, Context, DmaError, Refuse, Request
from dma_tools_fs.language import FILE_WORDS
from dma_tools_fs.rules.names import has_invented_home, subject_of
from dma_tools_fs.spelling import has_ending, is_bare, is_bare_target, is_glob, last_name


def new_names_as_said(call: Call, request: Request, context: Context) -> Amend | Refuse | None:
    """Rename a group as your words say ("spaces to underscores"), and by no pattern unless you spoke of names."""
    from dma_tools_fs.placing import new_names, renames_each
    from dma_tools_fs.renaming import phrases_in
    from dma_tools_fs.selecting import select

    source, target = call.args[subject_of(call)], call.args.get("target", "")
    name = last_name(target)
    if not request.mentions("about_names"):
        if target and renames_each(target, context) and not (name.startswith("*.") or request.was_typed(name)):
            return Refuse(f"Nothing was changed: {name} is a pattern, and no place. Name the folder or the new name.")
        return None
    selection = select(source, context)
    if not (selection.is_group or selection.folder) or ("*" in name and request.was_typed(name)):
        return None
    if selection.folder and not request.mentions("names_of_several"):  # It is the folder that gets a new name.
        return None
    files = select(source, context, loose=True).paths
    for phrase in phrases_in(request.text):
        with contextlib.suppress(DmaError):
            if new_names(files, source, phrase, context):
                return Amend(Call("move", {"source": source, "target": phrase}), guessed=phrase)
    return None


def names_lose_a_part(call: Call, request: Request, context: Context) -> Amend | Refuse | None:
    """Rename, where you said to remove something from the names and the model would trash the files."""
    found = request.language.pattern("from_the_names").search(request.text)
    if not found:
        return None
    from dma_tools_fs.wording import place_in

    source = call.args["path"]
    if not (is_glob(source) or os.path.lexists(context.path(source))):
        source = place_in(request.text, context)
    if not source:
        return Refuse("Nothing was changed. Say in which folder the names are to change.")
    return Amend(Call("move", {"source": source, "target": f"remove {found['old']}"}), guessed=source)


def target_is_a_name(call: Call, request: Request, context: Context) -> Amend | None:
    """Take the target as the file's new name, where you said to rename it and a folder would be assumed."""
    source, text = _only_file(call, context), call.args["target"]
    if not source or not _renames(text, request, context) or text.strip().endswith("/") or "*" in text:
        return None
    from dma_tools_fs.placing import renamed, renames_each

    if renames_each(text, context):
        return None
    if _is_left_to_the_tool(text, context):
        return Amend(call.with_args(target=context.show(renamed(source, text)))) if call.tool == "move" else None
    target, name = context.path(text), last_name(text)
    if target.is_dir() and target.name == name:
        return None  # A folder has this very name.
    new = renamed(source, name) if is_bare_target(text) else target.with_name(renamed(source, name).name)
    return _to(context.show(new), source, call, context)


def target_is_a_folder(call: Call, request: Request, context: Context) -> Amend | None:
    """Take the target as a folder where you said "into" or "folder": a new one if you ask for that, else yours."""
    from dma_tools_fs.placing import folder_named, renames_each
    from dma_tools_fs.selecting import select

    text = call.args["target"]
    target, sources = context.path(text), select(call.args["source"], context, call.args.get("days", 0)).paths
    if has_ending(target.name) or target.is_dir() or "*" in text or call.args.get("by"):
        return None
    if _is_left_to_the_tool(text, context):
        return None
    if not sources[0].is_file() and not _follows_a_preposition(text, request):  # A folder may be getting a new name.
        return None
    if renames_each(text, context) or (_renames(text, request, context) and len(sources) == 1):
        return None
    unplaced = is_bare(text) or has_invented_home(text, request, context)
    elsewhere = folder_named(text, context) if unplaced else None
    if elsewhere and not request.mentions("creating"):
        return _to(f"{context.show(elsewhere)}/", sources[0], call, context)
    if not sources[0].is_file() or (is_bare_target(text) and (sources[0].parent / last_name(text)).is_dir()):
        return None
    if _gathers(text, request) or (elsewhere and len(sources) > 1):
        return _to(f"{context.show(target)}/", sources[0], call, context)
    return None


def _is_left_to_the_tool(target: str, context: Context) -> bool:
    """Say whether a target is words that the tool reads, such as "next to the lease" or "the trash"."""
    from dma_tools_fs.whereabouts import describes_a_folder

    patterns = (FILE_WORDS.pattern("just_a_copy"), FILE_WORDS.pattern("into_the_trash"))
    return describes_a_folder(target, context) or any(pattern.fullmatch(target.strip()) for pattern in patterns)


def _follows_a_preposition(target: str, request: Request) -> bool:
    return bool(
        re.search(rf"(?i){FILE_WORDS.pattern('going_inside').pattern}{re.escape(last_name(target))}", request.text)
    )


def _gathers(target: str, request: Request) -> bool:
    """Say whether the user spoke of a folder, other than in a job before "call it lullaby"."""
    naming = re.search(rf"(?i){FILE_WORDS.pattern('calling_it').pattern}{re.escape(last_name(target))}", request.text)
    if naming and not FILE_WORDS.pattern("a_new_folder").search(request.text):
        return False
    return request.mentions("gathering")


def _renames(target: str, request: Request, context: Context) -> bool:
    """Say whether the user said to rename. For an existing folder, that must be in the job which names it."""
    job = request.text
    if context.path(target).is_dir():
        jobs = request.language.pattern("job_end").split(request.text)
        job = next((job for job in reversed(jobs) if last_name(target).casefold() in job.casefold()), job)
    return bool(request.language.pattern("renaming").search(job))


def _only_file(call: Call, context: Context) -> Path | None:
    if call.args.get("by") or call.args.get("days"):
        return None
    from dma_tools_fs.selecting import select

    selection = select(call.args["source"], context)
    return selection.paths[0] if not selection.is_group and selection.paths[0].is_file() else None


def _to(target: str, source: Path, call: Call, context: Context) -> Amend | None:
    """Amend the target, unless the file would end up there anyway."""
    from dma_tools_fs.placing import destinations
    from dma_tools_fs.selecting import select

    as_group = select(call.args["source"], context).is_group
    before, after = (destinations([source], text, context, as_group=as_group) for text in (call.args["target"], target))
    return None if before == after else Amend(call.with_args(target=target))
