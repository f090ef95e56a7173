"""Where the files of a move or a copy go."""

import itertools
import os
from collections import Counter
from pathlib import Path

from dma_core import Context, DmaError
from dma_core.files import Query
from dma_tools_fs.dating import date_of
from dma_tools_fs.renaming import by_pattern, by_phrase, is_pattern, is_phrase, own_ending
from dma_tools_fs.spelling import has_ending, is_bare, is_bare_target, last_name
from dma_tools_fs.translating import folder_in_english
from dma_tools_fs.whereabouts import described_places, describes_a_folder
from dma_tools_fs.wording import parted

_TYPES = ("Images", "Videos", "Audio", "Documents", "Spreadsheets", "Presentations", "Archives", "Installers", "Ebooks")


def subfolder(file: Path, by: str, context: Context) -> str:
    """Name the folder that a file is sorted into."""
    if by != "type":
        return date_of(file, context).strftime("%Y" if by == "year" else "%Y-%m")
    return next((name for name in _TYPES if file.name.lower().endswith(Query.parse(name).kinds[0][1])), "Other")


def renamed(source: Path, name: str) -> Path:
    """Give a file's place under a new name: beside the old one, and with its ending."""
    return source.with_name(name if has_ending(name) else name + own_ending(source))


def name_for_a_copy(source: Path) -> Path:
    """Give a free name beside a file, such as "plan (copy).txt"."""
    ending = own_ending(source)
    marks = itertools.chain(["copy"], (f"copy {number}" for number in itertools.count(2)))
    names = (source.with_name(f"{source.name.removesuffix(ending)} ({mark}){ending}") for mark in marks)
    return next(name for name in names if not os.path.lexists(name))


def folder_named(text: str, context: Context) -> Path | None:
    """Give the only folder in the home with this name, if the text names nothing where it stands."""
    if os.path.lexists(context.path(text)):
        return None
    folders = [path for path in context.namesakes(text) if path.is_dir()]
    if not folders and " " in text and (usual := folder_in_english(text)):
        folders = list(filter(Path.is_dir, [context.path(f"~/{usual}")]))
    return folders[0] if len(folders) == 1 else None


def with_its_place(text: str, context: Context) -> str:
    """Write a target such as "a.zip on the Desktop" as a path."""
    wording = parted(text, context) if " " in text.strip() and not text.strip().endswith("/") else None
    is_placed = wording and wording.place and not (wording.narrows or text.startswith(wording.place))
    return text if not (wording and is_placed) else wording.place if wording.name == "files" else wording.path


def renames_each(target: str, context: Context) -> bool:
    """Say whether a target gives each file a name of its own, by a pattern or by words."""
    if os.path.lexists(context.path(target)):
        return False
    return is_pattern(last_name(target)) or (is_phrase(target) and not folder_named(target, context))


def new_names(sources: list[Path], source: str, target: str, context: Context) -> dict[Path, Path]:
    """Give the new place of each source whose name or folder such a target changes."""
    if is_phrase(target):
        names, folder = by_phrase(sources, target, context), None
    else:
        names = by_pattern(sources, last_name(parted(source, context).path), last_name(target), context)
        folder = None if is_bare_target(target) else context.path(target).parent
    for old, name in names.items():
        if "/" in name or not name.strip(". ") or (name[0] == "." and old.name[0] != "."):
            raise DmaError(f'Nothing was changed: {old.name} would become "{name}", which is no name to find it by.')
    places = {old: (folder or old.parent) / name for old, name in names.items()}
    arrivals = Counter(places.values())  # One that keeps its name stays in if another wants it, and is then reported.
    return {old: new for old, new in places.items() if new != old or arrivals[new] > 1}


def destinations(sources: list[Path], text: str, context: Context, *, as_group: bool) -> dict[Path, Path]:
    """Give each source's new place. A bare word is a folder if there is one of that name, and else a new name."""
    if describes_a_folder(text, context):
        return described_places(text, sources, context)
    target, first, name, bare = context.path(text), sources[0], last_name(text), is_bare_target(text)
    if name != "*" and target == first and name != first.name:  # Only the letter case changes.
        return {first: first.with_name(name)}
    target = target.parent if name == "*" else _existing_folder(text, first, context) or target
    if target.is_dir():
        return {old: target / old.name for old in sources if old != target or len(sources) == 1}
    marked_as_folder = text.strip().endswith("/") or name == "*"
    if len(sources) > 1 and (has_ending(name) or target.exists()) and not marked_as_folder:
        raise DmaError(
            f"Nothing was changed: {len(sources)} files cannot all become {target.name}. Name a folder instead."
        )
    loses_ending = not bare and own_ending(first) and not _is_name_of_a_file(name)
    if len(sources) > 1 or marked_as_folder or (not has_ending(name) and (as_group or loses_ending)):
        return {old: target / old.name for old in sources}
    return {first: renamed(first, name) if bare else target}


def _existing_folder(text: str, first: Path, context: Context) -> Path | None:
    """Find a folder that was named without its place: beside the source, or anywhere in the home."""
    target, beside = context.path(text), first.parent / last_name(text)
    if not target.is_dir() and is_bare_target(text) and beside.is_dir():
        return beside
    if first.is_file() and is_bare(text) and not has_ending(target.name):
        return folder_named(text, context)
    return None


def _is_name_of_a_file(name: str) -> bool:
    """Say whether a name without an ending is still a file's, as README and Makefile are."""
    return name.isupper() or name.endswith("file")
