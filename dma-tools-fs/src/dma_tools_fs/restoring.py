"""restore, and a listing of the trash."""

import os
from pathlib import Path

from dma_core import Ambiguous, Context, NotFound, Plan, Result
from dma_core.files import Query, Restore, Trashed, in_trash, walk
from dma_core.text import ENGLISH, counted, words
from dma_tools_fs.arguments import RestoreFiles
from dma_tools_fs.kinds import bare_kind, is_any_file, is_plural, is_type, items_of, of_kind
from dma_tools_fs.listing import room_for, within_room
from dma_tools_fs.narrowing import days_meant, matched_again, places_of
from dma_tools_fs.receipts import named, observed, preview
from dma_tools_fs.spelling import is_file_name, is_glob
from dma_tools_fs.wording import Wording, read_wording

_MOST_CHOICES = 9
_NOT_BY_SIZE = "I cannot choose by size in the trash. Give a name, a kind, or when it was deleted."


def restore(args: RestoreFiles, context: Context) -> Plan:
    items, guessed = _meant(args.name, context)
    places: dict[Trashed, Path] = {}
    for item in sorted(items, key=lambda item: len(item.original.parts)):  # A folder, before what was once in it.
        places[item] = _free_place(item, set(places.values()))
    paths = list(places.values())
    what = named([item.file for item in places] if len(paths) > 1 else paths, context)
    receipt = f"Restored {what} from the trash."
    taken = [context.show(item.original) for item, place in places.items() if place != item.original]
    if taken:
        receipt += f" {taken[0] if len(taken) == 1 else counted(len(taken), 'name')} was taken, and is as it was."
    lines = list(map(context.show, paths))
    return Plan(
        preview("Restore from the trash:", lines),
        lambda: observed(all(map(os.path.lexists, paths)), receipt, preview("They are:", lines) if lines[1:] else ""),
        tuple(Restore(item.file, place) for item, place in places.items()),
        guessed=guessed,
    )


def trash_listing(context: Context) -> Result:
    items = in_trash(context.settings)
    if not items:
        return Result.shown("The trash is empty.")
    lines = [f"{context.show(item.original)} ({item.when:%Y-%m-%d})" for item in items[:50]]
    return Result.shown(
        f"The trash has {counted(len(items), 'item')}, the latest first:\n{within_room(lines, len(items))}",
        listed=[item.file for item in items[: room_for(lines)]],
    )


def _meant(text: str, context: Context) -> tuple[list[Trashed], bool]:
    """Give the trashed things that a text means, and whether they are a group that only words describe."""
    everything = in_trash(context.settings)
    if not everything:
        raise NotFound('The trash is empty, so nothing was restored. "Undo" reverts my last change.')
    if ENGLISH.pattern("last_trashed").fullmatch(_tidied(text)) or not text.strip():
        return [item for item in everything if item.when == everything[0].when], True
    exact = _called(everything, text, context)
    if exact:
        return [_only(exact, text, context)], False
    parts = text.strip().split("\n") if "\n" in text.strip() else items_of(text)
    if len(parts) > 1 and all(len(_called(everything, part, context)) == 1 for part in parts):
        return list(dict.fromkeys(_called(everything, part, context)[0] for part in parts)), False
    wording = read_wording(_tidied(text) or "files", context)
    fitting = _fitting(everything, wording, context)
    if fitting and wording.extreme:
        fitting = _by_deletion(fitting, wording.extreme)
    if not fitting:
        raise _not_there(everything, text, wording)
    if wording.extreme:
        return fitting, True
    name = wording.name
    is_group = is_glob(name) or is_any_file(name) or ENGLISH.pattern("several_files").search(text) or wording.spared
    if is_group or (is_plural(name) and not any(words(name)[-1] in words(item.original.stem) for item in fitting)):
        return fitting, len(fitting) > 1
    return [_only(fitting, text, context)], False


def _tidied(text: str) -> str:
    """Take away "from the trash" and "that I deleted", and put a time that is left into the usual words."""
    rest = " ".join(ENGLISH.pattern("around_a_trashed_name").sub(" ", text).split())
    time = None if ENGLISH.pattern("file_time").search(rest) else ENGLISH.pattern("time_of_trashing").search(text)
    return f"{rest.replace(time['when'], '').strip()} from {time['when']}".strip() if time else rest


