"""Narrow a group of files by a size, a time, "the newest", or an exception."""

import os
import re
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path

import attrs

from dma_core import Context, NotFound
from dma_core.files import Query, walk
from dma_core.text import ENGLISH, counted, find_period, words
from dma_tools_fs.dating import own_date
from dma_tools_fs.kinds import bare_kind, is_any_file, is_plural, is_type, items_of, means_unfinished, of_kind
from dma_tools_fs.language import FILE_WORDS
from dma_tools_fs.numerals import as_number, as_place
from dma_tools_fs.wording import Wording, without_limits

_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}
_LONGEST_AGE = 36500
_EXTREMES: dict[str, Callable[[os.stat_result], float]] = {
    "newest": lambda status: -status.st_mtime,
    "oldest": lambda status: status.st_mtime,
    "largest": lambda status: -status.st_size,
    "smallest": lambda status: status.st_size,
}


class NoneFit(NotFound):
    """The words were understood, and no file fits them. For a tool that only looks, the `reason` is the answer."""

    def __init__(self, reason: str, failure: str = "") -> None:
        super().__init__(failure or f"Nothing was changed: {reason}.")
        self.reason = f"{reason[0].upper()}{reason[1:]}."


def narrowed(paths: list[Path], wording: Wording, what: str, context: Context) -> list[Path]:
    """Keep what fits all of a wording's limits, or say which of them leaves nothing of `what`."""
    if wording.naming:
        paths = some(of_naming(paths, wording.naming), f'none of {what} fits "{wording.naming}"')
    if wording.size:
        paths = some(_of_size(paths, wording.size), f"none of {what} is {wording.size}")
    if wording.time:
        paths = some(_of_time(paths, wording.time, context), f'none of {what} fits "{wording.time}"')
    if wording.spared:
        paths = some(_without(paths, wording.spared, context), f"nothing is left of {what} without {wording.spared}")
    if wording.extreme:
        paths = some(_extremes(paths, wording.extreme), f"none of {what} is {wording.extreme}")
    return paths


def with_a_count(wording: Wording) -> Wording:
    """Let "the biggest files" be five. For a change, the user must say how many."""
    found = ENGLISH.pattern("extreme_files").search(wording.extreme)
    is_open = found and not (found["count"] or found["count_after"])
    return attrs.evolve(wording, extreme=f"{found[0]} 5") if found and is_open else wording


def some(paths: list[Path], otherwise: str) -> list[Path]:
    if not paths:
        raise NoneFit(otherwise)
    return paths


def of_age(paths: list[Path], days: int, context: Context) -> list[Path]:
    """Keep what changed in the last days, or for a negative number, before them."""
    limit = (context.now - timedelta(min(abs(days), _LONGEST_AGE))).timestamp()
    return [path for path in paths if (path.lstat().st_mtime >= limit) == (days > 0)]


def age_text(days: int) -> str:
    span = counted(abs(days), "day")
    return f" changed in the last {span}" if days > 0 else f" last changed more than {span} ago"


def neighbours(paths: list[Path]) -> list[Path]:
    """Give all that is visible in the folders of some paths."""
    folders = dict.fromkeys(path.parent for path in paths)
    return [entry for folder in folders for entry in sorted(folder.iterdir()) if entry.name[0] != "."]


def fitting(paths: list[Path], item: str, context: Context) -> list[Path]:
    """Keep the paths that one item of an exception may mean. In doubt a file is among them, and so is spared."""
    named = [path for path in paths if path == context.path(item) or path.name.casefold() == item.casefold()]
    if named:
        return named
    item = _without_place(item, paths)
    kind = bare_kind(item)
    if ENGLISH.pattern("only_folders").fullmatch(kind) or means_unfinished(kind):
        return of_kind(paths, kind)
    rest, limits = without_limits(item)
    query = _query_of(rest)
    if query:
        of_that_kind = set(of_kind(paths, rest))
        holding = [path for path in paths if path in of_that_kind or _holds(path, query, context)]
        described = None if holding or limits else context.described(item)
        paths = [path for path in paths if described.is_relative_to(path)] if described else holding
    elif not limits:
        return []
    try:
        return narrowed(paths, Wording("", rest, **limits), item, context)
    except NoneFit:
        return []


def days_meant(phrase: str, today: date) -> tuple[date, date]:
    """Give the first and the last day of a `file_time`."""
    found = matched_again("file_time", phrase)
    if found["older"]:
        return date.min, today - _length_of(found["older"]) - timedelta(1)
    if found["newer"]:
        return today - _length_of(found["newer"]), date.max
    period = find_period(f"in {found['when']}", today)
    if not period:
        raise NotFound(f'Nothing was changed: I cannot tell which days "{phrase}" means. Give a month or an age.')
    if found["before"]:
        return date.min, period.first - timedelta(1)
    if found["since"] or found["after"]:
        return period.first if found["since"] else period.last + timedelta(1), date.max
    return period.first, period.last


def _of_time(paths: list[Path], phrase: str, context: Context) -> list[Path]:
    """Keep what is of the time that a phrase names, or has that very month or year in its name."""
    first, last = days_meant(phrase, context.now.date())
    is_open = first == date.min or last == date.max
    named = set() if is_open else set(words(matched_again("file_time", phrase)["when"]))
    by_own_date = ENGLISH.pattern("time_of_taking").search(phrase)

    def fits(path: Path) -> bool:
        if by_own_date and (taken := own_date(path, context)):  # The 2024 of IMG_2024.jpg is only a count.
            return first <= taken.date() <= last
        is_named = bool(named) and named <= set(words(path.name))
        return is_named or first <= date.fromtimestamp(path.lstat().st_mtime) <= last

    return list(filter(fits, paths))


