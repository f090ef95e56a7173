"""The chat."""

import contextlib
import difflib
import os
import re
import sys
import threading
from collections.abc import Iterator

from dma_core.agent import Agent
from dma_core.cli.display import Display, say
from dma_core.cli.startup import open_session
from dma_core.errors import DmaError, explain
from dma_core.memory.commands import summary
from dma_core.models.catalog import open_model
from dma_core.text import clip, counted


def chat() -> None:
    """Answer requests until Ctrl-D. No failure of a request ends it."""
    display = Display()
    session = open_session(display)
    with display.waiting("Loading the model"):
        agent = Agent(open_model(session.settings, display.progress), session)
        _greet(agent, display)
    editor = None
    if sys.stdin.isatty() and sys.stdout.isatty():
        from dma_core.cli.line_editor import LineEditor

        editor = LineEditor(session)
    try:
        while True:
            line = ""
            try:
                with _meanwhile(agent):
                    line = (editor.read() if editor else input()).strip()
                if line:
                    _handle(line, agent, display)
            except KeyboardInterrupt:
                display.notice("\nStopped." if line else "Ctrl-D leaves.")
            except (EOFError, BrokenPipeError):
                return
            except Exception as error:  # noqa: BLE001 - the chat outlives any fault, a plugin's included.
                display.notice(explain(error), "red")
            if editor and line:
                print()
                if line != session.private_request and not line.lower().startswith("/forget"):
                    editor.keep(line)
    finally:
        agent.model.close()


def _greet(agent: Agent, display: Display) -> None:
    session = agent.session
    try:
        held = summary(session.memory)
    except (DmaError, OSError) as error:
        held = explain(error)
    mode = " Incognito: nothing is stored." if session.settings.incognito else ""
    display.notice(f"DMA on {agent.model.name}. {held}{mode} /help lists the commands.")
    if turns := session.conversation.turns:
        unfinished = " It did not finish: /resume goes on with it." if turns[-1].answer is None else ""
        last = clip(turns[-1].request, 60)
        display.notice(f'Continuing after {counted(len(turns), "request")}. The last was "{last}".{unfinished}')


def _handle(line: str, agent: Agent, display: Display) -> None:
    commands = agent.session.plugins.commands
    found = re.fullmatch(r"/([\w-]+)(?:\s+(.*))?", line, re.DOTALL)
    if found and (command := commands.get(found[1].lower())):
        with display.waiting("Working"):
            outcome = command.run(agent, found[2] or "")
        if isinstance(outcome, str):
            say(outcome)
        else:
            display.show(outcome)
    elif found and not os.path.exists(f"/{found[1]}"):
        near = difflib.get_close_matches(found[1], commands, n=1)
        raise DmaError(f"There is no /{found[1]}. " + (f"Did you mean /{near[0]}?" if near else "See /help."))
    else:
        display.show(agent.run(line))


@contextlib.contextmanager
def _meanwhile(agent: Agent) -> Iterator[None]:
    """While the user types, let the model read the last turn, and embed waiting memories."""
    typed, finished = threading.Event(), threading.Event()

    def work() -> None:
        with contextlib.ExitStack() as stack, contextlib.suppress(DmaError, OSError):
            stack.callback(finished.set)
            agent.read_ahead()
            while not typed.is_set() and agent.session.memory.ranker.catch_up(most=16):
                pass

    threading.Thread(target=work, daemon=True).start()
    try:
        yield
    finally:
        typed.set()
        while not finished.is_set():  # Even after Ctrl-C: two threads in the engine would crash it.
            with contextlib.suppress(KeyboardInterrupt):
                finished.wait()
