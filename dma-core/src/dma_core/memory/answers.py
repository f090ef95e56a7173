"""Answer a question from the entries that fit it: how it is now, how it was, when, and how many times."""

import functools
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from typing import NamedTuple

from dma_core.language import inquiries
from dma_core.language.dates import period_asked
from dma_core.language.inquiries import Wanted, read_inquiry, reworded_by, wanted_by, without_frame
from dma_core.language.pack import ENGLISH
from dma_core.language.statements import is_question
from dma_core.language.words import forms_of, stem, stems, words
from dma_core.memory import fitting, replacing
from dma_core.memory.hits import (
    MOST_HITS,
    NEAR_THE_BEST,
    NOTHING,
    Hit,
    Recalled,
    fit_of,
    near_the_best,
    rests_on_a_name,
)
from dma_core.memory.index import ALL, Index
from dma_core.memory.kinship import WordMeanings
from dma_core.memory.lines import day_of, days_from_now
from dma_core.memory.tiers import Entry
from dma_core.text import counted

_LONGEST_QUESTION = 500
_NEARLY_AS_RELEVANT = 5
"""How far a hit's log-odds may be below the best's."""
_WITHOUT_THE_FIGURE = 0.5
"""What entries count for beside other sources, if they are on the subject and lack the figure that is asked for."""
_SHARED_WITH_A_STORY, _SHARED_WORDS = 2, 4
_EVENTS_SHOWN, _RECENT_EVENTS = 3, 50
_NOTHING_EARLIER = "Memory has nothing earlier than this:"


class _Found(NamedTuple):
    question: str
    ranked: list[Hit]
    hits: list[Hit]
    """Those of the ranked that answer."""
    fit: fitting.Fit
    link: list[Entry]
    """The fact that says who is meant, if the answer has another word for them than the question."""


