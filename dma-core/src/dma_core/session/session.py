"""Everything that a call needs except a model."""

import contextlib
import functools
from collections.abc import Callable, Generator, Mapping
from datetime import datetime
from typing import TYPE_CHECKING, Self

import attrs

from dma_core.calls.arguments import bind, find_tool
from dma_core.calls.call import Call, Effect
from dma_core.calls.events import Calling, Event, Step
from dma_core.calls.request import Origin, Request
from dma_core.errors import DmaError, Refused
from dma_core.language.stances import stance_of
from dma_core.plugins.context import Context
from dma_core.plugins.loading import Plugins, load_plugins
from dma_core.plugins.own_tools import own_tools
from dma_core.plugins.tool import Tool
from dma_core.plugins.workspace import Workspace
from dma_core.session.executing import Bound, execute, failure, vouched_for
from dma_core.settings import Settings, load_settings
from dma_core.system.installing import how_to_install
from dma_core.system.progress import Progress, no_progress

if TYPE_CHECKING:
    from dma_core.plugins.shortlist import Shortlist


class Unavailable(Refused):
    """One of DMA's own tools is switched off, or not installed."""


class Session(Workspace):
    """Runs calls under the policy. `plugins` adds modules or objects with hooks; `installed=False` loads no others."""

    plugins: Plugins

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        plugins: Mapping[str, object] | None = None,
        installed: bool = True,
        clock: Callable[[], datetime] = datetime.now,
        progress: Progress = no_progress,
    ) -> None:
        settings = settings or load_settings()
        super().__init__(settings, load_plugins(plugins, installed=installed, settings=settings), clock, progress)
        self.plugins.open_sources(self.settings)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the plugins' tool sources, and wait for an interrupted writer: an exit under it would crash."""
        self.plugins.close()
        with self.writing:
            pass

    @property
    def tools(self) -> dict[str, Tool]:
        """The tools that may be called."""
        shell = self.settings.allow_bash
        return {name: tool for name, tool in self.plugins.tools.items() if shell or tool.effect is not Effect.SHELL}

    @functools.cached_property
    def shortlist(self) -> "Shortlist":
        from dma_core.plugins.shortlist import Shortlist

        return Shortlist(self.settings, self.memory.meaning)

    def problems(self) -> list[str]:
        """Say what was left out at the start: plugins that are broken, and names in `rules_off` that no rule has."""
        problems = list(self.plugins.problems)
        for name in self.settings.rules_off:
            try:
                self.plugins.check_rule_names([name])
            except DmaError as error:  # Not fatal: the rule's plugin may be gone, or the rule itself after an update.
                problems.append(f"In rules_off: {error}")
        return problems

    @property
    def has_other_tools(self) -> bool:
        """For core: whether a plugin or a server has brought tools, which every request is then compared with."""
        return bool(self.tools.keys() - own_tools().keys())

    def warm_up(self) -> None:
        """Do now what the first request would wait for: compile patterns, index memory, and load the embedder."""
        stance_of("warm up")
        with contextlib.suppress(DmaError, OSError):  # The request will meet the same fault, and report it.
            self.memory.recall("warm up")
            self.examples.similar("warm up", self.tools)
            if self.has_other_tools:
                self.shortlist.prepare(list(self.tools.values()))

    def context(self) -> Context:
        """Give a context for work outside any call, such as a plugin's command."""
        return Context(self, "")

    def bind(self, call: Call) -> Bound:
        """Find a call's tool and build its arguments, or say why it cannot run."""
        if call.tool in own_tools() and call.tool not in self.plugins.tools:
            family = own_tools()[call.tool]
            raise Unavailable(
                f"I can't do that: it needs {call.tool}, which comes with {family}. {how_to_install(family)}"
            )
        if find_tool(call.tool, self.plugins.tools).name not in self.tools:
            raise Unavailable("Shell commands are off. Start DMA with --allow-bash to allow them.")
        tool, args = bind(call, self.plugins.tools)
        return Bound(Call(tool.name, call.args), tool, args)

    def call(self, call: Call, *, own: bool = False, origin: Origin = Origin.USER_CALL) -> Generator[Event, None, Step]:
        """Run one call as a request of its own, which has its own undo. Whatever goes wrong becomes its result.

        The call counts as written by the user, with or without `own`. Pass `Origin.OTHER_PROGRAM` if it was not.
        """
        yield Calling(call)
        context = Context(self, "", vouched_for(call, origin, self))
        try:
            bound = self.bind(call)
        except DmaError as error:
            step = Step(call, failure(error, call, context), 0)
        else:
            request = Request("", origin)
            step = yield from execute(attrs.evolve(bound, call=call), request, context)
            if not bound.tool.effect.only_looks and self.journal.is_last(request.undo_entry):
                self.conversation.direct_changes.append(request.undo_entry)
        yield step
        return step
