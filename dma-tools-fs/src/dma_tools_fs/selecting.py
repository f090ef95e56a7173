"""The files that a path argument means, for every tool that takes several."""

import fnmatch
import glob
import os
import re
import time
from pathlib import Path

import attrs

from dma_core import Ambiguous, Context, DmaError, FileMatch, NotFound
from dma_core.files import Query
from dma_core.text import ENGLISH
from dma_tools_fs.describing import described, of_its_kind
from dma_tools_fs.kinds import (
    holds_unfinished,
    is_plural,
    is_type,
    is_unfinished,
    means_unfinished,
)
from dma_tools_fs.narrowing import NoneFit, age_text, narrowed, of_age, some, with_a_count
from dma_tools_fs.selections import MOST_CHOICES, Selection, loose_files, may_be_several, place_of
from dma_tools_fs.spelling import is_bare, is_file_name, is_glob, literal_brackets
from dma_tools_fs.wording import Wording, parted, read_wording, very_named

_RANGE = re.compile(r"\[!?(?:\w-\w)+\]")
"""Brackets such as [0-9], which are taken for a class of characters if no name has them."""


def select(text: str, context: Context, days: int = 0, *, loose: bool = False, looking: bool = False) -> Selection:
    """Give what a text means, and with `days`, only what is that old. A group has no unfinished downloads.

    With any limit, or with `loose`, a folder stands for the files directly in it. For a tool that is only `looking`,
    a kind that has no place may lie in several folders.
    """
    wording = parted(text, context)
    start = _named(wording, text, context) or described(wording, text, context, looking)
    if isinstance(start, Path):
        return Selection([start], guessed=True)
    paths, is_group, what = start.paths, start.is_group, _what(wording, context)
    if start.folder and (loose or days or wording.narrows):
        paths, is_group = some(loose_files(start.folder), f"{what} has no loose files"), True
    unfinished = [] if means_unfinished(wording.name) or not is_group else _unfinished(paths, looking)
    paths = some(
        [path for path in paths if path not in unfinished], f"there are only unfinished downloads among {what}"
    )
    if days:
        paths = some(of_age(paths, days, context), f"none of {what} was{age_text(days)}")
    paths = narrowed(paths, wording, what, context)
    if wording.extreme or (is_group and not may_be_several(wording, text) and not (start.folder or days or loose)):
        is_group = bool(wording.extreme) and len(paths) > 1
        if not is_group and len(paths) > 1:
            return Selection([_just_named(text, paths, context)], guessed=True)
    if start.doubt and looking:
        context.caveat(start.doubt)
    left_out = [] if wording.size or wording.extreme else unfinished
    return Selection(paths, is_group, start.guessed or wording.narrows, left_out, doubt=start.doubt)


def select_to_change(text: str, context: Context, days: int = 0, *, loose: bool = False) -> Selection:
    """Do as `select` does, but leave a group's secrets out, for each of which the policy would refuse all of it."""
    selection = select(text, context, days, loose=loose)
    barred = {path for path in selection.paths if not (path.is_symlink() or context.may_read(path))}
    secrets = sorted(path for path in barred if context.may_read(path.parent))
    rest = [path for path in selection.paths if path not in secrets]
    return attrs.evolve(selection, paths=rest, secrets=secrets) if rest else selection


def _unfinished(paths: list[Path], looking: bool) -> list[Path]:
    """Give the unfinished downloads, and for a change also the folders that hold one, as a torrent's does."""
    return [path for path in paths if is_unfinished(path) or (not looking and holds_unfinished(path))]


def select_to_read(text: str, context: Context) -> Selection:
    """Do as `select` does, for a tool that only looks. It may also take the only name that has a text's words."""
    wording = parted(text, context)
    try:
        return select(text if with_a_count(wording) == wording else str(with_a_count(wording)), context, looking=True)
    except NotFound as error:
        if isinstance(error, NoneFit) or is_glob(text) or wording.narrows:
            raise
    except Ambiguous:
        if wording.narrows or wording.place or is_plural(wording.name) or is_type(wording.name):
            raise
    return Selection([context.locate(text)], guessed=True)


def offered_files(description: str, context: Context) -> list[FileMatch]:
    """Offer "the newest PDF in Downloads" to the tools that take one file. Names alone decide, so it is certain."""
    if not ENGLISH.pattern("extreme_files").search(description):
        return []
    try:
        wording = read_wording(description, context)
        if not wording.place and os.path.isdir(context.path(wording.name)):
            wording = attrs.evolve(wording, place=wording.name, name="")
        if not (wording.extreme and (wording.place or is_type(wording.name))):
            return []
        paths = matching(wording.path, context) if is_glob(wording.name) else of_its_kind(wording, context)
        finished = [path for path in paths if not is_unfinished(path)]
        return [FileMatch(path, 1) for path in narrowed(finished, wording, description, context)]
    except DmaError:
        return []