class Answerer:
    """Answers questions with one way of ranking."""

    def __init__(self, index: Index, rank: Callable[[str], list[Hit]], meanings: WordMeanings, today: date) -> None:
        self._index, self._rank, self._meanings, self._today = index, rank, meanings, today
        self._find = functools.cache(self._find_with_link)
        self._events = functools.cache(self._list_events)
        self._later_facts = functools.cache(functools.partial(replacing.later_facts, index))

    def answer(self, request: str, personal: str, own: str, *, only_newest: bool) -> Recalled:
        """Answer a request. `personal` is its part in the first person, and `own` the user's words behind a query."""
        request, personal, own = (text[-_LONGEST_QUESTION:] for text in (request, personal, own))
        answer = functools.partial(self._answer_one, only_newest=only_newest)
        if compared := self._compare(personal or request):
            return compared
        if parts := [answer(part, wanted_by(part)) for part in inquiries.separate_questions(request)]:
            entries = dict.fromkeys(entry for part in parts for entry in part.entries)
            return Recalled(list(entries), max(part.fit for part in parts))
        wanted = wanted_by(personal or request)
        if wanted is Wanted.CURRENT:
            wanted = wanted_by(own)
        tries = (answer(wording, wanted) for wording in _wordings(request, personal, own))
        return next((recalled for recalled in tries if recalled.entries), None) or self._by_shared_words(own or request)

    def _by_shared_words(self, request: str) -> Recalled:
        """Give the nearest fact after all, if it has several of the words of a request that tells a story."""
        found, said = self._find(request), set(stems(request))
        least = _SHARED_WITH_A_STORY if ENGLISH.pattern("closing_question").fullmatch(request) else _SHARED_WORDS
        for hit in found.ranked[:1]:
            if replacing.is_fact(hit.entry) and len(said.intersection(stems(hit.entry.body))) >= least:
                return Recalled([self._latest(hit.entry, [])], fit_of([hit]) * _WITHOUT_THE_FIGURE)
        return NOTHING

    def _compare(self, question: str) -> Recalled | None:
        """Put two events in order, if the question is about two and memory has both."""
        both = [self._answer_one(event, Wanted.LAST, only_newest=True) for event in inquiries.events_compared(question)]
        if not both or not all(event.entries for event in both):
            return None
        first, second = sorted((event.entries[0] for event in both), key=day_of)
        if first == second:
            return None
        apart = counted((day_of(second) - day_of(first)).days, "day")
        return Recalled([Entry(f"In this order, {apart} apart:"), first, second], min(event.fit for event in both))

    def _answer_one(self, question: str, wanted: Wanted, *, only_newest: bool) -> Recalled:
        question = without_frame(question, wanted)
        found = self._find(question)
        if not found.hits:
            return NOTHING
        entries = (
            self._of_events(question, wanted) if wanted.is_of_events else self._of_states(found, wanted, only_newest)
        )
        if not entries:
            return NOTHING
        has_figure = any(ENGLISH.pattern("a_figure").search(entry.body) for entry in entries)
        lacks_figure = ENGLISH.pattern("asking_for_a_figure").search(question) and not has_figure
        return Recalled([*entries, *found.link], fit_of(found.hits) * (_WITHOUT_THE_FIGURE if lacks_figure else 1))

    def _find_with_link(self, question: str) -> _Found:
        """Ask again by a name, if a fact has one for "my sister", and the answer by that name fits better."""
        direct = self._find_directly(question)
        for hit in direct.ranked[:MOST_HITS]:
            reworded = reworded_by(question, hit.entry.body) if replacing.is_fact(hit.entry) else ""
            if reworded and not replacing.successors(hit.entry, self._later_facts(hit.entry)):
                linked = self._find_directly(reworded)
                others = [other for other in linked.hits if other.entry != hit.entry]
                if _best_share(linked.fit, others) > _best_share(direct.fit, direct.hits):
                    return linked._replace(hits=others, link=[hit.entry])
                break
        return direct

    def _find_directly(self, question: str) -> _Found:
        ranked = [hit for hit in self._rank(question) if not rests_on_a_name(hit, question)]
        period = period_asked(question, self._today)
        fit = fitting.Fit(read_inquiry(period.rest if period else question), self._meanings)
        return _Found(question, ranked, [hit for hit in ranked[:MOST_HITS] if fit.answers(hit)], fit, [])

    def _of_states(self, found: _Found, wanted: Wanted, only_newest: bool) -> list[Entry]:
        most_relevant = max(hit.relevance for hit in found.hits)
        asks_for_one = not set(words(found.question)).isdisjoint(ENGLISH.words("question_words"))
        hits = [hit for hit in found.hits if not asks_for_one or hit.relevance >= most_relevant - _NEARLY_AS_RELEVANT]
        best = [hit.entry for hit in near_the_best(hits)]
        if not only_newest:
            return replacing.newer_first(replacing.without_repeats(best))
        nearby = [hit.entry for hit in found.ranked[:MOST_HITS]]
        current = replacing.without_repeats(self._latest(entry, nearby) for entry in best)
        if not wanted.is_of_the_past:
            return replacing.newer_first(current)
        alike = replacing.facts_like(self._index, current[0], since="")
        related = [fact for fact in alike if replacing.successors(fact, current[:1])]
        earlier = [entry for entry in [*nearby, *related] if self._has_become(entry, current, nearby)]
        if earlier:
            return [(min if wanted is Wanted.ORIGINAL else max)(earlier, key=replacing.moment)]
        tells_of_earlier = any(ENGLISH.pattern("telling_of_earlier").search(entry.body) for entry in current)
        if wanted is Wanted.OLD or tells_of_earlier or len(current) > 1:
            return current
        return [Entry(_NOTHING_EARLIER), *current]

    def _has_become(self, entry: Entry, current: Sequence[Entry], nearby: Sequence[Entry]) -> bool:
        says_the_same = replacing.words_of(entry) in map(replacing.words_of, current)
        return not says_the_same and self._latest(entry, nearby) in current

    def _latest(self, entry: Entry, nearby: Sequence[Entry]) -> Entry:
        """Follow a fact through its changes. Among the hits, the change may also have other words for the thing."""
        are_kin = functools.partial(fitting.are_kin, self._meanings)
        while later := (
            replacing.successors(entry, self._later_facts(entry))
            or replacing.successors(entry, [other for other in nearby if replacing.is_later(other, entry)], are_kin)
        ):
            entry = later[0]
        return entry

    def _of_events(self, question: str, wanted: Wanted) -> list[Entry]:
        events = self._events(question, ALL if wanted in (Wanted.COUNT, Wanted.FIRST) else _RECENT_EVENTS)
        if not events and wanted is Wanted.COUNT:
            return []
        if not events:  # It may be a state's date that is asked for, or something that did not take place.
            return self._of_states(self._find(question), Wanted.CURRENT, only_newest=True)
        newest, oldest = events[0], events[-1]
        if wanted is Wanted.COUNT:
            since = f", the first on {day_of(oldest)}. The latest" if len(events) > _EVENTS_SHOWN else ""
            return [Entry(f"{counted(len(events), 'time')} that memory has{since}:"), *events[:_EVENTS_SHOWN]]
        if wanted is Wanted.DAYS_SINCE:
            return [Entry(f"That was {days_from_now(day_of(newest), self._today)}:"), newest]
        return {Wanted.FIRST: [oldest], Wanted.LAST: [newest]}.get(wanted, events)

    def _list_events(self, question: str, most: int) -> list[Entry]:
        """List each time that what a question names took place, the latest first, also beyond the best hits."""
        found = self._find(question)
        pattern, asked = ENGLISH.pattern("not_taking_place"), set(stems(found.question))

        def took_place(entry: Entry) -> bool:
            doubts = [doubt for doubt in pattern.findall(entry.body) if not asked & _all_forms(doubt)]
            return entry.kind not in ("asked", "conversation") and not doubts and day_of(entry) <= self._today

        shares = {hit.entry: found.fit.share(hit) for hit in found.hits if took_place(hit.entry)}
        best = max(shares.values(), default=0)
        events = [entry for entry, share in shares.items() if share >= NEAR_THE_BEST * best]
        topic = [forms_of(stem(word)) for word in found.fit.topic]
        events += filter(took_place, self._index.logged_with_one_of_each(topic, most))
        if period := period_asked(found.question, self._today):
            events = [entry for entry in events if period.first <= day_of(entry) <= period.last]
        one_a_telling = {(day_of(entry), replacing.words_of(entry)): entry for entry in events}
        return sorted(one_a_telling.values(), key=lambda entry: (day_of(entry), entry.time), reverse=True)


def _wordings(request: str, personal: str, own: str) -> Iterator[str]:
    """Give the ways to put a question, the best first."""
    stands_alone = personal and not inquiries.leans_on_lead_up(personal)
    if stands_alone:
        yield personal
    if not (stands_alone and read_inquiry(personal).things):
        yield request
    if is_question(own) and not inquiries.leans_on_lead_up(own) and set(stems(own)) & set(stems(request)):
        yield own


def _best_share(fit: fitting.Fit, hits: Sequence[Hit]) -> float:
    return max(map(fit.share, hits), default=-1)


def _all_forms(text: str) -> set[str]:
    return {form for own in stems(text) for form in forms_of(own)}
