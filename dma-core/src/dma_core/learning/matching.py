"""Find the examples that a request may mean. The model then decides whether one applies."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

from dma_core.text import stems
from dma_core.tools import Call

if TYPE_CHECKING:
    from dma_core.memory.store import Memory

_COURTESIES = frozenset({"please", "pls", "plz", "thanks", "thx", "ok", "okay", "hey", "dma"})
_LEAST_SCORE = 0.36
_WORDS_WEIGHT = 0.3
_LEAST_SHARE = 0.25
"""Without embeddings: how much of the request's and the example's words must be the same."""
_RUNNER_UP = 0.07


def wording(request: str) -> str:
    """Give a request without letter case, punctuation around words, and courtesies at its ends."""
    tokens = [token.strip(",;:!?\"'").rstrip(".") or token.strip(",;:!?\"'") for token in request.casefold().split()]
    tokens = [token.replace("’", "").replace("'", "") for token in tokens if token]
    kept = [at for at, token in enumerate(tokens) if token not in _COURTESIES]
    return " ".join(tokens[kept[0] : kept[-1] + 1] if kept else tokens)


class Matcher:
    """Compares by meaning and by words, or without the embeddings extra, by words alone."""

    def __init__(self, memory: "Memory") -> None:
        self._memory = memory
        self._vector = functools.lru_cache(maxsize=4096)(self._embed)

    def best(self, request: str, options: Sequence[tuple[str, Sequence[Call]]]) -> list[int]:
        """Give the places of the closest option, and of a second that is nearly as close, if they are close at all."""
        if not options:
            return []
        views = [(taught, _with_calls(taught, calls)) for taught, calls in options]
        scores = [max(_share(request, view) for view in pair) for pair in views]
        least = _LEAST_SHARE
        if self._memory.ranker.embedder:
            from dma_core.memory.embeddings import similarities

            cosines = similarities(self._vector(request), [self._vector(view) for pair in views for view in pair])
            scores = [max(cosines[2 * at : 2 * at + 2]) + _WORDS_WEIGHT * share for at, share in enumerate(scores)]
            least = _LEAST_SCORE
        ranked = sorted(range(len(options)), key=lambda at: (-scores[at], -at))
        return [at for at in ranked[:2] if scores[at] >= max(least, scores[ranked[0]] - _RUNNER_UP)]

    def _embed(self, text: str) -> bytes:
        assert self._memory.ranker.embedder
        return self._memory.ranker.embedder.embed(text)


def _with_calls(request: str, calls: Sequence[Call]) -> str:
    """Add what a request stands for, since other words for it often name that."""
    parts = [f"{call.tool} {' '.join(map(str, call.args.values()))}" for call in calls]
    return f"{request}: {' '.join(parts)}".translate(str.maketrans("_/~*.-", "      "))


def _share(first: str, second: str) -> float:
    a, b = _stems(first), _stems(second)
    return 2 * len(a & b) / (len(a) + len(b) or 1)


@functools.lru_cache(maxsize=4096)
def _stems(text: str) -> frozenset[str]:
    return frozenset(stems(text))
