"""What the back ends share whose model runs in a server."""

import json
import math
import re
from collections.abc import Callable, Generator, Iterator, Mapping
from typing import Any, TypeVar

import httpx

from dma_core.calls.arguments import bind
from dma_core.calls.schemas import schema
from dma_core.calls.spec import ToolSpec
from dma_core.calls.usage import Usage
from dma_core.errors import DmaError, Refused
from dma_core.models.endpoints import is_this_machine
from dma_core.models.protocol import Prompt
from dma_core.system.proxies import proxy_of, readable_proxies
from dma_core.transcript.dialects import ReplyStream, parse_reply
from dma_core.transcript.messages import turns

T = TypeVar("T")
# A model's own options hold unless they are overridden, and a penalty keeps it from copying a name exactly.
NO_PENALTIES = {"repeat_penalty": 1.0, "presence_penalty": 0.0, "frequency_penalty": 0.0}
_CLOUD_NAME = re.compile(r"(?::\s*|-)cloud\s*$", re.IGNORECASE)
_IN_THE_CLOUD = "{} runs in Ollama's cloud, so your requests would leave this machine. Pick a local one."
_PIECES = re.compile(r"<\|\w+\|>|[A-Z]?[a-z]+| (?=[^A-Za-z])|[^ ]", re.DOTALL)


def client_for(url: str, make: Callable[..., T]) -> T:
    """Make a client that takes httpx's options. It reaches this machine directly, and others by the user's proxy."""
    timeout = httpx.Timeout(600, connect=3)  # Reading a long prompt on a slow processor sends nothing for minutes.
    if is_this_machine(url):
        return make(timeout=timeout, trust_env=False)
    proxy_of(url)  # Refuses a proxy that cannot be used.
    with readable_proxies():
        return make(timeout=timeout)


def checked_reply(
    prompt: Prompt, write: Callable[[Prompt, bool], Iterator[str | Usage]]
) -> Generator[str | Usage, None, None]:
    """Yield a reply whose call fits its tool. `write` is told whether to hold the model to a grammar."""
    if not prompt.max_tokens:
        return
    if not prompt.tools:
        yield from write(prompt, False)
        return
    if prompt.must_call and prompt.dialect != "native":
        yield from write(prompt, True)
        return
    # A server's grammar cannot allow prose too. Greedy decoding makes a valid call the one that the grammar
    # would have given, so a call is held back, and only an invalid one is written again under the grammar.
    stream = ReplyStream()
    for item in write(prompt, False):
        yield item if isinstance(item, Usage) else stream.feed(item)
    if prompt.dialect == "native" or _acceptable(stream.whole, prompt):
        yield stream.rest(stream.whole)
    else:
        yield from write(prompt, True)


def most_tokens(prompt: Prompt) -> int:
    """Estimate a prompt's length from above, for any tokenizer."""
    texts = [text for _, text in turns([*prompt.prefix, *prompt.messages], prompt.dialect)]
    if prompt.dialect == "native":
        texts.append(json.dumps(native_tools(prompt)))
    return 8 + sum(6 + sum(map(_most_tokens_in, _PIECES.findall(text))) for text in texts)


def native_tools(prompt: Prompt) -> list[dict[str, Any]]:
    return [{"type": "function", "function": _as_function(tool)} for tool in prompt.tools]


def _as_function(tool: ToolSpec) -> dict[str, Any]:
    parameters = {key: value for key, value in schema(tool).items() if key != "description"}
    return {"name": tool.name, "description": tool.description, "parameters": parameters}


def refuse_cloud_name(name: str) -> None:
    """Call this before Ollama is asked about a model, since it would forward even that question."""
    if _CLOUD_NAME.search(name):
        raise Refused(_IN_THE_CLOUD.format(name))


def refuse_cloud_model(name: str, described: Mapping[str, Any]) -> None:
    """Refuse a model that, by Ollama's account of it, runs elsewhere."""
    if described.get("remote_host"):
        raise Refused(_IN_THE_CLOUD.format(name))


def least_thinking(described: Mapping[str, Any]) -> bool | str | None:
    """Give the value of Ollama's `think` at which a model reasons least, or None for one that has no such switch."""
    if "thinking" not in (described.get("capabilities") or ()):
        return None
    if (described.get("details") or {}).get("family") in ("gptoss", "gpt-oss"):  # It takes only levels.
        return "low"
    return False


def _acceptable(text: str, prompt: Prompt) -> bool:
    reply = parse_reply(text)
    try:
        if reply.call and reply.call.tool not in prompt.absent:
            bind(reply.call, {tool.name: tool for tool in prompt.tools})
    except DmaError:
        return False
    return not reply.problem


def _most_tokens_in(piece: str) -> int:
    if not (piece.isascii() and piece.isalpha()):
        return 1 if piece.startswith("<|") else len(piece.encode())
    pronounceable = len(piece) <= 14 and re.search("[aeiouy]", piece) and not re.search("[^aeiouy]{4}", piece)
    return math.ceil(len(piece) / (4 if pronounceable else 1.4))
