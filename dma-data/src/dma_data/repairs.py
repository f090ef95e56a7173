"""Fixes to a row that need no judgement."""

import re
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath

import attrs

from dma_core import Call, DmaError, Effect, Session
from dma_core.agent import CLOSERS
from dma_core.arguments import bind, call_of
from dma_core.messages import Message
from dma_data.replaying import replay, with_results
from dma_data.rows import Row
from dma_data.validation import INVENTED_HOME, PATH_ARGUMENTS

_ASKS_FOR_LOOK = re.compile(r"\b(?:look|find|search|list|check|guess)", re.IGNORECASE)


def repair(row: Row, note: str, session: Session) -> tuple[Row, list[str]]:
    """Give a row with every mechanical fix that applies, and the names of those that did."""
    fixes: dict[str, Callable[[Row], Row]] = {
        "corrected arguments": lambda row: _tidy_calls(row, session),
        "added a look before the act": lambda row: _look_first(row, session, asked=bool(_ASKS_FOR_LOOK.search(note))),
        "added the closing reply": _close,
    }
    applied = []
    for name, fix in fixes.items():
        if (fixed := fix(row)) != row:
            row = fixed
            applied.append(name)
    return row, applied


def _tidy_calls(row: Row, session: Session) -> Row:
    """Write each call as its tool read it: with the right names and types, and ~ for an invented home."""
    messages = list(row.messages)
    for index, call, _ in row.calls():
        try:
            tool, args = bind(call, session.plugins.tools)
        except DmaError:
            continue
        values = dict(call_of(tool, args, keep=call.args).args)
        values |= {
            k: INVENTED_HOME.sub("~", v) for k, v in values.items() if k in PATH_ARGUMENTS and isinstance(v, str)
        }
        messages[index] = attrs.evolve(messages[index], call=Call(tool.name, values))
    return attrs.evolve(row, messages=messages)


def _look_first(row: Row, session: Session, *, asked: bool) -> Row:
    """Put a search before an act on a path that came from nowhere. The search really runs, and must find that path."""
    for index, path in _unseen_targets(row, session, asked=asked):
        look = [Message("assistant", call=Call("find_files", {"name": PurePosixPath(path).name})), Message("tool", "?")]
        found = [
            step for step in replay(Row([*row.messages[:index], *look], row.extra), session) if step.index == index
        ]
        if found and re.search(rf"(?:^|/){re.escape(path)}/?$", found[0].new.text, re.MULTILINE):
            kinds = {at + 2 * (at > index): kind for at, kind in row.kinds.items()}
            return with_results(Row([*row.messages[:index], *look, *row.messages[index:]], row.extra, kinds), found)
    return row


def _unseen_targets(row: Row, session: Session, *, asked: bool) -> Iterator[tuple[int, str]]:
    for index, call, _ in row.calls():
        tool, earlier = session.plugins.tools.get(call.tool), row.messages[:index]
        path = str(call.args.get("source") or call.args.get("path") or call.args.get("file") or "")
        seen = "\n".join(f"{m.notes} {m.content}" for m in earlier if m.role == "tool" or not asked)
        if tool and tool.effect in (Effect.CHANGE, Effect.LAUNCH) and path and path not in seen:
            yield index, path


def _close(row: Row) -> Row:
    """End a row that stops at a receipt or a failure as the runtime would."""
    last = len(row.messages) - 1
    if row.messages[last].role != "tool" or row.result(last).kind == "found":
        return row
    return attrs.evolve(row, messages=[*row.messages, Message("assistant", CLOSERS[row.result(last).kind])])
