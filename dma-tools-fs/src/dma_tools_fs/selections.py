"""A selection of files, and what both ways to make one need: by name, and by description."""

import os
from pathlib import Path

import attrs

from dma_core import Context
from dma_core.text import ENGLISH
from dma_tools_fs.kinds import (
    is_plural,
    is_type,
    items_of,
)
from dma_tools_fs.language import FILE_WORDS
from dma_tools_fs.spelling import is_glob
from dma_tools_fs.wording import Wording

MOST_CHOICES = 9


@attrs.frozen
class Selection:
    """What a text has selected, which is never nothing."""

    paths: list[Path]
    is_group: bool = False
    """The text stands for however many files fit it, even if that is one."""
    guessed: bool = False
    """Words chose them, and not their names or a glob, so a move or the trash shows them first."""
    unfinished: list[Path] = attrs.Factory(list)
    """The unfinished downloads that were left out."""
    secrets: list[Path] = attrs.Factory(list)
    """The secrets that were left out."""
    doubt: str = ""
    """Says that some words fit no file, so that all of a type were taken. The trash takes no such selection."""

    @property
    def folder(self) -> Path | None:
        """Give the one folder that was named, if that is what was selected."""
        return self.paths[0] if not self.is_group and self.paths[0].is_dir() else None


def loose_files(folder: Path) -> list[Path]:
    """Give the files directly in a folder, without the hidden ones."""
    return [file for file in sorted(folder.iterdir()) if file.name[0] != "." and os.path.isfile(file)]


def may_be_several(wording: Wording, text: str) -> bool:
    """Tell "the PDFs in Downloads" from "the PDF in Downloads"."""
    name = wording.name
    if is_glob(name) or "\n" in name or len(items_of(name)) > 1 or wording.size or wording.spared:
        return True
    if FILE_WORDS.pattern("all_files").fullmatch(name) or (name.startswith(".") and is_type(name)):
        return True
    return is_plural(name) or bool(ENGLISH.pattern("several_files").search(text))


def place_of(wording: Wording, context: Context) -> str:
    """Write a wording's folder for the user."""
    return context.show(context.path(wording.place))
