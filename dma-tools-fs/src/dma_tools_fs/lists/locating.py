"""Find the list that is meant: "my shopping list", "the todo", "the list"."""

import contextlib
import itertools
import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from pathlib import Path
from weakref import WeakKeyDictionary

from dma_core import Ambiguous, Context, DmaError, FileMatch
from dma_core.files import walk
from dma_tools_fs.language import FILE_WORDS
from dma_tools_fs.lists.matching import headings_meant, holds
from dma_tools_fs.lists.names import (
    ENDINGS,
    distance,
    is_grocery,
    is_named_as_list,
    shares_a_term,
    speaks_of_list,
    terms,
)
from dma_tools_fs.lists.stored import StoredList, load
from dma_tools_fs.plain_files import existing_file
from dma_tools_fs.spelling import is_bare
from dma_tools_fs.translating import list_in_english

_SECONDS = 2
_MOST_READ = 300
_CLEAR_LEAD = 0.4
_OF_OTHERS = 1
"""A download or a repository's TODO.md is rarely "my to-do list" if there is another."""
_PROJECT_FILES = (".git", "pyproject.toml", "package.json", "Cargo.toml", "go.mod", "Makefile", "CMakeLists.txt")
_JUST_USED_SECONDS = 1800
_MOST_OFFERED = 9
_SEARCHES: WeakKeyDictionary[Context, dict[tuple[tuple[str, ...], bool], list[StoredList]]] = WeakKeyDictionary()
"""Each call's searches, since its rules and then its tool ask for the same."""


def is_description(text: str) -> bool:
    """Say whether a text describes a list, and is no path or file name."""
    is_name = not is_bare(text) or re.search(r"\*|\.\w{1,8}$", text.strip())
    return not is_name and (speaks_of_list(text) or bool(list_in_english(text)))


def file_meant(text: str, context: Context, *, holding: str = "", adding: str = "") -> Path | None:
    """Give the file with that name, or else the one list that fits. Several that fit are numbered."""
    if not is_description(text) or context.path(text).is_file():
        return existing_file(text, context)
    found = lists_for(text, context, holding=holding, adding=adding)
    if len(found) > 1:
        shown = found[:_MOST_OFFERED]
        days = {stored.name: date.fromtimestamp(stored.path.stat().st_mtime).isoformat() for stored in shown}
        options = {name: name for name in days}
        raise Ambiguous(f"{text} could be:", text, options, dates=days if len(set(days.values())) > 1 else None)
    return found[0].path if found else existing_file(text, context)


def lists_for(description: str, context: Context, *, holding: str = "", adding: str = "") -> list[StoredList]:
    """Give the lists that fit a description best. An item that one holds, or that is to be added, settles a tie."""
    wanted = terms(description)
    found = _searched(tuple(wanted), context)
    if not found and (english := list_in_english(description)):
        wanted = terms(english)
        found = _searched(tuple(wanted), context, in_english=True)
    if not found and (part := FILE_WORDS.pattern("part_of_a_list").fullmatch(description.strip())):
        found = [
            stored for stored in lists_for(part["list"], context) if headings_meant(stored.outline, part["heading"])
        ]
    if holding and len(found) > 1:
        found = [stored for stored in found if holds(stored.outline, holding)] or found
    if not wanted:
        found = _just_changed(found, context) or found
    if not wanted and adding.strip() and all(map(is_grocery, re.split(r"[\n,]", adding.strip()))):
        found = [
            stored for stored in found if distance(terms("shopping"), stored.path, stored.title) is not None
        ] or found
    return found


def all_lists(context: Context) -> list[StoredList]:
    """Give the files whose names, titles or boxes say that they are lists, the one changed last first."""
    return _searched((), context)


def nearest_lists(description: str, context: Context) -> list[Path]:
    """Give the lists that share a word with a description that none of them fits."""
    wanted = terms(description)
    return [stored.path for stored in all_lists(context) if shares_a_term(wanted, f"{stored.path.stem} {stored.title}")]


