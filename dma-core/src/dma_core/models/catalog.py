"""From a model's name to a running model."""

import contextlib
import importlib.util
import os
from collections.abc import Callable, Iterator
from pathlib import Path

import attrs

from dma_core.errors import DmaError
from dma_core.models import sources
from dma_core.models.endpoints import is_endpoint, parse_endpoint, shown_name
from dma_core.models.manifest import read_manifest
from dma_core.models.protocol import Model
from dma_core.models.sources import BASES, HUB_ID, TUNED, Source
from dma_core.models.tuned import TunedModel, manifest_of
from dma_core.settings import Settings
from dma_core.system.background import Background
from dma_core.system.progress import Progress, no_progress
from dma_core.system.storage import locked, sweep

DEFAULT = "dma-350m"
KNOWN = TUNED | BASES
_NUMPY_THREADS = "OPENBLAS_NUM_THREADS"


def chosen(settings: Settings) -> str:
    """Give the name of the model in use, in its shortest form."""
    name = settings.model.strip() or DEFAULT
    if is_endpoint(name):
        return shown_name(name)
    short = next((short for short, source in BASES.items() if name.lower() == source.repo.lower()), name)
    return short.lower() if short.lower() in KNOWN else short


def gguf_path(settings: Settings) -> Path | None:
    """Give the file that the model is, or will be, in. None means that it is in Ollama or on a chat server."""
    if is_endpoint(settings.model):
        return None
    name = chosen(settings)
    if name.lower().endswith(".gguf"):
        return settings.cwd / (settings.folders.home / name[2:] if name.startswith("~/") else name)
    if name in KNOWN or HUB_ID.fullmatch(name):
        return _cached(name, settings)
    return stored(settings).get(name)


def deployed_path(name: str, settings: Settings) -> Path:
    """Give the place of a user's own model. It may have learned their text, so it is not in the shared cache."""
    return settings.folders.data / "models" / f"{name}.gguf"


def stored(settings: Settings) -> dict[str, Path]:
    """List the models that have been converted or deployed."""
    found = {path.stem.replace("--", "/"): path for path in sorted(_store(settings).glob("*.gguf"))}
    found |= {name: path for name in TUNED if (path := _cached(name, settings)).exists()}
    return found | {path.stem: path for path in sorted(deployed_path("", settings).parent.glob("*.gguf"))}


def require_engine() -> None:
    """Say how to get the embedded engine if it is missing."""
    if not importlib.util.find_spec("llama_cpp"):
        from dma_core.system.installing import how_to_install

        raise DmaError(
            "The embedded engine is not installed. It needs a C++ compiler. "
            f"{how_to_install('dma-core[embedded]')} Or use Ollama: `dma model use qwen2.5:1.5b-instruct`."
        )


def pull(settings: Settings, progress: Progress = no_progress) -> Path:
    """Download and convert the model, unless that has been done."""
    name, target = chosen(settings), _target(settings)
    if target.is_file():
        return target
    with locked(target.parent):
        if not target.exists():
            build(KNOWN.get(name) or Source(name), target, settings, progress)
            for earlier in set(target.parent.glob("*.gguf")) - {target} if name in TUNED else ():
                earlier.unlink()
    return target


def pull_base(name: str, settings: Settings, progress: Progress) -> Settings:
    """Convert a manifest's base, which may be a folder, unless that has been done. Returns settings that name it."""
    target = _cached(chosen(attrs.evolve(settings, model=name)), settings)
    with locked(target.parent):
        if not target.exists():
            build(sources.base(name), target, settings, progress)
    return attrs.evolve(settings, model=str(target))


def download(settings: Settings, progress: Progress = no_progress) -> None:
    """Fetch what `pull` will convert. That needs no engine, so it can run while the engine is built."""
    if not _target(settings).is_file():
        sources.fetch(KNOWN.get(chosen(settings)) or Source(chosen(settings)), settings, progress)


def build(source: Source, target: Path, settings: Settings, progress: Progress, quantization: str = "") -> float:
    """Fetch, merge, convert and check. The caller has locked the target's folder. Returns the divergence."""
    require_engine()
    from dma_core.models.convert import convert

    sweep(target.parent)
    with sources.borrowed(source, settings, progress) as folder:
        return convert(folder, target, quantization, progress, adapter=source.adapter)


def open_model(settings: Settings, progress: Progress = no_progress) -> Model:
    """Load or connect to the model that the settings name, fetching it first if needed."""
    model = open_backend(settings, progress)
    manifest = manifest_of(model)
    return TunedModel(model, manifest) if manifest else model


def open_backend(settings: Settings, progress: Progress, *, repack: bool = True) -> Model:
    """Do the same, but leave a tuned model's prompts as they are given."""
    if is_endpoint(settings.model):
        from dma_core.models.chat_server import ChatServerModel

        return ChatServerModel(parse_endpoint(settings.model), settings, stored(settings))
    if gguf_path(settings) is None:
        from dma_core.models.ollama import OllamaModel

        return OllamaModel(chosen(settings), settings)
    path = pull(settings, progress)
    require_engine()
    from dma_core.models.embedded import EmbeddedModel

    return EmbeddedModel(chosen(settings), path, settings, progress, repack=repack)


@contextlib.contextmanager
def opening(settings: Settings, progress: Progress = no_progress) -> Iterator[Callable[[], Model]]:
    """Give a function that gives the model. One that is on disk starts to load now, while the caller does the rest."""
    if not is_on_disk(settings):
        yield lambda: open_model(settings, progress)
        return
    loading = Background(lambda: open_model(settings, progress))
    # NumPy's own threads would spin at its import, on the cores that the engine is about to need. Unlike
    # `os.environ`, this does not reach the programs that DMA starts.
    os.putenv(_NUMPY_THREADS, os.environ.get(_NUMPY_THREADS, "1"))
    try:
        loading.start()
        yield lambda: _when_loaded(loading)
        loading.wait()  # The caller may need the model only later.
    finally:
        loading.settle()


def _when_loaded(loading: Background[Model]) -> Model:
    # The first reply needs this import. It takes a tenth of a second, which would otherwise be spent waiting.
    importlib.import_module("dma_core.models.decoding")
    return loading.result()


def is_on_disk(settings: Settings) -> bool:
    return bool((path := gguf_path(settings)) and path.is_file())


def _target(settings: Settings) -> Path:
    name, target = chosen(settings), gguf_path(settings)
    if is_endpoint(settings.model):
        raise DmaError(f"{name} is on a chat server, so there is nothing to download. `dma doctor` checks it.")
    if target is None:
        raise DmaError(f"{name} is an Ollama name. Get it with `ollama pull {name}`, or see `dma model list`.")
    if name.lower().endswith(".gguf") and not target.is_file():
        raise DmaError(f"There is no model file at {target}. Check the path, or see `dma model list`.")
    return target


def _store(settings: Settings) -> Path:
    return settings.folders.cache / "models"


def _cached(name: str, settings: Settings) -> Path:
    if adapter := KNOWN.get(name, Source(name)).adapter:  # Named by its weights, so that an update is merged anew.
        return _store(settings) / name / f"{read_manifest(adapter).adapter}.gguf"
    return _store(settings) / f"{name.replace('/', '--')}.gguf"
