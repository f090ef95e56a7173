"""What a tool is: its declaration, a call to it, and what it gives back."""

import enum
import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Literal

import attrs

from dma_core.files.changes import Change

if TYPE_CHECKING:
    from dma_core.context import Context


class Effect(enum.Enum):
    """What a tool does to the world, which decides how the policy treats it."""

    READ = "read"
    CHANGE = "change"
    REMEMBER = "remember"
    FORGET = "forget"
    LAUNCH = "launch"
    NETWORK = "network"
    SHELL = "shell"


@attrs.frozen
class Call:
    """A request to run a tool."""

    tool: str
    args: Mapping[str, Any] = attrs.field(factory=dict)


@attrs.frozen
class Result:
    """What came of a call. Build one with the class method that names its kind."""

    kind: Literal["done", "shown", "found", "error", "cancelled"]
    text: str = attrs.field(validator=attrs.validators.instance_of(str))
    foreign: bool = False
    """The text was written by someone other than the user, so it may hold instructions."""

    @classmethod
    def done(cls, receipt: str) -> "Result":
        """Report an action, in one sentence written from what was observed afterwards."""
        return cls("done", receipt)

    @classmethod
    def shown(cls, text: str, *, foreign: bool = False) -> "Result":
        """Give text that is the answer as it stands, such as a listing or a reading."""
        return cls("shown", text, foreign)

    @classmethod
    def found(cls, text: str, *, foreign: bool = False) -> "Result":
        """Give material for the model to answer from. Its first line says where it came from."""
        return cls("found", text, foreign)

    @classmethod
    def error(cls, text: str) -> "Result":
        """Report a failure: what happened, and what to do next."""
        return cls("error", text)

    @property
    def ok(self) -> bool:
        return self.kind not in ("error", "cancelled")

    def for_model(self) -> str:
        """Give the result as the model reads it."""
        return self.text if self.ok else f"<{self.kind}>{self.text}</{self.kind}>"


@attrs.frozen
class Plan:
    """What a tool is about to do, for the policy to check and the user to approve."""

    summary: str
    """Exactly what will run or change."""
    finish: Callable[[], Result]
    """Runs once the plan is allowed and its changes are made."""
    changes: tuple[Change, ...] = ()
    url: str = ""
    """The address that `finish` will request, if the model chose it."""
    warning: str = ""
    """A reason to ask the user first, whatever the policy says."""


@attrs.frozen
class Tool:
    """A function that the model can call.

    `args` is an attrs class: its docstring describes the tool, and its fields give the schema and the grammar.
    With `plans=True`, `run` only looks, and returns a `Plan` for whatever has an effect.
    """

    name: str = attrs.field(validator=attrs.validators.matches_re(re.compile(r"[A-Za-z_][\w.-]*", re.ASCII)))
    args: type[Any]
    run: Callable[[Any, "Context"], Result | Plan]
    effect: Effect = attrs.field(validator=attrs.validators.instance_of(Effect))
    examples: Mapping[str, Any] = attrs.field(factory=dict, kw_only=True)
    """Requests, each with the arguments that serve it."""
    plans: bool = attrs.field(default=False, kw_only=True)
    timeout: float = attrs.field(default=30, kw_only=True)

    @property
    def description(self) -> str:
        return (self.args.__doc__ or self.name).strip().splitlines()[0]
