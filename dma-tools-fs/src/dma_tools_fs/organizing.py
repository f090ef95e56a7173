"""make_folder, copy, move, trash and undo."""

import fnmatch
import glob
import os
import re
from collections import Counter
from pathlib import Path

import attrs

from dma_core import Context, DmaError, Plan, Result
from dma_core.files import Change, Copy, MakeFolder, Move, Query, Trash
from dma_core.text import counted
from dma_tools_fs.grounding import clause_with, existing_folder, is_unplaced, new_path, spoken_file, unasked

_RENAMING = re.compile(r"\brenam", re.IGNORECASE)
_CREATING = re.compile(r"\b(?:new|make|create|called|named)\b", re.IGNORECASE)
_GATHERING = re.compile(r"\b(?:into|folder|directory)\b", re.IGNORECASE)


@attrs.frozen
class NewFolder:
    """Create a folder."""

    path: str


@attrs.frozen
class CopyFiles:
    """Copy or back up files."""

    source: str
    target: str


@attrs.frozen
class MoveFiles:
    """Move or rename files."""

    source: str
    target: str


@attrs.frozen
class TrashFiles:
    """Delete files."""

    path: str


@attrs.frozen
class Undo:
    """Revert the last change."""


def make_folder(args: NewFolder, context: Context) -> Plan | Result:
    path = new_path(args.path, context)
    name = context.show(path)
    if path.is_dir():
        return Result.shown(f"The folder {name} exists already.")
    if os.path.lexists(path):
        raise DmaError(f"{name} is a file. Choose another name for the folder.")
    return Plan(
        f"Create the folder {name}",
        lambda: _observed(path.is_dir(), f"Created the folder {name}."),
        (MakeFolder(path),),
        warning=unasked(args.path, context),
    )


def copy(args: CopyFiles, context: Context) -> Plan:
    return _transfer(Copy, args.source, args.target, context)


def move(args: MoveFiles, context: Context) -> Plan:
    return _transfer(Move, args.source, args.target, context)


def trash(args: TrashFiles, context: Context) -> Plan:
    paths = _sources(args.path, context)
    receipt = f"Moved {_named(paths, context)} to the trash."
    summary = "\n".join(["Move to the trash:", *map(context.show, paths)])
    named = context.path(args.path)
    found_by_glob = "/" not in args.path and paths[0].parent != named.parent
    by_description = found_by_glob if _is_glob(args.path) else paths[0].name.casefold() != named.name.casefold()
    return Plan(
        summary,
        lambda: _observed(not any(map(os.path.lexists, paths)), receipt),
        tuple(map(Trash, paths)),
        warning="These files were chosen by a description." if by_description else unasked(args.path, context),
    )


def undo(_args: Undo, context: Context) -> Plan:
    return Plan(f"Undo:\n{context.session.journal.preview()}", lambda: Result.done(context.session.undo()))


def _transfer(kind: type[Copy | Move], source: str, target: str, context: Context) -> Plan:
    sources = _sources(source, context)
    pairs = _destinations(
        sources, target, context, by_glob=not os.path.lexists(context.path(source)) and _is_glob(source)
    )
    changes: list[Change] = []
    arrivals = Counter(pairs.values())
    for old, new in pairs.items():
        if new == old:
            raise DmaError(f"{context.show(old)} is there already. Give another name or folder.")
        if new.is_relative_to(old):
            raise DmaError(f"{context.show(old)} cannot go inside itself. Choose another target.")
        if arrivals[new] > 1 or new in pairs:
            raise DmaError(
                f"Nothing was changed: several files would become {context.show(new)}. Do them one at a time."
            )
        if new.is_dir():
            raise DmaError(f"Nothing was changed: the folder {context.show(new)} exists already. Choose another name.")
        # What is in the way goes to the trash, so the policy asks, and nothing is lost.
        changes += [*([Trash(new)] if os.path.lexists(new) else []), kind(old, new)]
    sources, targets = list(pairs), list(pairs.values())
    where = context.show(targets[0] if len(targets) == 1 else Path(os.path.commonpath(targets)))
    verb, past = ("Copy", "Copied") if kind is Copy else ("Move", "Moved")
    past = "Renamed" if kind is Move and all(old.parent == new.parent for old, new in pairs.items()) else past
    replaced = len(changes) - len(pairs)
    receipt = f"{past} {_named(sources, context)} {'in' if past == 'Renamed' and len(pairs) > 1 else 'to'} {where}"
    receipt += f", and put {counted(replaced, 'older file')} in the trash." if replaced else "."

    def finish() -> Result:
        left = any(map(os.path.lexists, sources))
        return _observed(all(map(os.path.lexists, targets)) and left == (kind is Copy), receipt)

    lines = [
        f"{context.show(old)} → {context.show(new)}{' (replaces it)' * os.path.lexists(new)}"
        for old, new in pairs.items()
    ]
    return Plan("\n".join([f"{verb}:", *lines]), finish, tuple(changes), warning=unasked(source, context))


