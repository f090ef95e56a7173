"""find_files."""

import contextlib
import itertools
import os
import re
import shutil
import subprocess
from pathlib import Path

import attrs

from dma_core import Context, DmaError, Result
from dma_core.files import NOISE, NOT_FILES, Found, Query, search
from dma_core.text import ENGLISH, counted, find_period, size_text, stems, words
from dma_tools_fs.arguments import FindFiles
from dma_tools_fs.contents import lines_with
from dma_tools_fs.duplicates import duplicates, means_duplicates
from dma_tools_fs.kinds import is_any_file, is_plural, means_unfinished, of_kind
from dma_tools_fs.language import FILE_WORDS
from dma_tools_fs.listing import listing_of, room_for, within_room
from dma_tools_fs.narrowing import NoneFit, age_text, in_bytes, narrowed, of_age, with_a_count
from dma_tools_fs.spelling import is_file_name, is_glob
from dma_tools_fs.walking import files_under
from dma_tools_fs.wording import Wording, read_wording

SECONDS = 5
_MOST_LISTED = 20_000
_GLOB_SIGN = re.compile(r"[*?{]")
_NOT_ASCII = "[^ -~]"
"""Such a name may match once its accents are dropped, which fd and plocate cannot judge."""


def find_files(args: FindFiles, context: Context) -> Result:
    name, place = _name_and_place(args, context)
    query = Query.parse(name)
    if not (query.glob or query.words or query.kinds):
        query = Query.parse(f"*{name}*" if name else "*")
    folder, days = _folder_and_days(place, args.days, context)
    if means_duplicates(name):
        return _duplicates(folder, context)
    if args.larger:
        return _large(query, folder, args.larger, days, context)
    wording = read_wording(name, context)
    found = _search(query, folder, context)
    if not found.paths and _is_a_group(wording, name) and (chosen := _by_words(wording, folder, days, context)):
        return chosen
    # Asking what a name describes walks the home again, which a file of that very name makes needless.
    is_settled = any(words(name) in (words(path.stem), words(path.name)) for path in found.paths)
    described = None if place or query.glob or is_settled else context.described(name)
    remembered = "" if found.paths or described else context.memory.relevant(name)
    if not (found.paths or described or place or query.kinds or remembered):
        folder, found = Path("/"), _on_the_system(query, context)
    paths = list(dict.fromkeys([described, *found.paths] if described else found.paths))
    paths = [path for path in paths if _asks_for_hidden(query) or not path.name.startswith(".")]
    where = "on this computer" if folder == Path("/") else f"in {context.show(folder)}"
    if days:
        paths = of_age(paths, days, context)
        where += f", {'changed' if days > 0 else 'not changed'} in the last {counted(abs(days), 'day')}"
    cut = _cut_short(found.complete)
    if paths:
        lines = [f"{context.show(path)}/" if path.is_dir() else context.show(path) for path in paths[:30]]
        return Result.shown(
            f"{counted(len(paths), 'match', 'matches')} {where}:\n{within_room(lines, len(paths))}{cut}",
            listed=paths[: room_for(lines)],
        )
    if remembered:
        return Result.nothing(f"No file matches {name} {where}.{cut}\nIn memory:\n{remembered}")
    near = [] if place or days or query.glob else context.candidates(name)[:5]
    inside = _inside(name, folder if place else context.home, context, or_a_word=not near) if query.words else None
    if inside:
        return attrs.evolve(inside, text=f"No file has that name {where}, but {inside.text}{cut}")
    if place and not (days or query.glob or cut) and (described := _described_in(folder, name, context)):
        return Result.shown(f"1 match {where}:\n{context.show(described)}", listed=[described])
    if near:
        return Result.shown("\n".join(["No file has that name. The nearest:", *map(context.show, near)]), listed=near)
    return Result.nothing(f"No file matches {name} {where}.{cut}")


def _is_a_group(wording: Wording, name: str) -> bool:
    if wording.naming or "\n" in wording.name:
        return True
    has_limits = wording.narrows or wording.place or means_unfinished(wording.name)
    return bool(has_limits or is_plural(wording.name) or is_any_file(wording.name)) and not is_file_name(name)


def _described_in(folder: Path, name: str, context: Context) -> Path | None:
    winner = context.described(f"{folder}/{name}")
    return winner if winner and winner.is_relative_to(folder) else None


