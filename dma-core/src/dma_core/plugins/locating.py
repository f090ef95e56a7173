"""From a name or a description to the file that is meant."""

import contextlib
import functools
import os
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from pathlib import Path

from dma_core.calls.choices import Ambiguous
from dma_core.calls.request import Request
from dma_core.errors import DmaError, NotFound
from dma_core.files import Query, search
from dma_core.files.naming import named_files
from dma_core.files.paths import interpret, shown
from dma_core.language.pack import ENGLISH
from dma_core.language.words import stems, stop_words, words
from dma_core.plugins.offers import FileMatch
from dma_core.plugins.workspace import Workspace

_SEARCH_SECONDS = 2
_LEAST_SCORE = 0.5
_CLEAR_LEAD = 0.1
_MOST_TIED = 9
_MOST_SIMILAR = 4
_LONGEST_SHORT_WORD = 3
_ENDING = re.compile(r"\.(?=\d*[^\W\d])\w{1,10}")
"""Neither "the letter from Dr. Rao" nor "the bill for 12.50" has one."""


class _NearMiss(Ambiguous, NotFound):
    """Nothing has that name, and some files have a similar one."""


class Locator:
    """Finds files for one call. It keeps each search, since the rules and then the tool ask for the same."""

    def __init__(self, workspace: Workspace, offers: Callable[[str], list[FileMatch]], said: str) -> None:
        self._workspace, self._offers, self._said = workspace, offers, said.casefold()
        self._settings, self._home = workspace.settings, workspace.settings.folders.home
        self._offered = functools.cache(self._ask_plugins)
        self._by_name = functools.cache(self._search_names)
        self.named_in = functools.cache(self._named_in)

    def path(self, text: str) -> Path:
        path = interpret(text, self._settings)
        is_plain = "/" not in text and "." not in text
        if is_plain and ENGLISH.pattern("known_thing").match(text) and not os.path.lexists(path):
            described = self._workspace.memory.references.resolve(text)
            if len(described) == 1:
                return described[0]
        return path

    def locate(self, text: str) -> Path:
        path = self.path(text)
        self._workspace.policy.allowed(path)
        if path.exists():
            return path
        if path.is_symlink():
            target = self._shown(Path(os.path.realpath(path)))
            raise NotFound(f"{self._shown(path)} is a link to {target}, which was not found.")
        found = _only(self.namesakes(text))
        if not (found or _has_ending(path)):  # A whole file name is no description: a similar file may be another one.
            found = self._only_candidate(text) or _only(self.named_in("", text, True))
        found = found or self._in_the_folder_said(text) or self._ending_a_phrase(text) or self._as_said_in_full(text)
        if not found:
            raise self.not_found(text)
        return found

    def meant(self, text: str, request: Request) -> Path | None:
        path = self.path(text)
        if os.path.lexists(path) or _only(self.namesakes(text)):
            return None
        if not _has_ending(path) and self._only_candidate(text):  # The tool will find that itself.
            return None
        similar = self._by_name(text)
        # The model copied "march.csv" out of "old march.csv".
        found = _only(p for p in similar if p.name.endswith(f" {path.name}") and request.was_said(p.name))
        if not (found or (path.suffix and request.was_said(path.name))):
            found = _only(similar) if _has_ending(path) else None
            found = found or _only(self.named_in(request.text, text, True)) or self.described(text)
        with contextlib.suppress(DmaError):
            if found and found == self.locate(text):
                return None
        return found

    def described(self, text: str) -> Path | None:
        by_its_place = self._in_the_folder_said(text) or self._folder_holding(text)
        return by_its_place or (_only(self._best_offered(text)) and _only(self.all_described(text)))

    def all_described(self, text: str) -> list[Path]:
        return [path for path in self._best_offered(text) if not self._offered(self._description(text))[path].doubtful]

    def candidates(self, text: str) -> list[Path]:
        return list(dict.fromkeys([*self._best_offered(text), *self._by_name(text)]))

    def namesakes(self, text: str) -> list[Path]:
        return _with_name(self.path(text).name, self._by_name(text))

    def not_found(self, text: str, candidates: Sequence[Path] | None = None) -> DmaError:
        candidates = self.candidates(text) if candidates is None else candidates
        tied = _with_name(Path(text).name, candidates) or self._best_offered(text)
        if len(tied) > 1:
            count = f", of {len(tied)}" if len(tied) > _MOST_TIED else ""
            return self._asking(Ambiguous, f"{text} could be{count}:", text, tied[:_MOST_TIED])
        missing = f"{self._shown(self.path(text)) if '/' in text else text} was not found."
        if len(candidates) == 1:
            return self._asking(_NearMiss, f"{missing} Did you mean {self._shown(candidates[0])}?", text, candidates)
        if candidates:
            return self._asking(_NearMiss, f"{missing} Did you mean:", text, candidates[:_MOST_SIMILAR])
        remembered = self._workspace.memory.relevant(Path(text).stem.replace("_", " "))
        return NotFound(f"{missing} In memory:\n{remembered}" if remembered else missing)

    def _asking(self, kind: type[Ambiguous], question: str, text: str, paths: Sequence[Path]) -> Ambiguous:
        options, dates = {}, {}
        for path in paths:
            label = self._shown(path)
            options[label] = label if interpret(label, self._settings) == path else str(path)
            with contextlib.suppress(OSError):
                dates[label] = min(
                    date.fromtimestamp(path.lstat().st_mtime), self._workspace.clock().date()
                ).isoformat()
        # Dates that are all the same tell no file from another.
        return kind(question, text, options, dates=dates if len(set(dates.values())) > 1 else None)

    def _only_candidate(self, text: str) -> Path | None:
        """Give the clear winner, or else the one similar name, unless the plugins think more of other files."""
        named = _only(self._by_name(text))
        named = None if named and _only_starts_a_word(text, named) else named
        if named and named.is_dir() and not self._workspace.memory.references.resolve(text):
            return named  # What the plugins would offer is most likely in it.
        offered = self._best_offered(text)
        return self.described(text) or (named if not offered or named == offered[0] else None)

    def _description(self, text: str) -> str:
        """Give the words to ask the plugins with. A model makes "gym_contract.pdf" of "my gym contract"."""
        path = interpret(text, self._settings)
        is_made_up = _has_ending(path) and bool(self._said) and path.suffix.casefold() not in self._said
        return path.stem.replace("_", " ") if is_made_up else path.name

    def _best_offered(self, text: str) -> list[Path]:
        """Give the best of the plugins' offers, with all that it does not clearly lead."""
        offers = list(self._offered(self._description(text)).values())
        if "/" in text.strip().removeprefix("~/").rstrip("/"):
            folder = interpret(text, self._settings).parent
            if not self._said or folder.name.casefold() in self._said:  # Otherwise the model guessed the folder.
                offers = [offer for offer in offers if offer.path.is_relative_to(folder)]
        best = max((offer.score for offer in offers), default=0)
        close = [offer for offer in offers if round(best - offer.score, 6) < _CLEAR_LEAD]
        return [offer.path for offer in sorted(close, key=lambda offer: -offer.score)]

    def _ask_plugins(self, description: str) -> dict[Path, FileMatch]:
        offers = sorted(self._offers(description), key=lambda offer: -offer.score)
        best: dict[Path, FileMatch] = {}
        for offer in offers:
            if offer.score >= _LEAST_SCORE and offer.path.exists():
                best.setdefault(offer.path, offer)
        return {path: best[path] for path in self._visible(best)}

    def _search_names(self, text: str) -> list[Path]:
        path = interpret(text, self._settings)
        shorter = path.stem if path.suffix else _without_generic(path.name)
        has_folder = "/" in text and path.parent.is_dir() and self._workspace.may_read(path.parent)
        for query in dict.fromkeys([Query.parse(path.name), Query.parse(shorter)]):
            for folder in dict.fromkeys([path.parent if has_folder else self._home, self._home]):
                found = search(query, folder, seconds=_SEARCH_SECONDS).paths
                if found:
                    return self._visible(found)
        return []

    def _named_in(self, said: str, text: str, loosely: bool) -> list[Path]:
        return self._visible(named_files(text, said, self._home, loosely=loosely))

    def _in_the_folder_said(self, text: str) -> Path | None:
        """For "the blog's config.toml", give the one file of that name whose folders have the other words."""
        *lead, name = text.split() or [""]
        if not lead or "/" in text or not _has_ending(Path(name)):
            return None
        wanted = set(stems(" ".join(lead))) - set(stems(" ".join(ENGLISH.words("words_for_a_folder"))))
        same = [path for path in self.namesakes(name) if wanted <= set(stems(self._shown(path.parent)))]
        return _only(same) if wanted else None

    def _folder_holding(self, text: str) -> Path | None:
        """For "the folder with my payslips", give the one folder that all such files are in."""
        found = ENGLISH.pattern("folder_by_its_files").fullmatch(text.strip())
        if not found:
            return None
        files = self._best_offered(found["files"]) or self._by_name(found["files"])
        return _only({path if path.is_dir() else path.parent for path in files})

    def _ending_a_phrase(self, text: str) -> Path | None:
        """Find the file at the end of a text such as "the letter from the bank scan.pdf"."""
        *lead, name = text.split() or [""]
        if Path(name).suffix and stop_words() & set(words(" ".join(lead))):
            return _only(self.namesakes(name))
        return None

    def _as_said_in_full(self, text: str) -> Path | None:
        """Go by the words that follow in the request too, where a model cut "the notes for my talk" short."""
        further = ENGLISH.pattern("more_of_a_description").match(self._said.partition(text.casefold())[2])
        if not further or _has_ending(Path(text)):
            return None
        found = self._only_candidate(text + further[0]) or _only(self.named_in("", text + further[0], True))
        own = set(words(text)) - set(ENGLISH.words("articles"))
        return found if found and own.intersection(words(found.stem)) else None

    def _visible(self, paths: Iterable[Path]) -> list[Path]:
        return [p for p in paths if self._workspace.may_read(p) and not p.is_relative_to(self._settings.brain)]

    def _shown(self, path: Path) -> str:
        return shown(path, self._home)


def _only(paths: Iterable[Path]) -> Path | None:
    found = list(paths)
    return found[0] if len(found) == 1 else None


def _only_starts_a_word(text: str, path: Path) -> bool:
    """Say whether a short word is merely the start of one in a name, as "log" is of "logo"."""
    word, name = " ".join(stems(text)), path.name.casefold()
    is_short = word.isalpha() and len(word) <= _LONGEST_SHORT_WORD and word in name
    return is_short and word not in stems(name) and not re.search(rf"{word}(?:e?s)?(?![a-z])", name)


def _has_ending(path: Path) -> bool:
    return bool(_ENDING.fullmatch(path.suffix))


def _with_name(name: str, paths: Sequence[Path]) -> list[Path]:
    """Keep the paths that have this very name, or if it has no ending, these very words, however spaced."""
    exact = [path for path in paths if name.casefold() == path.name.casefold()]
    if exact or "." in name:
        return exact
    for own in (words(name), words(_without_generic(name))):
        same = [path for path in paths if own and "".join(own) == "".join(words(path.stem))]
        if same:
            return same
    return []


def _without_generic(name: str) -> str:
    """For "my packing list", give "packing", which is all that the file may be called."""
    return ENGLISH.pattern("generic_name_part").sub("", name) or name
