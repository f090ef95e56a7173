"""Find calendar and contact files, and give the text of each, also of Evolution's databases."""

import contextlib
import os
import re
import sqlite3
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import attrs

from dma_core import Context, DmaError
from dma_core.files import walk
from dma_core.text import decode
from dma_tools_time.places import calendar_options
from dma_tools_time.text_files import read_bytes

_VDIRS = (".calendars", ".contacts", ".vdirsyncer", ".khal/calendars")
_VDIRS_IN_DATA = ("calendars", "contacts", "vdir", "vdirsyncer", "khal/calendars", "khard")
_QUERIES = {
    "contacts.db": "SELECT vcard FROM folder_id",
    "cache.db": "SELECT ECacheOBJ FROM ECacheObjects WHERE ECacheState IS NOT 3",  # 3 is deleted, and not yet synced.
}


@attrs.frozen
class Kind:
    endings: tuple[str, ...]
    in_evolution: str
    """The name of its folder there."""


CALENDARS = Kind((".ics", ".ical", ".icalendar"), "calendar")
ADDRESS_BOOKS = Kind((".vcf", ".vcard"), "addressbook")


def find_files(kind: Kind, context: Context, known: Iterable[str], seconds: float) -> tuple[dict[str, str], bool]:
    """Give each file with a stamp that changes when it does, and say whether the whole home was walked in time.

    The usual stores and the `known` files are looked at in any case.
    """
    options = calendar_options(context)
    paths = [*_in_evolution(kind, context), *_in_folders([*_vdirs(context), *options.folders], kind)]
    paths += [str(path) for path in (options.file, *options.folders) if path.name.lower().endswith(kind.endings)]
    deadline, complete = time.monotonic() + seconds, True
    for entries in walk(context.home):
        paths += _of_kind(entries, kind)
        if time.monotonic() > deadline:
            paths, complete = [*paths, *known], False
            break
    excluded = tuple(f"{place}/" for place in options.exclude)
    stamps = {path: _stamp(path) for path in dict.fromkeys(paths) if not f"{path}/".startswith(excluded)}
    return {path: stamp for path, stamp in stamps.items() if stamp}, complete


def text_of(path: Path, context: Context) -> str:
    """Give a file's text with its folded lines joined."""
    if path.name not in _QUERIES:
        text = decode(re.sub(rb"\r?\n[ \t](?!\0)", b"", read_bytes(path, context)))  # A fold may split a character.
    else:
        context.open(path).close()  # The policy has its say.
        try:
            with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=2)) as db:
                text = "\n".join(str(row[0]) for row in db.execute(_QUERIES[path.name])).replace("\r\n", "\n")
        except sqlite3.Error as error:
            raise DmaError(f"{context.show(path)} cannot be read: {error}.") from None
    return unfolded(text)


def unfolded(text: str) -> str:
    return "\n".join(line.rstrip() for line in re.sub(r"\r?\n[ \t]", "", text).split("\n"))


def is_in_a_vdir(path: Path, context: Context) -> bool:
    """Say whether a file lies in a folder that has one for each event."""
    return any(folder in path.parents for folder in _vdirs(context))


def is_of_evolution(path: Path, context: Context) -> bool:
    return str(path) in _in_evolution(CALENDARS, context)


def blocks(text: str, name: str) -> tuple[list[str], int]:
    """Give each block from `BEGIN:name` to its end, and count those that have none."""
    opened = re.split(rf"(?im)^\ufeff?BEGIN:{name}$", text)[1:]
    parts = [re.split(rf"(?im)^END:{name}$", block, maxsplit=1) for block in opened]
    whole = [f"BEGIN:{name}{inside}END:{name}\n" for inside, *after in parts if after]
    return whole, len(opened) - len(whole)


def _vdirs(context: Context) -> list[Path]:
    in_data = [context.settings.folders.data.parent / name for name in _VDIRS_IN_DATA]
    return [*(context.home / name for name in _VDIRS), *in_data, calendar_options(context).file]


def _in_evolution(kind: Kind, context: Context) -> Iterator[str]:
    folders = context.settings.folders
    for base in (folders.data.parent, folders.cache.parent):
        for path in (base / "evolution" / kind.in_evolution).glob("*/*"):
            if path.name in _QUERIES or path.name.endswith(kind.endings):
                yield str(path)


def _in_folders(folders: Iterable[Path], kind: Kind) -> list[str]:
    return [path for folder in folders for entries in walk(folder) for path in _of_kind(entries, kind)]


def _of_kind(entries: Iterable[os.DirEntry[str]], kind: Kind) -> list[str]:
    return [entry.path for entry in entries if entry.name.lower().endswith(kind.endings) and entry.name[0] != "."]


def _stamp(path: str) -> str:
    """Give "" for what is no file. A database's newest rows are in its log."""
    if not os.path.isfile(path):
        return ""
    stamps = []
    for name in (path, f"{path}-wal") if path.endswith(".db") else (path,):
        with contextlib.suppress(OSError):
            status = os.stat(name)
            stamps.append(f"{status.st_ctime_ns} {status.st_size}")
    return " ".join(stamps)