def _called(items: list[Trashed], text: str, context: Context) -> list[Trashed]:
    """Give what had a very path or name, or lies at that path in the trash."""
    path = context.path(text)
    name = path.name.casefold()
    same_name = [item for item in items if item.original.name.casefold() == name and not is_glob(text)]
    placed = [item for item in same_name if str(item.original).casefold() == str(path).casefold() and "/" in text]
    return [item for item in items if item.file == path] or placed or same_name


def _fitting(items: list[Trashed], wording: Wording, context: Context) -> list[Trashed]:
    """Keep what a wording fits. Its time is when a thing was deleted."""
    if wording.place:
        items = [item for item in items if item.original.is_relative_to(context.path(wording.place))]
    if wording.time:
        first, last = days_meant(wording.time, context.now.date())
        items = [item for item in items if first <= item.when.date() <= last]
    if wording.size:
        raise NotFound(_NOT_BY_SIZE)
    for part in items_of(wording.spared):
        spared = _of_name(items, bare_kind(part))
        if not spared:
            raise NotFound(f'Nothing was changed: I cannot tell which files "{part}" are. Give a name or a kind.')
        items = [item for item in items if item not in spared]
    return _of_name(items, wording.name)


def _by_deletion(items: list[Trashed], extreme: str) -> list[Trashed]:
    """Take "the two latest" or "the oldest" of things that are in the order of the trash."""
    found = matched_again("extreme_files", extreme)
    if not (found["newest"] or found["oldest"]):
        raise NotFound(_NOT_BY_SIZE)
    return (items if found["newest"] else items[::-1])[places_of(found)]


def _of_name(items: list[Trashed], name: str) -> list[Trashed]:
    if is_any_file(name) or ENGLISH.pattern("all_in_a_folder").fullmatch(name):
        return items
    if is_type(name):
        of_type = set(of_kind([item.original for item in items], name))
        return [item for item in items if item.original in of_type]
    name = name.rpartition("/")[2]
    if is_file_name(name):
        same = [item for item in items if item.original.name.casefold() == name.casefold()]
        # A name with spaces is easily cut down to its last word.
        return same or [item for item in items if item.original.name.casefold().endswith(f" {name.casefold()}")]
    for one in (name, ENGLISH.pattern("generic_name_part").sub("", name)):
        query = Query.parse(one)
        fitting = [item for item in items if query.score(item.original.name)]
        if fitting:
            return [item for item in fitting if words(item.original.stem) == words(one) and not query.glob] or fitting
    return []


def _only(items: list[Trashed], text: str, context: Context) -> Trashed:
    if len(items) == 1:
        return items[0]
    raise _choice(f"{text} could be:", items, text, context)


def _choice(question: str, items: list[Trashed], text: str, context: Context) -> Ambiguous:
    options, dates = {}, {}
    for item in items[:_MOST_CHOICES]:
        label = f"{context.show(item.original)}, deleted at {item.when:%H:%M}"
        label = f"{label}, as {item.file.name}" if label in options else label
        options[label], dates[label] = context.show(item.file), f"{item.when:%Y-%m-%d}"
    return Ambiguous(question, text, options, dates=dates)


def _not_there(items: list[Trashed], text: str, wording: Wording) -> NotFound:
    name = wording.name.rpartition("/")[2].casefold()
    for item in items:
        if not item.file.is_symlink() and any(e.name.casefold() == name for each in walk(item.file) for e in each):
            return NotFound(f"{text} is inside the trashed folder {item.original.name}. Restore that folder.")
    similar = _of_name(items, Path(name).stem) if is_file_name(name) else []
    hint = f"It has {similar[0].original.name}." if similar else '"Undo" reverts my last change.'
    return NotFound(f"{text} is not in the trash. {hint}")


def _free_place(item: Trashed, planned: set[Path]) -> Path:
    """Give a thing's old path, or if that is taken, a name beside it."""
    old = item.original
    stem, ending = (old.name, "") if item.file.is_dir() else (old.stem, old.suffix)
    place, number = old, 1
    while os.path.lexists(place) or place in planned:
        place = old.with_name(f"{stem} (restored{f' {number}' if number > 1 else ''}){ending}")
        number += 1
    return place
