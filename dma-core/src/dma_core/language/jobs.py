"""The jobs that a request orders in so many words, for when a model denies one or leaves it out."""

from collections.abc import Collection

from dma_core.language.pack import ENGLISH
from dma_core.language.stances import refusals, stance_by_patterns, without_quotations
from dma_core.language.wants import Stance


def tools_ordered(request: str, called: Collection[str] = ()) -> list[str]:
    """Name the tool for each job that none of the tools `called` has done. Dictated words order nothing."""
    text = ENGLISH.pattern("start_of_dictation").split(without_quotations(request))[0]
    jobs = [tools.split() for pattern, tools in ENGLISH.table("jobs").items() if ENGLISH.pattern(pattern).search(text)]
    if not jobs or stance_by_patterns(request) is not Stance.ORDER or refusals(request):
        return []
    return [tools[0] for tools in jobs if set(tools).isdisjoint(called)]
