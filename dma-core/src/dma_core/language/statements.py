"""Tell a lasting fact from a question, an order or a passing mood, by the grammar of the user's request."""

import re

from dma_core.language.other_languages import other_language_of, says
from dma_core.language.pack import ENGLISH
from dma_core.language.stances import stance_by_patterns
from dma_core.language.wants import Stance
from dma_core.language.words import listed_stems, stems, words

_PASTED_TEXT = 1000
"""A request of so many characters is taken for pasted text, whose "I" may be anyone."""
_PATH = re.compile(r"[~/]\w")
_AFTER_LABEL = re.compile(r"(?<=\w): ")


def sentences(text: str) -> list[str]:
    """Split a request into sentences, and before an order or question that follows a statement."""
    return [part.strip() for part in ENGLISH.pattern("sentence_break").split(text) if words(part)]


def without_order(sentence: str) -> str:
    """Strip "by the way, remember that" and the full stop."""
    sentence = _strip_opening(sentence, "opening_aside")
    fact = _strip_opening(sentence, "order_to_remember")
    if fact != sentence:
        fact = ENGLISH.pattern("trailing_order").sub("", fact)
        if not ENGLISH.pattern("own_doing").match(fact):  # In "I cook and wash up", both verbs are the user's.
            fact = ENGLISH.pattern("joined_order").sub("", fact)
    return fact.strip().rstrip(".!?,")


def stated_facts(request: str) -> list[str]:
    """List the lasting facts that a request states or asks to keep, in the user's own words."""
    if len(request) >= _PASTED_TEXT or other_language_of(request):
        return []
    facts: list[str] = []
    only_stated = []
    after_order = False
    for sentence in sentences(request):
        point = _strip_opening(sentence, "opening_aside")
        if not point:
            continue
        # What follows an order may be its material: a letter to write, a text to translate. An aside is not.
        if after_order and point == sentence:
            continue
        fact = without_order(sentence)
        if _is_lasting(point, fact):
            facts.append(fact)
            if not (after_order or ENGLISH.pattern("order_to_remember").match(point)):
                only_stated.append(fact)
        else:
            after_order = True
    if not only_stated or not _wants_something(sentences(request)[-1]):
        return facts
    return [fact for fact in facts if fact not in only_stated or ENGLISH.pattern("worth_keeping_anyway").search(fact)]


def is_bare_order(sentence: str) -> bool:
    """Say whether a sentence only orders something. "Book club is on Monday" just starts like one."""
    point = _strip_opening(sentence, "opening_aside")
    if other_language_of(sentence) or _is_statement(point) or ENGLISH.pattern("has_a_finite_verb").match(point):
        return False
    return bool(ENGLISH.pattern("commanding").match(point))


def is_question(text: str) -> bool:
    return bool(ENGLISH.pattern("question_opening").match(text)) or text.rstrip().endswith("?")


def wants_kept(request: str) -> bool:
    """Say whether a request asks for something to be kept."""
    if says(request, "keeping"):
        return stance_by_patterns(request) in (Stance.ORDER, Stance.LATER)
    return bool(ENGLISH.pattern("keeping").search(request)) and not ENGLISH.pattern("question_opening").match(request)


def asks_to_forget(request: str) -> bool:
    return bool(ENGLISH.pattern("order_to_forget").search(request)) or says(request, "order_to_forget")


def names_what_to_forget(request: str) -> bool:
    """Say whether a request asks to forget something, and more than with "forget it, do this instead"."""
    return asks_to_forget(ENGLISH.pattern("never_mind").sub("", request))


def asks_what_dma_did(request: str) -> bool:
    said = set(words(request))
    return bool(said.intersection(ENGLISH.words("to_dma")) and ENGLISH.pattern("asking_what_dma_did").search(request))


def only_corrects(request: str) -> bool:
    """Say whether a request says how something is now, and has no word of erasing."""
    if ENGLISH.pattern("hint_of_erasing").search(request) or is_question(request):
        return False
    return bool(ENGLISH.pattern("correction").search(request))


