"""The writer: a model that is asked in plain words, with no tools in its prompt."""

import contextlib
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, cast

import attrs

from dma_core.errors import DmaError
from dma_core.language.repeats import start_of_loop
from dma_core.models import catalog
from dma_core.models.manifest import Manifest, read_manifest
from dma_core.models.protocol import CutOff, Model, Prompt
from dma_core.models.sources import TUNED
from dma_core.models.tuned import manifest_of
from dma_core.settings import Settings
from dma_core.system.progress import Progress, no_progress
from dma_core.transcript.messages import Message, restore

if TYPE_CHECKING:
    from dma_core.models.embedded import EmbeddedModel

_LEAST_REPLY = 128


@attrs.frozen
class Written:
    """What the writer wrote."""

    text: str
    whole: bool = True
    """False if it reached the length limit, or was stopped because it began to repeat itself."""


class Writer:
    """Writes texts until it is told to stop."""

    def __init__(self, model: Model, stop: threading.Event, progress: Progress = no_progress) -> None:
        self.context_tokens = model.context_tokens
        self.progress = progress
        self._model, self._stop = model, stop

    def write(
        self,
        role: str,
        request: str,
        *,
        most_tokens: int = 512,
        attempt: int = 0,
        examples: Sequence[tuple[str, str]] = (),
    ) -> Written:
        """Give the reply to a request. `role` must hold no text of the user's. Each further attempt differs.

        `examples` are requests with their replies, which the writer reads first. A small one follows them closely.
        """
        shown = [
            message for asked, reply in examples for message in (Message("user", asked), Message("assistant", reply))
        ]
        prompt = Prompt([Message("system", role)], [*shown, Message("user", request)], ())
        room = self.context_tokens - self._model.count(prompt)
        if room < _LEAST_REPLY:
            raise DmaError("That is too long for the writer. Put the text in a file, or raise context_tokens.")
        prompt = attrs.evolve(prompt, max_tokens=min(most_tokens, room), temperature=0.5 * bool(attempt), seed=attempt)
        text = ""
        try:
            with contextlib.closing(self._model.generate(prompt)) as items:
                for piece in (item for item in items if isinstance(item, str)):
                    end_if_set(self._stop)
                    text += piece
                    loop = start_of_loop(text)
                    # A text that is being copied may repeat itself.
                    if loop is not None and text[loop:] not in request:
                        return Written(restore(text[:loop]).strip(), whole=False)
        except CutOff:
            return Written(restore(text).strip(), whole=False)
        return Written(restore(text).strip())


def end_if_set(stop: threading.Event) -> None:
    if stop.is_set():
        raise DmaError("The writer was stopped.")


def open_writer(settings: Settings, progress: Progress = no_progress) -> Model:
    """Open the model that `writer` names, or else the one in use. Of a tuned model, it is the base that writes."""
    named = attrs.evolve(settings, model=settings.writer.strip() or settings.model)
    # Without a repacked copy, the weights are the very pages that the model in use has mapped.
    model = catalog.open_backend(named, progress, repack=catalog.chosen(named) != catalog.chosen(settings))
    manifest = manifest_of(model)
    if not manifest:
        return model
    with contextlib.ExitStack() as unless_kept:
        unless_kept.callback(model.close)
        adapter = _shipped_adapter(manifest)
        if adapter and catalog.gguf_path(named):
            cast("EmbeddedModel", model).take_out(adapter)
            unless_kept.pop_all()
            return model
    return catalog.open_backend(catalog.pull_base(manifest.base, settings, progress), progress)


def _shipped_adapter(manifest: Manifest) -> Path | None:
    folders = (source.adapter for source in TUNED.values() if source.adapter)
    return next((folder for folder in folders if read_manifest(folder).adapter == manifest.adapter), None)
