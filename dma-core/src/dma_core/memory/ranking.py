"""Rank entries for a question, by words, meaning, date and the lines around them."""

import functools
import math
import re
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from typing import TYPE_CHECKING

from dma_core.indexing.meaning import Meaning
from dma_core.language.dates import Period, period_asked
from dma_core.language.pack import ENGLISH
from dma_core.language.words import ends_a_compound, forms_of, listed_stems, stem, stems, topic_of, words
from dma_core.memory.hits import IRRELEVANT, Hit
from dma_core.memory.index import ALL, Index
from dma_core.memory.lines import dates_in
from dma_core.memory.log import date_in
from dma_core.memory.tiers import Entry
from dma_core.system.progress import Progress, no_progress

if TYPE_CHECKING:
    from dma_core.indexing.embeddings import Vectors
    from dma_core.memory.kinship import WordMeanings

_EMBEDDED_AT_ONCE = 200
_MOST_TERMS = 32
_CANDIDATES = 100
"""How many entries the words put forward, and how many the meaning."""
_CANDIDATES_BY_DATE = 300
_SCORED_BY_KEYWORD = 1000
_ASSUMED_ENTRIES = 20
"""Added to the number of entries, so that a word can be rare in a small memory too."""

# What each measure counts for in an entry's own score.
_KEYWORD_WEIGHT = 0.25
_COVERAGE_WEIGHT = 1.0
_MEANING_WEIGHT = 2.5
_CHANCE_SIMILARITY = 0.15
"""Unrelated texts come this close, so only what is above it counts."""
_ALIGNMENT_WEIGHT = 5.0
_RELEVANCE_WEIGHT = 0.2
_PIECE = 0.5
"""What a later piece of a rare word counts for."""
_ALIGNED, _REREAD = 50, 30
"""How many of the best hits are compared word by word, and how many the re-ranker then reads."""

# What a note gains from the scores around it: of each line by its distance, and of the day's best.
_NEIGHBOUR_SHARES = {-2: 0.15, -1: 0.3, 1: 0.2, 2: 0.1}
_SAME_DAY_SHARE = 0.3
_ANSWER_SHARE = 0.3
"""What a note gains besides from the line before it, if that asks something."""

# Factors on the whole score.
_SPEAKER_BOOST = 1.6
_IN_PERIOD_BOOST = 2.0
_SOON_AFTER_BOOST = 1.5
_SOON_AFTER = timedelta(days=7)
"""People write things down in the days after they happen."""
_YEARS_BACK = 10
_TOLD_WITHIN = timedelta(days=62)
_TELLS_WHEN_BOOST = 1.4
_OWN_DOINGS_BOOST = 1.2
_LONGEST_SPEAKER = 30

_RELATED_SIMILARITY = 0.2
_CARRIED_NOTE_SHARE = 0.3
"""The share of the best score that a note needs, if only the lines around it have to do with the question."""
_SCORE_DIGITS = 6
"""Scores that agree so far are equal, and the newer entry goes first."""


