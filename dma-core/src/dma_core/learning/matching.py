"""Find the examples that a request may mean. The model then decides whether one applies."""

import functools
from collections.abc import Sequence
from pathlib import PurePath

from dma_core.calls.call import Call
from dma_core.indexing.meaning import Meaning
from dma_core.language.pack import ENGLISH
from dma_core.language.statements import stated_facts
from dma_core.text import stems

_LEAST_COSINE, _CLOSE_COSINE = 0.25, 0.31
"""Five in six rewordings reach the second. Of other requests, under one in a hundred does for each example."""
_LEAST_SHARE = 0.25
"""Without embeddings: how much of the two requests' words must be the same."""
_RUNNER_UP = 0.07
"""How far the second example may be behind the first."""


def wording(request: str) -> str:
    """Give a request without letter case, punctuation around words, and courtesies at its ends."""
    tokens = [token.strip(",;:!?\"'") for token in request.casefold().replace("’", "'").split()]
    tokens = [(token.rstrip(".") or token).replace("'", "") for token in tokens if token]
    courtesies = ENGLISH.words("courtesies")
    kept = [at for at, token in enumerate(tokens) if token not in courtesies]
    return " ".join(tokens[kept[0] : kept[-1] + 1] if kept else tokens)


def same_stance(request: str, taught: str) -> bool:
    """Say whether a request could mean another. One that alone says "not", or states a lasting fact, does not."""
    negation = ENGLISH.pattern("negation")
    if negation.search(request) and not negation.search(taught):
        return False
    return not stated_facts(request) or bool(stated_facts(taught))


def with_named_file(calls: Sequence[Call], taught: str, request: str) -> list[Call]:
    """Where the taught words and the request each name one file, put the request's in the calls."""
    old, new = _files_in(taught), _files_in(request)
    if len(old) != 1 or len(new) != 1:
        return list(calls)

    def swapped(value: object) -> object:
        is_the_file = isinstance(value, str) and PurePath(value).name == PurePath(old[0]).name != PurePath(new[0]).name
        return new[0] if is_the_file else value

    return [Call(call.tool, {name: swapped(value) for name, value in call.args.items()}) for call in calls]


def _files_in(text: str) -> list[str]:
    return list(filter(ENGLISH.pattern("file_ending").search, (word.strip(".,:;!?\"'") for word in text.split())))


class Matcher:
    """Compares by meaning, or without the embeddings extra, by words."""

    def __init__(self, meaning: Meaning) -> None:
        self._meaning = meaning
        self._vector = functools.lru_cache(maxsize=4096)(self._embed)

    def best(self, request: str, options: Sequence[str]) -> list[int]:
        """Give the places of the closest option, and of a second that is nearly as close, if they are close at all."""
        if not options:
            return []
        scores = self.scores(request, options)
        least = _LEAST_COSINE if self._meaning.embedder else _LEAST_SHARE
        least = max(least, max(scores) - _RUNNER_UP)
        ranked = sorted(range(len(options)), key=lambda at: (-scores[at], -at))
        return [at for at in ranked[:2] if scores[at] >= least]

    def is_close(self, request: str, option: str) -> bool:
        return not self._meaning.embedder or self.scores(request, [option])[0] >= _CLOSE_COSINE

    def scores(self, request: str, options: Sequence[str]) -> list[float]:
        """Say how close each option is to a request, up to 1."""
        if options and self._meaning.embedder:
            from dma_core.indexing.embeddings import similarities

            return similarities(self._vector(request), list(map(self._vector, options)))
        asked = set(stems(request))
        return [_share_of_words(asked, set(stems(option))) for option in options]

    def _embed(self, text: str) -> bytes:
        assert self._meaning.embedder
        return self._meaning.embedder.embed(text)


def _share_of_words(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other)) if one or other else 0
