"""Find the file that a description means."""

import math
import os
import re
import sqlite3
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import attrs

from dma_core import Context, FileMatch, Meaning
from dma_core.files import Query
from dma_core.text import ENGLISH, stems
from dma_tools_docs.documents import matching, series, store
from dma_tools_docs.documents.dating import Timing, timing_of
from dma_tools_docs.documents.retrieving import Pool, files_under, pool_for, varied, weighed
from dma_tools_docs.documents.store import SPAN, Indexed
from dma_tools_docs.documents.updating import catch_up

_GATHERED, _LOOKED_AT = 600, 16
_RERANKED = 450
"""Characters of a file's start."""
_MOST_CHOICES = 5
_MOST_BY_NAME = 2000
_OF_A_KIND = 0.25
"""The share of words that two files of a kind, or two versions of one, have in common."""
_SAMPLED = 80
"""With so many of the gathered files, at most, each is compared."""
_CLEAR, _TIED = 0.85, 0.7
"""Scores. A file that the user has described to memory has 1, and so leads both."""

# The log-odds that a file is the one, against none being it. They were fitted on benchmarks/household's dev parts.
_BY_WORDS = {"one": -4.2, "words": 8.5, "words in name": 1.5, "crowd": -4.8}
_BY_THE_RERANKER = {"one": -2.7, "words": 0, "words in name": 0.5, "crowd": -2.5, "cosine": 16, "relevance": 3.8}
_BY_GISTS = {"one": -9.3, "words": 1.1, "words in name": 0.5, "crowd": -2, "cosine": 4.9, "gist": 9.5, "widened": 11.1}
_FOR_A_PLACE = {"one": 0, "words": -0.15, "words in name": 0, "crowd": -0.15}
"""Added to the pool's scores, to choose the files that are looked at."""
_SURE, _LIKELY, _WORTH_LISTING = 0.85, 0.12, 0.08
"""The chances of a clear winner; of the first choice; and of each other, as a share of the best one's."""
_MORE_LIKELY_THAN_NOT, _FAR_BEHIND = 0.5, 0.1
"""The re-ranker underrates a lone fit, which therefore wins with that chance if the next has that share of it."""


@attrs.frozen
class Description:
    """What is said of a file."""

    words: str
    timing: Timing
    endings: tuple[str, ...]
    """Of the type of file, if it names one."""

    @property
    def plain(self) -> str:
        """A person's name would outweigh all else in a vector, so it counts only as a word."""
        return ENGLISH.pattern("whose").sub("", self.words)

    @property
    def is_plural(self) -> bool:
        return bool(ENGLISH.pattern("plural").fullmatch(self.words.rpartition(" ")[2]))

    @property
    def widened(self) -> str:
        return ENGLISH.pattern("whose").sub("", matching.widened(self.words))


def files_for(text: str, context: Context) -> list[FileMatch]:
    if re.search(r"[*?\n]|\.[^\W\d]\w{0,7}$", text.strip().rstrip("?")):  # A pattern or a name.
        return []
    if namesakes := context.namesakes(text):
        return [FileMatch(path, _CLEAR) for path in namesakes] if all(map(Path.is_file, namesakes)) else []
    description = _description(text, context)
    is_download = bool(ENGLISH.pattern("a_download").fullmatch(description.words))
    by_time_alone = description.timing.order and (is_download or not description.words)
    if not (_says_what(description.words) or (by_time_alone and (is_download or description.endings))):
        return []
    if to_do := catch_up(context, description.words).still_to_do():
        context.caveat(to_do)
    index = store.open_index(context)
    within = index.run(lambda db: _with_endings(db, description.endings)) if description.endings else None
    if by_time_alone:
        downloads = context.path("Downloads")
        numbers = index.run(lambda db: files_under(db, downloads)) if is_download else within or []
        return _by_time_saved(index.run(lambda db: store.files(db, numbers)).values(), description.timing)
    if sender := ENGLISH.pattern("mail_by_its_sender").fullmatch(description.words):
        mails = index.run(lambda db: _mails_from(db, sender["owner"] or sender["sender"], within or []))
        if mails:
            return _by_time_saved(mails, description.timing) if description.timing.is_given else _all_offered(mails)
    vector = context.meaning.embed(description.widened)
    pool = index.run(lambda db: pool_for(db, description.words, vector, context.meaning, within or None, _GATHERED))
    chances = _chances(description, vector, pool, context)
    groups = index.run(lambda db: _grouped(db, chances, pool, description.timing))
    is_underrated = bool(vector) and not index.rows("SELECT 1 FROM gists LIMIT 1")
    return _offers(groups, description, context, is_underrated=is_underrated)


