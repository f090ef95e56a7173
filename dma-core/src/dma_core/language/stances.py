"""Tell an order from a question, a supposition, a refusal, a remark, or an order for later.

Patterns read each clause. A linear classifier then weighs what they found together with the request's words, since
patterns alone miss a third of what is no order. `scripts/stances/fit.py` writes its weights.
"""

import functools
import itertools
import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from dma_core.language.other_languages import other_language_of, readable
from dma_core.language.other_stances import stance_in
from dma_core.language.pack import ENGLISH
from dma_core.language.wants import Stance
from dma_core.language.words import words

WEIGHTS = Path(__file__).with_name("english-stances.json")
"""For each feature, what it adds to each stance, in their order. Every request has "^", which holds the bias."""
WEIGHT_SCALE = 100
_LONGEST_READ = 2000
_MOST_WORDS, _MOST_CLAUSES = 40, 6
_SIGNS = (
    "negation",
    "supposing",
    "condition",
    "consequence",
    "postponing",
    "polite_order",
    "wishing",
    "asks_to_know",
    "asking_how",
    "an_event",
)
"""Patterns that tell something wherever in a request they stand."""
_FILE_NAME = re.compile(r"(?<![~\w-])[~\w-]*[./][\w./-]*\w")


_CHANCE_NEEDED = {
    Stance.ORDER: 0.1,
    Stance.REFUSAL: 0.6,
    Stance.SUPPOSITION: 0.9,
    Stance.QUESTION: 0.08,
    Stance.REMARK: 0.1,
}
"""How likely the classifier must find an order, by what the patterns see. If they see one for later, that stands.

Most are low, because a model has taken the request for an order before anyone asks here.
"""


def stance_of(request: str) -> Stance:
    """Say what a request wants as a whole. One in words that are not known here counts as an order."""
    if other_language_of(request):
        return stance_by_patterns(request)
    text = without_quotations(request)
    if is_taken_back(request):
        return Stance.REFUSAL
    if ENGLISH.pattern("advice_of_another").match(text) and not _commands(text):
        return Stance.REMARK
    return weighed_stance(request, _weights())


def is_taken_back(request: str) -> bool:
    """Say whether a request withdraws its own order. With no order before them, such words ask for an undo."""
    text = without_quotations(request)
    found = ENGLISH.pattern("taking_it_back").search(text)
    return bool(found and _commands(text[: found.start() + 1]) and not _commands(found["after"] or ""))


def _commands(text: str) -> bool:
    """Say whether any clause tells DMA to do something outright, and does not only wish it."""
    commanding, clauses = ENGLISH.pattern("commanding"), _clauses(text, parts_at_and=False)
    return any(map(commanding.match, clauses)) or bool(ENGLISH.pattern("polite_order").search(text))


def weighed_stance(request: str, weights: Mapping[str, Sequence[int]]) -> Stance:
    """Say what an English request wants, by the patterns and these weights together."""
    by_patterns = stance_by_patterns(request)
    if by_patterns not in _CHANCE_NEEDED:
        return by_patterns
    chances = _chances(features_of(request), weights)
    if chances[Stance.ORDER] >= _CHANCE_NEEDED[by_patterns]:
        return Stance.ORDER
    if by_patterns is not Stance.ORDER:
        return by_patterns
    stance = max(set(Stance) - {Stance.ORDER}, key=chances.__getitem__)
    return Stance.ORDER if stance is Stance.LATER and not ENGLISH.pattern("hint_of_later").search(request) else stance


def features_of(request: str) -> set[str]:
    """Give what the classifier weighs: words, pairs of words, how each clause opens, and what the patterns found."""
    text = without_quotations(request)
    if ENGLISH.pattern("commanding").match(text):
        # Text to write may hold anything, and files to leave alone refuse nothing else.
        text = ENGLISH.pattern("exception").sub("", ENGLISH.pattern("start_of_dictation").split(text)[0])
    text = re.sub(r"\d+", "0", _FILE_NAME.sub(" FILE ", text)).replace("?", " QMARK ")
    said = ["^", *words(text)[:_MOST_WORDS], "$"]
    features = {*said, *map(" ".join, itertools.pairwise(said)), " ".join(said[:3])}
    for clause in _clauses(text)[:_MOST_CLAUSES]:
        features |= {f"opens:{' '.join(words(clause)[:count])}" for count in (1, 2)}
    found = [stance.name if stance else "NONE" for stance in _stances_in_turn(_clauses(text))] or ["NONE"]
    features.add(f"all:{' '.join(found[:_MOST_CLAUSES])}")
    features |= {f"sign:{name}" for name in _SIGNS if ENGLISH.pattern(name).search(text)}
    features |= {f"first:{found[0]}", f"last:{found[-1]}", f"whole:{stance_by_patterns(request).name}"}
    return features | {f"has:{name}" for name in found}


def _chances(features: set[str], weights: Mapping[str, Sequence[int]]) -> dict[Stance, float]:
    rows = [weights[feature] for feature in features if feature in weights]
    odds = [math.exp(sum(column) / WEIGHT_SCALE) for column in zip(*rows, strict=True)]
    return {stance: own / sum(odds) for stance, own in zip(Stance, odds, strict=True)}