def of_naming(paths: list[Path], phrase: str) -> list[Path]:
    """Keep the paths whose names start with, end in or have what a phrase says. An underscore is as good as a space."""
    found = FILE_WORDS.pattern("name_limit").search(phrase)
    assert found
    said = found["start"] or found["end"] or found["inside"]
    parts = tuple(_comparable(part.strip("\"'`")) for part in ([said] if said[0] in "\"'" else said.split(" or ")))
    if found["start"]:
        return [path for path in paths if _comparable(path.name).startswith(parts)]
    if found["end"]:
        return [path for path in paths if any(_comparable(name).endswith(parts) for name in (path.name, path.stem))]
    return [path for path in paths if any(part in _comparable(path.name) for part in parts)]


def _comparable(name: str) -> str:
    return name.casefold().replace("_", " ")


def _of_size(paths: list[Path], phrase: str) -> list[Path]:
    sizes = {path: path.lstat().st_size for path in filter(os.path.isfile, paths)}
    if between := FILE_WORDS.pattern("size_between").search(phrase):
        least = in_bytes(between["least"], between["least_unit"] or between["most_unit"])
        most = in_bytes(between["most"], between["most_unit"])
        sizes = {path: size for path, size in sizes.items() if least <= size <= most}
    for found in ENGLISH.pattern("file_size").finditer(phrase):
        limit = in_bytes(found["amount"], found["unit"] or "b")
        sizes = {path: size for path, size in sizes.items() if (size > limit if found["above"] else size < limit)}
    return list(sizes)


def in_bytes(amount: str, unit: str) -> float:
    number = float(amount if amount[0].isdigit() else ENGLISH.table("numbers").get(amount.casefold(), 1))
    return number * 1000.0 ** "bkmgt".index(unit[0].casefold())


def places_of(extreme: re.Match[str]) -> slice:
    """Give the part of a ranking that "the three newest" or "the second oldest" names."""
    count, phrase = extreme["count"] or extreme["count_after"], extreme[0]
    if not count:
        raise NotFound(f'Nothing was changed: I cannot tell how many "{phrase}" are. Say how many, as in "{phrase} 3".')
    start = as_place(extreme["rank"]) if extreme["rank"] else 0
    return slice(start, start + as_number(count))


def _extremes(paths: list[Path], phrase: str) -> list[Path]:
    found = matched_again("extreme_files", phrase)
    key = next(key for name, key in _EXTREMES.items() if found[name])
    return sorted(filter(os.path.isfile, paths), key=lambda path: key(path.lstat()))[places_of(found)]


def _without(paths: list[Path], spared: str, context: Context) -> list[Path]:
    """Leave out what an exception names. An item that is no type must fit some file, or nothing can be trusted."""
    left_out: set[Path] = set()
    for item in items_of(spared):
        fit = fitting(paths, item, context)
        if not (fit or _is_a_type(item) or fitting(neighbours(paths), item, context)):
            raise NotFound(f'Nothing was changed: I cannot tell which files "{item}" are. Give a name, kind or age.')
        left_out.update(fit)
    return [path for path in paths if path not in left_out]


def _is_a_type(item: str) -> bool:
    """Tell "the PDFs", of which there may be none, from "the PDF", which the user believes to be there."""
    return is_type(item) and (is_plural(item) or item == bare_kind(item))


def _without_place(item: str, paths: list[Path]) -> str:
    """For "the newest file in Inbox", give "the newest file", if that is where the paths are."""
    start = item.casefold().rfind(paths[0].parent.name.casefold()) if paths else -1
    place = ENGLISH.pattern("in_a_place").search(item[:start]) if start > 0 else None
    return item[: place.start()].strip() if place else item


def _query_of(item: str) -> Query | None:
    """Read what is left of an item as a name, or give None if it has only words such as "the ones"."""
    text = ENGLISH.pattern("files_in_general").sub(" ", item)
    general = {*ENGLISH.words("stop_words"), *ENGLISH.words("file_search_fillers")}
    if all(word in general or is_any_file(word) for word in words(text)):
        return None
    return Query.parse(text.split()[-1] if "*" in text else text)


def _holds(path: Path, query: Query, context: Context) -> bool:
    """Say whether a path fits a query, or is a folder with something in it that does."""
    if query.score(context.show(path)):
        return True
    if path.is_symlink() or not path.is_dir():
        return False
    return any(query.score(entry.name) for entries in walk(path, hidden=True) for entry in entries)


def _length_of(age: str) -> timedelta:
    found = matched_again("some_time", age)
    count = as_number(found["count"] or "1")
    if found["few"] or found["couple"]:
        count = 3 if found["few"] else 2
    return timedelta(min(count * _DAYS_IN[ENGLISH.table("time_units")[found["unit"].casefold()]], _LONGEST_AGE))


def matched_again(pattern: str, phrase: str) -> re.Match[str]:
    """Match a phrase again with the pattern that found it."""
    found = ENGLISH.pattern(pattern).search(phrase)
    assert found
    return found