def _description(text: str, context: Context) -> Description:
    timing = timing_of(" ".join(text.replace("_", " ").split()), context.now.date())
    rest, endings = ENGLISH.pattern("around_a_description").sub("", timing.rest).strip(), ""
    named = ENGLISH.pattern("type_in_a_description").search(rest)
    if named:
        kind = named["type"].lower()
        endings = next(own for names, own in ENGLISH.table("described_types").items() if kind in names.split())
        if not matching.telling_words(rest.replace(named[0], " ")):
            rest = ""
    return Description(rest, timing, tuple(f".{ending}" for ending in endings.split()))


def _with_endings(db: sqlite3.Connection, endings: tuple[str, ...]) -> list[int]:
    rows = db.execute("SELECT id, path FROM files")
    return [number for number, path in rows if os.fsdecode(path).lower().endswith(endings)]


def _mails_from(db: sqlite3.Connection, name: str, numbers: Sequence[int]) -> list[Indexed]:
    """Give the mails whose sender has a name. To the models, a name says nothing."""
    found = []
    for file in store.files(db, numbers).values():
        sender = re.search(r"(?m)^From: (.*)", file.opening)
        if sender and stems(name) and set(stems(name)) <= set(stems(sender[1])):
            found.append(file)
    return found


def _all_offered(files: Sequence[Indexed]) -> list[FileMatch]:
    """Offer one file as the clear winner, and several as choices with the newest first."""
    if len(files) == 1:
        return [FileMatch(files[0].path, _CLEAR)]
    return _as_choices(sorted(files, key=lambda file: file.saved, reverse=True))


def _as_choices(files: Sequence[Indexed]) -> list[FileMatch]:
    """Offer the first few files in their order, with none as the winner."""
    return [FileMatch(file.path, _TIED - at / 1000, doubtful=True) for at, file in enumerate(files[:_MOST_CHOICES])]


def _says_what(text: str) -> bool:
    """Say whether there is more to go by than "photos", "the old ones" or "the junk"."""
    own = set(matching.telling_words(text)) - set(ENGLISH.words("pointing"))
    return bool(own and Query.parse(text).words) and not ENGLISH.pattern("vague_target").search(text)


def _by_time_saved(files: Collection[Indexed], timing: Timing) -> list[FileMatch]:
    """Of files that have only their type or folder in common, the newest is the one that was saved last."""
    fitting = sorted((file for file in files if timing.holds(file.modified)), key=lambda file: file.saved)
    if timing.order == "previous":
        fitting = fitting[:-1]
    return [FileMatch(file.path, _CLEAR) for file in (fitting[:1] if timing.order == "oldest" else fitting[-1:])]


def _chances(description: Description, vector: bytes, pool: Pool, context: Context) -> dict[Indexed, float]:
    """Give the chance that each of the nearest files is meant, the likeliest first. The rest is that none is."""
    softening = 2 if description.timing.is_given else 1
    signs = {
        file: {
            "one": 1,
            "words": matching.coverage(pool.terms, file.id),
            "words in name": matching.share(pool.terms, [term for term in pool.terms if file.id in term.in_name]),
            "crowd": _crowd(file, pool.files) / softening,
        }
        for file in pool.files
    }
    places = {file: pool.scores[file.id] + weighed(_FOR_A_PLACE, own) for file, own in signs.items()}
    files = varied(sorted(pool.files, key=lambda file: -places[file]), _LOOKED_AT)
    weights, by_models = _by_models(description, files, vector, pool, context)
    odds = {
        file: math.exp(weighed(weights, signs[file] | {name: values[place] for name, values in by_models.items()}))
        for place, file in enumerate(files)
    }
    total = 1 + sum(odds.values())
    return {file: odds[file] / total for file in sorted(odds, key=lambda file: -odds[file])}


def _crowd(file: Indexed, files: Sequence[Indexed]) -> float:
    """Rate how many files are of this one's kind. A dozen are a series, but of hundreds, any one is seldom meant."""
    step = 1 + len(files) // _SAMPLED
    alike = sum(
        series.likeness(file.opening, other.opening) > _OF_A_KIND for other in files[::step] if other is not file
    )
    return math.log1p(alike * step / 10)


