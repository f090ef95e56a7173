"""`dma doctor`."""

import contextlib
import importlib.util
import os
from collections.abc import Iterator

import attrs
import click

from dma_core.cli.display import say
from dma_core.cli.startup import settings_from
from dma_core.errors import DmaError, explain
from dma_core.models import catalog
from dma_core.models.endpoints import host_notice, is_endpoint
from dma_core.models.tuned import manifest_of
from dma_core.plugins.declarations import Check
from dma_core.plugins.loading import load_plugins
from dma_core.settings import Settings
from dma_core.system.installing import how_to_install
from dma_core.system.machine import available_memory
from dma_core.text import counted, size_text


@click.command()
def doctor() -> int:
    """Check the config, plugins, model and RAM, and say how to fix what is wrong."""
    plugins = load_plugins()
    checks = [Check("plugins", f"{', '.join(plugins.provided)}: {counted(len(plugins.tools), 'tool')}")]
    checks += [Check("plugins", problem, "Update or uninstall that plugin.") for problem in plugins.problems]
    try:
        settings = settings_from()
    except (DmaError, OSError) as error:
        checks.append(Check("config", "cannot be used, so the rest is unchecked", explain(error)))
    else:
        checks += [*_files(settings), *_models(settings), _ram(settings), *plugins.checks(settings)]
    for check in checks:
        mark = "ok  " if not check.fix else "note" if check.optional else "FAIL"
        say(f"{mark} {check.name}: {check.finding}" + (f"\n     {check.fix}" if check.fix else ""))
    return int(any(check.fix and not check.optional for check in checks))


def _files(settings: Settings) -> Iterator[Check]:
    config = settings.folders.config_file
    yield Check("config", str(config) if config.exists() else f"defaults, since there is no {config}")
    for folder in (settings.brain, settings.folders.state, settings.folders.cache):
        existing = next(place for place in (folder, *folder.parents) if place.exists())
        if not (existing.is_dir() and os.access(existing, os.W_OK)):
            yield Check("folders", f"{folder} cannot be written", f"Check the owner and permissions of {existing}.")
    if settings.embeddings and not importlib.util.find_spec("onnxruntime"):
        fix = f"The embeddings extra finds paraphrases too. {how_to_install('dma-core[embeddings]')}"
        yield Check("memory", "searched by words only", fix, optional=True)


def _models(settings: Settings) -> Iterator[Check]:
    if is_endpoint(settings.model):
        yield from _chat_server("model", settings)
    else:
        yield _model(settings)
    if is_endpoint(settings.writer):
        yield from _chat_server("writer", attrs.evolve(settings, model=settings.writer))


def _chat_server(role: str, settings: Settings) -> Iterator[Check]:
    name = catalog.chosen(settings)
    try:
        with contextlib.closing(catalog.open_model(settings)) as model:
            kind = "tuned" if manifest_of(model) else "stock"
            yield Check(role, f"{name} is served, as a {kind} model with a context of {model.context_tokens} tokens")
    except (DmaError, OSError) as error:
        yield Check(role, f"{name} cannot be used", explain(error))
    if notice := host_notice(name):
        yield Check(role, "runs elsewhere", notice, optional=True)


def _model(settings: Settings) -> Check:
    name, path = catalog.chosen(settings), catalog.gguf_path(settings)
    try:
        if path and not path.exists() and not name.lower().endswith(".gguf"):
            catalog.require_engine()
            return Check(
                "model", f"{name} is not downloaded yet", "Run `dma model pull`, or just ask something.", optional=True
            )
        catalog.open_model(settings).close()
    except (DmaError, OSError) as error:
        return Check("model", f"{name} cannot be used", explain(error))
    return Check("model", f"{name} loads" if path else f"{name} is in Ollama")


def _ram(settings: Settings) -> Check:
    known, path = catalog.KNOWN.get(catalog.chosen(settings)), catalog.gguf_path(settings)
    needed = known.memory_bytes if known else int(path.stat().st_size * 1.5) if path and path.exists() else 0
    available = available_memory()
    finding = f"{size_text(available)} available" + (f", about {size_text(needed)} needed" if needed else "")
    if needed > available:
        smaller = "" if catalog.chosen(settings) == "dma-350m" else ", or run `dma model use dma-350m`"
        return Check("RAM", finding, fix=f"Close other programs{smaller}.")
    return Check("RAM", finding)