def _by_words(wording: Wording, folder: Path, days: int, context: Context) -> Result | None:
    """Find "PDFs over 5 MB in Downloads", also further down. None if no name has the words, limits aside."""
    folder = context.path(wording.place) if wording.place else folder
    if is_glob(wording.name):
        found = _search(Query.parse(wording.name), folder, context)
    else:
        files, complete = files_under(folder, SECONDS)
        found = Found(of_kind(sorted(Path(file.path) for file in files), wording.name.replace("\n", ", ")), complete)
    if not found.paths:
        return None
    paths = of_age(found.paths, days, context) if days else found.paths
    try:
        what = f"the {counted(len(found.paths), 'match', 'matches')} in {context.show(folder)}"
        result = listing_of(narrowed(paths, with_a_count(wording), what, context), "name", context)
    except NoneFit as error:
        result = Result.nothing(error.reason)
    return attrs.evolve(result, text=result.text + _cut_short(found.complete))


def _name_and_place(args: FindFiles, context: Context) -> tuple[str, str]:
    """Part a name such as "Music/**/*.mp3" from the folders before it, as far as they are no glob."""
    name, place = args.name.strip(), args.folder.strip()
    if "/" not in name.rstrip("/"):
        return name, place
    parts = name.rstrip("/").split("/")
    fixed = list(itertools.takewhile(lambda part: not _GLOB_SIGN.search(part), parts[:-1]))
    name = "/".join(parts[len(fixed) :])
    if "." not in parts[-1]:  # It may be a description, which a glob would take by the letter.
        name = name.removeprefix("**/")
    if not fixed:
        return name, place
    parent = "/".join(fixed) or "/"
    if not place:
        return name, parent if context.path(parent).is_dir() else ""
    for folder in (f"{place}/{parent}", parent):  # The second is a folder that was given twice.
        if context.path(folder).is_dir():
            return name, folder
    return f"**/{parent}/{name}", place


def _folder_and_days(place: str, days: int, context: Context) -> tuple[Path, int]:
    """Give the folder to search. A time that stands in its place ("last week") sets the days."""
    if ENGLISH.pattern("everywhere").fullmatch(place):
        return Path("/"), days
    if context.path(place or "~").is_dir():
        return context.path(place or "~"), days
    period = find_period(place, context.now.date())
    if period and not stems(period.rest):
        return context.home, max(1, (context.now.date() - period.first).days)
    return context.locate(place), days


def _on_the_system(query: Query, context: Context) -> Found:
    """Search the whole system. Nobody asked for its files, so among their thousands only the very name counts."""
    found = _search(query, Path("/"), context)
    named = [path for path in found.paths if query.glob or query.text in (path.name.lower(), path.stem.lower())]
    return Found(named, found.complete)


def _cut_short(complete: bool) -> str:
    return "" if complete else "\nThe search was cut short, so there may be more. Name a folder to narrow it."


def _duplicates(folder: Path, context: Context) -> Result:
    files, walked = files_under(folder, SECONDS)
    groups, compared = duplicates((Path(file.path) for file in files), context)
    where, cut = context.show(folder), _cut_short(walked and compared)
    if not groups:
        return Result.nothing(f"No two files in {where} have the same contents.{cut}")
    lines = [" = ".join(context.show(path.relative_to(folder)) for path in group[:4]) for group in groups]
    spare = size_text(sum(group[0].stat().st_size * (len(group) - 1) for group in groups))
    head = f"{counted(len(groups), 'set')} of identical files in {where}; the spare copies take {spare}:"
    return Result.shown(f"{head}\n{within_room(lines, len(lines))}{cut}")


def _large(query: Query, folder: Path, larger: str, days: int, context: Context) -> Result:
    if not (size := FILE_WORDS.pattern("a_size").fullmatch(larger.strip())):
        raise DmaError(f"{larger[:40]} is not a size. Give one like 500 MB.")
    least, sizes = in_bytes(size["amount"], size["unit"] or "b"), {}
    files, complete = files_under(folder, SECONDS, hidden=not context.settings.rehearsal)
    for file in files:
        with contextlib.suppress(OSError):
            if not file.is_symlink() and file.stat().st_size > least and query.score(file.path[len(str(folder)) :]):
                sizes[Path(file.path)] = file.stat().st_size
    paths = sorted(of_age(list(sizes), days, context) if days else sizes, key=lambda path: (-sizes[path], path))
    lines = [f"{context.show(path)} ({size_text(sizes[path])})" for path in paths[:30]]
    head = f"{counted(len(paths), 'file')} over {size_text(least)} in {context.show(folder)}"
    if days:
        head += age_text(days)
    if not paths:
        return Result.nothing(f"{head}.{_cut_short(complete)}")
    return Result.shown(
        f"{head}:\n{within_room(lines, len(paths))}{_cut_short(complete)}", listed=paths[: room_for(lines)]
    )