def offered_lists(description: str, context: Context) -> list[FileMatch]:
    """Offer the lists that fit a description to any tool."""
    return (
        [FileMatch(stored.path, 1) for stored in lists_for(description, context)] if is_description(description) else []
    )


def _searched(wanted: tuple[str, ...], context: Context, *, in_english: bool = False) -> list[StoredList]:
    """Search once. With `in_english`, the files' names and titles are translated too."""
    searches, key = _SEARCHES.setdefault(context, {}), (wanted, in_english)
    if key not in searches:
        read = (lambda name: list_in_english(name) or name) if in_english else str
        searches[key] = _fitting(list(wanted), read, context) if wanted else _declared(context)
    return searches[key]


def _declared(context: Context) -> list[StoredList]:
    named, others = _text_files(is_named_as_list, context)
    found = [stored for stored in _read([*named, *others], context) if stored.is_declared or _has_a_list_title(stored)]
    own = [stored for stored in found if not _is_of_others(stored.path, context)]
    return sorted(own or found, key=lambda stored: -stored.path.stat().st_mtime)


def _fitting(wanted: list[str], read: Callable[[str], str], context: Context) -> list[StoredList]:
    """Give the best of the files whose names have a wanted term, or if none fits, of those whose titles may."""
    costs: dict[StoredList, float] = {}
    for paths in _text_files(lambda path: shares_a_term(wanted, read(path.stem)), context):
        for stored in () if costs else _read(paths, context):
            path = stored.path.relative_to(context.home)
            cost = distance(wanted, path.with_stem(read(path.stem)), read(stored.title))
            if cost is not None and (stored.is_list or (cost < 1 and len(stored.outline.items) <= 1)):
                costs[stored] = cost + _OF_OTHERS * _is_of_others(stored.path, context)
    ranked = sorted(costs, key=lambda stored: (costs[stored], stored.name))
    return [stored for stored in ranked if costs[stored] - costs[ranked[0]] < _CLEAR_LEAD]


def _text_files(is_named: Callable[[Path], bool], context: Context) -> tuple[list[Path], list[Path]]:
    """Give the home's text files that have a fitting name, and the shallowest of the others."""
    deadline = time.monotonic() + _SECONDS
    named: list[Path] = []
    others: list[Path] = []
    for entry in itertools.chain.from_iterable(walk(context.home)):
        if time.monotonic() > deadline:
            break
        if os.path.splitext(entry.name)[1].lower() in ENDINGS and entry.is_file():
            path = Path(entry.path)
            if not path.is_relative_to(context.settings.brain):
                (named if is_named(path) else others).append(path)
    return named[:_MOST_READ], others[:_MOST_READ]


def _read(paths: list[Path], context: Context) -> Iterator[StoredList]:
    deadline = time.monotonic() + _SECONDS
    in_time = itertools.takewhile(lambda _: time.monotonic() < deadline, paths)
    return filter(None, (load(path, context) for path in in_time))


def _has_a_list_title(stored: StoredList) -> bool:
    return stored.is_list and speaks_of_list(stored.title)


def _is_of_others(path: Path, context: Context) -> bool:
    folders = [folder for folder in path.parents if folder != context.home and folder.is_relative_to(context.home)]
    is_in_project = any(os.path.exists(folder / name) for folder in folders for name in _PROJECT_FILES)
    return is_in_project or context.is_foreign(path)


def _just_changed(lists: Sequence[StoredList], context: Context) -> list[StoredList]:
    """Keep the lists that DMA's last change was to, if that was a short while ago."""
    with contextlib.suppress(DmaError):
        changed = context.last_change().preview
        return [
            stored
            for stored in lists
            if re.search(rf"{re.escape(stored.name)}(?!\S)", changed)
            and context.now.timestamp() - stored.path.stat().st_mtime < _JUST_USED_SECONDS
        ]
    return []
