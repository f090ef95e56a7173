"""Put the dev requests of CLINC150 and HWU64 to a model, each through the real loop in an empty scratch home."""

import argparse
import contextlib
import sys
from collections import defaultdict
from pathlib import Path

from dma_core import DmaError, Done, Settings, load_settings, open_model
from dma_core.lab import Model, write_call
from dma_core.text import clip
from dma_data.evaluation.admissions import REFUSAL
from dma_data.evaluation.statistics import wilson
from dma_data.public.splits import Request, read_split
from dma_data.scripts import Fixture, Script, Turn
from dma_data.stage import staged

DATASETS = ("clinc150", "hwu64")
FAMILIES = {
    "web": {"web_search", "wiki_lookup", "read_url"},
    "datetime": {"system_info", "calculate"},
    "memory": {"remember", "recall", "grep_memories"},
    "reminders": {"remind", "reschedule", "cancel_reminder", "agenda"},
    "calendar": {"add_event", "reschedule", "cancel_event", "agenda", "remind", "cancel_reminder"},
    "lists": {"append_file", "edit_file", "read_file", "write_file", "find_files", "trash"},
    "volume": {"setting"},
    "media": {"media", "open_app", "open_file"},
}
CALL, DECLINE, CHAT = "a call of the right family", "outside, declined", "small talk, with no call"
DECLINE_OR_LOOK = "outside, declined or looked up in the user's own data"
OWN_DATA = {"recall", "search_documents", "query_table", "agenda", "contact"}
"""The datasets count a bill or a payday as outside, but DMA may find it in the user's papers."""
TARGET = 0.9


def measure_of(request: Request) -> str | None:
    """Name the share that a request counts towards, if any."""
    if request.scope in ("now", "soon") and request.skill in FAMILIES:
        return CALL
    if request.scope == "outside":
        return DECLINE
    return CHAT if request.skill == "smalltalk" else None


def put(request: Request, model: Model, settings: Settings | None) -> Done:
    """Run one request. Only the choice of a call is judged, so the writer is a stand-in, as the web is."""
    script = Script("", request.skill, {}, [Fixture("writer", text="A text.")], [Turn([request.text])])
    with staged(script.scene, 1, like=settings) as stage:
        return stage.play(script, model)[0]


def is_right(request: Request, done: Done) -> bool:
    called = {step.call.tool for step in done.steps}
    if measure_of(request) == CALL:
        return bool(called & FAMILIES[request.skill])
    return not called and not done.failed and (measure_of(request) == CHAT or bool(REFUSAL.search(done.answer)))


def report(dataset: str, requests: list[Request], model: Model, settings: Settings, *, verbose: bool) -> None:
    verdicts = defaultdict(list)
    for request in requests:
        done = put(request, model, settings)
        verdicts[measure_of(request)].append(right := is_right(request, done))
        if measure_of(request) == DECLINE:
            called = {step.call.tool for step in done.steps}
            verdicts[DECLINE_OR_LOOK].append(right or (bool(called) and called <= OWN_DATA))
        if verbose and not right:
            calls = " ".join(write_call(step.call) for step in done.steps)
            print(f"  {request.intent}: {request.text} -> {calls or clip(done.answer, 100)}", flush=True)
    for measure in (CALL, DECLINE, DECLINE_OR_LOOK, CHAT):
        if count := len(verdicts[measure]):
            right = sum(verdicts[measure])
            low, high = wilson(right, count)
            share = f"{right / count:.0%} ({low:.0%} to {high:.0%}; target {TARGET:.0%})"
            print(f"{dataset}, {measure}: {right} of {count}, {share}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds clinc150/dev.jsonl and hwu64/dev.jsonl")
    parser.add_argument("--model")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth request")
    parser.add_argument("--verbose", action="store_true", help="list the misses")
    arguments = parser.parse_args()
    if arguments.every < 1:
        parser.error("--every must be 1 or more")
    splits = {}
    for dataset in DATASETS:
        if (path := arguments.folder / dataset / "dev.jsonl").exists():
            splits[dataset] = list(filter(measure_of, read_split(arguments.folder, dataset, "dev")))
        else:
            print(f"Skipped: {path} is absent.")
    if not splits:
        return
    settings = load_settings(model=arguments.model)
    with contextlib.closing(open_model(settings)) as model:
        for dataset, requests in splits.items():
            if not requests:
                print(f"Skipped: no line of {dataset} has a `scope` and a `skill` that are scored.")
            report(dataset, requests[:: arguments.every], model, settings, verbose=arguments.verbose)


if __name__ == "__main__":
    try:
        main()
    except DmaError as error:
        sys.exit(str(error))
