"""read_file."""

import itertools
import os
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from dma_core import Context, Result, Source
from dma_core.files import Reader, Unreadable, text_lines
from dma_core.text import ENGLISH, excerpt, size_text
from dma_tools_fs.arguments import ReadFile
from dma_tools_fs.language import FILE_WORDS

SIZE = 700
SCANNED = 16_000_000
"""Of a larger text file, only half of this at each end is searched."""
_LINES_AT_AN_END = 12


def read_file(args: ReadFile, context: Context) -> Result:
    path = _one_to_read(args.path, context)
    name, request = context.show(path), context.request
    if path.is_dir():
        from dma_tools_fs.listing import listing

        return listing(path, "name", context)
    if not (args.part or args.lines) and (items := _part_of_a_list(path, request, context)):
        return Result.shown(items, foreign=context.is_foreign(path), files=[path])
    with context.open(path) as file, Reader(context.environ) as reader:
        size = os.fstat(file.fileno()).st_size
        try:
            document = reader.read(file, path)
        except Unreadable as error:
            if error.cause != "binary":
                raise
            import mimetypes

            kind = mimetypes.guess_type(path.name)[0] or "unknown type"
            return Result.shown(f"{name} is a binary file ({kind}, {size_text(size)}), with no text to read.")
        lines, foreign = document.lines, document.foreign or context.is_foreign(path)
        caveat = f"\n[{document.left_out}]" if document.left_out else ""
        huge = size > SCANNED and document.kind == "text"
        if args.part or args.lines > 0:
            part = args.part or "start"
            lines = _from_end(file, path, 65536) if huge and part == "end" else lines
            text, whole = _one_end(lines, part, min(args.lines, SIZE) if args.lines > 0 else _LINES_AT_AN_END)
            extent = size_text(size) if whole else f"{size_text(size)}, cut short"
            return Result.shown(f"The {part} of {name} ({extent}):\n{text}{caveat}", foreign=foreign, files=[path])
        question = request.replace(args.path, " ").replace(path.name, " ").replace(path.stem, " ")
        text = excerpt(_both_ends(file, path, lines) if huge else lines, question, SIZE)
    if not text.strip():
        return Result.nothing(f"{name} has no text in it." if size else f"{name} is empty.")
    # The user must be told of a file that a plugin chose for a description.
    guessed = not context.path(args.path).exists() and path == context.described(args.path)
    heading = f"{name}{_left_out(text, size, huge)}:"
    sources = [Source(name)] if guessed else []
    return Result.found(f"{heading}\n{text}{caveat}", foreign=foreign, sources=sources, files=[path])


def _part_of_a_list(path: Path, request: str, context: Context) -> str:
    if not any(FILE_WORDS.pattern(name).search(request) for name in ("naming_a_heading", "asking_what_is_left")):
        return ""
    from dma_tools_fs.lists.showing import part_asked_for
    from dma_tools_fs.lists.stored import load

    stored = load(path, context)
    part = part_asked_for(stored, request) if stored and stored.is_declared else ""
    return part if len(part) <= 2 * SIZE else ""


def _one_end(lines: Iterator[str], part: str, count: int) -> tuple[str, bool]:
    """Give the first or last lines, and whether they fit whole."""
    chosen = deque(lines, count) if part == "end" else itertools.islice(lines, count)
    text = "\n".join(line.rstrip("\n") for line in chosen)
    if len(text) <= 2 * SIZE:
        return text, True
    if part == "end":
        return "[…]\n" + text[-2 * SIZE :].split("\n", 1)[-1], False
    return text[: 2 * SIZE].rsplit("\n", 1)[0] + "\n[…]", False


def _left_out(text: str, size: int, huge: bool) -> str:
    searched = f"; only {size_text(SCANNED / 2)} at each end was searched" if huge else ""
    return f" (parts of {size_text(size)}{searched})" if "[…]" in text else ""


def _both_ends(file: BinaryIO, path: Path, lines: Iterator[str]) -> Iterator[str]:
    yield from itertools.takewhile(lambda _: file.tell() < SCANNED // 2, lines)
    yield from _from_end(file, path, SCANNED // 2)


def _from_end(file: BinaryIO, path: Path, length: int) -> Iterator[str]:
    return text_lines(file, path, last_bytes=length) or iter(())


def _one_to_read(text: str, context: Context) -> Path:
    """Do as `context.locate` does, and also take a rank in any folder: "the newest PDF in Documents/Bills"."""
    if "/" in text and ENGLISH.pattern("extreme_files").search(text.replace("/", " ")):
        from dma_tools_fs.selecting import select_to_read

        return select_to_read(text, context).paths[0]
    return context.locate(text)
