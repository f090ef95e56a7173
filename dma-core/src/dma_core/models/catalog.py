"""From a model's name to a running model."""

import contextlib
import importlib.util
import json
import re
import shutil
from pathlib import Path

import attrs

from dma_core.errors import DmaError
from dma_core.files.storage import PARTIAL, locked
from dma_core.models import hub
from dma_core.models.protocol import Model, Progress, no_progress
from dma_core.settings import Settings


@attrs.frozen
class Source:
    """Where a model's weights come from."""

    repo: str
    revision: str = ""
    download_bytes: int = 0
    memory_bytes: int = 0


DEFAULT = "smollm2-1.7b"
KNOWN = {
    DEFAULT: Source(
        "HuggingFaceTB/SmolLM2-1.7B-Instruct", "31b70e2e869a7173562077fd711b654946d38674", 3_423_000_000, 2_200_000_000
    ),
    "smollm2-360m": Source(
        "HuggingFaceTB/SmolLM2-360M-Instruct", "a10cc1512eabd3dde888204e902eca88bddb4951", 724_000_000, 700_000_000
    ),
    "smollm2-135m": Source(
        "HuggingFaceTB/SmolLM2-135M-Instruct", "12fd25f77366fa6b3b4b768ec3050bf629380bac", 269_000_000, 400_000_000
    ),
}
_HUB_ID = re.compile(r"\w[\w.-]*/[\w.-]+")


def chosen(settings: Settings) -> str:
    """Give the name of the model in use, in its shortest form."""
    name = settings.model.strip() or DEFAULT
    return next((short for short, source in KNOWN.items() if name.lower() in (short, source.repo.lower())), name)


def gguf_path(settings: Settings) -> Path | None:
    """Give the file that the model is, or will be, in. None means that the name is one of Ollama's."""
    name = chosen(settings)
    if name.lower().endswith(".gguf"):
        return settings.cwd / (settings.folders.home / name[2:] if name.startswith("~/") else name)
    path = _store(settings) / f"{name.replace('/', '--')}.gguf"
    return path if name in KNOWN or _HUB_ID.fullmatch(name) or path.exists() else None


def stored(settings: Settings) -> dict[str, Path]:
    """List the models that have been converted."""
    return {path.stem.replace("--", "/"): path for path in sorted(_store(settings).glob("*.gguf"))}


def require_engine() -> None:
    """Say how to get the embedded engine if it is missing."""
    if not importlib.util.find_spec("llama_cpp"):
        raise DmaError(
            'The embedded engine is not installed. In DMA\'s folder, run `pip install "./dma-core[embedded]"` '
            "(it needs a C++ compiler), or use Ollama: `dma model use qwen2.5:1.5b-instruct`."
        )


def pull(settings: Settings, progress: Progress = no_progress) -> Path:
    """Download and convert the model, unless that has been done."""
    name, target = chosen(settings), gguf_path(settings)
    if target is None:
        raise DmaError(f"{name} is an Ollama name. Get it with `ollama pull {name}`, or see `dma model list`.")
    if target.is_file():
        return target
    if name.lower().endswith(".gguf"):
        raise DmaError(f"There is no model file at {target}. Check the path, or see `dma model list`.")
    require_engine()
    from dma_core.models.convert import convert

    with locked(target.parent):
        if not target.exists():
            for leftover in target.parent.glob(f".*{PARTIAL}"):
                leftover.unlink()
            folder = _download(KNOWN.get(name) or Source(name), settings, progress)
            convert(folder, target, progress=progress)
            shutil.rmtree(folder)
    return target


def open_model(settings: Settings, progress: Progress = no_progress) -> Model:
    """Load or connect to the model that the settings name, fetching it first if needed."""
    if gguf_path(settings) is None:
        from dma_core.models.ollama import OllamaModel

        return OllamaModel(chosen(settings), settings)
    path = pull(settings, progress)
    require_engine()
    from dma_core.models.embedded import EmbeddedModel

    return EmbeddedModel(chosen(settings), path, settings, progress)


def _store(settings: Settings) -> Path:
    return settings.folders.cache / "models"


def _download(source: Source, settings: Settings, progress: Progress) -> Path:
    from dma_core.models.checkpoint import read_config

    revision = source.revision or hub.latest_revision(source.repo)
    folder = settings.folders.cache / "downloads" / f"{source.repo.replace('/', '--')}-{revision[:12]}"

    def fetch(name: str) -> Path:
        return hub.download(source.repo, revision, name, folder, progress)

    read_config(fetch("config.json").parent)  # Refuses an unsupported model before the large download.
    fetch("tokenizer.json")
    if "chat_template" not in json.loads(fetch("tokenizer_config.json").read_bytes()):
        with contextlib.suppress(hub.NotOnHub):
            fetch("chat_template.jinja")
    try:
        fetch("model.safetensors")
    except hub.NotOnHub:
        for shard in sorted(set(json.loads(fetch("model.safetensors.index.json").read_bytes())["weight_map"].values())):
            fetch(Path(shard).name)
    return folder
