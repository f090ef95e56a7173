"""extract."""

import contextlib
import functools
import os
import shutil
from pathlib import Path, PurePosixPath

import attrs

from dma_core import Context, DmaError, Plan, Result
from dma_core.files import Build
from dma_core.text import ENGLISH, counted, size_text
from dma_tools_fs.archives import Member, free_name, members_of
from dma_tools_fs.arguments import Extract
from dma_tools_fs.language import FILE_WORDS
from dma_tools_fs.listing import within_room
from dma_tools_fs.placing import folder_named, with_its_place
from dma_tools_fs.receipts import observed, preview, telling_what_stays
from dma_tools_fs.selecting import select
from dma_tools_fs.spelling import ending_of, is_bare_target, is_glob, last_name

_Layout = dict[PurePosixPath, int]
"""The size of each file and folder that is to come out, by its name in the archive."""


@attrs.frozen
class _Unpacking:
    """One archive, as it was when it was checked."""

    archive: Path
    layout: _Layout
    files: list[PurePosixPath]
    odd: list[PurePosixPath]


def extract(args: Extract, context: Context) -> Plan:
    args = _with_its_target(args, context)
    selection = select(args.path, context, loose=True)
    archives = [path for path in selection.paths if ending_of(path)] if selection.is_group else selection.paths
    if not archives:
        raise DmaError(f"There is no zip or tar archive in {args.path}. List the folder to check.")
    unpackings = [_examined(path, context) for path in archives]
    folder = _folder(with_its_place(args.target, context), archives, context)
    _require_room(unpackings, folder or archives[0].parent)
    changes: dict[Path, Build] = {}
    for one in unpackings:
        place, inner = _place(one, folder, len(archives) == 1, context)
        if place in changes:
            raise DmaError(f"Nothing was changed: two archives would become {context.show(place)}. Do one at a time.")
        changes[place] = Build(place, functools.partial(_unpack, one, inner, context), (one.archive,))
    count = counted(sum(len(one.files) for one in unpackings), "file")
    what = context.show(archives[0]) if len(archives) == 1 else counted(len(archives), "archive")
    receipt = f"Unpacked {count} from {what} to {context.show(Path(os.path.commonpath(list(changes))))}."
    odd = [context.show(Path(name)) for one in unpackings for name in one.odd]
    detail = preview("Left out, as links or devices:", odd) if odd else ""
    has_git = any(".git" in name.parts for one in unpackings for name in one.files)
    plan = Plan(
        preview("Unpack:", [f"{context.show(c.sources[0])} → {context.show(c.path)}" for c in changes.values()]),
        lambda: observed(all(map(os.path.lexists, changes)), receipt, detail),
        tuple(changes.values()),
        warning="It holds a .git folder, which controls what runs later." if has_git else "",
    )
    return telling_what_stays(plan, selection.unfinished, context)


def archive_listing(path: Path, context: Context) -> Result:
    """Name what an archive holds. Its maker chose the names, so those in a download are foreign."""
    with members_of(path, context) as members:
        files = [member for member in members if member.kind == "file"]
    lines = [f"{context.show(Path(file.path))} ({size_text(file.size)})" for file in files[:50]]
    head = f"{context.show(path)} holds {counted(len(files), 'file')} ({size_text(sum(f.size for f in files))})"
    text = f"{head}:\n{within_room(lines, len(files))}" if files else f"{head}."
    return Result.shown(text, foreign=context.is_foreign(path))


def _with_its_target(args: Extract, context: Context) -> Extract:
    """Part "the maps zip into my hiking folder", if that is all in `path` and the folder exists."""
    said = FILE_WORDS.pattern("archive_with_its_place").fullmatch(args.path.strip())
    if not said or args.target or context.path(args.path).exists():
        return args
    place = folder_named(said["place"], context) or context.path(said["place"])
    return Extract(said["archive"], context.show(place)) if place.is_dir() else args


def _examined(path: Path, context: Context) -> _Unpacking:
    with members_of(path, context) as members:
        files, odd = ([member.path for member in members if member.kind == kind] for kind in ("file", "odd"))
        layout = _layout_of(members)
    if not files:
        raise DmaError(f"{context.show(path)} has no files in it{', only links or devices' if odd else ''}.")
    if not set(files).isdisjoint(parent for name in layout for parent in name.parents):
        raise DmaError(f"{context.show(path)} is damaged: a file and a folder in it have one name. Get a new copy.")
    return _Unpacking(path, layout, files, odd)


def _layout_of(members: list[Member]) -> _Layout:
    return {member.path: member.size for member in members if member.kind != "odd"}


def _folder(text: str, archives: list[Path], context: Context) -> Path | None:
    """Give the folder that a target names. A new one without a place is made beside the archive."""
    if not text.strip() or context.path(text) in archives or ENGLISH.pattern("same_place").fullmatch(text):
        return None
    path = context.path(text)
    if is_glob(text) and not path.exists():
        raise DmaError(f"Nothing was changed: {text} is a pattern, and no place. Name a folder.")
    if not path.is_dir() and is_bare_target(text):
        beside = archives[0].parent / last_name(text)
        path = beside if beside.is_dir() else folder_named(text, context) or beside
    if os.path.lexists(path) and not path.is_dir():
        raise DmaError(f"{context.show(path)} is a file, so nothing can go inside it. Choose another folder.")
    return path


def _place(one: _Unpacking, folder: Path | None, is_alone: bool, context: Context) -> tuple[Path, PurePosixPath]:
    """Choose the one new name that an archive becomes, and which part of it: so nothing is ever overwritten."""
    if folder and is_alone and not folder.exists():
        return folder, PurePosixPath()
    folder = folder or one.archive.parent
    top, *others = {name.parts[0] for name in one.layout}
    # What lies directly in the home, or is hidden, may be read by other programs.
    if not (others or top.startswith(".") or folder == context.home or os.path.lexists(folder / top)):
        return folder / top, PurePosixPath(top)
    ending = ending_of(one.archive) or one.archive.suffix
    stem = one.archive.name[: -len(ending) or None].lstrip(".") or "Archive"
    return free_name(folder, stem), PurePosixPath(
        top if not others and top == stem and PurePosixPath(top) not in one.files else ""
    )


def _require_room(unpackings: list[_Unpacking], folder: Path) -> None:
    needed = sum(size for one in unpackings for size in one.layout.values())
    free = shutil.disk_usage(next(filter(Path.exists, [folder, *folder.parents]))).free
    if needed > free:
        raise DmaError(
            f"That needs {size_text(needed)}, and the disk has {size_text(free)} free. Make some room first."
        )


def _unpack(one: _Unpacking, inner: PurePosixPath, context: Context, partial: Path) -> None:
    """Write only plain files and folders, under a name that is new. No link exists there that could lead out."""
    with members_of(one.archive, context) as members:
        if _layout_of(members) != one.layout:
            raise DmaError(f"{context.show(one.archive)} has changed meanwhile, so nothing was unpacked. Try again.")
        for member in members:
            if member.kind != "odd":
                path = partial / member.path.relative_to(inner)
                (path if member.kind == "folder" else path.parent).mkdir(parents=True, exist_ok=True)
                if member.kind == "file":
                    _write(member, path)


def _write(member: Member, path: Path) -> None:
    source = member.open()
    assert source
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
    mode = member.mode | 0o600 if member.mode else 0o666  # What was private stays so.
    with source, open(os.open(path, flags, mode), "wb") as file:
        shutil.copyfileobj(source, file)
    with contextlib.suppress(OverflowError, ValueError):  # An impossible date is no reason to fail.
        os.utime(path, (member.changed, member.changed))