def _inside(name: str, top: Path, context: Context, *, or_a_word: bool) -> Result | None:
    """Look for a name in the files' text: all of it, or else perhaps its longest word."""
    texts = dict.fromkeys([name, max(name.split(), key=len) if or_a_word else name])
    return next((found for text in texts if (found := lines_with(text, top, context, 2)[0])), None)


def _search(query: Query, folder: Path, context: Context) -> Found:
    """Use plocate for the whole system and fd for a folder, where they are installed. They only narrow the field."""
    hidden, path = _asks_for_hidden(query), context.environ.get("PATH")
    if context.settings.rehearsal and not folder.is_relative_to(context.home):
        return search(query, context.home, hidden=hidden) if folder == Path("/") else Found([], True)
    if folder == Path("/") and (plocate := shutil.which("plocate", path=path)):
        known, complete = _indexed(plocate, query)
        if known:  # Its database is up to a day old, and leaves out /tmp and removable disks.
            roots = dict.fromkeys([context.home, *context.settings.roots])
            recent = [search(query, root, seconds=SECONDS, hidden=hidden) for root in roots]
            known += [str(file) for found in recent for file in found.paths]
            return _ranked(query, folder, known, complete and all(found.complete for found in recent), context)
    if fd := shutil.which("fd", path=path) or shutil.which("fdfind", path=path):
        options = ["-0", "-i", "--no-ignore", "--absolute-path", f"--max-results={_MOST_LISTED}"]
        options += [f"--exclude={name}" for name in (*NOISE, *(NOT_FILES if folder == Path("/") else ()))]
        if hidden:
            options.append("--hidden")
        known, complete = _listed([fd, *options, "--", _any_needle(query), f"{folder}/"])
        if known or complete:
            return _ranked(query, folder, known, complete, context)
    return search(query, folder, seconds=SECONDS, hidden=hidden)


def _asks_for_hidden(query: Query) -> bool:
    return query.text.startswith(".") or "/." in query.text


def _indexed(plocate: str, query: Query) -> tuple[list[str], bool]:
    """Ask plocate, which gives what matches all of its patterns: right for words, and wrong for a type's endings."""
    command = [plocate, "-0", "-i", "-l", str(_MOST_LISTED)]
    if not query.words:
        return _listed([*command, "-b", "--regex", "--", _any_needle(query)])
    with_the_words, complete = _listed([*command, "--", *query.words])
    accented, also_complete = _listed([*command, "-b", "--regex", "--", _NOT_ASCII])
    return with_the_words + accented, complete and also_complete


def _any_needle(query: Query) -> str:
    """Write a pattern, for fd and plocate alike, that every matching name fits."""
    needles = query.needles()
    return "|".join([*map(_escaped, filter(str.isascii, needles)), _NOT_ASCII]) if all(needles) else "."


def _escaped(text: str) -> str:
    return re.sub(r"([\\.+*?()|\[\]{}^$])", r"\\\1", text)


def _ranked(query: Query, folder: Path, known: list[str], complete: bool, context: Context) -> Found:
    paths = search(query, folder, seconds=0, known=known).paths
    paths.sort(key=lambda path: not str(path).startswith(f"{context.home}/") or "/." in str(path))
    return Found(paths, complete)


def _listed(argv: list[str]) -> tuple[list[str], bool]:
    try:
        environ = os.environ | {"LC_ALL": "C"}  # For plocate, what lies in a range depends on the locale.
        done = subprocess.run(argv, capture_output=True, stdin=subprocess.DEVNULL, timeout=SECONDS, env=environ)
        found_nothing = done.returncode == 1 and not done.stderr  # As plocate says it.
        output, complete = done.stdout, done.returncode == 0 or found_nothing
    except subprocess.TimeoutExpired as error:
        output, complete = error.stdout or b"", False
    paths = [os.fsdecode(path).rstrip("/") for path in output.split(b"\0")[:-1]]
    return paths, complete and len(paths) < _MOST_LISTED
