"""The text that the writer works from, and its parts."""

import re
from collections.abc import Iterable
from pathlib import Path

import attrs

from dma_core import Context, DmaError, NotFound, Writer
from dma_core.files import Reader
from dma_tools_fs.selecting import select_to_read
from dma_tools_fs.spelling import PREVIOUS

MOST_CHARACTERS = 60_000
_LARGEST_PART = 2000
_BREAKS = (r"\n\s*\n", r"\n", r"(?<=[.!?])\s+", r"\s+")


@attrs.frozen
class Material:
    """A file's text, piped input or an earlier result. It is empty if the task holds all that there is."""

    text: str = ""
    path: Path | None = None
    foreign: bool = False
    notes: tuple[str, ...] = ()


def material_for(source: str, context: Context) -> Material:
    """Give what a call's `source` means. With none, that is whatever was piped in."""
    if source.strip().casefold() not in ("", PREVIOUS):
        return _from_file(source, context)
    piped = context.take_piped()
    if piped:
        return Material(within_limit([piped], "What was piped in"), foreign=True)
    if not source.strip():
        return Material()
    result = context.last_result()
    if not result:
        raise NotFound("There is no earlier text in this conversation. Name a file, or give the text.")
    return Material(within_limit([result.text], "That text"), foreign=result.foreign)


def within_limit(lines: Iterable[str], name: str) -> str:
    """Join lines, unless they would keep the writer busy for far too long."""
    kept, size = [], 0
    for line in lines:
        kept.append(line)
        size += len(line) + 1
        if size > MOST_CHARACTERS:
            raise DmaError(f"{name} has over {MOST_CHARACTERS:,} characters, too many for the writer. Give it a part.")
    if not any(map(str.strip, kept)):
        raise NotFound(f"{name} has no text in it.")
    return "\n".join(kept)


def part_size(writer: Writer) -> int:
    """Give the most characters in a part. A part and its rewritten form must fit the context together."""
    return min(_LARGEST_PART, writer.context_tokens // 2)


def parts_of(text: str, size: int) -> list[str]:
    """Cut a text at paragraphs, or failing that at lines, sentences or words. Joined, the parts are the text."""
    parts = []
    while len(text) > size:
        cuts = ([found.end() for found in re.finditer(pattern, text[:size])] for pattern in _BREAKS)
        end = next((ends[-1] for ends in cuts if ends and ends[-1] > size // 4), size)
        parts.append(text[:end])
        text = text[end:]
    return [*parts, text]


def paragraphs_of(text: str) -> list[str]:
    """Cut a text after each blank line."""
    return re.split(r"(?<=\n\n)(?=[^\n])", text)


def file_meant_by(text: str, context: Context) -> Path:
    """Give the one existing file that a name or a description means."""
    path, *others = select_to_read(text, context).paths
    if others:
        raise context.not_found(text, [path, *others])
    if path.is_dir():
        raise DmaError(f"{context.show(path)} is a folder. Give the name of a file in it.")
    return path


def _from_file(source: str, context: Context) -> Material:
    path = file_meant_by(source, context)
    name = context.show(path)
    with context.open(path) as file, Reader(context.environ) as reader:
        document = reader.read(file, path)
        text = within_limit(document.lines, name)
    notes = (f"From {name}." if path != context.path(source) else "", document.left_out)
    return Material(text, path, document.foreign or context.is_foreign(path), tuple(filter(None, notes)))
