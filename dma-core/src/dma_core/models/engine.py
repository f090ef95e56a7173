"""A typed handle on llama.cpp's C interface: one model, one sequence of tokens."""

import ctypes
import importlib.metadata
import re
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dma_core.errors import DmaError
from dma_core.importing import import_alone
from dma_core.machine import available_memory, usable_cores
from dma_core.text import size_text

VERSION = importlib.metadata.version("llama_cpp_python")
BATCH = 64
"""Small enough that Ctrl-C is heard within about two seconds."""
_CANDIDATE = np.dtype([("id", np.int32), ("logit", np.float32), ("p", np.float32)])
_llama = import_alone("llama_cpp.llama_cpp")  # The package also loads a chat layer, which takes longer than this.
_SHORT_OF_MEMORY = re.compile(rb"annot allocate|failed to allocate|bad_alloc|insufficient memory")
_log: deque[bytes] = deque(maxlen=8)
"""llama.cpp says only in its log why a model did not load, and it has one log for the process."""
_LISTENER = _llama.llama_log_callback(lambda _level, text, _data: _log.append(text))


def too_little_memory(path: Path) -> DmaError:
    size = path.stat().st_size
    smaller = "run `dma model use dma-360m`" if size > 5e8 else "lower context_tokens in the config"
    return DmaError(
        f"There is too little memory for this model ({size_text(size)}). Close other programs, or {smaller}."
    )


