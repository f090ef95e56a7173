"""Propose: take a call that is waiting, or hear the model."""

import contextlib
import re
from collections.abc import Generator, Iterator

import attrs

from dma_core.calls.call import Call, Effect
from dma_core.calls.events import Event, Notice, Text
from dma_core.calls.schemas import tool_line
from dma_core.calls.usage import Confidence, Usage
from dma_core.language.jobs import tools_ordered
from dma_core.language.statements import is_bare_order, wants_kept
from dma_core.learning.examples import NOTE, Example
from dma_core.learning.matching import with_named_file
from dma_core.loop import offering
from dma_core.loop.abilities import is_asked_for
from dma_core.loop.budget import LEAST_REPLY, fit
from dma_core.loop.gate import Gate
from dma_core.loop.preparing import wait_for
from dma_core.loop.run import Proposal, Run
from dma_core.memory import soul
from dma_core.memory.lines import needs_quoting
from dma_core.models.protocol import CutOff, Model, Prompt
from dma_core.models.tuned import manifest_of
from dma_core.plugins.tool import Tool
from dma_core.session.session import Session
from dma_core.text import stems
from dma_core.transcript.dialects import Reply, ReplyStream, parse_reply
from dma_core.transcript.messages import MORE, Message, restore
from dma_core.transcript.prefix import build_prefix

_CALL_START = re.compile(r"\{\s*[\"']|TOOL_USE\[|SPECIALIST_REQUEST\[")
_TASK_LIST = re.compile(r"\s*\[ \]")
_MOST_QUOTED_CALLS, _LONGEST_QUOTED_CALL = 200, 2000
_MOST_THINNING = 3
_ASKED_AFTER_FOREIGN_TEXT = (Effect.CHANGE, Effect.LAUNCH, Effect.REMEMBER)


@attrs.frozen
class Prose:
    """A reply that is no call. What passed the gate has been shown already."""

    text: str
    gate: Gate
    muted: bool
    """It followed a receipt, a listing or a failure. Those reach the user as they are, so it was not shown."""


def propose(run: Run) -> Generator[Event, None, Proposal | Prose]:
    """Give what comes next. Prose is streamed to the user as the gate lets it through."""
    if run.waiting:
        return run.waiting.pop(0)
    gate, muted = _gate(run), bool(run.steps) and not run.material
    has_ended = muted and manifest_of(run.model) and not run.expects_a_call
    dropped = _tools_for_a_dropped_job(run) if has_ended else []
    if has_ended and not dropped:
        return Prose("", gate, muted)  # A tuned model has said that this call was the last, and need not read on.
    prompt = yield from _prompt_for(run, run.shortlist, calls_only=muted)
    prompt = attrs.evolve(prompt, tools=dropped, must_call=True) if dropped else prompt
    reply, confidence = yield from _listen(run, prompt, None if muted else gate)
    if overlooked := _overlooked_tools(run, reply, gate):
        reply, confidence = yield from _listen(run, attrs.evolve(prompt, tools=overlooked, must_call=True), None)
    if not (reply.call or reply.problem):
        return Prose(reply.text, gate, muted)
    example = _example_that_starts(run, reply.call) if reply.call and not run.steps else None
    if example:
        yield Notice(example.notice())
        wait_for(run, with_named_file(example.calls, example.request, run.request.text))
        return run.waiting.pop(0)
    unswayed = yield from _without_foreign_tools(run, reply)
    return Proposal(
        reply.call,
        thought=(unswayed or reply).text.strip(),
        more=reply.rest.startswith(MORE),
        problem=reply.problem,
        model=run.model.name,
        confidence=confidence,
        unswayed=unswayed is not None,
    )


def _without_foreign_tools(run: Run, reply: Reply) -> Generator[Event, None, Reply | None]:
    """Hear the model again where a foreign description would make DMA ask. Gives the reply if its call is the same.

    No description can then have caused the call. That holds only for the first reply, which later ones build on.
    """
    tool = run.session.tools.get(reply.call.tool) if reply.call else None
    if not (tool and tool.effect in _ASKED_AFTER_FOREIGN_TEXT and run.request.has_foreign_tools):
        return None
    if run.steps or run.handed_back or run.session.conversation.foreign:
        return None
    prompt = yield from _prompt_for(run, [listed for listed in run.shortlist if not listed.foreign], calls_only=True)
    again, _ = yield from _listen(run, prompt, None)
    return again if again.call == reply.call else None


def _overlooked_tools(run: Run, reply: Reply, gate: Gate) -> list[Tool]:
    """Give the tools that a request has words for, if the first reply denies one, or keeps the order as a fact."""
    text = run.request.text
    if run.steps or gate.passed:
        return []
    if gate.denied:
        return [gate.denied] if is_asked_for(gate.denied, text) else []
    called = run.session.tools.get(reply.call.tool) if reply.call else None
    if not called or called.effect is not Effect.REMEMBER or wants_kept(text) or not is_bare_order(text):
        return []
    acting = [tool for tool in run.shortlist if not tool.effect.only_looks and is_asked_for(tool, text)]
    return acting if acting and called not in run.shortlist and run.rules.fires("order-is-no-fact") else []