class Ranker:
    """Searches the index. Without the embeddings extra it goes by words alone."""

    def __init__(self, index: Index, meaning: Meaning) -> None:
        self._index, self._meaning = index, meaning
        self._vectors: Vectors | None = None
        self._vectors_generation = 0

    @functools.cached_property
    def words(self) -> "WordMeanings":
        from dma_core.memory.kinship import WordMeanings

        return WordMeanings(self._meaning)

    def catch_up(self, most: int = ALL, progress: Progress = no_progress) -> bool:
        """Embed waiting entries, the newest first, saving as it goes. Returns whether it did any."""
        waiting = self._index.waiting_for_vectors(most)
        embedder = self._meaning.embedder if waiting else None
        if not embedder:
            return False
        for start in range(0, len(waiting), _EMBEDDED_AT_ONCE):
            batch = waiting[start : start + _EMBEDDED_AT_ONCE]
            numbers, entries = zip(*batch, strict=True)
            vectors = map(embedder.embed, self._without_labels(entries))
            self._index.store_vectors(dict(zip(numbers, vectors, strict=True)))
            if len(waiting) > _EMBEDDED_AT_ONCE:
                progress("Indexing the meaning of memories", start + len(batch), len(waiting))
        return True

    def list_period(self, question: str, today: date) -> list[Entry] | None:
        """List the log of the days that a question names. None if it names none, or asks for something in them."""
        period = period_asked(question, today)
        if not period or not set(stems(_without_preamble(period.rest))) <= listed_stems("about_the_past"):
            return None
        entries = [*self._index.log_between(period.first, period.last, _CANDIDATES), *self._told_of(period).values()]
        return [entry for entry in dict.fromkeys(entries) if words(entry.body) != words(question)]

    def rank(self, question: str, today: date, *, closely: bool = False) -> list[Hit]:
        """List the entries that have anything to do with a question, best first.

        `closely` has the models read the best of them anew, which is too slow to do before each request.
        """
        period = self._period_with_entries(question, today)
        terms = list(dict.fromkeys(stems(question)))[:_MOST_TERMS]
        speakers = [word for word in topic_of(question)[:_MOST_TERMS] if self._index.is_speaker(word)]
        keyword_scores = self._index.keyword_scores(
            [form for term in terms for form in forms_of(term)], _SCORED_BY_KEYWORD
        )
        plain_question = _as_speakers_would_ask(question, speakers)
        vector = self._embed(plain_question)
        candidates = list(keyword_scores)[:_CANDIDATES]
        if vector:
            candidates += self._all_vectors().nearest(vector, _CANDIDATES)
        if period:
            candidates += [
                *self._index.numbers_between(period.first, period.last, _CANDIDATES_BY_DATE),
                *self._told_of(period),
            ]
        topic = topic_of(period.rest if period else question) or stems(question)
        by_number = self._measure(candidates, topic[:_MOST_TERMS], vector)
        best_keyword = max(keyword_scores.values(), default=1)
        for number, hit in by_number.items():
            hit.own_score = (
                _KEYWORD_WEIGHT * keyword_scores.get(number, 0) / best_keyword
                + _COVERAGE_WEIGHT * hit.coverage
                + _MEANING_WEIGHT * max(0, hit.similarity - _CHANCE_SIMILARITY)
            )
        hits = list(by_number.values())
        _set_boosts(hits, question, period)
        _sort(hits)
        if closely and vector:
            self._align(hits[:_ALIGNED], plain_question)
            _sort(hits)
            self._reread(hits[:_REREAD], question)
            _sort(hits)
        return _related(hits)

    def _period_with_entries(self, question: str, today: date) -> Period | None:
        """Find a question's days. "In June" is the latest June of which memory has anything."""
        period = period_asked(question, today)
        named = set(words(question)) - set(words(period.rest)) if period else set()
        if not named.isdisjoint(ENGLISH.table("months")):
            for year in range(today.year, today.year - _YEARS_BACK, -1):
                then = period_asked(question, today if year == today.year else date(year, 12, 31))
                if then and self._index.numbers_between(then.first, _days_after(then.last, _SOON_AFTER), 1):
                    return then
        return period

    def _align(self, hits: Sequence[Hit], question: str) -> None:
        def weight_of(token: str) -> float:
            return sum(self._rarity(forms_of(term)) for term in stems(token)) * (_PIECE if token[0] == "#" else 1)

        texts = self._without_labels([hit.entry for hit in hits])
        for hit, alignment in zip(hits, self.words.alignments(question, texts, weight_of), strict=True):
            hit.own_score += _ALIGNMENT_WEIGHT * max(0, alignment - _CHANCE_SIMILARITY)

    def _reread(self, hits: Sequence[Hit], question: str) -> None:
        if any(map(_is_related, hits)):  # Otherwise the re-ranker is not even loaded.
            odds = self._meaning.relevance(question, [hit.entry.body for hit in hits])
            for hit, relevance in zip(hits, odds or (), strict=False):
                hit.relevance = max(relevance, IRRELEVANT)
                hit.own_score += _RELEVANCE_WEIGHT * (hit.relevance - IRRELEVANT)

    def _without_labels(self, entries: Sequence[Entry]) -> list[str]:
        """Give each entry's words, without the "Ana:" of a conversation's record."""
        is_speaker = functools.cache(self._index.is_speaker)
        texts = []
        for entry in entries:
            label, _, said = entry.body.partition(": ")
            texts.append(said if said and label.isalpha() and is_speaker(label.lower()) else entry.body)
        return texts

    def _rarity(self, forms: Iterable[str]) -> float:
        total = self._index.count_roughly() + _ASSUMED_ENTRIES
        return math.log(1 + total / (1 + sum(map(self._index.count_with_stem, forms))))

    def _told_of(self, period: Period) -> dict[int, Entry]:
        """Find, by their numbers, the facts that speak of a period with a "tomorrow" or the like."""
        first = max(period.first, date.min + _TOLD_WITHIN) - _TOLD_WITHIN
        last = _days_after(period.last, _TOLD_WITHIN)
        facts = self._index.facts_between(listed_stems("in_a_said_date"), first, last, _CANDIDATES_BY_DATE)
        return {number: fact for number, fact in facts.items() if _speaks_of(fact, period)}

    def _embed(self, question: str) -> bytes | None:
        """Embed a question, if there are vectors to compare it with. To the model, all of another script is alike."""
        is_readable = any(word.isascii() for word in words(question))
        embedder = self._meaning.embedder if is_readable and self._index.has_vectors() else None
        return embedder.embed(question) if embedder else None

    def _all_vectors(self) -> "Vectors":
        from dma_core.indexing.embeddings import Vectors

        if self._vectors is None or self._vectors_generation != self._index.generation:
            self._vectors, self._vectors_generation = Vectors(), self._index.generation
        vectors = self._vectors
        vectors.extend(self._index.vectors_after(vectors.newest))
        return vectors

    def _measure(self, candidates: list[int], topic: list[str], vector: bytes | None) -> dict[int, Hit]:
        """Fetch the candidates and the lines around them, each with its coverage and similarity."""
        found = self._index.entries_around(candidates, reach=max(_NEIGHBOUR_SHARES))
        forms = {word: forms_of(stem(word)) for word in topic}
        rarity = {word: self._rarity(forms[word]) for word in topic}
        whole_question = sum(rarity.values()) or 1
        hits = {}
        for item in found:
            covered = sum(
                rarity[word]
                for word in topic
                if not forms[word].isdisjoint(item.stems) or ends_a_compound(word, item.entry.text)
            )
            hits[item.number] = Hit(item.entry, item.place, coverage=covered / whole_question)
        if vector:
            from dma_core.indexing.embeddings import similarities

            for item, similarity in zip(found, similarities(vector, [item.vector for item in found]), strict=True):
                hits[item.number].similarity = similarity
        return hits


