"""`dma ask`."""

import contextlib
import json
import os
import select
import stat
import sys
import time
from typing import Any

import attrs
import click

from dma_core.calls.events import Done, Step
from dma_core.calls.usage import Usage
from dma_core.cli.display import Display
from dma_core.cli.main import conversation_options
from dma_core.cli.startup import open_session, settings_from
from dma_core.errors import DmaError, explain
from dma_core.models.catalog import opening
from dma_core.text import decode, detect_encoding, size_text

MAX_PIPED = 50_000_000


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object: the answer, its steps and its cost.")
@click.option("--yes", is_flag=True, help="Answer yes to every question. It lifts no refusal.")
@conversation_options
@click.argument("prompt", nargs=-1, required=True)
def ask(prompt: tuple[str, ...], as_json: bool, yes: bool, **flags: Any) -> int:
    """Answer one request. Text that is piped in goes with it."""
    request, started = " ".join(prompt).strip(), time.monotonic()
    if not request:
        raise click.UsageError("The request is empty. Say what you want, in quotes.")
    display = Display(yes=yes, quiet=as_json)
    try:
        with opening(settings_from(**flags), display.progress) as opened:
            session = open_session(display, **flags)
            with session.memory.meaning.loading() if session.has_other_tools else contextlib.nullcontext():
                from dma_core.loop.agent import Agent

                piped = _piped(display)
                with display.waiting("Loading the model"):
                    session.warm_up()
                    model = opened()
        with contextlib.closing(model):
            done = display.show(Agent(model, session).run(request, piped=piped))
    except (DmaError, OSError) as error:
        if not as_json:
            raise
        display.notice(f"dma: {explain(error)}")
        done = Done(explain(error), (), Usage(), 0, failed=True)
    assert isinstance(done, Done)
    if as_json:
        print(json.dumps(_as_json(done, time.monotonic() - started)))
    return int(done.failed)


def _as_json(done: Done, seconds: float) -> dict[str, Any]:
    steps, usage = list(map(_step_as_json, done.steps)), attrs.asdict(done.usage)
    record = {"answer": done.answer, "steps": steps, "usage": usage, "seconds": round(seconds, 3)}
    if done.rules:
        record["rules"] = done.rules
    if done.choices:
        record["choices"] = done.choices
    return record


def _step_as_json(step: Step) -> dict[str, Any]:
    record = {"tool": step.call.tool, "args": step.call.args, "ok": step.result.ok, "result": step.result.for_model()}
    if step.rules:
        record["rules"] = step.rules
    if step.rules and step.proposed and step.proposed != step.call:
        record["proposed"] = {"tool": step.proposed.tool, "args": step.proposed.args}
    return record


def _piped(display: Display) -> str:
    mode = os.fstat(0).st_mode if sys.stdin else 0
    ready = mode and select.select([0], [], [], 0 if stat.S_ISSOCK(mode) or os.isatty(0) else 2)[0]
    if os.isatty(0) or not (ready or stat.S_ISFIFO(mode)):
        return ""
    if not ready:
        display.notice("Waiting for piped input. If there is none, add </dev/null.")
    data = sys.stdin.buffer.read(MAX_PIPED + 1)
    if len(data) > MAX_PIPED:
        raise DmaError(f"More than {size_text(MAX_PIPED)} was piped in. Cut it down first, with tail or grep.")
    if detect_encoding(data[:65536]) is None:
        raise DmaError("What was piped in is not text. Name the file in the request instead.")
    return decode(data)