def _by_models(
    description: Description, files: Sequence[Indexed], vector: bytes, pool: Pool, context: Context
) -> tuple[Mapping[str, float], dict[str, list[float]]]:
    """Give the weights for the best models that are at hand, and what those make of each file."""
    if not (vector and files):
        return _BY_WORDS, {}
    meaning, index = context.meaning, store.open_index(context)
    cards = [matching.card_of(file) for file in files]
    signs = {"cosine": [_cosine(vector, file, pool, meaning) for file in files]}
    # Only `dma index` may start that download.
    if index.rows("SELECT 1 FROM gists LIMIT 1") and (asked := meaning.gists([description.plain, description.widened])):
        gists = index.run(lambda db: [store.gist_of(db, file.id) for file in files])
        fresh = iter(meaning.gists([card for card, gist in zip(cards, gists, strict=True) if not gist]))
        joined = b"".join(gist or next(fresh) for gist in gists)
        plain, widened = (meaning.similarities(own, joined) for own in asked)
        return _BY_GISTS, signs | {"gist": plain, "widened": widened}
    if relevance := meaning.relevance(matching.widened(description.words), [card[:_RERANKED] for card in cards]):
        return _BY_THE_RERANKER, signs | {"relevance": [value / 10 for value in relevance]}
    return _BY_WORDS, {}


def _cosine(vector: bytes, file: Indexed, pool: Pool, meaning: Meaning) -> float:
    """Give the cosine of a file's nearest passage. One whose passages have no vectors yet gets one now."""
    if len(pool.cosines.get(file.id * SPAN, [])) > 1:
        return pool.nearness[file.id]
    return max(pool.nearness.get(file.id, 0), *meaning.similarities(vector, meaning.embed(matching.card_of(file))))


def _grouped(
    db: sqlite3.Connection, chances: Mapping[Indexed, float], pool: Pool, timing: Timing
) -> list[tuple[list[Indexed], float]]:
    """Give the likeliest file with the rest of its series, and then each other file alone, with their chances."""
    if not chances:
        return []
    best = next(iter(chances))
    group = [best]
    if timing.is_given:
        named = [term.in_name | term.in_folder for term in pool.terms]
        group += store.files(db, sorted(frozenset.intersection(*named))[-_MOST_BY_NAME:]).values()
        group += series.series_of(db, best, pool.terms)
        # Two versions of a CV are less alike than two bills are.
        rivals = [file for file, chance in chances.items() if chance >= _WORTH_LISTING * chances[best]]
        group += [file for file in rivals if series.likeness(file.opening, best.opening) >= _OF_A_KIND]
    else:
        alike = [file for file in pool.files if series.are_alike(best, file)]
        group += [file for file in alike if _has_the_words_of(file, best, pool.terms)]
    group = list(dict.fromkeys(group))
    rest = [([file], chance) for file, chance in chances.items() if file not in group]
    return [(group, sum(chances.get(file, 0) for file in group)), *rest]


def _has_the_words_of(file: Indexed, best: Indexed, terms: Collection[matching.Term]) -> bool:
    return all(
        term.is_shared(best.id, file.id) and (file.id in term.in_name) >= (best.id in term.in_name) for term in terms
    )


def _offers(
    groups: Sequence[tuple[list[Indexed], float]], description: Description, context: Context, *, is_underrated: bool
) -> list[FileMatch]:
    timing = description.timing
    if not groups or groups[0][1] < _LIKELY:
        return []
    (group, chance), *others = groups
    fitting = series.of_the_time(group, timing, context)
    rival = max((own for _, own in others), default=0)
    is_sure = chance >= _SURE or (is_underrated and chance >= _MORE_LIKELY_THAN_NOT and rival <= _FAR_BEHIND * chance)
    is_the_newest_after_all = timing.order == "previous" and len(group) == 1
    is_sure = is_sure and not is_the_newest_after_all and not _is_on_a_rival_subject(group[0], description)
    if description.is_plural and fitting and not timing.order and is_sure:
        return [FileMatch(file.path, _CLEAR) for file in fitting]
    is_one = len(fitting) == 1 or bool(fitting and (timing.order or timing.month))
    if is_one and is_sure:
        return [FileMatch(fitting[0].path, _CLEAR)]
    rivals = [files[0] for files, own in others if own >= _WORTH_LISTING * chance]
    first = fitting[:1] if is_one else fitting or series.in_order(group, Timing(""), context)
    return _as_choices([*first[: _MOST_CHOICES - len(rivals[:2])], *rivals])


def _is_on_a_rival_subject(file: Indexed, description: Description) -> bool:
    """Say whether a file is on gas, where water was said. To the models, two such bills are nearly the same."""
    said, own = set(stems(description.words)), set(stems(matching.card_of(file)))
    for rivals in ENGLISH.table("rival_subjects").values():
        subjects = [set(stems(subject)) for subject in rivals.split("|")]
        meant = [subject for subject in subjects if subject & said]
        if meant and not any(subject & own for subject in meant) and any(subject & own for subject in subjects):
            return True
    return False
