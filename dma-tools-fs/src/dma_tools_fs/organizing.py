"""copy, move and trash."""

import os
import re
from collections import Counter
from pathlib import Path

import attrs

from dma_core import Ambiguous, Context, DmaError, NotFound, Plan, Result
from dma_core.files import Change, Copy, Move, Trash
from dma_core.text import counted
from dma_tools_fs.arguments import CopyFiles, MoveFiles, TrashFiles
from dma_tools_fs.dating import own_date
from dma_tools_fs.duplicates import duplicates
from dma_tools_fs.kinds import of_kind
from dma_tools_fs.language import FILE_WORDS
from dma_tools_fs.placing import destinations, name_for_a_copy, new_names, renames_each, subfolder
from dma_tools_fs.receipts import named, observed, preview, telling_what_stays
from dma_tools_fs.selecting import select_to_change
from dma_tools_fs.selections import MOST_CHOICES
from dma_tools_fs.spelling import is_glob, last_name
from dma_tools_fs.whereabouts import describes_a_folder


def copy(args: CopyFiles, context: Context) -> Plan:
    try:
        return _copy_or_move(Copy, args.source, args.target, 0, context)
    except Ambiguous as tie:  # Between a file and its earlier copies there is nothing to choose.
        files = [context.path(value) for value in tie.options.values()]
        same, _ = duplicates(files, context)
        if isinstance(tie, NotFound) or not (
            same and len(same[0]) == len(files) < MOST_CHOICES and len({file.name for file in files}) == 1
        ):
            raise
        return _copy_or_move(Copy, str(same[0][0]), args.target, 0, context)


def move(args: MoveFiles, context: Context) -> Plan:
    if args.by:
        return _sort(args, args.by, context)
    if _is_word_for(FILE_WORDS.pattern("into_the_trash"), args.target, context):
        return attrs.evolve(trash(TrashFiles(args.source, args.days), context), guessed=True)
    return _copy_or_move(Move, args.source, args.target, args.days, context)


def trash(args: TrashFiles, context: Context) -> Plan:
    selection = select_to_change(args.path, context, args.days)
    if selection.doubt:
        raise NotFound(f"{selection.doubt} Nothing was changed. Name the files, or leave those words out.")
    paths = selection.paths
    receipt = f"Moved {named(paths, context)} to the trash."
    plan = Plan(
        preview("Move to the trash:", list(map(context.show, paths))),
        lambda: observed(not any(map(os.path.lexists, paths)), receipt),
        tuple(map(Trash, paths)),
        guessed=selection.guessed,
    )
    return telling_what_stays(plan, selection.unfinished, context, selection.secrets)


def _copy_or_move(kind: type[Copy | Move], source: str, target: str, days: int, context: Context) -> Plan:
    by_pattern = renames_each(target, context)
    selection = select_to_change(source, context, days, loose=by_pattern)
    pairs = new_names(selection.paths, source, target, context) if by_pattern else {}
    if by_pattern and not pairs and (selection.is_group or is_glob(target)):
        raise NotFound(f'Nothing was changed: "{target}" leaves every name as it is. If it is a folder, end it with /.')
    # Of the patterns, only the change of one ending for another is plain to foresee.
    swaps_an_ending = last_name(target).startswith("*.") and len({old.suffix.casefold() for old in pairs}) == 1
    is_unforeseen = selection.guessed or (bool(pairs) and not swaps_an_ending)
    if kind is Copy and _is_word_for(FILE_WORDS.pattern("just_a_copy"), target, context):
        pairs = {path: path for path in selection.paths}
    pairs = pairs or destinations(selection.paths, target, context, as_group=selection.is_group)
    if describes_a_folder(target, context):
        is_unforeseen = True
    if kind is Copy:
        pairs = {old: name_for_a_copy(old) if new == old else new for old, new in pairs.items()}
    plan = attrs.evolve(_transfer(kind, pairs, context), guessed=kind is Move and is_unforeseen)
    return telling_what_stays(
        attrs.evolve(plan, warning=selection.doubt), selection.unfinished, context, selection.secrets
    )


def _is_word_for(thing: re.Pattern[str], target: str, context: Context) -> bool:
    """Say whether a target is just a word such as "trash", and no folder of the user's has that name."""
    is_word = bool(thing.fullmatch(target.strip()))
    return (
        is_word and not os.path.lexists(context.path(target)) and not any(map(Path.is_dir, context.namesakes(target)))
    )


