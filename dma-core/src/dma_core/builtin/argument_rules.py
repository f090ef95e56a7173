"""Hold the arguments for a tool that a model was not trained on against what the user typed."""

import re
from typing import Any

from dma_core.calls.call import Call
from dma_core.calls.request import Request
from dma_core.calls.verdicts import Amend
from dma_core.plugins.context import Context
from dma_core.plugins.own_tools import own_tools
from dma_core.text import ENGLISH

_CLOCK = re.compile(r"(\d\d?):(\d\d)")
_HALF_A_DAY = 12


def arguments_as_typed(call: Call, request: Request, _context: Context) -> Amend | None:
    """For a plugin's or a server's tool, keep your "pm", and your path where the model added another argument to it."""
    if call.tool in own_tools():
        return None
    texts = {name: value for name, value in call.args.items() if isinstance(value, str) and not request.was_said(value)}
    mended = {name: _in_the_afternoon(_as_typed_path(value, call, request), request) for name, value in texts.items()}
    return Amend(call.with_args(**mended)) if mended != texts else None


def _as_typed_path(value: str, call: Call, request: Request) -> str:
    folder, _, name = value.rpartition("/")
    others: list[Any] = [item for own in call.args.values() for item in (own if isinstance(own, list) else [own])]
    return folder if "/" in folder and name in others and request.was_typed(folder) else value


def _in_the_afternoon(value: str, request: Request) -> str:
    """Give 21:00 for 09:00, if the request has that hour only with "pm"."""
    clock = _CLOCK.fullmatch(value)
    if not clock or int(clock[1]) >= _HALF_A_DAY:
        return value
    said = ENGLISH.pattern("hour_of_twelve").finditer(request.text)
    halves = {found["half"].casefold() for found in said if int(found["hour"]) == int(clock[1])}
    return f"{int(clock[1]) + _HALF_A_DAY}:{clock[2]}" if halves == {"p"} else value
