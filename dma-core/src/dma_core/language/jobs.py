"""The jobs that a request orders in so many words, for when a model denies one or leaves it out."""

from collections.abc import Collection

from dma_core.language.pack import ENGLISH
from dma_core.language.stances import refusals, stance_by_patterns, without_quotations
from dma_core.language.wants import Stance


def tools_ordered(request: str, called: Collection[str] = ()) -> list[str]:
    """Name the tool for each job that none of the tools `called` has done."""
    return [tools[0] for tools in _jobs_in(request, "jobs") if set(tools).isdisjoint(called)]


def tools_wanted(request: str) -> list[str]:
    """Name the tools that are ordered, and those for a job that is only spoken of."""
    return [tools[0] for table in ("jobs", "implied_jobs") for tools in _jobs_in(request, table)]


def _jobs_in(request: str, table: str) -> list[list[str]]:
    """Give the tools of each job in a table that a request orders. Dictated words order nothing."""
    text = ENGLISH.pattern("start_of_dictation").split(without_quotations(request))[0]
    jobs = [tools.split() for pattern, tools in ENGLISH.table(table).items() if ENGLISH.pattern(pattern).search(text)]
    return jobs if jobs and stance_by_patterns(request) is Stance.ORDER and not refusals(request) else []