def _tools_for_a_dropped_job(run: Run) -> list[Tool]:
    """Give the tool for a job that the request orders outright, and that no call has done though all went well."""
    if any(step.result.cause for step in run.steps) or run.request.mentions("condition_anywhere"):
        return []
    called = [call.tool for step in run.steps for call in (step.call, step.proposed) if call]
    names = [name for name in tools_ordered(run.request.text, called) if name in run.session.tools]
    return [run.session.tools[names[0]]] if names and run.rules.fires("no-job-is-dropped") else []


def read_ahead(model: Model, session: Session) -> None:
    """Let the model read all that the next request will follow."""
    prompt = _opening(model, session, soul.digest(session.settings))
    prompt = attrs.evolve(prompt, messages=[*prompt.messages, *session.conversation.in_context(), Message("user")])
    if model.count(prompt) < model.context_tokens - LEAST_REPLY:
        list(model.generate(attrs.evolve(prompt, max_tokens=0)))


def _opening(model: Model, session: Session, digest: str) -> Prompt:
    """Give the part of a prompt that comes before the conversation."""
    tools, dialect = offering.known_tools(model, session), session.settings.dialect
    prefix = [] if manifest_of(model) else _prefix_that_fits(model, tools, dialect)  # A tuned model brings its own.
    briefing = [Message("system", soul.briefing(digest))] if digest else []
    return Prompt(prefix, briefing, tools, dialect)


def _prefix_that_fits(model: Model, tools: list[Tool], dialect: str) -> list[Message]:
    """Leave examples out until a fifth of the context is left for the conversation."""
    for thinning in range(_MOST_THINNING + 1):
        prefix = build_prefix(tools, dialect, thinning)
        if model.count(Prompt(prefix, [], tools, dialect)) <= model.context_tokens * 4 // 5:
            break
    return prefix


def _prompt_for(run: Run, shortlist: list[Tool], *, calls_only: bool) -> Generator[Event, None, Prompt]:
    conversation = run.session.conversation
    prompt = _opening(run.model, run.session, run.digest)
    prompt = attrs.evolve(prompt, tools=[*prompt.tools, *shortlist], calls_only=calls_only)
    described = [offering.describe(shortlist, run.model, prompt.dialect)] if shortlist else []
    conversation.keep_recent()
    start = conversation.start
    prompt = fit(run.model, prompt, conversation, described)
    if conversation.start != start:
        yield Notice("The oldest turns have left the model's context. They are still saved.")
    return prompt


def _gate(run: Run) -> Gate:
    conversation = run.session.conversation
    requests = [turn.request for turn in conversation.turns[conversation.start :]]
    evidence = "\n".join([run.digest, conversation.results(), *requests])
    only_quotes = not run.steps and needs_quoting(run.request.text, run.recalled, run.session.clock().date())
    text, tools = run.request.text, run.session.tools.values()
    return Gate(
        text, evidence, run.material, run.rules, tools, only_quotes=only_quotes, has_memories=bool(run.recalled)
    )


def _listen(run: Run, prompt: Prompt, gate: Gate | None) -> Generator[Event, None, tuple[Reply, float | None]]:
    """Hear one reply, with the model's confidence in its call. Without a gate, none of it is shown."""
    stream, confidence = ReplyStream(), None

    def show(text: str, *, last: bool = False) -> Iterator[Text]:
        if gate and not _TASK_LIST.match(stream.whole):
            starts_reply = not gate.passed
            yield from run.say(restore(gate.feed(text, last=last)), own_line=starts_reply)

    try:
        with contextlib.closing(run.model.generate(prompt)) as items:
            for item in items:
                if isinstance(item, Confidence):
                    confidence = item.probability
                elif isinstance(item, Usage):
                    run.usage += item
                else:
                    yield from show(stream.feed(item))
                if gate and gate.makes_the_rest_useless():
                    return Reply(stream.whole), None
    except CutOff as error:
        yield Notice(str(error))
    reply = parse_reply(stream.whole)
    if reply.call and not _is_quoted(reply.call, run):
        return parse_reply(restore(stream.whole)), confidence
    if reply.call:
        reply = Reply(stream.whole)
    if not reply.problem:
        yield from show(stream.rest(reply.text), last=True)
    return reply, None


def _is_quoted(call: Call, run: Run) -> bool:
    """Say whether a call stands in a file, page, memory or description that the model has read. It is then prose."""
    session = run.session
    text = "\n".join([*(tool_line(tool) for tool in run.shortlist if tool.foreign), session.conversation.results()])
    for example in session.examples.usable() if NOTE in text else ():  # Those are the user's own.
        text = text.replace(example.note(), "")
    starts = [found.start() for found in _CALL_START.finditer(text)][:_MOST_QUOTED_CALLS]
    return any(parse_reply(text[start : start + _LONGEST_QUOTED_CALL]).call == call for start in starts)


def _example_that_starts(run: Run, call: Call) -> Example | None:
    """Give the example that the model was shown, and has chosen to follow by making this call.

    A chain is not meant if the request names its first step by itself, or if a mere look would set off a change.
    A change for a request that is only loosely alike counts as the model's own, so that the rules see it.
    """
    example = next((example for example in run.examples if example.calls[0] == call), None)
    if not example:
        return None
    looks = [run.session.tools[step.tool].effect.only_looks for step in example.calls]
    if not (all(looks) or run.session.examples.matcher.is_close(run.request.text, example.request)):
        return None
    if len(example.calls) == 1:
        return example
    named = set(stems(" ".join(map(str, call.args.values())))) & set(stems(run.request.text))
    return None if named or (looks[0] and not all(looks)) else example
