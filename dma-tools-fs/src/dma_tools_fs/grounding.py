"""Hold the paths and texts that a model wrote against the user's own words."""

import difflib
import os
import re
from pathlib import Path

from dma_core import Context

_LONGEST_REQUEST = 2000
_PLACE = re.compile(r"^(?:my |the |[A-Z])|/| folder$")


def as_typed(content: str, context: Context) -> str:
    """Put the user's own words in place of each line that a tuned model nearly copied from the request."""
    typed = context.request.split() if context.copies_names and len(context.request) < _LONGEST_REQUEST else []

    def mended(line: str) -> str:
        size, signs = len(line.split()), set(re.findall(r"[^\w ]", line))
        if size < 2 or line != line.strip() or context.given(line.rstrip(".!")):
            return line
        spans = (" ".join(typed[at : at + n]) for n in range(size - 1, size + 2) for at in range(len(typed) - n + 1))
        # Signs that the request lacks show that the line was composed, as code is.
        options = [span.strip("\"',;:") for span in spans if signs <= set(span)]
        return next(iter(difflib.get_close_matches(line, options, n=1, cutoff=0.88)), line)

    return "\n".join(map(mended, content.split("\n"))) if typed else content


def new_path(text: str, context: Context) -> Path:
    """Give the place for something new. A bare name goes into a folder that the request names right after it."""
    path, name = context.path(text), text.strip().removeprefix("~/")
    placed = re.search(
        rf"(?<![\w/]){re.escape(name)}[\"'`]? (?:in|on|inside|under) ((?:\S+ ?){{1,4}})", context.request
    )
    if not placed or "/" in name:
        return path
    phrase = [word.rstrip(".,:;!?") for word in placed[1].split()]
    for count in range(len(phrase), 0, -1):
        spoken = " ".join(phrase[:count])
        ends_clause = count == len(phrase) or placed[1].split()[count - 1] != phrase[count - 1]
        # "on music theory" is a subject.
        if spoken and (ends_clause or _PLACE.search(spoken)) and (folder := context.path(spoken)).is_dir():
            return folder / name
    return path


def spoken_file(text: str, context: Context) -> Path | None:
    """For a name without an ending, give the only file that fits it and whose whole name is in the request."""
    path = context.path(text)
    files = [] if path.suffix else [file for file in context.named_files(text) if file in context.candidates(text)]
    files = [file for file in files if is_unplaced(text, context) or file.parent == path.parent]
    return files[0] if len(files) == 1 else None


def as_given(target: str, context: Context) -> str:
    """Put a path that the user typed in place of a target that a tuned model spun out of it, or gave a star."""
    if not context.copies_names or context.given(target.rstrip("/")) or Path(target).name[:1] == "*":
        return target
    own = target.casefold().removeprefix("~/").rstrip("*")
    for typed in reversed([path.rstrip(".,;:!?/") for path in re.findall(r"[^\s\"']*\w/\w[^\s\"']*", context.request)]):
        plain = typed.casefold().removeprefix("~/")
        if Path(plain).parent == Path(own).parent and (own.startswith(f"{plain} ") or plain in (own, f"{own}s")):
            return str(typed)
    return target.rstrip("*")


def clause_with(text: str, request: str) -> str:
    """Give the last of a request's jobs that names a text, or else the whole request."""
    clauses = re.split(r"[,;]|\b(?:and|then)\b", request, flags=re.IGNORECASE)
    return next((clause for clause in reversed(clauses) if text.casefold() in clause.casefold()), request)


def existing_folder(text: str, context: Context) -> Path | None:
    """Give the only folder in the home with a name that was given without its place."""
    if os.path.lexists(context.path(text)) or not is_unplaced(text, context):
        return None
    folders = [path for path in context.namesakes(text) if path.is_dir()]
    return folders[0] if len(folders) == 1 else None


def is_unplaced(text: str, context: Context) -> bool:
    """Say whether a path is a bare name, or one in front of which the model put a ~/ that nobody gave."""
    return "/" not in text.rstrip("/") or (str(Path(text.strip()).parent) == "~" and not context.given(text))
