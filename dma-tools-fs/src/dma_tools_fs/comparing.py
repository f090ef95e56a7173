"""compare_files."""

import difflib
import itertools
import os
from pathlib import Path
from typing import NamedTuple

from dma_core import Ambiguous, Context, DmaError, Result
from dma_core.files import Reader, Unreadable, walk
from dma_core.text import ENGLISH, clip, counted, size_text, words
from dma_tools_fs.arguments import CompareFiles
from dma_tools_fs.listing import within_room
from dma_tools_fs.selecting import select_to_read
from dma_tools_fs.selections import loose_files
from dma_tools_fs.spelling import is_file_name
from dma_tools_fs.wording import parted

MOST_LINES = 20_000
_MOST_FILES = 5000
_SHORT_LINE = 120
_WORDS_AROUND = 4
_MOST_SHOWN = 30


class _Text(NamedTuple):
    lines: list[str]
    is_plain: bool
    foreign: bool
    left_out: str


def compare_files(args: CompareFiles, context: Context) -> Result:
    first, second = pair_of(args.first, args.second, context)
    if first.is_dir() != second.is_dir():
        raise DmaError("One is a folder and the other a file. Name two files, or two folders.")
    if first.is_dir():
        return _folders(first, second, context)
    both = f"{context.show(first)} and {context.show(second)}"
    if _is_same(first, second, context):
        return Result.shown(f"{both} are identical.")
    try:
        old, new = _text(first, context), _text(second, context)
    except Unreadable as error:
        if error.cause not in ("binary", "scan"):
            raise
        sizes = " and ".join(size_text(path.stat().st_size) for path in (first, second))
        return Result.shown(f"{both} differ ({sizes}). They have no text to compare.")
    caveat = f"\n{old.left_out or new.left_out}".rstrip()
    if " ".join(old.lines).split() == " ".join(new.lines).split():
        if caveat:
            return Result.shown(f"{both} are not identical, but the words that were compared are the same.{caveat}")
        rest = "only in spacing or format" if old.is_plain and new.is_plain else "in format, links or pictures"
        return Result.shown(f"{both} have the same words, and differ {rest}.")
    places = _differences(old.lines, new.lines)
    lines = [line for place in places for line in place]
    head = f"{context.show(first)} (-) and {context.show(second)} (+) differ in {counted(len(places), 'place')}:"
    text = f"{head}\n{within_room(lines[:_MOST_SHOWN], len(lines))}{caveat}"
    return Result.shown(text, foreign=old.foreign or new.foreign)


def pair_of(first: str, second: str, context: Context) -> tuple[Path, Path]:
    """Give the two things to compare. One text may name both, or a file that has just one other version beside it."""
    if second.strip() and second != first:
        paths = [path for text in (first, second) for path in select_to_read(text, context).paths]
        paths = list(dict.fromkeys(paths))
    else:
        paths = _both_in(first, context)
    if len(paths) != 2:
        found = context.show(paths[0]) if len(paths) == 1 else counted(len(paths), "file")
        raise DmaError(f"That names {'only ' * (len(paths) == 1)}{found}. Name the two files to compare.")
    return paths[0], paths[1]


def _both_in(text: str, context: Context) -> list[Path]:
    if not (is_file_name(text) or os.path.lexists(context.path(text))):
        text = " ".join(ENGLISH.pattern("two_versions").sub(" ", text).split()) or text
    try:
        paths = select_to_read(text, context).paths
    except Ambiguous as tie:
        if len(tie.options) > 2:
            raise DmaError(f"{text} fits {len(tie.options)} or more files. Name the two to compare.") from None
        paths = [context.path(value) for value in tie.options.values()]
        if len(paths) < 2 or not all(map(os.path.lexists, paths)):
            raise
    if len(paths) == 1 and paths[0].is_file():
        paths = [file for file in loose_files(paths[0].parent) if _unversioned(file) == _unversioned(paths[0])] or paths
    return paths if "\n" in parted(text, context).name else sorted(paths, key=lambda path: path.stat().st_mtime)


def _unversioned(file: Path) -> list[str]:
    """Give the words of a name without those that tell its versions apart, such as "v2" or "final"."""
    name = file.name.removesuffix(".bak")
    return [word for word in words(name) if not ENGLISH.pattern("version_word").fullmatch(word)]