def _is_free_note(hit: Hit) -> bool:
    return hit.entry.kind == "note" and bool(date_in(hit.entry.source))


def _is_related(hit: Hit) -> bool:
    return hit.coverage > 0 or hit.similarity > _RELATED_SIMILARITY


def _share_scores(hits: Sequence[Hit]) -> None:
    """Let free notes share in the scores of the lines around them, which often hold the other half of a thought."""
    notes = {hit.place: hit for hit in hits if _is_free_note(hit)}
    best_of_day: dict[int, float] = {}
    for (file, _), note in notes.items():
        best_of_day[file] = max(note.own_score, best_of_day.get(file, 0))
    for hit in hits:
        if hit.place not in notes:  # An entry that stands alone is its own context.
            hit.score = hit.boost * hit.own_score * (1 + sum(_NEIGHBOUR_SHARES.values()) + _SAME_DAY_SHARE)
            continue
        file, position = hit.place
        shared = _SAME_DAY_SHARE * best_of_day[file]
        for step, share in _NEIGHBOUR_SHARES.items():
            if other := notes.get((file, position + step)):
                is_answered = step == -1 and "?" in other.entry.text
                shared += other.own_score * (share + _ANSWER_SHARE * is_answered)
        hit.score = hit.boost * (hit.own_score + shared)


def _as_speakers_would_ask(question: str, speakers: Sequence[str]) -> str:
    """Turn "Ana" into "I". Her own lines have that, and the other speaker's have her name."""
    if set(topic_of(question)) <= set(speakers) or not speakers:
        return question
    subject, possessive = ENGLISH.words("first_person")[:2]
    name = rf"\b(?:{'|'.join(speakers)})(['’]s)?\b"
    return re.sub(name, lambda found: possessive if found[1] else subject, question, flags=re.IGNORECASE)


def _set_boosts(hits: Sequence[Hit], question: str, period: Period | None) -> None:
    asked, asks_when = set(words(question)), bool(ENGLISH.pattern("asking_when_or_how_long").search(question))
    for hit in hits:
        hit.boost = _speaker_boost(hit.entry.body, asked)
        if period:
            hit.boost *= _period_boost(hit.entry, period)
        if asks_when and ENGLISH.pattern("telling_when").search(hit.entry.body):
            hit.boost *= _TELLS_WHEN_BOOST


def _speaker_boost(line: str, asked: set[str]) -> float:
    """Favour a line such as "Ana: ..." if the question names Ana, and more so if she speaks of herself."""
    label, colon, _ = line[:_LONGEST_SPEAKER].partition(":")
    if not (colon and words(label) and set(words(label)) <= asked):
        return 1
    return _SPEAKER_BOOST * (1 if set(ENGLISH.words("in_a_statement")).isdisjoint(words(line)) else _OWN_DOINGS_BOOST)


def _period_boost(entry: Entry, period: Period) -> float:
    if str(period.first) <= entry.date <= str(period.last) or _speaks_of(entry, period):
        return _IN_PERIOD_BOOST
    soon_after = _days_after(period.last, _SOON_AFTER)
    return _SOON_AFTER_BOOST if str(period.last) < entry.date <= str(soon_after) else 1


def _days_after(day: date, days: timedelta) -> date:
    return min(day, date.max - days) + days


def _speaks_of(entry: Entry, period: Period) -> bool:
    """Say whether an entry has a date that meets a period. "Last year" is too wide to speak of one day."""
    widest = max(period.last - period.first, _SOON_AFTER)
    return any(
        said.first <= period.last and period.first <= said.last and said.last - said.first <= widest
        for said in dates_in(entry)
    )


def _sort(hits: list[Hit]) -> None:
    """Score the hits, and put the best first."""
    _share_scores(hits)
    hits.sort(
        key=lambda hit: (round(hit.score, _SCORE_DIGITS), hit.entry.date, hit.entry.time, hit.place), reverse=True
    )


def _related(hits: list[Hit]) -> list[Hit]:
    if not any(map(_is_related, hits)):
        return []
    least_for_note = _CARRIED_NOTE_SHARE * hits[0].score
    return [hit for hit in hits if _is_related(hit) or (_is_free_note(hit) and hit.score > least_for_note)]


def _without_preamble(question: str) -> str:
    """For "long day. what have I done", give the question alone. Any other may lean on what leads up to it."""
    *_, last = ["", *filter(words, ENGLISH.pattern("clause_end").split(question))]
    return last if ENGLISH.pattern("asking_what_one_did").match(last) else question
