"""The rules of a chat, for any front end: commands, history, and work while the user types."""

import contextlib
import difflib
import os
import re
import threading
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path

from dma_core.calls.events import Event, Notice, Text
from dma_core.errors import DmaError, explain
from dma_core.files.paths import shown
from dma_core.language.pointing import with_names
from dma_core.loop.agent import Agent
from dma_core.loop.history import History
from dma_core.memory.overview import summary
from dma_core.plugins.slash_command import SlashCommand
from dma_core.system.background import Background
from dma_core.text import ENGLISH, clip, counted

_COMMAND = re.compile(r"/([\w-]+)(?:\s+(.*))?", re.DOTALL)
_MEMORIES_AT_ONCE = 16


class Chat:
    """A front end shows `greeting`, gives each line to `submit`, and waits for the next inside `idle`."""

    def __init__(self, agent: Agent, *, keep_history: bool = True) -> None:
        self.agent = agent
        self.ended = False
        """The user has asked to leave."""
        self._history = History(agent.session.settings)
        self._keep_history = keep_history
        self._told: set[str] = set()
        self._resumed_changes = set(agent.session.conversation.undo_entries())

    def greeting(self) -> list[str]:
        """Give a line on the model and memory, and then any on a resumed conversation and on what is due."""
        session = self.agent.session
        try:
            held = summary(session.memory)
        except (DmaError, OSError) as error:
            held = explain(error)
        mode = " Incognito: nothing is stored." if session.settings.incognito else ""
        lines = [f"DMA on {self.agent.model.name}. {held}{mode} /help lists the commands."]
        turns = session.conversation.turns
        if turns:
            unfinished = " It did not finish: /resume goes on with it." if turns[-1].answer is None else ""
            last = clip(turns[-1].request, 60)
            lines.append(f'Continuing after {counted(len(turns), "request")}. The last was "{last}".{unfinished}')
        return lines + session.host_notices(self.agent.model) + self._notices()

    def commands(self) -> dict[str, str]:
        """Give each slash command's name, with its help."""
        return {name: command.help for name, command in self.agent.session.plugins.commands.items()}

    def history(self) -> list[str]:
        """Give the lines typed so far, the oldest first, without any that asked to forget something."""
        return self._history.lines()

    def naming(self, files: Sequence[Path], line: str) -> str:
        """Give the line to submit for one that came with files: their paths stand in it for "this"."""
        names = [shown(file, self.agent.session.settings.folders.home) for file in files]
        return with_names(line, names, needed=not _COMMAND.fullmatch(line.strip()))

    def last_change(self) -> str:
        """Give a mark of the change that undo would revert, or "" if this chat did not make it."""
        session = self.agent.session
        change = session.journal.last_request()
        own_changes = set(session.conversation.undo_entries()) - self._resumed_changes
        return change if change in own_changes else ""

    def undo(self, change: str) -> str:
        """Revert the change with that mark and no other, and give the receipt."""
        if not change or change != self.last_change():
            raise DmaError("Nothing was undone: that is no longer DMA's last change. /undo reverts the last one.")
        return self.agent.session.undo()

    def submit(self, line: str) -> Generator[Event, None, None]:
        """Yield the events of a request or a command. Closing the generator stops it. No failure ends the chat."""
        line, command = line.strip(), None
        if ENGLISH.pattern("leaving_a_chat").fullmatch(line):
            line = "/quit"
        if not line:
            return
        try:
            command, text = self._command_in(line)
            outcome = command.run(self.agent, text) if command else self.agent.run(line)
            yield from [Text(outcome)] if isinstance(outcome, str) else outcome
            self.ended = bool(command and command.ends_chat)
        except EOFError:  # How a plugin's command has always been able to leave.
            self.ended = True
        except Exception as error:  # noqa: BLE001 - the chat outlives any fault, a plugin's included.
            yield Notice(explain(error), failure=True)
        finally:
            private = (command and command.private) or (self.agent.last and self.agent.last.private)
            if self._keep_history and not (private or self.ended):
                self._history.keep(line)
        yield from map(Notice, self._notices())

    @contextlib.contextmanager
    def idle(self) -> Iterator[None]:
        """While the user types, let the model read the last turn, and embed waiting memories."""
        session, typed = self.agent.session, threading.Event()

        def work() -> None:
            if not session.conversation.turns:
                session.warm_up()
            self.agent.read_ahead()
            while not typed.is_set() and session.memory.ranker.catch_up(most=_MEMORIES_AT_ONCE):
                pass

        working = Background(work)  # The next request will meet any fault again, and report it.
        try:
            working.start()
            yield
        finally:
            typed.set()
            working.settle()

    def close(self) -> None:
        """Close the model and the session."""
        with self.agent.session:
            self.agent.model.close()

    def _notices(self) -> list[str]:
        """Give what the plugins have to say unasked, and this chat has not said yet."""
        session, problems = self.agent.session, list[str]()
        lines = session.plugins.gather("dma_notices", str, problems, context=session.context()) + problems
        new = [line for line in dict.fromkeys(lines) if line not in self._told]
        self._told.update(new)
        return new

    def _command_in(self, line: str) -> tuple[SlashCommand | None, str]:
        found, commands = _COMMAND.fullmatch(line), self.agent.session.plugins.commands
        if not found:
            return None, ""
        if found[1].lower() in commands:
            return commands[found[1].lower()], found[2] or ""
        if os.path.exists(f"/{found[1]}"):  # A request may start with a path.
            return None, ""
        near = difflib.get_close_matches(found[1], commands, n=1)
        raise DmaError(f"There is no /{found[1]}. " + (f"Did you mean /{near[0]}?" if near else "See /help."))
