"""find_files."""

import os
import re
import shutil
import subprocess
from datetime import timedelta
from pathlib import Path

import attrs

from dma_core import Context, DmaError, Result
from dma_core.files import NOISE, NOT_FILES, Found, Query, search
from dma_core.text import counted, stems
from dma_core.text.dates import find_period
from dma_tools_fs.contents import lines_with
from dma_tools_fs.listing import within_room

SECONDS = 5
_EVERYWHERE = {"everywhere", "anywhere", "system", "computer", "whole system", "all"}


@attrs.frozen
class FindFiles:
    """Find files by name, type or glob."""

    name: str
    folder: str = ""
    days: int = 0


def find_files(args: FindFiles, context: Context) -> Result:
    name, place = args.name.strip(), args.folder.strip()
    if "/" in name.rstrip("/") and not place:
        parent, _, name = name.rstrip("/").rpartition("/")
        parent = parent.replace("**", "") or "/"
        place = parent if context.path(parent).is_dir() else ""
    query = Query.parse(name)
    if not (query.glob or query.words or query.kinds):
        query = Query.parse("*" if not name else f"*{name}*")
    folder = Path("/") if place.lower() in _EVERYWHERE else context.path(place or "~")
    days, note = args.days, ""
    if not folder.is_dir():
        if (period := find_period(place, context.now.date())) and not stems(period.rest):
            folder, days = context.home, max(1, (context.now.date() - period.first).days)
        else:
            folder, note = _nearest_folder(place, context)
    found = _search(query, folder, context)
    described = [] if place or query.glob else context.memory.references.resolve(name)
    if not (found.paths or described or place or query.kinds or context.memory.relevant(name)):
        # Nobody asked for the system's files, so among their thousands only the very name counts.
        folder, found = Path("/"), _search(query, Path("/"), context)
        named = [path for path in found.paths if query.glob or query.text in (path.name.lower(), path.stem.lower())]
        found = Found(named, found.complete)
    paths = [path for path in dict.fromkeys(described + found.paths) if name[:1] == "." or path.name[:1] != "."]
    where = "on this computer" if folder == Path("/") else f"in {context.show(folder)}"
    if days:
        limit = (context.now - timedelta(min(abs(days), 36500))).timestamp()
        within = [path for path in paths if (path.lstat().st_mtime >= limit) == (days > 0)]
        span = f", {'not ' * (days < 0)}changed in the last {counted(abs(days), 'day')}"
        the_models_idea = days > 0 and context.request and not find_period(context.request, context.now.date())
        if paths and not within and the_models_idea:
            note += f"No file matches {name} {where}{span}. At other times, "
        else:
            paths, where = within, where + span
    cut = "" if found.complete else "\nThe search was cut short, so there may be more. Name a folder to narrow it."
    if not paths:
        remembered = context.memory.relevant(name)
        top = folder if place else context.home
        inside = None if remembered or not query.words else _inside(name, top, context)
        if inside:
            return attrs.evolve(inside, text=f"{note}No file has that name {where}, but {inside.text}{cut}")
        return Result.shown(
            f"{note}No file matches {name} {where}.{cut}" + (f"\nIn memory:\n{remembered}" if remembered else "")
        )
    lines = [context.show(path) + "/" * path.is_dir() for path in paths[:30]]
    return Result.shown(
        f"{note}{counted(len(paths), 'match', 'matches')} {where}:\n{within_room(lines, len(paths))}{cut}"
    )


def _nearest_folder(place: str, context: Context) -> tuple[Path, str]:
    """Give the folder to search, and a note if it is only the parent of one that the model made up."""
    try:
        return context.locate(place), ""
    except DmaError as error:
        if context.given(place) or not (parent := context.path(place).parent).is_dir():
            raise
        return parent, f"{error}\n"


def _inside(name: str, top: Path, context: Context) -> Result | None:
    """Look for a name in the files' text: all of it, or else its longest word."""
    texts = dict.fromkeys([name, max(name.split(), key=len)])
    return next((found for text in texts if (found := lines_with(text, top, context, 2)[0])), None)


def _search(query: Query, folder: Path, context: Context) -> Found:
    """Use plocate for the whole system and fd for a folder, where they are installed."""
    hidden, path = query.text.startswith("."), context.environ.get("PATH")
    if context.settings.rehearsal and not folder.is_relative_to(context.home):
        return search(query, context.home, hidden=hidden) if folder == Path("/") else Found([], True)
    if folder == Path("/") and (plocate := shutil.which("plocate", path=path)):
        needles = [query.text] if query.glob else query.words or [f"*{e}" for _, ends in query.kinds for e in ends][:1]
        known, complete = _listed([plocate, "-0", "-i", "-l", "20000", *(["-b"] if query.glob else []), "--", *needles])
        if known:  # Its database is up to a day old, so the home is walked as well.
            recent = search(query, context.home, seconds=SECONDS, hidden=hidden)
            return _ranked(query, folder, [*known, *map(str, recent.paths)], complete and recent.complete, context)
    if fd := shutil.which("fd", path=path) or shutil.which("fdfind", path=path):
        # Names that are not ASCII may match once their accents are dropped, which fd cannot judge.
        pattern = (
            ["--glob", "--", query.text]
            if query.glob
            else ["--", "|".join([*map(_escaped, query.needles()), r"[^\x00-\x7f]"])]
        )
        skipped = [f"--exclude={name}" for name in (*NOISE, *(NOT_FILES if folder == Path("/") else ()))]
        options = [
            "-0",
            "-i",
            "--no-ignore",
            "--absolute-path",
            "--max-results=20000",
            *["--hidden"] * hidden,
            *skipped,
        ]
        known, complete = _listed([fd, *options, *pattern, f"{folder}/"])
        if known or complete:
            return _ranked(query, folder, known, complete, context)
    return search(query, folder, seconds=SECONDS, hidden=hidden)


def _escaped(text: str) -> str:
    return re.sub(r"([\\.+*?()|\[\]{}^$])", r"\\\1", text)


def _ranked(query: Query, folder: Path, known: list[str], complete: bool, context: Context) -> Found:
    paths = search(query, folder, seconds=0, known=known).paths
    paths.sort(key=lambda path: not str(path).startswith(f"{context.home}/") or "/." in str(path))
    return Found(paths, complete)


def _listed(argv: list[str]) -> tuple[list[str], bool]:
    try:
        done = subprocess.run(argv, capture_output=True, stdin=subprocess.DEVNULL, timeout=SECONDS, check=False)
        output, complete = done.stdout, done.returncode == 0
    except subprocess.TimeoutExpired as error:
        output, complete = error.stdout or b"", False
    paths = [os.fsdecode(path).rstrip("/") for path in output.split(b"\0")[:-1]]
    return paths, complete and len(paths) < 20000
