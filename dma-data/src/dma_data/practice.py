"""Practice tools: declared in one line, so that a model learns to call what only its prompt describes."""

import re
from typing import Any, Literal

import attrs

from dma_core import Context, DmaError, Effect, Result, Tool

_DECLARATION = re.compile(r"([A-Za-z_][\w.]*)\((.*?)\): *(.+?) => (.+)", re.ASCII)
_PARAMETER = re.compile(r"\s*([a-z]\w*)(\?)?(?:: *(.+?))?\s*", re.ASCII)
_TYPES: dict[str, Any] = {"string": str, "integer": int, "number": float, "boolean": bool}
_TYPES |= {"array": list[str], "numbers": list[float]}


def practice_tool(declaration: str) -> Tool:
    """Build `name(a, b?: integer, c: x|y): Description. => Receipt with $a.` Running it fills in the receipt."""
    try:
        found = _DECLARATION.fullmatch(declaration)
        if not found:
            raise ValueError(declaration)
        fields = dict(map(_field, filter(str.strip, found[2].split(","))))
        arguments = attrs.make_class("Arguments", fields, kw_only=True, class_body={"__doc__": found[3]})
    except (ValueError, KeyError, SyntaxError):
        example = "tool set_timer(minutes: integer, label?): Start a timer. => Started a timer of $minutes minutes."
        raise DmaError(f"That is not a tool declaration. Write it like: {example}") from None
    receipt = found[4]

    def run(args: Any, _context: Context) -> Result:
        return Result.done(re.sub(r"\$([a-z]\w*)", lambda name: _worded(getattr(args, name[1], name[0])), receipt))

    return Tool(found[1], arguments, run, Effect.READ)


def _worded(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_worded, value))
    return ("off", "on")[value] if isinstance(value, bool) else str(value).removesuffix(".0" * isinstance(value, float))


def _field(text: str) -> tuple[str, Any]:
    found = _PARAMETER.fullmatch(text)
    if not found:
        raise ValueError(text)
    kind = found[3] or "string"
    default: Any = None if found[2] else attrs.NOTHING
    hint: Any = Literal[tuple(kind.split("|"))] if "|" in kind else _TYPES[kind]
    return found[1], attrs.field(type=hint, default=default)