class Engine:
    """Holds the weights, and the state after `tokens`."""

    def __init__(self, path: Path, context_tokens: int, threads: int = 0, *, repack: bool = True) -> None:
        _llama.llama_log_set(_LISTENER, None)
        _llama.llama_backend_init()
        _log.clear()
        options = _llama.llama_model_default_params()
        # A repacked copy is faster, but the kernel cannot drop it as it can mapped weights, and would kill the process.
        options.use_extra_bufts = repack and available_memory() > 2 * path.stat().st_size
        self._model = _llama.llama_model_load_from_file(bytes(path), options)
        if not self._model:
            if any(map(_SHORT_OF_MEMORY.search, _log)):
                raise too_little_memory(path)
            raise DmaError(f"{path} is damaged, or is not a model that llama.cpp can run. Delete it and get it again.")
        self.context_tokens: int = min(context_tokens, _llama.llama_model_n_ctx_train(self._model))
        options = _llama.llama_context_default_params()
        options.n_ctx = self.context_tokens
        options.n_batch = options.n_ubatch = BATCH
        if not _llama.llama_supports_gpu_offload():  # On a CPU it slows each written token after a long prefix.
            options.flash_attn_type = _llama.LLAMA_FLASH_ATTN_TYPE_DISABLED
        options.n_threads = options.n_threads_batch = threads or usable_cores()
        self._context = _llama.llama_init_from_model(self._model, options)
        if not self._context:
            _llama.llama_model_free(self._model)
            raise too_little_memory(path)
        self._vocabulary = _llama.llama_model_get_vocab(self._model)
        self.chat_template: str = (_llama.llama_model_chat_template(self._model, None) or b"").decode()
        self.can_rewind = not (
            _llama.llama_model_is_recurrent(self._model) or _llama.llama_model_is_hybrid(self._model)
        )
        self.tokens: list[int] = []

    def close(self) -> None:
        if self._context:
            _llama.llama_free(self._context)
            _llama.llama_model_free(self._model)
            self._context = None

    def metadata(self, key: str) -> str:
        """Give a value in the GGUF's header, or ""."""
        size = _llama.llama_model_meta_val_str(self._model, key.encode(), None, 0)
        buffer = ctypes.create_string_buffer(max(0, size) + 1)
        _llama.llama_model_meta_val_str(self._model, key.encode(), buffer, len(buffer))
        return buffer.value.decode(errors="replace")

    def tokenize(self, text: str, *, prompt: bool = True) -> list[int]:
        """Split a text. In a prompt, control tokens are read, and a start token is added if the model wants one."""
        data = text.encode()
        buffer = (ctypes.c_int32 * (len(data) + 8))()
        return buffer[: _llama.llama_tokenize(self._vocabulary, data, len(data), buffer, len(buffer), prompt, prompt)]

    def piece(self, token: int) -> bytes:
        buffer = ctypes.create_string_buffer(1024)
        size = _llama.llama_token_to_piece(self._vocabulary, token, buffer, len(buffer), 0, False)
        return buffer.raw[:size]

    def ends_reply(self, token: int) -> bool:
        return bool(_llama.llama_vocab_is_eog(self._vocabulary, token))

    def rewind(self, length: int) -> None:
        """Forget all but the first `length` tokens, or all of them where the model cannot go back part of the way."""
        memory = _llama.llama_get_memory(self._context)
        if not _llama.llama_memory_seq_rm(memory, 0, length, -1):
            _llama.llama_memory_clear(memory, True)
            length = 0
        del self.tokens[length:]

    def feed(self, tokens: Sequence[int], scored: int = 1) -> None:
        """Read tokens, and score what follows each of the last `scored`, which are at most a batch."""
        for stop in reversed(range(len(tokens), 0, -BATCH)):
            start = max(0, stop - BATCH)
            array = (ctypes.c_int32 * (stop - start))(*tokens[start:stop])
            wanted = (ctypes.c_int8 * len(array))(*(at >= len(tokens) - scored for at in range(start, stop)))
            batch = _llama.llama_batch_get_one(array, len(array))
            batch.logits = wanted
            if _llama.llama_decode(self._context, batch):
                raise DmaError("llama.cpp could not read the prompt. Close other programs and try again.")
            self.tokens += array

    def logits(self, index: int = -1) -> NDArray[np.float32]:
        """Give the scores after a scored token, counted from the end. They are valid until the next `feed`."""
        size = _llama.llama_vocab_n_tokens(self._vocabulary)
        return np.ctypeslib.as_array(_llama.llama_get_logits_ith(self._context, index), (size,))

    def save(self, path: Path) -> bool:
        array = (ctypes.c_int32 * len(self.tokens))(*self.tokens)
        return bool(_llama.llama_state_seq_save_file(self._context, bytes(path), 0, array, len(array)))

    def load(self, path: Path, tokens: Sequence[int]) -> bool:
        """Take over a saved state if it is the state after `tokens`, and otherwise start empty."""
        self.rewind(0)
        array, count = (ctypes.c_int32 * len(tokens))(), ctypes.c_size_t()
        read = _llama.llama_state_seq_load_file(self._context, bytes(path), 0, array, len(array), ctypes.byref(count))
        if read and array[: count.value] == list(tokens):
            self.tokens = list(tokens)
        else:
            self.rewind(0)
        return bool(self.tokens)

    def grammar(self, text: str) -> "Grammar":
        sampler = _llama.llama_sampler_init_grammar(self._vocabulary, text.encode(), b"root")
        if not sampler:
            raise DmaError("The installed tools make a grammar that llama.cpp rejects. See `dma plugins`.")
        return Grammar(sampler)


class Grammar:
    """Follows a reply through a grammar."""

    def __init__(self, sampler: Any) -> None:
        self._sampler = sampler

    def close(self) -> None:
        _llama.llama_sampler_free(self._sampler)

    def allows(self, token: int) -> bool:
        return bool(self._allowed(np.array([token]))[0])

    def best(self, logits: NDArray[np.float32]) -> int:
        """Give the best token that the grammar allows. Checking the whole vocabulary is slow, and rarely needed."""
        if self.allows(token := int(logits.argmax())):
            return token
        return int(np.where(self._allowed(np.arange(len(logits))), logits, -np.inf).argmax())

    def accept(self, token: int) -> None:
        """Move on by a token that the grammar allows. Any other would abort the process."""
        _llama.llama_sampler_accept(self._sampler, token)

    def _allowed(self, tokens: NDArray[Any]) -> NDArray[np.bool_]:
        candidates = np.zeros(len(tokens), _CANDIDATE)
        candidates["id"] = tokens
        data = candidates.ctypes.data_as(_llama.llama_token_data_p)
        _llama.llama_sampler_apply(
            self._sampler, ctypes.byref(_llama.llama_token_data_array(data, len(tokens), -1, False))
        )
        allowed: NDArray[np.bool_] = np.isfinite(candidates["logit"])
        return allowed
