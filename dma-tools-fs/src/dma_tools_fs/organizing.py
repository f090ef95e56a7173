"""make_folder, copy, move, trash and undo."""

import os
from collections import Counter
from pathlib import Path
from typing import Literal

import attrs

from dma_core import Context, DmaError, Plan, Result
from dma_core.files import Change, Copy, MakeFolder, Move, Trash
from dma_core.text import counted
from dma_tools_fs.doubts import not_to_be_trashed, not_to_be_undone, unasked, unlimited
from dma_tools_fs.grounding import as_given, new_path
from dma_tools_fs.placing import destinations, subfolder
from dma_tools_fs.selecting import is_glob, loose_files, selected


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
    """Move or rename files, or sort them into subfolders."""

    source: str
    target: str
    days: int = 0
    by: Literal["type", "month", "year"] | None = None


@attrs.frozen
class TrashFiles:
    """Delete files."""

    path: str
    days: int = 0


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
    return _transfer(Copy, _pairs(args.source, args.target, 0, context), unasked(args.source, context), context)


def move(args: MoveFiles, context: Context) -> Plan:
    warning = unasked(args.source, context) or unlimited(args.days, args.source, context)
    if not args.by:
        return _transfer(Move, _pairs(args.source, args.target, args.days, context), warning, context)
    paths = selected(args.source, context, args.days)
    paths = loose_files(paths[0]) if len(paths) == 1 and paths[0].is_dir() and not is_glob(args.source) else paths
    if not (files := list(filter(os.path.isfile, paths))):
        raise DmaError(f"There are no loose files in {args.source} to sort.")
    top = context.path(as_given(args.target, context))
    pairs = {file: top / subfolder(file, args.by) / file.name for file in files}
    plan = _transfer(Move, pairs, warning, context)
    counts = Counter(new.parent.name for new in pairs.values())
    folders = ", ".join(f"{name} ({count})" for name, count in sorted(counts.items()))
    receipt = f"Sorted {counted(len(pairs), 'file')} into folders in {context.show(top)}: {folders}."
    return attrs.evolve(plan, finish=lambda: _observed(plan.finish().ok, receipt))


def trash(args: TrashFiles, context: Context) -> Plan:
    paths = selected(args.path, context, args.days)
    receipt = f"Moved {_named(paths, context)} to the trash."
    summary = "\n".join(["Move to the trash:", *map(context.show, paths)])
    named = context.path(args.path)
    found_by_glob = "/" not in args.path and paths[0].parent != named.parent
    by_description = found_by_glob if is_glob(args.path) else paths[0].name.casefold() != named.name.casefold()
    doubts = (
        "These files were chosen by a description." * by_description,
        unasked(args.path, context),
        unlimited(args.days, args.path, context),
        not_to_be_trashed(args.path, paths, context),
    )
    return Plan(
        summary,
        lambda: _observed(not any(map(os.path.lexists, paths)), receipt),
        tuple(map(Trash, paths)),
        warning=next(filter(None, doubts), ""),
    )


def undo(_args: Undo, context: Context) -> Plan:
    summary = f"Undo:\n{context.session.journal.preview()}"
    return Plan(summary, lambda: Result.done(context.session.undo()), warning=not_to_be_undone(context))


def _pairs(source: str, target: str, days: int, context: Context) -> dict[Path, Path]:
    several = bool(days) or (is_glob(source) and not os.path.lexists(context.path(source)))
    return destinations(selected(source, context, days), as_given(target, context), context, by_glob=several)


def _transfer(kind: type[Copy | Move], pairs: dict[Path, Path], warning: str, context: Context) -> Plan:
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
    return Plan("\n".join([f"{verb}:", *lines]), finish, tuple(changes), warning=warning)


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
