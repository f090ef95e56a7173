"""count_in."""

import contextlib
import os
import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from dma_core import Context, DmaError, Result
from dma_core.files import Reader, text_lines
from dma_core.text import counted, size_text
from dma_tools_fs.arguments import CountIn
from dma_tools_fs.listing import within_room
from dma_tools_fs.narrowing import NoneFit
from dma_tools_fs.selecting import select_to_read
from dma_tools_fs.selections import Selection
from dma_tools_fs.walking import files_under

SECONDS = 20
_UNITS = ("words", "lines", "characters")


def count_in(args: CountIn, context: Context) -> Result:
    try:
        selection = select_to_read(args.path, context)
    except NoneFit as error:
        return Result.nothing(error.reason)
    if not (selection.is_group or selection.folder):
        path = selection.paths[0]
        with Reader(context.environ) as reader:
            counts, caveat = _counts_of(path, reader, context)
        units = [args.what] if args.what in _UNITS else _UNITS
        return Result.shown(f"{context.show(path)} has {_worded(counts, *units)}. {caveat}".strip())
    if args.what in _UNITS:
        return _text_of_many(selection, args.what, context)
    return _files_in(selection.folder, context) if selection.folder else _files_of(selection, args.path, context)


def _counts_of(path: Path, reader: Reader, context: Context) -> tuple[Counter[str], str]:
    """Count as `wc` does, but a last line counts without its line end, and line ends are no characters."""
    deadline = time.monotonic() + SECONDS
    with context.open(path) as file:
        document = reader.read(file, path)
        as_written = text_lines(file, path) if document.kind in ("text", "html") else None
        if as_written and document.kind == "text":
            counts = _tally(as_written, deadline)
        else:
            counts = _tally((f"{line}\n" for line in document.lines), deadline)
            if as_written:  # A page has the words that it shows, and the lines that an editor shows.
                counts["lines"] = _tally(as_written, deadline)["lines"]
    is_cut = time.monotonic() > deadline
    return counts, f"Counting stopped after {SECONDS} seconds, so there may be more." if is_cut else document.left_out


def _tally(pieces: Iterable[str], deadline: float) -> Counter[str]:
    """Count a text that comes a line at a time, and a very long line in several pieces."""
    counts, last = Counter[str](), "\n"
    for piece in filter(None, pieces):
        counts["lines"] += last == "\n"
        counts["words"] += len(piece.split()) - (not last.isspace() and not piece[0].isspace())
        counts["characters"] += len(piece.removesuffix("\n"))
        last = piece[-1]
        if time.monotonic() > deadline:
            break
    return counts


def _worded(counts: Counter[str], *units: str) -> str:
    return ", ".join(counted(counts[unit], unit.removesuffix("s")) for unit in units)


def _text_of_many(selection: Selection, unit: str, context: Context) -> Result:
    files, complete = _files_among(selection.paths)
    each: dict[Path, int] = {}
    deadline = time.monotonic() + SECONDS
    with Reader(context.environ) as reader:
        for file in files:
            if time.monotonic() > deadline:
                complete = False
                break
            with contextlib.suppress(DmaError, OSError):
                counts, caveat = _counts_of(file, reader, context)
                each[file], complete = counts[unit], complete and not caveat
    total = counted(sum(each.values()), unit.removesuffix("s"))
    head = f"{total if complete else f'At least {total}'} in {counted(len(each), 'file')}"
    if len(files) > len(each):
        head += f", without {len(files) - len(each):,} whose text was not read"
    lines = [f"{context.show(file)}: {each[file]:,}" for file in sorted(each, key=lambda file: -each[file])[:50]]
    return Result.shown(f"{head}:\n{within_room(lines, len(each))}" if each else f"{head}.")


def _files_in(folder: Path, context: Context) -> Result:
    entries = [entry for entry in folder.iterdir() if entry.name[0] != "."]
    folders = sum(map(os.path.isdir, entries))
    text = f"{context.show(folder)} has {counted(len(entries) - folders, 'file')}"
    if not folders:
        return Result.shown(f"{text}.")
    files, complete = _files_among([folder])
    further = f"{'' if complete else 'at least '}{counted(len(files), 'file')}"
    return Result.shown(f"{text} and {counted(folders, 'folder')}, and {further} with those further down.")


def _files_of(selection: Selection, text: str, context: Context) -> Result:
    paths = selection.paths
    files = [path for path in paths if not path.is_dir()]
    amounts = [f"{counted(len(files), 'file')} ({size_text(sum(file.lstat().st_size for file in files))})"]
    amounts = amounts[: len(files)] + ([counted(len(paths) - len(files), "folder")] if paths != files else [])
    where = context.show(Path(os.path.commonpath([path.parent for path in paths])))
    unfinished = (
        f", without {counted(len(selection.unfinished), 'unfinished download')}" if selection.unfinished else ""
    )
    return Result.shown(f'"{" ".join(text.split())}": {" and ".join(amounts)} in {where}{unfinished}.')


def _files_among(paths: list[Path]) -> tuple[list[Path], bool]:
    """Give the files among some paths and in their folders, without hidden ones, and say whether that is all."""
    files, deadline = [path for path in paths if not path.is_dir()], time.monotonic() + SECONDS
    for folder in filter(Path.is_dir, paths):
        inside, complete = files_under(folder, deadline - time.monotonic(), packages=True)
        files += map(Path, inside)
        if not complete:
            return files, False
    return files, True
