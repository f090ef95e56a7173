"""The jobs that a request orders in so many words, for when a model denies one or leaves it out."""

from collections.abc import Collection

from dma_core.language.pack import ENGLISH
from dma_core.language.stances import without_quotations


def tools_ordered(request: str, called: Collection[str] = ()) -> list[str]:
    """Name the tool for each job that none of the tools `called` has done."""
    text = without_quotations(request)
    jobs = [tools.split() for pattern, tools in ENGLISH.table("jobs").items() if ENGLISH.pattern(pattern).search(text)]
    return [tools[0] for tools in jobs if set(tools).isdisjoint(called)]