def matching(text: str, context: Context) -> list[Path]:
    """Give what a glob matches. One with a word and no folder also counts if just one folder has matches."""
    path = context.path(text)
    pattern = literal_brackets(path.name.casefold())
    if path.parent.is_dir():
        folders = [path.parent]
    else:
        folders = sorted(map(Path, glob.glob(literal_brackets(str(path.parent)), recursive=True)))
    entries = [entry for folder in folders if folder.is_dir() for entry in sorted(folder.iterdir())]
    entries = [entry for entry in entries if entry.name[0] != "." or pattern[0] == "."]
    matches = [entry for entry in entries if fnmatch.fnmatchcase(entry.name.casefold(), pattern)]
    if not matches and _RANGE.search(path.name):
        matches = [entry for entry in entries if fnmatch.fnmatchcase(entry.name.casefold(), path.name.casefold())]
    if not matches and re.search(r"\{.*\}|\*\..*\*\.", path.name):  # Braces, or a list of endings.
        query = Query.parse(literal_brackets(path.name))
        matches = [entry for entry in entries if query.glob and query.score(entry.name)]
    if not matches and "/" not in text and re.search(r"\w{3}", path.stem):
        found = sorted(context.candidates(text))
        if len({file.parent for file in found}) == 1:
            matches = [file for file in found if fnmatch.fnmatchcase(file.name.casefold(), pattern)]
    return _outermost([match for match in matches if match.name == path.name] or matches)


def _outermost(paths: list[Path]) -> list[Path]:
    """Give each path once, and none that lies in another of them."""
    chosen = set(paths)
    return [path for path in dict.fromkeys(paths) if chosen.isdisjoint(path.parents)]


def _named(wording: Wording, text: str, context: Context) -> Selection | None:
    """Give what a path, a glob or several lines name, or the only thing of that name. None if it is a description."""
    path = context.path(wording.path)
    was_tidied = wording.path != text.strip() and not (is_file_name(path.name) or wording.narrows)
    if was_tidied and not wording.place and is_plural(wording.name) and not is_glob(wording.name):
        return None  # "All my photos" may be more than the folder of that name.
    if os.path.lexists(path):
        return Selection([path], guessed=was_tidied)
    if "\n" in wording.name:
        lines = [select(line, context) for line in wording.name.split("\n") if line.strip()]
        paths = _outermost([path for line in lines for path in line.paths])
        doubt = " ".join(line.doubt for line in lines if line.doubt)
        return Selection(paths, is_group=True, guessed=any(line.guessed for line in lines), doubt=doubt)
    if is_glob(wording.name):
        matches = matching(wording.path, context)
        if not matches:
            said = f"Nothing matches {context.show(path)}, so nothing was changed. List the folder to check."
            raise NoneFit(f"nothing matches {context.show(path)}", said)
        return Selection(matches, is_group=True, guessed=was_tidied or _lie_elsewhere(matches, wording, context))
    same = very_named(wording.path, context) if is_bare(wording.path) else []
    if len(same) == 1:
        return Selection(same, guessed=was_tidied)
    if wording.extreme and same:
        return Selection(same, is_group=True)
    placed = context.described(text) if is_file_name(wording.name) and " " in wording.name and not same else None
    if placed and placed.name.casefold() in text.casefold():
        return Selection([placed], guessed=True)
    if same or is_file_name(wording.name):
        raise context.not_found(text, same or context.candidates(wording.path))
    return None


def _lie_elsewhere(matches: list[Path], wording: Wording, context: Context) -> bool:
    return is_bare(wording.path) and matches[0].parent != context.path(wording.path).parent


def _just_named(text: str, paths: list[Path], context: Context) -> Path:
    """Of several that "the zip" fits, give the one that the last result named, or else ask."""
    last = context.last_result()
    named = [path for path in paths if last and re.search(rf"{re.escape(context.show(path))}(?![\w/]|\.\w)", last.text)]
    if len(named) != 1:
        raise _which_file(text, paths, context)
    return named[0]


def _which_file(text: str, paths: list[Path], context: Context) -> Ambiguous:
    newest = sorted(paths, key=lambda path: -path.lstat().st_mtime)[:MOST_CHOICES]
    dates = {context.show(path): time.strftime("%Y-%m-%d", time.localtime(path.lstat().st_mtime)) for path in newest}
    count = f", of {len(paths)}" if len(paths) > len(newest) else ""
    options = {label: label for label in dates}
    return Ambiguous(f"{text} could be{count}:", text, options, dates=dates if len(set(dates.values())) > 1 else None)


def _what(wording: Wording, context: Context) -> str:
    """Name what a wording starts from, for a failure."""
    if is_glob(wording.name) or os.path.lexists(context.path(wording.path)):
        return context.show(context.path(wording.path))
    if wording.place:
        return f"the {wording.name} in {place_of(wording, context)}"
    return "those" if "\n" in wording.name else wording.name
