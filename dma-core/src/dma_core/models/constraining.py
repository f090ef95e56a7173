"""Hold the engine's choice of tokens to a grammar."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dma_core.errors import DmaError
from dma_core.models.engine import Engine, llama

_CANDIDATE = np.dtype([("id", np.int32), ("logit", np.float32), ("p", np.float32)])


class Grammar:
    """Follows a reply through a grammar."""

    def __init__(self, engine: Engine, text: str) -> None:
        self._sampler = llama.llama_sampler_init_grammar(engine.vocabulary, text.encode(), b"root")
        if not self._sampler:
            raise DmaError("The installed tools make a grammar that llama.cpp rejects. See `dma plugins`.")

    def close(self) -> None:
        llama.llama_sampler_free(self._sampler)

    def allows(self, token: int) -> bool:
        return bool(self._allowed(np.array([token]))[0])

    def best(self, logits: NDArray[np.float32]) -> int:
        """Give the best token that the grammar allows. Checking the whole vocabulary is slow, and rarely needed."""
        if self.allows(token := int(logits.argmax())):
            return token
        return int(np.where(self._allowed(np.arange(len(logits))), logits, -np.inf).argmax())

    def accept(self, token: int) -> None:
        """Move on by a token that the grammar allows. Any other would abort the process."""
        llama.llama_sampler_accept(self._sampler, token)

    def _allowed(self, tokens: NDArray[Any]) -> NDArray[np.bool_]:
        candidates = np.zeros(len(tokens), _CANDIDATE)
        candidates["id"] = tokens
        data = candidates.ctypes.data_as(llama.llama_token_data_p)
        llama.llama_sampler_apply(
            self._sampler, ctypes.byref(llama.llama_token_data_array(data, len(tokens), -1, False))
        )
        allowed: NDArray[np.bool_] = np.isfinite(candidates["logit"])
        return allowed