def asks_about_user(request: str) -> bool:
    """Say whether a question asks for a fact of the user's own, which a model cannot know by itself."""
    if asks_for_profile(request):
        return True
    if not ENGLISH.pattern("question_about_user").match(personal_question(request)):
        return False
    return not ENGLISH.pattern("asking_for_advice").search(request)


def asks_about_own_affairs(request: str) -> bool:
    """Say whether a question is about the user's own things or doings, and asks for no advice on them."""
    if language := other_language_of(request):
        asks = "?" in request or not set(language.words("question_words")).isdisjoint(words(request))
        return asks and says(request, "own_affair") and not says(request, "public_source")
    done_to_the_user = next(filter(ENGLISH.pattern("done_to_the_user").search, sentences(request)), "")
    question = done_to_the_user or personal_question(request)
    if ENGLISH.pattern("asking_for_advice").search(question) or ENGLISH.pattern("asking_how").search(question):
        return False
    return bool(done_to_the_user or ENGLISH.pattern("own_affair").search(question))


def is_filler(sentence: str) -> bool:
    """Say whether a sentence only answers or points, as "my answer is no" and "the old one" do."""
    return set(stems(sentence)) <= listed_stems("assent") | listed_stems("pointing")


def personal_question(request: str) -> str:
    """Find the part of a request that asks something in the first person, without what leads up to it, or ""."""
    first_person = set(ENGLISH.words("first_person"))
    for sentence in sentences(request):
        for clause in _AFTER_LABEL.split(sentence):
            if first_person.isdisjoint(words(clause)):
                continue
            if is_question(clause) or ENGLISH.pattern("question_about_user").match(clause):
                return clause
    return ""


def asks_for_profile(request: str) -> bool:
    """Say whether a question is about the user as a whole."""
    if set(ENGLISH.words("the_user")).isdisjoint(words(request)):
        return False
    return set(stems(request)) <= listed_stems("about_the_profile")


def _wants_something(sentence: str) -> bool:
    """Say whether a sentence asks or orders something other than to keep what went before."""
    if wants_kept(sentence) or _is_statement(_strip_opening(sentence, "opening_aside")):
        return False
    return is_question(sentence) or bool(ENGLISH.pattern("ordering").match(sentence))


def _strip_opening(sentence: str, pattern_name: str) -> str:
    opening = ENGLISH.pattern(pattern_name).match(sentence)
    return sentence[opening.end() :] if opening else sentence


def _is_lasting(sentence: str, fact: str) -> bool:
    """Say whether a sentence is worth keeping. `fact` is what it says, without any order to remember."""
    if ENGLISH.pattern("order_to_remember").match(sentence):
        return _orders_a_fact_kept(sentence, fact)
    if "?" in sentence or is_filler(fact) or not _is_statement(fact):
        return False
    return not (ENGLISH.pattern("passing_remark").search(fact) or _runs_on(fact))


def _runs_on(fact: str) -> bool:
    """Say whether a statement goes on into a clause that states nothing lasting, and so may only be its reason."""
    further = ENGLISH.pattern("further_clause").split(fact)[1:]
    return any(ENGLISH.pattern("sign_of_a_clause").search(part) and not _is_statement(part) for part in further)


def _is_statement(sentence: str) -> bool:
    # Most requests are spared the milliseconds that it takes to compile the pattern.
    may_be = _PATH.match(sentence) or not set(ENGLISH.words("in_a_statement")).isdisjoint(words(sentence))
    return bool(may_be and ENGLISH.pattern("statement").match(sentence))


def _orders_a_fact_kept(order: str, fact: str) -> bool:
    if len(words(fact)) <= 1 or ENGLISH.pattern("nothing_to_remember").match(fact):
        return False
    if "?" in order and not ENGLISH.pattern("order_as_question").match(order):
        return False
    return not _PATH.search(fact) or bool(ENGLISH.pattern("describing_verb").search(fact))
