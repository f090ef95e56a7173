"""The files that words describe: a kind, a folder's contents, or the one that fits best."""

import contextlib
import os
import re
from collections import Counter
from datetime import timedelta
from pathlib import Path

import attrs

from dma_core import Ambiguous, Context, DmaError, NotFound
from dma_core.text import ENGLISH, counted, stems, words
from dma_tools_fs.duplicates import duplicates, means_duplicates
from dma_tools_fs.kinds import (
    is_any_file,
    is_plural,
    is_type,
    means_unfinished,
    of_kind,
    subject_and_type,
)
from dma_tools_fs.language import FILE_WORDS
from dma_tools_fs.narrowing import NoneFit, narrowed, of_naming, some
from dma_tools_fs.numerals import as_number
from dma_tools_fs.selections import MOST_CHOICES, Selection, loose_files, may_be_several, place_of
from dma_tools_fs.walking import files_under
from dma_tools_fs.wording import Wording, folder_called, folder_with

SECONDS = 5
_SURELY_OLD = timedelta(days=60)


def described(wording: Wording, text: str, context: Context, looking: bool) -> Selection | Path:
    """Give the files of the kind that words name, before any limit, or else a description's clear winner."""
    name = wording.name
    of_folder = None if wording.place or is_any_file(name) else _folder_of_that_name(wording, text, context)
    if of_folder:
        return of_folder
    is_kind = is_type(name) or is_any_file(name) or means_unfinished(name) or means_duplicates(name)
    only_by_names = wording.size or wording.spared or wording.naming
    may_be_one = not (is_kind or only_by_names or ENGLISH.pattern("several_files").search(text))
    names_go_first = wording.place and (is_plural(name) or wording.extreme)
    winner = _winner(wording, text, context) if may_be_one and not names_go_first else None
    if winner and not _is_one_of_several(winner, wording, context):
        return winner
    paths = of_its_kind(wording, context) if is_kind or wording.path != text or is_plural(name) else []
    if paths and not wording.place:
        paths = _in_one_folder(paths, wording, text, context, looking)
    if paths:
        return Selection(paths, is_group=True, guessed=True)
    if is_plural(name) and not is_kind:
        paths = _all_old(wording, context) or _as_many_as_said(wording, context) or _of_its_subject(wording, context)
        if paths:
            return Selection(paths, is_group=True, guessed=True)
    winner = None if only_by_names else _winner(wording, text, context)
    if winner:
        return winner
    if not is_kind and (of_its_type := _all_of_its_type(wording, context)):
        return of_its_type
    if wording.naming and not wording.place:
        raise NoneFit(f'none of your {name} fits "{wording.naming}"')
    if is_kind and wording.place:
        raise NoneFit(f"there are no {name if is_plural(name) else 'such files'} in {place_of(wording, context)}")
    if is_any_file(name):
        raise NotFound(f'Nothing was changed: "{text}" names no folder. Say where the files are.')
    raise context.not_found(text)


def _is_one_of_several(winner: Path, wording: Wording, context: Context) -> bool:
    """Say whether a plural fits other files as well, as "the invoices" does. "The minutes" is one file's name."""
    if not is_plural(wording.name) or words(wording.name)[-1] in words(winner.stem):
        return False
    with contextlib.suppress(DmaError):
        paths = of_its_kind(wording, context) or _of_its_subject(wording, context)
        return winner in paths and len(paths) > 1
    return False


def _of_its_subject(wording: Wording, context: Context) -> list[Path]:
    """Give the files for a plural that their own names do not spell out: by their folder, numbering or contents."""
    paths = _in_its_folder(wording, context) or _of_one_series(wording, context)
    if paths or context.namesakes(wording.name):
        return paths
    place = context.path(wording.place or "~")
    return sorted(path for path in context.all_described(wording.name) if path.is_relative_to(place))


def _as_many_as_said(wording: Wording, context: Context) -> list[Path]:
    """For "the two old installers", give the installers, if there are just two."""
    found = FILE_WORDS.pattern("counted_files").fullmatch(wording.name)
    if not found:
        return []
    rest = attrs.evolve(wording, name=found["rest"])
    paths = of_its_kind(rest, context) or _of_its_subject(rest, context)
    if not paths and wording.place:
        own = [word for word in rest.name.split() if word.casefold() not in FILE_WORDS.words("opinions_of_files")]
        paths = of_its_kind(attrs.evolve(wording, name=" ".join(own)), context)
    if not (paths or wording.place):
        paths = list(filter(Path.is_file, context.candidates(rest.name)))
    return paths if len(paths) == as_number(found["count"] or "2") else []


def _all_of_its_type(wording: Wording, context: Context) -> Selection | None:
    """For "the party photos in Downloads", give all photos there. Their names, such as IMG_7.jpg, seldom say more."""
    subject, kind = subject_and_type(wording.name)
    is_counted = FILE_WORDS.pattern("counted_files").fullmatch(wording.name)
    if not (wording.place and subject and is_plural(wording.name)) or is_counted or is_any_file(kind):
        return None
    paths = of_its_kind(attrs.evolve(wording, name=kind), context)
    if not paths or of_kind(paths, "photos, videos, songs") != paths:
        return None
    doubt = f'No name in {place_of(wording, context)} says "{subject}", which leaves all of the {kind} there.'
    return Selection(paths, is_group=True, guessed=True, doubt=doubt)