def _is_same(first: Path, second: Path, context: Context) -> bool:
    with context.open(first) as one, context.open(second) as other:
        if os.fstat(one.fileno()).st_size != os.fstat(other.fileno()).st_size:
            return False
        return all(block == other.read(len(block)) for block in iter(lambda: one.read(1 << 20), b""))


def _text(path: Path, context: Context) -> _Text:
    with context.open(path) as file, Reader(context.environ) as reader:
        document = reader.read(file, path, scans=False)
        lines = list(itertools.islice(document.lines, MOST_LINES + 1))
    cut = f"Only the first {MOST_LINES:,} lines were compared." if len(lines) > MOST_LINES else document.left_out
    return _Text(lines[:MOST_LINES], document.kind == "text", document.foreign or context.is_foreign(path), cut)


def _differences(old: list[str], new: list[str]) -> list[list[str]]:
    """Give the lines to show for each place that differs. Blank lines and spacing do not count."""
    before, after = (
        [(n, " ".join(line.split())) for n, line in enumerate(one, 1) if line.strip()] for one in (old, new)
    )
    matcher = difflib.SequenceMatcher(None, [line for _, line in before], [line for _, line in after])
    places = []
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        gone, come = before[old_start:old_end], after[new_start:new_end]
        if tag == "equal":
            continue
        if len(gone) == len(come):
            places += [_one_line(*one, *other) for one, other in zip(gone, come, strict=True)]
        else:
            signed = [*(("-", *line) for line in gone), *(("+", *line) for line in come)]
            places.append([f"{sign} {number}: {clip(line, _SHORT_LINE)}" for sign, number, line in signed])
    return places


def _one_line(old_number: int, old: str, new_number: int, new: str) -> list[str]:
    """Show a changed line. Of a long one, which may be a whole paragraph, show the words around each change."""
    if max(len(old), len(new)) <= _SHORT_LINE:
        return [f"- {old_number}: {old}", f"+ {new_number}: {new}"]
    before, after, lines = old.split(), new.split(), []
    for group in difflib.SequenceMatcher(None, before, after).get_grouped_opcodes(_WORDS_AROUND):
        lines.append(f"- {old_number}: {_stretch(before, group[0][1], group[-1][2])}")
        lines.append(f"+ {new_number}: {_stretch(after, group[0][3], group[-1][4])}")
    return lines


def _stretch(line: list[str], start: int, end: int) -> str:
    return clip(f"{'… ' * (start > 0)}{' '.join(line[start:end])}{' …' * (end < len(line))}", 2 * _SHORT_LINE)


def _folders(first: Path, second: Path, context: Context) -> Result:
    old, new = (_names_under(folder, context) for folder in (first, second))
    lines = [f"Only in {context.show(first)}: {context.show(name)}" for name in sorted(old - new)]
    lines += [f"Only in {context.show(second)}: {context.show(name)}" for name in sorted(new - old)]
    unread = []
    for name in sorted(old & new):
        try:
            if not (_are_like_links(first / name, second / name) or _is_same(first / name, second / name, context)):
                lines.append(f"Differs: {context.show(name)}")
        except (DmaError, OSError):
            unread.append(context.show(name))
    both = f"{context.show(first)} and {context.show(second)}"
    caveat = f"\nIn both, and not read:\n{within_room(unread, len(unread))}" if unread else ""
    if not lines:
        return Result.shown(f"{both} hold the same {counted(len(old) - len(unread), 'file')}.{caveat}")
    return Result.shown(f"{both} differ in {counted(len(lines), 'file')}:\n{within_room(lines, len(lines))}{caveat}")


def _are_like_links(first: Path, second: Path) -> bool:
    return first.is_symlink() and second.is_symlink() and first.readlink() == second.readlink()


def _names_under(folder: Path, context: Context) -> set[Path]:
    entries = (entry for each in walk(folder, hidden=True) for entry in each if not entry.is_dir(follow_symlinks=False))
    names = {Path(entry.path).relative_to(folder) for entry in itertools.islice(entries, _MOST_FILES + 1)}
    if len(names) > _MOST_FILES:
        raise DmaError(f"{context.show(folder)} has more than {_MOST_FILES:,} files. Compare a folder inside it.")
    return names
