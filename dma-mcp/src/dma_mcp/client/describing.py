"""Cut a server's description of a tool down to the one line that a small model reads."""

import json
import re
from collections.abc import Mapping
from typing import Any

from dma_core.text import clip, printable
from dma_mcp.client.listings import ListedTool

_LONGEST_SENTENCE = 160
_LONGEST_DESCRIPTION = 500
_LONGEST_EXAMPLE = 40
_MOST_EXAMPLES = 4
_MOST_CHOICES = 20
_LONGEST_NAMES = 1500
_FIRST_SENTENCE = re.compile(r".{12,}?(?<!\be\.g)(?<!\bi\.e)[.!?。](?=\s|$)|.*")
_EXAMPLE = re.compile(r"(?:\be\.g\.|\bexample|\bsuch as)[,:]?\s*['\"`]([^'\"`]+)['\"`]", re.IGNORECASE)
_FORMAT = re.compile(r"\bformat:?\s*\(?((?:[A-Z]+[:/-])+[A-Z]+)\b")


def schema_for(tool: ListedTool) -> dict[str, Any]:
    """Give the tool's schema with a short description, or raise `ValueError` if it cannot be offered."""
    properties, required = tool.schema.get("properties") or {}, tool.schema.get("required") or []
    if not (isinstance(properties, dict) and isinstance(required, list) and all(type(n) is str for n in required)):
        raise ValueError("its schema is not valid")
    properties = {name: _without_long_choices(kind) for name, kind in properties.items()}
    properties |= {name: {} for name in required if name not in properties}
    if len(json.dumps([[name, _choices(kind)] for name, kind in properties.items()])) > _LONGEST_NAMES:
        raise ValueError("it has too many arguments to describe")
    first = _first_sentence(tool.description)
    description = " ".join([first, *_hints(properties, required)]).strip()
    rest = " ".join(printable(tool.description[:_LONGEST_DESCRIPTION]).split()).partition(first)[2] if first else ""
    description = f"{description}\n{rest.strip()}".strip()  # Only the shortlist reads a second line.
    return tool.schema | {"description": description, "properties": properties, "required": required}


def _first_sentence(description: str) -> str:
    """Give the first sentence, which may be wrapped over several lines."""
    paragraph = re.split(r"\n\s*(?:\n|[-*#]|[A-Z]\w*:)", printable(description[:2000]).strip("# \n"))[0]
    found = _FIRST_SENTENCE.match(" ".join(paragraph.split()))
    return clip(found[0], _LONGEST_SENTENCE) if found else ""


def _hints(properties: Mapping[str, Any], required: list[str]) -> list[str]:
    """Show how the required arguments are written, where the server says so. Their names alone do not tell."""
    forms = {name: _form_of(properties[name]) for name in required}
    shown = [f"{name} like {form}" for name, form in forms.items() if form][:_MOST_EXAMPLES]
    return [f"({', '.join(shown)})"] if shown else []


def _form_of(kind: Any) -> str:
    if not isinstance(kind, dict) or kind.get("type") != "string" or "enum" in kind:
        return ""
    examples, description = kind.get("examples"), str(kind.get("description"))
    if isinstance(examples, list) and examples:
        return clip(printable(str(examples[0])), _LONGEST_EXAMPLE)
    found = _EXAMPLE.search(description) or _FORMAT.search(description)
    return clip(printable(found[1]), _LONGEST_EXAMPLE) if found else ""


def _choices(kind: Any) -> list[Any]:
    choices = kind.get("enum") if isinstance(kind, dict) else None
    return choices if isinstance(choices, list) else []


def _without_long_choices(kind: Any) -> Any:
    """Keep a long list of choices out of the prompt. A call is still checked against it."""
    if len(_choices(kind)) <= _MOST_CHOICES:
        return kind
    return {"type": kind.get("type", "string"), "examples": kind["enum"][:1], "allOf": [kind]}
