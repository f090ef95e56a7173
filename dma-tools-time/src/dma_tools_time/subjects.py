"""Hold a description such as "my next dentist appointment" against the words of an event or a reminder."""

import functools
from collections.abc import Set

import attrs

from dma_core.text import stems
from dma_tools_time.language import ENGLISH

EXACTLY, LOOSELY = 2, 1
_SHORTEST_START, _SHORTEST_MISSPELT = 4, 6


@attrs.frozen
class Subject:
    """The stems of a description."""

    telling: frozenset[str]
    """Those that say which one is meant. Each must be found."""
    kinds: frozenset[str]
    """Those that name a kind of event or reminder, which its own text may well lack."""
    head: str = ""
    """The last telling word, if that may do alone: "farrier" in "the pony and the farrier"."""

    @classmethod
    def of(cls, text: str) -> "Subject":
        said = stems(text)
        kinds = frozenset(said) & (listed("kinds_of_event") | listed("kinds_of_reminder"))
        telling = [word for word in said if word not in kinds | listed("around_a_subject")]
        names = stems(" ".join(ENGLISH.pattern("someone_named").findall(text)))
        may_do = len(set(telling)) == 2 and telling[-1] not in listed("had_by_many") and telling[0] not in names
        return cls(frozenset(telling), kinds, telling[-1] if may_do else "")

    @property
    def wants_events(self) -> bool:
        return not self.kinds & listed("kinds_of_reminder") or bool(self.kinds & listed("kinds_of_event"))

    @property
    def wants_reminders(self) -> bool:
        return not self.kinds & listed("kinds_of_event") or bool(self.kinds & listed("kinds_of_reminder"))

    def fit(self, known: Set[str]) -> int:
        """Say whether all the telling words are there: `EXACTLY`, `LOOSELY` or, with 0, not."""
        missing = self.telling - known
        if not missing:
            return EXACTLY
        return LOOSELY if all(any(are_alike(word, other) for other in known) for word in missing) else 0


@functools.cache
def listed(name: str) -> frozenset[str]:
    return frozenset(stems(" ".join(ENGLISH.words(name))))


def are_alike(word: str, other: str) -> bool:
    """Say whether one word starts the other, as "physio" does "physiotherapy", or they differ by one slip."""
    if word[:1] != other[:1] or not word.isalpha():
        return False
    shorter, longer = sorted((word, other), key=len)
    if len(shorter) >= _SHORTEST_START and longer.startswith(shorter):
        return True
    if len(longer) < _SHORTEST_MISSPELT or len(longer) - len(shorter) > 1:
        return False
    from rapidfuzz.distance import OSA

    return OSA.distance(word, other) <= 1