def _sort(args: MoveFiles, by: str, context: Context) -> Plan:
    selection, top = select_to_change(args.source, context, args.days, loose=True), context.path(args.target)
    if args.target == args.source and not top.exists():  # Words for the files, and no name for a new folder.
        top = Path(os.path.commonpath([path.parent for path in selection.paths]))
    if is_glob(args.target) and not top.exists():
        raise DmaError(f"Nothing was changed: {args.target} is a pattern, and no place. Name the folder to sort into.")
    pairs = {file: top / subfolder(file, by, context) / file.name for file in filter(os.path.isfile, selection.paths)}
    if not pairs:
        raise NotFound(f"There are no loose files in {args.source} to sort.")
    plan = _transfer(Move, pairs, context)
    counts = Counter(new.parent.name for new in pairs.values())
    folders = ", ".join(f"{name} ({count})" for name, count in sorted(counts.items()))
    receipt = f"Sorted {counted(len(pairs), 'file')} into folders in {context.show(top)}: {folders}{_replacing(pairs)}."
    undated = [] if by == "type" else [file for file in of_kind(list(pairs), "photos") if not own_date(file, context)]
    detail = f"{counted(len(undated), 'photo')} had no date inside, and went by the file's." if undated else ""
    sorting = attrs.evolve(
        plan,
        finish=lambda: observed(plan.finish().ok, receipt, detail),
        guessed=selection.guessed,
        warning=selection.doubt,
    )
    return telling_what_stays(sorting, selection.unfinished, context, selection.secrets)


def _transfer(kind: type[Copy | Move], pairs: dict[Path, Path], context: Context) -> Plan:
    changes: list[Change] = []
    arrivals = Counter(pairs.values())
    for old, new in pairs.items():
        real_old, real_new = _real_place(old), _real_place(new)
        if arrivals[new] > 1:
            raise DmaError(
                f"Nothing was changed: several files would become {context.show(new)}. Do them one at a time."
            )
        if new != old and new in pairs:
            raise DmaError(
                f"Nothing was changed: {old.name} would get the name that {context.show(new)} has now. "
                "Choose names that none of them has."
            )
        if real_new == real_old:
            raise DmaError(f"{context.show(old)} is there already. Give another name or folder.")
        if old.is_symlink() and real_new == Path(os.path.realpath(old)):
            raise DmaError(f"{context.show(old)} is a link to {context.show(new)}. Give another name or folder.")
        if new.is_relative_to(old) or real_new.is_relative_to(os.path.realpath(old) if kind is Copy else real_old):
            raise DmaError(f"{context.show(old)} cannot go inside itself. Choose another target.")
        if new.is_dir():
            raise DmaError(f"Nothing was changed: the folder {context.show(new)} exists already. Choose another name.")
        # What is in the way goes to the trash, so the policy asks, and nothing is lost.
        if os.path.lexists(new):
            changes.append(Trash(new))
        changes.append(kind(old, new))
    receipt = _receipt(kind, pairs, context)
    names = ([context.show(Path(path.name)) for path in pair] for pair in pairs.items())
    renames = [f"{old} → {new}" for old, new in names if old != new]
    detail = preview("The new names:", renames) if len(renames) > 1 else ""

    def finish() -> Result:
        left = any(map(os.path.lexists, pairs))
        return observed(all(map(os.path.lexists, pairs.values())) and left == (kind is Copy), receipt, detail)

    # What replaces a file comes first, so that the preview never leaves it out for a harmless line.
    lines = [
        f"{context.show(old)} → {context.show(new)}{' (replaces it)' if os.path.lexists(new) else ''}"
        for old, new in sorted(pairs.items(), key=lambda pair: not os.path.lexists(pair[1]))
    ]
    return Plan(preview("Copy:" if kind is Copy else "Move:", lines), finish, tuple(changes))


def _real_place(path: Path) -> Path:
    """Resolve the links among a path's folders. A final link is itself."""
    return Path(os.path.realpath(path.parent), path.name)


def _receipt(kind: type[Copy | Move], pairs: dict[Path, Path], context: Context) -> str:
    sources, targets = named(list(pairs), context), list(pairs.values())
    where = context.show(targets[0] if len(targets) == 1 else Path(os.path.commonpath(targets)))
    if kind is Copy:
        done = f"Copied {sources} to {where}"
    elif any(old.parent != new.parent for old, new in pairs.items()):
        done = f"Moved {sources} to {where}"
    else:
        done = f"Renamed {sources} {'in' if len(pairs) > 1 else 'to'} {where}"
    return f"{done}{_replacing(pairs)}."


def _replacing(pairs: dict[Path, Path]) -> str:
    """Word the end of a receipt for the files that are in the way."""
    count = sum(map(os.path.lexists, pairs.values()))
    return f", and put {counted(count, 'replaced file')} in the trash" if count else ""
