"""The embedders and the re-ranker of a session, which memory, the shortlist of tools and plugins share."""

import contextlib
import functools
import importlib.util
import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from dma_core.errors import DmaError
from dma_core.settings import Settings
from dma_core.system.background import Background
from dma_core.system.progress import Progress

if TYPE_CHECKING:
    from dma_core.indexing.embeddings import Embedder
    from dma_core.indexing.gists import GistEmbedder
    from dma_core.indexing.reranking import Reranker

_UNAVAILABLE = (DmaError, OSError, ImportError, MemoryError)
"""Offline before the first download, or short of memory."""


class Meaning:
    """Compares texts by what they mean. Each model is loaded when it is first needed."""

    def __init__(self, settings: Settings, progress: Progress) -> None:
        self._settings, self._progress = settings, progress
        self._lock = threading.Lock()

    @functools.cached_property
    def embedder(self) -> "Embedder | None":
        """The embedder, or None if texts must be compared by their words alone."""
        with self._lock:
            return self._embedder

    @functools.cached_property
    def _embedder(self) -> "Embedder | None":
        with contextlib.suppress(*_UNAVAILABLE):
            if self._is_wanted():
                from dma_core.indexing.embeddings import Embedder

                return Embedder(self._settings.folders.cache, self._progress)
        return None

    @functools.cached_property
    def reranker(self) -> "Reranker | None":
        with contextlib.suppress(*_UNAVAILABLE):
            if self._is_wanted():
                from dma_core.indexing.reranking import Reranker

                return Reranker(self._settings.folders.cache, self._progress)
        return None

    @functools.cached_property
    def _gist_embedder(self) -> "GistEmbedder | None":
        with contextlib.suppress(*_UNAVAILABLE):
            if self._is_wanted():
                from dma_core.indexing.gists import GistEmbedder

                return GistEmbedder(self._settings.folders.cache, self._progress)
        return None

    @contextlib.contextmanager
    def loading(self) -> Iterator[None]:
        """For core: load the embedder in another thread, if it is on disk, while the caller does the rest."""
        if not (self._settings.folders.cache / "embeddings").is_dir():
            yield
            return
        thread = Background(lambda: self.embedder)
        try:
            thread.start()
            yield
        finally:
            thread.settle()

    def embed(self, text: str) -> bytes:
        """Give the vector of a text's first hundred words or so. It is empty if there is no embedder."""
        return self.embedder.embed(text) if self.embedder else b""

    def gists(self, texts: Sequence[str]) -> list[bytes]:
        """Give better vectors than `embed`, or none. Their model is slow, and a download of 440 MB."""
        return self._gist_embedder.embed(texts) if texts and self._gist_embedder else []

    def similarities(self, query: bytes, vectors: bytes) -> list[float]:
        """Give the cosine of a vector with each of several that are joined end to end."""
        from dma_core.indexing.embeddings import cosines

        found: list[float] = cosines(query, vectors).tolist()
        return found

    def relevance(self, question: str, texts: Iterable[str]) -> list[float] | None:
        """Give the log-odds that each text answers a question, from about -11 to 11, or None without a re-ranker."""
        return [self.reranker.score(question, text) for text in texts] if self.reranker else None

    def _is_wanted(self) -> bool:
        needed = ("onnxruntime", "tokenizers", "huggingface_hub")
        return self._settings.embeddings and all(map(importlib.util.find_spec, needed))
