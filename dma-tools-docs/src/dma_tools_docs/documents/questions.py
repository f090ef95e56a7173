"""Read a question: which of its words ask, and what kind of answer it wants."""

import re
from datetime import date

import attrs

from dma_core.text import ENGLISH, stems
from dma_tools_docs.documents.dating import Timing, timing_of
from dma_tools_docs.documents.matching import telling_words

_LONGEST = 400
_ENOUGH_WORDS = 2


@attrs.frozen
class Question:
    """A request for one fact."""

    text: str
    """All of it but its timing. The remarks around a question often say which file to look in."""
    asking: str
    """The sentences that ask, with the others if it leans on them."""
    timing: Timing

    @property
    def is_personal(self) -> bool:
        return bool(ENGLISH.pattern("own_affair").search(self.text))

    @property
    def stands_alone(self) -> bool:
        """Whether it says itself what it is about."""
        return not _leans(self.text)

    def names(self, title: str) -> bool:
        """Say whether it speaks of "the mortgage", and a paper has that word in its title."""
        things = " ".join(ENGLISH.pattern("a_named_thing").findall(self.text))
        return not set(stems(" ".join(telling_words(things)))).isdisjoint(stems(title))

    @property
    def remarks(self) -> str:
        """What stands before the first sentence that asks."""
        asking = _asking_sentences(self.text)
        return self.text.partition(asking[0])[0].strip() if asking else ""

    @property
    def asks_for_flags(self) -> bool:
        """Whether it asks what a report marks as not in order."""
        return bool(ENGLISH.pattern("asks_for_flag").search(self.asking))

    def wants_another_number(self, text: str) -> bool:
        """Say whether it asks for an official number, such as a passport's, of which a text does not speak."""
        if not ENGLISH.pattern("asks_for_code").search(self.asking):
            return False
        kinds = [re.compile(rf"(?i)\b(?:{names})\b") for names in ENGLISH.table("official_numbers").values()]
        return any(kind.search(self.asking) and not kind.search(text) for kind in kinds)

    def fit_of(self, sentence: str) -> int:
        """Give 1 if a sentence has the kind of value that is asked for, -1 if it lacks it, and 0 if any will do."""
        for kind in ENGLISH.words("kinds_of_answer"):
            if ENGLISH.pattern(f"asks_for_{kind}").search(self.asking):
                is_of_time = kind in ("time", "clock")  # A date's digits are no amount and no code.
                text = sentence if is_of_time else ENGLISH.pattern("date_or_clock").sub(" ", sentence)
                return 1 if ENGLISH.pattern(f"gives_{kind}").search(text) else -1
        return 0


def question_of(text: str, today: date) -> Question:
    text = ENGLISH.pattern("before_a_question").sub("", " ".join(text.split())[:_LONGEST])
    timing = timing_of(text, today)
    text = ENGLISH.pattern("picking_by_time").sub("", text)
    asking = " ".join(_asking_sentences(text))
    asking = ENGLISH.pattern("leading_to_a_question").sub("", text if _leans(asking) else asking)
    return Question(text, asking, timing)


def _leans(asking: str) -> bool:
    return bool(ENGLISH.pattern("leaning_on_a_remark").search(asking)) or len(telling_words(asking)) < _ENOUGH_WORDS


def _asking_sentences(text: str) -> list[str]:
    sentences = ENGLISH.pattern("request_sentence_end").split(text)
    return [part for part in sentences if part.endswith("?") or ENGLISH.pattern("asking_for_a_fact").search(part)]
