"""Review: bind a call, and hold it against the user's words. No other stage does that."""

from collections.abc import Sequence

import attrs

from dma_core.calls.arguments import call_of
from dma_core.calls.call import Call
from dma_core.calls.choices import Choice
from dma_core.calls.events import Step
from dma_core.calls.request import Origin, Request
from dma_core.calls.results import Result
from dma_core.calls.verdicts import GUESSED, AlreadyDone, Amend, Choose, Confirm, Refuse, Verdict
from dma_core.errors import DmaError, Refused, explain
from dma_core.loop.run import Proposal, Run
from dma_core.plugins.context import Context
from dma_core.plugins.tool import Rule
from dma_core.session.executing import Bound, failure, vouched_for
from dma_core.session.session import Unavailable

_LONGEST_NAME = 3
"""In words. A failure may start with the name of what it missed."""


@attrs.frozen
class HandBack:
    """The call is not valid, and the model gets one more try."""

    problem: str


@attrs.frozen
class Stop:
    """The request ends here: quietly after a repeated call, or with a failure."""

    failure: str = ""


@attrs.frozen
class Reviewed:
    """The call to record, with what is to run, or else the result that stands in its place."""

    call: Call
    outcome: Bound | Result
    context: Context
    rules: tuple[str, ...] = ()
    guessed: str = ""


def review(run: Run, proposal: Proposal) -> HandBack | Stop | Reviewed:
    """Give the one decision on a proposal."""
    session, call = run.session, proposal.call
    if call is None:
        return _invalid(run, proposal.problem)
    context = Context(session, run.request.text, vouched_for(call, proposal.origin, session), run.rules)
    context.piped = run.piped
    try:
        bound = session.bind(call)
    except DmaError as error:
        if proposal.model and not isinstance(error, Unavailable):
            return _invalid(run, str(error))
        return Reviewed(call, failure(error, call, context), context)
    if proposal.origin is not Origin.USER_WORDS:
        return Reviewed(bound.call, bound, context)
    reviewed = _apply_rules(run, bound, context, proposal.picked)
    context.drop_caveats()
    if _repeats([bound.call, reviewed.call], run.steps) or _remakes_what_was_undone(reviewed.call, run):
        return Stop()
    if _stores_a_miss(reviewed.call, run) and run.rules.fires("miss-is-not-stored"):
        return Stop()
    if proposal.model and len(run.steps) >= session.settings.max_steps:
        return Stop(f"Stopped at the limit of {len(run.steps)} steps. /resume goes on, and /steps N raises it.")
    return reviewed


def _invalid(run: Run, problem: str) -> HandBack | Stop:
    if run.handed_back:
        return Stop(f"The model could not make a valid call. {problem} Try other words.")
    return HandBack(problem)


def _apply_rules(run: Run, bound: Bound, context: Context, picked: Choice | None) -> Reviewed:
    """Run each rule on the call as the rules before it left it. A call of another tool starts them again."""
    request = attrs.evolve(
        run.request, results=run.session.conversation.results(), is_under_way=bool(run.steps or run.piped)
    )
    fired: list[str] = []
    doubts: list[Confirm] = []
    guessed = ""
    waiting = _rules_for(run, bound.tool.name, fired)
    while waiting:
        rule = waiting.pop(0)
        verdict = _verdict_of(rule, bound, request, context)
        amended = _bind_amended(run, rule, verdict.call, context) if isinstance(verdict, Amend) else None
        if verdict is None or (isinstance(verdict, Amend) and not amended) or _overrules(verdict, picked):
            continue
        run.rules.fires(rule.name)
        fired.append(rule.name)
        if isinstance(verdict, Confirm):
            doubts.append(verdict)
        elif isinstance(verdict, Amend):
            assert amended
            if amended.tool is not bound.tool:
                waiting = _rules_for(run, amended.tool.name, fired)
            bound, guessed = amended, verdict.guessed or guessed
        else:
            return Reviewed(bound.call, _result_of(verdict), context, tuple(fired))
    if guessed and not bound.tool.effect.only_looks:
        doubts.append(GUESSED)
    bound = attrs.evolve(bound, doubts=tuple(doubts), approved=picked.approves if picked else "")
    return Reviewed(bound.call, bound, context, tuple(fired), guessed)


def _rules_for(run: Run, tool: str, fired: Sequence[str]) -> list[Rule]:
    rules = run.session.plugins.rules.values()
    return [r for r in rules if (tool in r.tools or not r.tools) and run.rules.is_on(r.name) and r.name not in fired]


def _verdict_of(rule: Rule, bound: Bound, request: Request, context: Context) -> Verdict | None:
    """Ask one rule. It sees the call with the tool's own names and types."""
    call = call_of(bound.tool, bound.args, keep=bound.call.args)
    try:
        verdict = rule.check(call, request, context)
        if not isinstance(verdict, Verdict | None):
            raise TypeError("it gave no verdict")
    except (DmaError, OSError):
        return None  # The tool will meet the same fault, and report it.
    except (Exception, SystemExit) as error:  # noqa: BLE001 - the plugin boundary.
        context.problems.append(f"Left out the rule {rule.name}: {explain(error)}")
        return None
    return None if isinstance(verdict, Amend) and verdict.call == call else verdict


def _bind_amended(run: Run, rule: Rule, call: Call, context: Context) -> Bound | None:
    if call.tool not in run.session.tools:  # A rule may name the tool of a plugin that is not installed.
        return None
    try:
        return run.session.bind(call)
    except DmaError as error:
        context.problems.append(f"Left out the rule {rule.name}: {error}")
        return None


def _overrules(verdict: Verdict, picked: Choice | None) -> bool:
    """Say whether a verdict would reopen what the user has settled by picking."""
    if picked is None:
        return False
    if isinstance(verdict, Amend):
        settled, amended = picked.argument, verdict.call
        return not settled or amended.tool != picked.call.tool or amended.args.get(settled) != picked.call.args[settled]
    if isinstance(verdict, Confirm):
        return verdict.guessed and bool(picked.argument)
    return isinstance(verdict, Choose)


def _result_of(verdict: Choose | Refuse | AlreadyDone) -> Result:
    if isinstance(verdict, Choose):
        return Result.asking(verdict.question, verdict.choices)
    if isinstance(verdict, Refuse):
        return Result("cancelled", verdict.reason, cause=Refused.cause)
    return Result.done(verdict.receipt)


def _repeats(calls: Sequence[Call], steps: Sequence[Step]) -> bool:
    """Say whether a call was made before. Looking or trying again is no repeat once something else has been done."""
    changed = False
    for step in reversed(steps):
        if step.call in calls or step.proposed in calls:
            return not changed or step.result.kind == "done"
        changed |= step.result.kind == "done"
    return False


def _remakes_what_was_undone(call: Call, run: Run) -> bool:
    """Say whether a call is the last turn's only one, which this request has just undone. A correction would differ."""
    turns = run.session.conversation.turns
    if len(turns) < 2 or not any(step.call.tool == "undo" and step.result.ok for step in run.steps):
        return False
    return [message.call for message in turns[-2].messages if message.call] == [call]


def _stores_a_miss(call: Call, run: Run) -> bool:
    """Say whether a call would change something with the text of the last result, which only tells of a failure."""
    last = run.steps[-1].result if run.steps else None
    if not last or (last.ok and not last.cause) or run.session.tools[call.tool].effect.only_looks:
        return False
    texts = [value.strip(" .") for value in call.args.values() if isinstance(value, str)]
    return any(
        len(text.split()) > _LONGEST_NAME and last.text.startswith(text)
        for text in texts
        if not run.request.was_typed(text)
    )