def _in_its_folder(wording: Wording, context: Context) -> list[Path]:
    """For "the wedding photos", give the photos in the one folder that is called Wedding."""
    subject, kind = subject_and_type(wording.name)
    folder = (folder_called(subject, context) or folder_with(subject, context)) if subject else None
    if not folder or not folder.is_relative_to(context.path(wording.place or "~")):
        return []
    return of_kind(loose_files(folder), kind)


def _of_one_series(wording: Wording, context: Context) -> list[Path]:
    """For "the memoir chapters", give memoir_ch1.odt and memoir_ch2.odt: names that differ only in their numbers."""
    subject = wording.name.rpartition(" ")[0]
    paths = of_its_kind(attrs.evolve(wording, name=subject), context) if stems(subject) else []
    shapes = {(path.parent, re.sub(r"\d+", "", path.name)) for path in paths}
    return paths if len(shapes) == 1 < len(paths) else []


def _all_old(wording: Wording, context: Context) -> list[Path]:
    """Give "the old installers" if none of them is recent. Where some are and no name says it, ask for an age."""
    old = FILE_WORDS.pattern("called_old").fullmatch(wording.name)
    if not old or any(words(wording.name)[-1] in words(path.stem) for path in context.candidates(old["rest"])):
        return []
    paths = of_its_kind(attrs.evolve(wording, name=old["rest"]), context)
    if len(paths) < 2:
        return []
    if all(path.lstat().st_mtime < (context.now - _SURELY_OLD).timestamp() for path in paths):
        return paths
    raise NotFound(
        f"Nothing was changed: I cannot tell which of the {len(paths)} {old['rest']} are old. "
        f'Give an age, as in "the {old["rest"]} older than a year".'
    )


def _folder_of_that_name(wording: Wording, text: str, context: Context) -> Selection | None:
    """Give the folder for "the Taxes folder", and what is in it for "all my payslips", unless more lie elsewhere."""
    name = wording.name
    folder = context.path(name) if os.path.isdir(context.path(name)) else folder_called(name, context)
    if not folder:
        return None
    if not is_plural(name) or wording.narrows:
        return Selection([folder], guessed=not name.casefold().endswith(("folder", "directory")))
    inside = [path.is_relative_to(folder) for path in of_its_kind(wording, context)]
    if any(inside) and not all(inside):
        return None
    if not ENGLISH.pattern("several_files").search(text):
        return Selection([folder], guessed=True)
    paths = [path for path in sorted(folder.iterdir()) if path.name[0] != "."]
    return Selection(some(paths, f"{context.show(folder)} is empty"), is_group=True, guessed=True)


def _winner(wording: Wording, text: str, context: Context) -> Path | None:
    """Give a description's clear winner. In a folder that was named by its path, it must lie there."""
    winner = context.described(text)
    if not wording.place or wording.place not in text:
        return winner
    if not (winner and winner.is_relative_to(context.path(wording.place))):
        winner = context.described(f"{context.path(wording.place)}/{attrs.evolve(wording, place='')}")
    return winner


def of_its_kind(wording: Wording, context: Context) -> list[Path]:
    """Give what a wording's name fits: directly in its place, or without one, anywhere in the home."""
    if wording.place:
        folder = context.path(wording.place)
        if means_duplicates(wording.name):
            copies = [copy for _, *rest in duplicates(loose_files(folder), context)[0] for copy in rest]
            return some(sorted(copies), f"no two files directly in {context.show(folder)} are the same")
        return of_kind([path for path in sorted(folder.iterdir()) if path.name[0] != "."], wording.name)
    if (is_any_file(wording.name) and not wording.naming) or means_duplicates(wording.name):
        return []
    files, complete = files_under(context.home, SECONDS)
    if not complete:
        raise DmaError(f'There are too many files to look through for "{wording.name}". Name the folder.')
    fitting = of_kind(sorted(map(Path, files)), wording.name)
    fitting = of_naming(fitting, wording.naming) if wording.naming else fitting
    return [path for path in fitting if not path.is_relative_to(context.settings.brain) and context.may_read(path)]


def _in_one_folder(paths: list[Path], wording: Wording, text: str, context: Context, looking: bool) -> list[Path]:
    """Let a group that was named without a place have only one folder, and ask which if there are several."""
    if wording.extreme or not may_be_several(wording, text):
        return paths
    if not ENGLISH.pattern("several_files").search(text) and any(wording.name in words(p.stem) for p in paths):
        return []  # "Notes" is part of a name, and no plural.
    if looking:
        return paths
    limits = attrs.evolve(wording, spared="")  # A folder in which nothing fits them is not worth asking about.
    counts = Counter(path.parent for path in narrowed(paths, limits, wording.name, context))
    if len(counts) == 1:
        return [path for path in paths if path.parent in counts]
    options = {
        f"{context.show(folder)} ({counted(count, 'file')})": str(attrs.evolve(wording, place=context.show(folder)))
        for folder, count in counts.most_common(MOST_CHOICES)
    }
    raise Ambiguous(f"There are {wording.name} in {len(counts)} folders:", text, options)
