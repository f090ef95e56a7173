"""Where the files of a move or a copy go."""

import re
from datetime import date
from pathlib import Path

from dma_core import Context, DmaError
from dma_core.files import Query
from dma_tools_fs.grounding import clause_with, existing_folder

_RENAMING = re.compile(r"\brenam", re.IGNORECASE)
_CREATING = re.compile(r"\b(?:new|make|create|called|named)\b", re.IGNORECASE)
_GATHERING = re.compile(r"\b(?:into|folder|directory)\b", re.IGNORECASE)
_TYPES = ("Images", "Videos", "Audio", "Documents", "Spreadsheets", "Presentations", "Archives", "Installers", "Ebooks")


def subfolder(file: Path, by: str) -> str:
    """Name the folder that a file is sorted into."""
    if by != "type":
        return date.fromtimestamp(file.stat().st_mtime).strftime("%Y" if by == "year" else "%Y-%m")
    return next((name for name in _TYPES if file.name.lower().endswith(Query.parse(name).kinds[0][1])), "Other")


def destinations(sources: list[Path], text: str, context: Context, *, by_glob: bool) -> dict[Path, Path]:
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
