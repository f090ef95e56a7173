"""The embedded back end: llama.cpp in this process."""

import codecs
import contextlib
import hashlib
import os
from collections.abc import Generator, Iterator
from pathlib import Path

import numpy as np

from dma_core.errors import DmaError
from dma_core.files.storage import staged
from dma_core.grammar import OPENERS, gbnf
from dma_core.messages import CHATML, known_template, render
from dma_core.models.engine import BATCH, VERSION, Engine
from dma_core.models.protocol import CutOff, Progress, Prompt, Usage, no_progress
from dma_core.settings import Settings

_SAVED_PREFIXES = 4
_MAY_BE_A_CALL = (b"{", b"TO", b"<", b"`", b"[")
"""How a call starts in any dialect, or a task list before one."""


class EmbeddedModel:
    """Decodes greedily by default, holds calls to the grammar, and keeps the prefix's state on disk."""

    def __init__(self, name: str, path: Path, settings: Settings, progress: Progress = no_progress) -> None:
        self.name = name
        self._engine = Engine(path, settings.context_tokens, settings.threads)
        self.context_tokens = self._engine.context_tokens
        template = known_template(self._engine.chat_template) if self._engine.chat_template else CHATML
        if template is None:
            self._engine.close()
            raise DmaError(f"{name} has a chat format other than ChatML, Llama 3 or Gemma. Run it through Ollama.")
        self._template = template
        self._identity = f"{path.resolve()} {path.stat().st_size} {path.stat().st_mtime_ns} {VERSION}"
        self._prefixes = settings.folders.cache / "prefixes"
        self._progress = progress

    def close(self) -> None:
        self._engine.close()

    def count(self, prompt: Prompt) -> int:
        return len(self._tokens(prompt))

    def generate(self, prompt: Prompt) -> Generator[str | Usage, None, None]:
        engine, tokens = self._engine, self._tokens(prompt)
        computed = self._restore_prefix(prompt)
        shared = next((i for i, (a, b) in enumerate(zip(engine.tokens, tokens, strict=False)) if a != b), None)
        engine.rewind(min(len(engine.tokens) if shared is None else shared, len(tokens) - 1))
        yield Usage(len(tokens), max(0, len(engine.tokens) - computed))
        engine.feed(tokens[len(engine.tokens) :])
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        for token in self._decode(prompt):
            yield Usage(output_tokens=1)
            yield decoder.decode(engine.piece(token))

    def _decode(self, prompt: Prompt) -> Iterator[int]:
        engine = self._engine
        opener = OPENERS.get(prompt.dialect, "").encode() if prompt.tools else b""
        with contextlib.ExitStack() as cleanup:
            grammar, noise = None, np.random.default_rng(prompt.seed)
            for position in range(min(prompt.max_tokens, self.context_tokens - len(engine.tokens))):
                logits = engine.logits()
                if prompt.temperature:  # The largest logit after Gumbel noise is a sample from the softmax.
                    logits = logits + np.float32(prompt.temperature) * noise.gumbel(size=len(logits)).astype(np.float32)
                token = int(logits.argmax())
                if position == 0 and opener:
                    start = engine.piece(token).lstrip()
                    if start.startswith(opener):
                        grammar = cleanup.enter_context(
                            contextlib.closing(engine.grammar(gbnf(prompt.tools, prompt.dialect)))
                        )
                    elif prompt.calls_only and not start.startswith(_MAY_BE_A_CALL):
                        return
                if grammar:
                    token = grammar.best(logits)
                if engine.ends_reply(token):
                    return
                if grammar:
                    grammar.accept(token)
                yield token
                engine.feed([token])
        raise CutOff("The reply reached its length limit.")

    def _tokens(self, prompt: Prompt) -> list[int]:
        return self._engine.tokenize(render([*prompt.prefix, *prompt.messages], self._template, prompt.dialect))

    def _restore_prefix(self, prompt: Prompt) -> int:
        """Bring the engine to a state that starts with the prefix. Returns how many tokens that took to compute."""
        engine = self._engine
        tokens = engine.tokenize(render(prompt.prefix, self._template, prompt.dialect, reply=False))
        if engine.tokens[: len(tokens)] == tokens:
            return 0
        path = self._prefixes / f"{hashlib.sha256(ascii((self._identity, tokens)).encode()).hexdigest()[:32]}.state"
        if path.exists() and engine.load(path, tokens):
            with contextlib.suppress(OSError):
                os.utime(path)
            return 0
        engine.rewind(0)
        for start in range(0, len(tokens), BATCH):
            engine.feed(tokens[start : start + BATCH])
            self._progress("Reading the tool list (kept for next time)", len(engine.tokens), len(tokens))
        with contextlib.suppress(OSError), staged(path) as partial:  # Without the cache DMA is only slower.
            self._prefixes.mkdir(parents=True, exist_ok=True)
            if engine.save(partial):
                partial.replace(path)
            for old in sorted(self._prefixes.iterdir(), key=os.path.getmtime)[:-_SAVED_PREFIXES]:
                old.unlink()
        return len(tokens)