@functools.cache
def _weights() -> dict[str, list[int]]:
    weights: dict[str, list[int]] = json.loads(WEIGHTS.read_text(encoding="utf-8"))
    return weights


def stance_by_patterns(request: str) -> Stance:
    if language := other_language_of(request):
        return stance_in(language, readable(request))
    found = set(_stances_in_turn(_clauses(request)))
    # A clause of no known kind outweighs only a remark: "no use to me, old.iso" may well be an order.
    stance = next((stance for stance in Stance if stance in found), Stance.ORDER)
    if stance is Stance.REMARK and None in found:
        stance = Stance.ORDER
    return Stance.LATER if stance is Stance.ORDER and _is_for_later(request) else stance


def refusals(request: str) -> list[str]:
    """Give the clauses that say not to do something."""
    return [clause for clause in _clauses(request) if _stance_of_clause(clause) is Stance.REFUSAL]


def unserved_action(request: str) -> str:
    """Name the action that a request orders, if all that it orders is of the kind that no file tool or launch does."""
    orders = [clause for clause in _clauses(request) if _may_order(clause)]
    found = [ENGLISH.pattern("unserved_action").match(clause) for clause in orders]
    return found[0]["action"].lower() if found and found[0] and all(found) else ""


def _clauses(request: str, *, parts_at_and: bool = True) -> list[str]:
    """Split a request, leaving out quoted text and the words that only lead into a clause."""
    text = without_quotations(request)
    clauses = (
        clause for part in ENGLISH.pattern("clause_end").split(text) for clause in _joined_clauses(part, parts_at_and)
    )
    return list(filter(None, map(_without_lead, clauses)))


def without_quotations(request: str) -> str:
    """Give the start of a request, with no words that only seem to order or refuse something."""
    text = ENGLISH.pattern("quotation").sub("it", request[:_LONGEST_READ])
    return ENGLISH.pattern("not_letting_forget").sub("remind me of", text)


def _joined_clauses(text: str, parts_at_and: bool) -> Iterator[str]:
    clause, *others = ENGLISH.pattern("clause_join").split(text)
    for other in others:
        carries_over = not parts_at_and or ENGLISH.pattern("carries_over_and").search(clause)
        if carries_over and ENGLISH.pattern("and_or").match(other):
            clause += f" {other}"
        else:
            yield clause
            clause = other
    yield clause


def _without_lead(clause: str) -> str:
    clause = clause.strip()
    if ENGLISH.pattern("refusing").match(clause):  # "No need to" starts with a word that otherwise only leads.
        return clause
    lead = ENGLISH.pattern("clause_lead").match(clause)
    return clause[lead.end() :] if lead else clause


def _stances_in_turn(clauses: list[str]) -> Iterator[Stance | None]:
    """Read each clause. After a supposition or a condition, one that says what would happen only supposes too."""
    supposed = False
    for clause in clauses:
        stance = _stance_of_clause(clause)
        if (
            supposed
            and ENGLISH.pattern("consequence").match(clause)
            and not ENGLISH.pattern("commanding").match(clause)
        ):
            stance = Stance.SUPPOSITION
        supposed = supposed or stance is Stance.SUPPOSITION or bool(ENGLISH.pattern("condition").match(clause))
        yield stance


def _stance_of_clause(clause: str) -> Stance | None:
    def opens(pattern: str) -> bool:
        return bool(ENGLISH.pattern(pattern).match(clause))

    if opens("refusing"):
        return Stance.REFUSAL
    if ENGLISH.pattern("asks_to_know").search(clause) and (
        opens("asks_to_know") or opens("polite_request") or opens("stating")
    ):
        return Stance.QUESTION
    if opens("polite_request"):
        return Stance.ORDER
    if opens("supposing"):
        return Stance.SUPPOSITION
    if opens("question_clause"):
        return Stance.QUESTION
    if opens("condition") and not ENGLISH.pattern("verb_of_acting").search(clause):
        return None
    if opens("commanding") or ENGLISH.pattern("wishing").search(clause):
        return Stance.ORDER
    return Stance.REMARK if opens("stating") or opens("has_a_finite_verb") else None


def _may_order(clause: str) -> bool:
    return _stance_of_clause(clause) in (Stance.ORDER, None)


def _is_for_later(request: str) -> bool:
    """Say whether a time stands as a clause of its own, or in every order. Elsewhere it only gives a reason."""
    if ENGLISH.pattern("right_now").search(request) or not ENGLISH.pattern("hint_of_later").search(request):
        return False
    orders = [clause for clause in _clauses(request, parts_at_and=False) if _may_order(clause)]
    stands_alone = any(ENGLISH.pattern("time_alone").match(order) for order in orders)
    return stands_alone or (bool(orders) and all(map(_postpones, orders)))


def _postpones(order: str) -> bool:
    time = ENGLISH.pattern("postponing").search(ENGLISH.pattern("level_to_set").sub("", order))
    return bool(time and not ENGLISH.pattern("describing").search(order[: time.start()]))
