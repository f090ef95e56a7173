"""Rules that hold for any tool: nothing is done or sent unless the request orders it."""

from pathlib import PurePath

from dma_core.calls.call import Call, Effect
from dma_core.calls.request import Request
from dma_core.calls.spec import ToolSpec, stems_of
from dma_core.calls.verdicts import Amend, Refuse
from dma_core.language.other_languages import says
from dma_core.language.stances import is_taken_back, refusals, stance_by_patterns, stance_of, unserved_action
from dma_core.language.statements import asks_about_own_affairs
from dma_core.language.wants import Stance
from dma_core.plugins.context import Context
from dma_core.plugins.own_tools import own_tools
from dma_core.text import ENGLISH, stems

_ACTING = (Effect.CHANGE, Effect.FORGET, Effect.LAUNCH)
_MAY_ACT = (*_ACTING, Effect.SHELL, Effect.EXTERNAL)
"""A command or another program's tool may also be the way to answer a question."""
_WHY_NOT = {
    Stance.QUESTION: "Nothing was done, since you only asked. To have it done, tell me to do it.",
    Stance.SUPPOSITION: "Nothing was done, since you only wondered. To have it done, tell me to do it.",
    Stance.REFUSAL: "Nothing was done, as you said.",
    Stance.REMARK: "Nothing was done, since you did not ask for anything. Tell me what to do.",
    Stance.LATER: "Nothing was done, since that is for later. Ask me again then.",
}


def nothing_was_ordered(call: Call, request: Request, context: Context) -> Refuse | None:
    """Change and launch nothing for a question, a supposition, a refusal, a remark, or what is for later."""
    tool = context.workspace.plugins.tools[call.tool]
    if tool.effect_of(call) not in _MAY_ACT:
        return None
    if tool.effect is Effect.FORGET and is_taken_back(request.text) and not request.facts:
        return Refuse(_WHY_NOT[Stance.REFUSAL])  # Its "forget it" is about the order, and not about memory.
    calls_off = bool(request.language.pattern("tool_that_calls_off").match(tool.name))
    if calls_off and (request.mentions("no_more_reminding") or says(request.text, "no_more_reminding")):
        return None
    # Wanting something forgotten or called off sounds like a refusal to the classifier. Forgetting always asks first.
    read = stance_by_patterns if tool.effect is Effect.FORGET or calls_off else stance_of
    stance = Stance.REFUSAL if _is_ruled_out(call, tool, request) else read(request.text)
    needs_order = tool.needs_order or tool.effect is Effect.LAUNCH
    forbidden = {
        Stance.ORDER: False,
        Stance.QUESTION: tool.effect in _ACTING,
        Stance.SUPPOSITION: True,
        # "Do not remember my pin" asks to forget it.
        Stance.REFUSAL: tool.effect is not Effect.FORGET or request.mentions("hint_of_erasing"),
        # "We are out of milk" may well add to a list, and "it is in Music" may set the last request right.
        Stance.REMARK: needs_order and not _answers_dma(context),
        Stance.LATER: needs_order or tool.effect is Effect.SHELL,
    }
    if not forbidden[stance]:
        return None
    can_remind = any(map(request.language.pattern("tool_that_reminds").match, context.workspace.plugins.tools))
    return Refuse(_WHY_NOT[stance] + " Or have me remind you." * (stance is Stance.LATER and can_remind))


def no_tool_for_it(call: Call, request: Request, context: Context) -> Refuse | None:
    """Call no neighbour for an action that DMA's own tools cannot do, such as printing or installing."""
    tools = context.workspace.plugins.tools
    if tools[call.tool].effect_of(call) not in _ACTING or call.tool not in own_tools():
        return None
    action = unserved_action(request.text) if request.is_english else ""
    # In "email the tutor > todo" it only opens an item, which the model has copied.
    if not action or any(str(value).casefold().split()[:1] == [action] for value in call.args.values()):
        return None
    fitting = [tool.name for tool in tools.values() if set(stems(action)) <= stems_of(tool)]
    if call.tool in fitting or _both_stop(tools[call.tool], action):
        return None
    if fitting:
        return Refuse(
            f"Nothing was done: the model chose {call.tool}, which is not for that. Ask for {fitting[0]} by name."
        )
    return Refuse(f'I can\'t do that: I have no tool for "{action}".')


def own_affairs_stay_local(call: Call, request: Request, context: Context) -> Amend | None:
    """Look in your own things, where the model would search the web for your affairs or for what your papers answer."""
    if call.tool not in own_tools() or context.workspace.plugins.tools[call.tool].effect is not Effect.NETWORK:
        return None
    if request.mentions("public_source") or says(request.text, "public_source"):
        return None
    # A later step is left alone, since the request may hold both a question on one's papers and one for the web.
    if asks_about_own_affairs(request.text) or (not request.is_under_way and context.is_answered(request.text)):
        return Amend(Call("recall", {"query": request.text}))
    return None


def _is_ruled_out(call: Call, tool: ToolSpec, request: Request) -> bool:
    """Say whether one clause forbids this very action on this very thing, whatever the others order."""
    own = set(stems(f"{tool.name} {tool.description.split()[0]}"))
    subject = PurePath(str(next(iter(call.args.values()), ""))).name.casefold()
    return any(
        subject and subject in clause.casefold().split() and own & set(stems(clause))
        for clause in refusals(request.text)
    )


def _answers_dma(context: Context) -> bool:
    """Say whether the turn before this one ended with a question or a failure."""
    turns = context.workspace.conversation.turns
    if len(turns) < 2:
        return False
    before = turns[-2]
    return bool(before.question) or (before.answer or "").endswith("?") or before.ended_badly()


def _both_stop(tool: ToolSpec, action: str) -> bool:
    """People kill the sound and turn off a program, so any word for stopping may call for any tool that stops."""
    stopping = ENGLISH.pattern("stopping")
    return bool(stopping.search(action) and stopping.search(tool.description))
