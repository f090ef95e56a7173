"""What DMA can do, going by the installed tools and never by what a model says of itself."""

from collections.abc import Collection, Iterable

from dma_core.calls.spec import stems_of
from dma_core.language.jobs import tools_ordered, tools_wanted
from dma_core.language.words import listed_stems
from dma_core.plugins.tool import Tool
from dma_core.text import ENGLISH, clip, stems, words

_LONGEST_QUESTION = 100
_MOST_LISTED = 60


def asks_for_abilities(request: str) -> bool:
    if len(request) >= _LONGEST_QUESTION or set(ENGLISH.words("about_dma")).isdisjoint(words(request)):
        return False
    return bool(ENGLISH.pattern("asking_for_abilities").fullmatch(request))


def list_abilities(tools: Iterable[Tool]) -> str:
    lines = [f"- {clip(tool.description, 100)}" for tool in tools]
    if len(lines) > _MOST_LISTED:
        lines[_MOST_LISTED:] = [f"… and {len(lines) - _MOST_LISTED:,} more, which `dma tools` lists."]
    return "\n".join(["With the tools that are installed, I can:", *lines, "In a chat, /help lists the commands."])


def denied_tool(sentence: str, tools: Collection[Tool], request: str) -> Tool | None:
    """Find a tool that does what a sentence says that DMA cannot do. Of several, take the nearest to the request."""
    denial = ENGLISH.pattern("denial").search(sentence)
    said = stems(denial["action"]) if denial else []
    action = [stem for stem in said if stem not in listed_stems("around_a_denial")]
    if not (denial and action):
        return None
    if needed := _tool_that_was_ordered(denial["action"], tools, request):
        return needed
    asked = {*action, *stems(request)}
    is_of_files = said[1:] and set(action[1:]) <= set(stems(" ".join(ENGLISH.table("file_types"))))
    if is_of_files and (named := [tool for tool in tools if stems(tool.name) == action[:1]]):  # "I can't copy photos."
        return named[0]
    if said[1:]:
        fitting = [tool for tool in tools if set(action) <= stems_of(tool)]
    else:  # A verb alone, as in "I can't cancel that", denies only a tool that it names together with the request.
        fitting = [tool for tool in tools if set(action) <= set(stems(tool.name)) <= asked]
    if action[0] == said[0] and not ENGLISH.pattern("verb_of_looking").match(denial["action"]):
        fitting = [tool for tool in fitting if _does(tool, words(denial["action"])[0])]
    return max(fitting, key=lambda tool: len(asked & stems_of(tool)), default=None)


def _tool_that_was_ordered(action: str, tools: Collection[Tool], request: str) -> Tool | None:
    """Give the tool for a request's only job, if the denial is of another: "I can't send it", for "write a text"."""
    is_beside_the_point = set(stems(action)[:1]).isdisjoint(stems(request))
    if (
        not is_beside_the_point
        or ENGLISH.pattern("unwilling").match(action)
        or ENGLISH.pattern("further_job").search(request)
    ):
        return None
    wanted = tools_wanted(request) if ENGLISH.pattern("delivering").match(action) else tools_ordered(request)
    return next((tool for tool in tools if tool.name in wanted), None)


def _does(tool: Tool, verb: str) -> bool:
    """A tool that only looks has to say so: one that finds what is installed installs nothing."""
    return not tool.effect.only_looks or verb in (words(tool.name)[:1] + words(tool.description)[:1])


def is_asked_for(tool: Tool, request: str) -> bool:
    """Say whether a request has a word of a tool's name or description, or orders its job."""
    return not stems_of(tool).isdisjoint(stems(request)) or tool.name in tools_wanted(request)
