"""What programs and scripts rely on. A line that has been released must stay true; `python THIS_FILE` adds new ones."""

import enum
import importlib
import inspect
import re
from pathlib import Path

import attrs
import click
import pytest

from dma_core.calls.schemas import schema
from dma_core.cli.main import cli
from dma_core.memory.store import Memory
from dma_core.plugins import hookspecs
from dma_core.plugins.loading import load_plugins

# Of these classes, only what docs/plugins.md names is public.
MEMBERS = {
    "Agent": "run ask model session",
    "Context": "options path locate show open may_read is_foreign addresses memory described candidates namesakes "
    "all_described not_found named_in meant_by evidence secrets is_secret_variable last_change undo "
    "database meaning caveat is_secret_text take_piped last_result writer is_answered",
    "Database": "rows run write erase",
    "Folders": "current",
    "Meaning": "embed gists similarities relevance",
    "Request": "mentions was_typed was_said",
    "Language": "words pattern table",
    "Memory": "add remember search relevant",
    "Session": "call undo reset resume tools close context problems",
}


def signature(name, function):
    """Give a line for each parameter, so that adding an optional one breaks no line."""
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for at, p in enumerate(parameters):
        place = f" at {at}" * (p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD))
        default = f" = {p.default!r}" * isinstance(p.default, str | int | float | tuple | None)
        yield f"{name}({p.name}{default}){place}"
    required = [p.name for p in parameters if p.default is p.empty and "VAR" not in p.kind.name]
    yield f"{name} requires: {', '.join(required) or 'nothing'}"


def described(name, item):
    yield name
    if isinstance(item, enum.EnumType):
        yield from (f"{name}.{member.name} = {member.value!r}" for member in item)
    elif inspect.isfunction(item) or inspect.ismethod(item):
        yield from signature(name, item)
    elif inspect.isclass(item) and not issubclass(item, Exception):
        # DMA makes those that are left out.
        made_by_dma = ("Context", "Folders", "Memory", "Request", "Language", "Database", "Meaning", "Writer")
        if item.__name__ not in made_by_dma:
            yield from signature(name, item)
        fields = attrs.fields_dict(item) if attrs.has(item) else {}
        for member in MEMBERS.get(item.__name__, "").split() or [m for m in vars(item) if m[0] != "_"]:
            if member not in fields and hasattr(item, member):
                yield from described(f"{name}.{member}", getattr(item, member))


def python_api():
    for module in map(importlib.import_module, ("dma_core", "dma_core.files", "dma_core.text", "dma_core.testing")):
        for name in module.__all__:
            yield from described(f"{module.__name__}.{name}", getattr(module, name))
    yield from described("Context.memory", Memory)
    for name in (name for name in vars(hookspecs) if name.startswith("dma_")):
        yield from signature(f"hook {name}", getattr(hookspecs, name))


def commands(command=cli, name="dma"):
    yield name
    for parameter in command.params:
        words = [f"{name} {option}" for option in parameter.opts] if isinstance(parameter, click.Option) else []
        yield from (f"{word}{' VALUE' * (not parameter.is_flag)}" for word in words)
        yield from (f"{word} {choice}" for word in words for choice in getattr(parameter.type, "choices", ()))
    arguments = [p for p in command.params if isinstance(p, click.Argument)]
    yield from (f"{name} takes argument {at}{' and more' * (p.nargs < 0)}" for at, p in enumerate(arguments, 1))
    yield f"{name} requires {sum(parameter.required for parameter in command.params)}"
    if isinstance(command, click.Group):
        context = click.Context(command)
        for inner in command.list_commands(context):
            yield from commands(command.get_command(context, inner), f"{name} {inner}")


def tools():
    plugins = load_plugins()
    yield from (f"/{name}" for name in plugins.commands)
    for name, tool in plugins.tools.items():
        for argument, kind in schema(tool)["properties"].items():
            yield from (f"{name}({argument}: {value})" for value in kind.get("enum", [kind["type"]]))
        yield f"{name} is {tool.effect.value}, and requires: {', '.join(schema(tool)['required']) or 'nothing'}"


SURFACES = {"python.txt": python_api, "commands.txt": commands, "tools.txt": tools}


def pinned(name):
    path = Path(__file__).with_name(name)
    return path.read_text().splitlines() if path.exists() else []


@pytest.mark.parametrize("name", SURFACES)
def test_nothing_that_was_released_has_gone_or_changed(name):
    assert pinned(name)
    assert not set(pinned(name)) - set(SURFACES[name]())


@pytest.mark.parametrize("name", SURFACES)
def test_whatever_is_new_is_pinned(name):
    assert not set(SURFACES[name]()) - set(pinned(name)), f"Run: python {__file__}"


def test_the_attributes_that_plugins_read_are_there(home):
    from dma_core import Context

    agent = home.agent()
    context, guide = Context(agent.session, ""), Path(__file__).parents[2].joinpath("docs/plugins.md").read_text()
    for name in ("request", "now", "home", "environ", "settings", "stop"):
        assert getattr(context, name) is not None
        assert re.search(f"`{name}`", guide)
    assert agent.session.settings.folders.home == home.path
    assert agent.model.name


if __name__ == "__main__":
    for name, lines in SURFACES.items():
        Path(__file__).with_name(name).write_text("".join(f"{line}\n" for line in sorted({*pinned(name), *lines()})))
