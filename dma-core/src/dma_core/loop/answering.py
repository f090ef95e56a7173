"""Answer: tell the user what came of a step, or close a reply in prose."""

from collections.abc import Iterator
from pathlib import PurePath

from dma_core.calls.events import Event, Step
from dma_core.calls.results import Result
from dma_core.errors import DmaError, NotFound
from dma_core.language.words import listed_stems
from dma_core.loop import recording
from dma_core.loop.abilities import is_asked_for
from dma_core.loop.gate import Gate, body_of
from dma_core.loop.proposing import Prose
from dma_core.loop.run import Proposal, Run
from dma_core.memory.log import NOT_KNOWN, RECALLED
from dma_core.text import ENGLISH, counted, stems, words
from dma_core.text.wording import printable

_NO_CALL = "Nothing has been done, because no tool was called. Call the tool, or say that you cannot do it."
_NO_ANSWER = "I have no answer to that. Try other words."
_RECALLED_SIZE = 700
_MOST_LINES_SHOWN = 60
_MOST_OF_A_REPLY = 0.75


def report(run: Run, proposal: Proposal, step: Step) -> Iterator[Event]:
    """Show a step's result, or keep it as material, and end the turn if nothing can follow."""
    result = step.result
    if result.kind == "found":
        run.material.append(result)
        return
    if result.kind == "done":
        if not _served_the_action(run, step):  # Then it was asked for in its own right.
            yield from run.show_material()
        run.material.clear()
    ends = _ends_request(run, proposal, step)
    if ends:
        yield from run.show_material()
    yield from run.say(result.text)
    yield from run.say(_composed_text(run, result) or result.detail)
    if ends:
        recording.end_turn(run)


def answer(run: Run, prose: Prose) -> Iterator[Event]:
    """Add what code has to say after the model's prose, and end the turn."""
    gate = prose.gate
    if gate.verdict == "claim" and not (run.answer or run.material or run.handed_back):
        recording.hand_back(run, Proposal(None, thought=prose.text), _NO_CALL)
        return
    before = len(run.answer)
    if run.material and gate.needs_the_material():
        yield from run.show_material()
    elif not prose.muted:
        yield from run.say(gate.citation() or _closing_words(run, gate))
    added = "" if run.material else run.answer[before:].strip()
    recording.end_turn(run, gate.passed.strip() or added)


def stop(run: Run, failure: str) -> Iterator[Event]:
    """End a request whose next call is not run. What was read is not lost."""
    yield from run.show_material()
    if failure:
        raise DmaError(failure)
    recording.end_turn(run)


def _composed_text(run: Run, result: Result) -> str:
    """Give the text that a step stored, unless the user typed all of it or can read it in the receipt."""
    lines = printable(result.written).splitlines()
    seen = " ".join(words(f"{run.request.text} {result.text}"))
    if all(" ".join(words(line)) in seen for line in lines):
        return ""
    shown = [f"+ {line}" for line in lines[:_MOST_LINES_SHOWN]]
    if len(lines) > len(shown):
        shown.append(f"… and {counted(len(lines) - len(shown), 'more line')}")
    return "\n".join(shown)


def _ends_request(run: Run, proposal: Proposal, step: Step) -> bool:
    result = step.result
    if result.kind == "cancelled" or step.call.tool not in run.session.tools:
        return True
    if result.choices and not _may_take_up_suggestion(run, step):
        return True
    if proposal.model:  # It may try another way after a failure.
        return False
    return not (result.ok and (proposal.more or run.material))


def _may_take_up_suggestion(run: Run, step: Step) -> bool:
    """Say whether the model may go on with the one file that was suggested: to look, or if only its folder differs."""
    choice, *others = step.result.choices
    if others or step.result.cause != NotFound.cause:
        return False
    same_name = PurePath(choice.label).name == PurePath(str(step.call.args.get(choice.argument))).name
    return same_name or run.session.tools[step.call.tool].effect.only_looks


def _served_the_action(run: Run, step: Step) -> bool:
    """Say whether a call took words from the material that the request did not have."""
    taken = set(stems(" ".join(map(str, step.call.args.values())))) - set(stems(run.request.text))
    return any(taken & set(stems(body_of(result))) for result in run.material)


def _closing_words(run: Run, gate: Gate) -> str:
    """Give what follows a reply that had no material: where it came from, or what stands in its place."""
    if gate.verdict == "unsupported" and not gate.passed:
        if run.recalled:
            return f"{RECALLED}\n{run.session.memory.as_lines(run.recalled, _RECALLED_SIZE)}"
        return _give_up(run, NOT_KNOWN)
    if gate.verdict == "claim" and (gate.passed or not run.answer):
        if ENGLISH.pattern("acknowledging").fullmatch(run.request.text) and not gate.passed:
            return "All right. I have done nothing further."
        return _give_up(run, "I have not done anything for this request: no tool ran.")
    if gate.denied and is_asked_for(gate.denied, run.request.text):
        return _give_up(run, f"Nothing was done. The tool {gate.denied.name} is installed: ask for it by name.")
    if gate.denied:
        return _give_up(run, "Nothing was done: I did not understand that. Try other words.")
    return _attribution(run, gate.passed) or ("" if run.answer else _give_up(run, _NO_ANSWER))


def _attribution(run: Run, reply: str) -> str:
    """Credit memory with a reply only if it holds the reply's words. If it holds a few, show what it does say."""
    used = set(stems(reply)) - set(stems(run.request.text)) - listed_stems("answer_frame")
    sources = [entry for entry in run.recalled if entry.date and used & set(stems(entry.body))]
    if not sources:
        return ""
    held = used & {stem for entry in sources for stem in stems(entry.body)}
    if len(held) >= _MOST_OF_A_REPLY * len(used):
        return f"(From memory, {sources[0].date}.)"
    return f"Memory says only this:\n{run.session.memory.as_lines(sources, _RECALLED_SIZE)}"


def _give_up(run: Run, text: str) -> str:
    run.gave_up = True
    return text
