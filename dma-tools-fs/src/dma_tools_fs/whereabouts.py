"""The folder that a target only describes: "with the other invoices", "next to the lease", "one level up"."""

import contextlib
import os
from collections import Counter
from pathlib import Path

from dma_core import Ambiguous, Context, NotFound
from dma_core.text import counted, stems
from dma_tools_fs.describing import of_its_kind
from dma_tools_fs.kinds import is_plural, is_type
from dma_tools_fs.language import FILE_WORDS
from dma_tools_fs.selections import MOST_CHOICES
from dma_tools_fs.spelling import is_bare, is_file_name
from dma_tools_fs.wording import Wording, folder_called, folder_with

_PATTERNS = ("one_level_up", "beside_other_files", "a_folder_by_its_subject")


def describes_a_folder(text: str, context: Context) -> bool:
    """Say whether a target is such words, and not the name of something."""
    has_the_form = any(FILE_WORDS.pattern(name).fullmatch(text.strip()) for name in _PATTERNS)
    return has_the_form and is_bare(text) and not os.path.lexists(context.path(text))


def described_places(text: str, sources: list[Path], context: Context) -> dict[Path, Path]:
    """Give each source's place for a text that `describes_a_folder`. Only "my tax folder" may be a new one."""
    text = text.strip()
    beside = FILE_WORDS.pattern("beside_other_files").fullmatch(text)
    if FILE_WORDS.pattern("one_level_up").fullmatch(text):
        return {source: source.parent.parent / source.name for source in sources}
    if beside and FILE_WORDS.pattern("the_source_itself").fullmatch(beside["others"]):
        return {source: source for source in sources}
    if beside:
        folder = _folder_of(beside["others"], text, sources, context)
    else:
        subject = FILE_WORDS.pattern("a_folder_by_its_subject").sub(r"\g<subject>", text)
        folder = _folder_for(subject, context) or context.path(subject)
    return {source: folder / source.name for source in sources}


def _folder_for(subject: str, context: Context) -> Path | None:
    if os.path.isdir(context.path(subject)):
        return context.path(subject)
    return folder_called(subject, context) or folder_with(subject, context)


def _folder_of(others: str, text: str, sources: list[Path], context: Context) -> Path:
    """Give the folder that holds the other files, or that is named for them."""
    is_kind = (is_plural(others) or is_type(others)) and not is_file_name(others)
    if is_kind:
        counts = Counter(path.parent for path in of_its_kind(Wording("", others), context))
        for source in sources:
            counts.pop(source.parent, None)
        named = [folder for folder in counts if set(stems(others)) <= set(stems(folder.name))]
        if len(named or counts) == 1:
            return next(iter(named or counts))
        if folder := _folder_for(others, context):
            return folder
        if counts:
            raise _which_folder(counts, others, text, context)
    with contextlib.suppress(NotFound):
        other = context.locate(others)
        return other if is_kind and other.is_dir() else other.parent
    raise NotFound(f'Nothing was changed: I cannot tell which folder "{text}" is. Name the folder.')


def _which_folder(counts: Counter[Path], others: str, text: str, context: Context) -> Ambiguous:
    options = {
        f"{context.show(folder)} ({counted(count, 'file')})": f"{context.show(folder)}/"
        for folder, count in counts.most_common(MOST_CHOICES)
    }
    return Ambiguous(f"There are {others} in {len(counts)} folders:", text, options)