def _sources(text: str, context: Context) -> list[Path]:
    """Give what a path or glob names exactly, or the only file with that very name. Never a merely similar one."""
    path = context.path(text)
    if os.path.lexists(path):
        return [path]
    if _is_glob(text):
        # Brackets in a folder's name are far more common than a class of characters there.
        parents = glob.glob(str(path.parent).replace("[", "[[]"), recursive=True)
        folders = [path.parent] if path.parent.is_dir() else sorted(map(Path, parents))
        pattern = path.name.casefold()
        matches = [
            entry
            for folder in folders
            if folder.is_dir()
            for entry in sorted(folder.iterdir())
            if fnmatch.fnmatchcase(entry.name.casefold(), pattern) and (entry.name[0] != "." or pattern[0] == ".")
        ]
        if not matches and "/" not in text and re.search(r"\w{3}", path.stem):  # A subject, and no folder.
            found = sorted(context.candidates(text))
            matches = found if len({file.parent for file in found}) == 1 else []
            matches = [file for file in matches if fnmatch.fnmatchcase(file.name.casefold(), pattern)]
        if not matches:
            raise DmaError(f"Nothing matches {context.show(path)}, so nothing was changed. List the folder to check.")
        chosen = set(matches)
        return [match for match in matches if chosen.isdisjoint(match.parents)]
    namesakes = context.namesakes(text) if is_unplaced(text, context) else []
    same = [found for found in namesakes if found.name.casefold() == path.name.casefold()]
    if len(same) == 1:
        return same
    if not same and (group := _group(path, text)):
        return group
    if not same and (spoken := spoken_file(text, context)):
        return [spoken]
    raise context.not_found(text)


def _group(path: Path, text: str) -> list[Path]:
    """Give the files that a plural stands for in a named folder, as in "Desktop/screenshots"."""
    if "/" not in text.strip("~/") or not re.fullmatch(r"[^.]{2,}[^s]s", path.name) or not path.parent.is_dir():
        return []
    query = Query.parse(path.name)
    return [
        file
        for file in sorted(path.parent.iterdir())
        if file.is_file() and file.name[0] != "." and query.score(file.name)
    ]


def _destinations(sources: list[Path], text: str, context: Context, *, by_glob: bool) -> dict[Path, Path]:
    target, first = context.path(text), sources[0]
    name = text.strip().strip("\"'").rstrip("/").rpartition("/")[2]
    bare = "/" not in text.strip().rstrip("/") and not text.strip().startswith("~")
    if name.startswith("*."):  # "*.jpeg" to "*.jpg"
        return {old: (old.parent if bare else target.parent) / (old.stem + name[1:]) for old in sources}
    if name == "*":
        target = target.parent
    elif target == first and name != first.name:  # Only the letter case changes.
        return {first: first.with_name(name)}
    # A bare word can be a new name or a folder, and only the request tells which.
    job = clause_with(name, context.request) if target.is_dir() else context.request
    renames = bare and len(sources) == 1 and bool(_RENAMING.search(job))
    gathers = first.is_file() and not (renames or target.suffix) and bool(_GATHERING.search(context.request))
    as_folder = text.strip().endswith("/") or name == "*" or gathers
    if not target.is_dir() and bare and (first.parent / name).is_dir():
        target = first.parent / name
    elif first.is_file() and not (renames or target.suffix or _CREATING.search(context.request)):
        target = existing_folder(text, context) or target
    if target.is_dir() and not (renames and first.is_file() and target.name != name):
        return {old: target / old.name for old in sources if old != target or len(sources) == 1}
    if len(sources) > 1 and (target.suffix[1:].isalpha() or target.exists()) and not as_folder:
        raise DmaError(
            f"Nothing was changed: {len(sources)} files cannot all become {target.name}. Name a folder instead."
        )
    if (
        len(sources) > 1
        or as_folder
        or (by_glob and not target.suffix)
        or (not bare and first.suffix and not target.suffix and not _is_file_name(name, context))
    ):
        return {old: target / old.name for old in sources}
    if bare:  # A new name stays beside the old one, and keeps its ending.
        return {first: first.with_name(name + first.suffix * (first.is_file() and "." not in name))}
    return {first: target}


def _is_file_name(name: str, context: Context) -> bool:
    """Say whether a name without an ending is still a file's, as README and Makefile are."""
    return name.isupper() or name.endswith("file") or bool(_RENAMING.search(context.request))


def _is_glob(text: str) -> bool:
    return any(mark in text for mark in "*?")


def _named(paths: list[Path], context: Context) -> str:
    if len(paths) == 1:
        return context.show(paths[0])
    return counted(len(paths), "item" if any(path.is_dir() for path in paths) else "file")


def _observed(as_planned: bool, receipt: str) -> Result:
    return (
        Result.done(receipt)
        if as_planned
        else Result.error("Another program changed the files meanwhile. List the folder to check.")
    )
