"""Rules for memory's tools, which small models mix up, and whose facts they reword."""

import re

from dma_core.calls.call import Call
from dma_core.calls.request import Request
from dma_core.calls.verdicts import AlreadyDone, Amend, Refuse
from dma_core.language import statements
from dma_core.language.other_languages import says
from dma_core.language.stances import stance_by_patterns
from dma_core.language.wants import Stance
from dma_core.plugins.context import Context
from dma_core.text import stems

_TURNS_BACK = 3
"""How far "remember that" may reach."""
_NOT_STATED = "Nothing was remembered: only what you state is kept. Say the fact in your own words."


def fact_already_kept(call: Call, request: Request, _context: Context) -> AlreadyDone | None:
    """Keep a fact only once, where code has kept your own words for it already."""
    own = set(stems(call.args["fact"]))
    closest = max(request.facts, key=lambda fact: len(own & set(stems(fact))), default="")
    return AlreadyDone(request.facts[closest]) if own & set(stems(closest)) else None


def forget_was_not_asked(_call: Call, request: Request, _context: Context) -> Amend | None:
    """Remember how something is now, where the model would erase how it was and you did not ask for that."""
    if request.facts and not statements.asks_to_forget(request.text):
        return Amend(Call("remember", {"fact": next(iter(request.facts))}))
    if statements.only_corrects(request.text):
        return Amend(Call("remember", {"fact": statements.without_order(request.text)}))
    return None


def fact_in_own_words(call: Call, request: Request, context: Context) -> Amend | Refuse | None:
    """Keep your own sentence in place of the model's wording, and nothing that you did not state."""
    if _is_a_known_word(request.text, context):
        return Amend(Call("recall", {"query": request.text}))
    if not request.is_english:
        if _keeps_nothing(request.text):
            return Refuse(_NOT_STATED)
        if request.was_typed(call.args["fact"]):
            return None
    own = set(stems(call.args["fact"])) - set(request.language.words("the_user"))
    asked = statements.wants_kept(request.text)
    requests = [*request.earlier, request.text][-_TURNS_BACK if asked else -1 :]
    stated = [
        statements.without_order(sentence)
        for text in requests
        for sentence in statements.sentences(text)
        if not statements.is_question(sentence) or statements.wants_kept(sentence)
        if not statements.asks_to_forget(sentence)
    ]
    closest = max(reversed(stated), key=lambda sentence: len(own & set(stems(sentence))), default="")
    shared = own & set(stems(closest))
    is_statement = len(stems(closest)) > 1 and not statements.is_filler(closest)
    in_own_words = Amend(call.with_args(fact=_without_lead_in(closest, own, request)))
    if own and shared == own and (asked or is_statement):
        return in_own_words
    answers = [turn.answer or "" for turn in context.workspace.conversation.turns[-_TURNS_BACK:]]
    if own and asked and own <= set(stems(" ".join([request.results, *requests, *answers]))):
        return None  # The user asked to keep what a tool or the model said.
    if own and is_statement and 2 * len(shared) >= len(own):
        return in_own_words
    return Refuse(_NOT_STATED)


def _is_a_known_word(text: str, context: Context) -> bool:
    """Say whether a lone word stands in a fact already. In a script without spaces, a new one may be a sentence."""
    word = text.strip().casefold()
    if not word.isalpha():
        return False
    return any(entry.kind != "asked" and word in entry.body.casefold() for entry in context.memory.search(word))


def _keeps_nothing(request: str) -> bool:
    """Say whether a request in another language asks, supposes, or forbids keeping. A fact may well have a "not"."""
    stance = stance_by_patterns(request)
    return stance in (Stance.QUESTION, Stance.SUPPOSITION) or (stance is Stance.REFUSAL and says(request, "keeping"))


def _without_lead_in(sentence: str, own: set[str], request: Request) -> str:
    """Drop opening clauses that hold none of the fact, unless they could turn its sense."""
    start = 0
    for mark in re.finditer(request.language.pattern("lead_in_end"), sentence):
        lead = sentence[: mark.start()]
        if own & set(stems(lead)) or request.language.pattern("sense_turning").search(lead):
            break
        start = mark.end()
    return sentence[start:]
