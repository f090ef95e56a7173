"""Rules for the tools that only look."""

import contextlib
import itertools
import os
import time
from pathlib import Path

from dma_core import Amend, Call, Context, DmaError, Request
from dma_core.files import Reader, walk
from dma_core.text import stems, words
from dma_tools_fs.numerals import as_number
from dma_tools_fs.spelling import PREVIOUS, is_glob

PATH_ARGUMENT = {
    "read_file": "path",
    "list_folder": "path",
    "search_in_files": "folder",
    "find_files": "folder",
    "compose": "source",
}
_SECONDS = 2
_LARGEST_GUESSED = 500_000
_FIRST_LINES, _FIRST_CHARACTERS = 60, 4000


def grep_searches_files(call: Call, _request: Request, context: Context) -> Amend | None:
    """Search a real folder's files, where the model would search memory with that folder as its pattern."""
    pattern, brain = call.args.get("file_pattern", ""), context.settings.brain
    place = pattern.partition("*")[0]
    folder = context.path(place or "~")
    if "/" in pattern and folder.exists() and not (folder.is_relative_to(brain) or brain.is_relative_to(folder)):
        return Amend(Call("search_in_files", {"text": call.args["pattern"], "folder": place}))
    return None


def named_file_is_read(call: Call, request: Request, context: Context) -> Amend | None:
    """Read the one file that your words name, where the model's path for it leads nowhere."""
    key = PATH_ARGUMENT[call.tool]
    text = call.args.get(key, "")
    if text.strip().casefold() in ("", PREVIOUS) or (call.tool == "list_folder" and is_glob(text)):
        return None
    path = context.meant_by(request, text)
    if path and (path.is_dir() or call.tool != "find_files"):
        return Amend(call.with_args(**{key: context.show(path)}))
    return None


def file_by_its_text(call: Call, request: Request, context: Context) -> Amend | None:
    """Choose a file by its text, for a description that no name fits, or for a question about a folder."""
    text = call.args["path"]
    try:
        path = context.locate(text)
    except DmaError:
        is_description = "/" not in text and not Path(text).suffix and len(stems(text)) > 1
        is_tie = len(context.namesakes(text)) > 1
        found = (
            _file_about(text, context.home, request, context, every_word=True)
            if is_description and not is_tie
            else None
        )
    else:
        question = " ".join(set(words(request.text)) - {*words(text), *request.language.words("about_a_folder")})
        asks = path.is_dir() and path != context.home and len(stems(question)) > 1
        found = _file_about(question, path, request, context, every_word=False) if asks else None
    return Amend(call.with_args(path=context.show(found)), guessed=context.show(found)) if found else None


def _file_about(subject: str, top: Path, request: Request, context: Context, *, every_word: bool) -> Path | None:
    """Give the one small document whose name and text hold the most of a subject's words, or every one of them."""
    wanted = set(stems(subject)) - set(stems(" ".join(request.language.words("generic_name_words"))))
    deadline, counts = time.monotonic() + _SECONDS, {}
    entries = (entry for some in walk(top) for entry in some if entry.name[0] != "." and os.path.isfile(entry))
    with Reader() as reader:
        for entry in itertools.takewhile(lambda _: time.monotonic() < deadline, entries):
            path = Path(entry.path)
            start = _start_of(path, reader, context)
            if start:
                counts[path] = len(wanted.intersection(stems(f"{path.relative_to(top)} {start}")))
    needed = max(1, len(wanted) if every_word else 0, *counts.values())
    best = [path for path, count in counts.items() if count == needed]
    return best[0] if len(best) == 1 else None


def _start_of(path: Path, reader: Reader, context: Context) -> str:
    with contextlib.suppress(DmaError, OSError), context.open(path) as file:
        if path.stat().st_size < _LARGEST_GUESSED and not path.is_relative_to(context.settings.brain):
            lines = reader.read(file, path, scans=False, seconds=_SECONDS).lines
            return " ".join(itertools.islice(lines, _FIRST_LINES))[:_FIRST_CHARACTERS]
    return ""


def end_of_file_asked(call: Call, request: Request, context: Context) -> Amend | None:
    """Show a file's start or end, and as many lines as you said, where the model left that out."""
    language = request.language
    asked = language.pattern("end_of_file").search(request.text)
    if not asked:
        return None
    from dma_tools_fs.reading import SIZE

    is_long = context.locate(call.args["path"]).stat().st_size > SIZE
    if not (call.args.get("part") or is_long or language.pattern("some_lines").search(asked[0])):
        return None
    count = asked["last"] or asked["first"] or ("1" if language.pattern("one_line").search(asked[0]) else "")
    part = call.args.get("part") or ("end" if asked["end"] else "start")
    return Amend(call.with_args(part=part, lines=as_number(count) if count else None))
