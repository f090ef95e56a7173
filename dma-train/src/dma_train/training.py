"""A training run, from rows to a finished adapter."""

import contextlib
import hashlib
import json
import math
import random
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import attrs

from dma_core import DmaError
from dma_core.lab import Manifest, Row, append_line, read_manifest
from dma_core.text import counted, size_text
from dma_train import adapters, checkpoints, monitoring, seen
from dma_train.estimates import estimate
from dma_train.hardware import Hardware
from dma_train.learner import Learner, Team
from dma_train.recipe import CHECKPOINT, Recipe, Watcher
from dma_train.samples import Sample, samples, split

_SAVE_SECONDS = 60
_MEASUREMENTS = 4
_WARM_UP = 0.04
_USABLE_MEMORY = 0.9
"""The share of free memory that a run may plan on without recomputing activations."""
_RECOMPUTING_SLOWDOWN = 1.5


class TooLittleMemory(DmaError):
    """A run cannot fit, even by recomputing activations."""

    def __init__(self, needed: int, free: int, hardware: Hardware) -> None:
        self.finding = f"Training this model needs about {size_text(needed)}, and {size_text(free)} is free."
        last = "." if hardware.precision == "nf4" else ", or --precision nf4."
        super().__init__(f"{self.finding} Close other programs, or use a smaller --model or --longest{last}")


@attrs.frozen
class Run:
    """What to train, and where."""

    rows: Sequence[Row]
    base: Path
    manifest: Manifest
    recipe: Recipe
    hardware: Hardware
    out: Path
    start: Path | None = None
    """An adapter to go on from."""

    def identity(self) -> str:
        parts = self.manifest, self.recipe, self.start and read_manifest(self.start).adapter
        return hashlib.sha256(ascii(parts).encode()).hexdigest()


def train(run: Run, team: Team, watcher: Watcher, *, dry_run: bool = False, restart: bool = False) -> None:
    """Train, going on from the checkpoint if there is one. Only the first process writes."""
    recipe, first = run.recipe, team.rank == 0
    outline, tokenizer = adapters.outline(run.base), adapters.tokenizer_of(run.base)
    known = seen.load(run.start)
    batches, held_out = _batches(run, tokenizer, known, watcher)
    saved = team.share(checkpoints.load(run.out, run.identity(), restart=restart) if first and not dry_run else None)
    done = saved["step"] if saved else 0
    if saved:
        watcher.notice(f"Resuming after step {done} of {len(batches)}.")
    tight = _announce(run, outline, batches[done:], team, watcher)
    if dry_run:
        return
    learner = Learner(adapters.load(run.base, recipe, run.hardware, run.start), run.hardware, team, watcher.notice)
    if tight:
        learner.recompute_activations()
        learner.pack_tokens = max(len(sample.tokens) for batch in batches for sample in batch)
    if saved:
        learner.restore(saved)
    if first:
        monitoring.rewind(run.out, done)
    _run_steps(run, learner, batches, done, held_out, team, watcher)
    if first:
        marks = [mark for batch in batches for sample in batch for mark in sample.marks]
        seen.save(run.out, [*known, *marks])
        adapters.save(learner.model, attrs.evolve(run.manifest, training=_summary(run)), run.out)
        (run.out / CHECKPOINT).unlink()


def check_memory(base: Path, recipe: Recipe, hardware: Hardware) -> None:
    """Refuse a run that cannot fit. The base's folder needs only its config."""
    needed = estimate(adapters.outline(base), recipe, hardware, 0, recipe.longest).least_memory
    if needed > (free := hardware.free_memory()):
        raise TooLittleMemory(needed, free, hardware)


def _run_steps(
    run: Run,
    learner: Learner,
    batches: list[list[Sample]],
    done: int,
    held_out: list[Sample],
    team: Team,
    watcher: Watcher,
) -> None:
    """Take the steps after the `done` ones, with a checkpoint now and then, and one when interrupted."""
    steps = len(batches)
    between_measurements = math.ceil(steps / _MEASUREMENTS)
    last_saved = time.monotonic()
    with _deferred_interrupt() as interrupted:
        for step, batch in enumerate(batches[done:], done + 1):
            record = _step(learner, batch, step, _learning_rate(run.recipe, step, steps))
            measured = (steps - step) % between_measurements == 0
            if measured:
                record |= monitoring.spectra(learner.model)
                if held_out:
                    record["held_out_loss"] = learner.loss(held_out)
            stop = team.share(interrupted())
            if team.rank == 0:
                append_line(run.out / monitoring.LOG, json.dumps(record))
                if stop or measured or time.monotonic() - last_saved > _SAVE_SECONDS:
                    checkpoints.save(run.out, run.identity(), step, learner.state())
                    last_saved = time.monotonic()
                if measured:
                    monitoring.plot(run.out)
            watcher.step(record, steps)
            warning = monitoring.warning(record, run.recipe.rank)
            if warning:
                watcher.notice(warning)
            if stop:
                watcher.notice(f"Stopped after step {step} of {steps}. The same command goes on from there.")
                raise KeyboardInterrupt


def _batches(
    run: Run, tokenizer: Any, known: frozenset[str], watcher: Watcher
) -> tuple[list[list[Sample]], list[Sample]]:
    recipe, draw = run.recipe, random.Random(run.recipe.seed)
    training, held_out = split(run.rows, recipe.held_out, recipe.seed)
    stream: list[Sample] = []
    for epoch in range(math.ceil(recipe.epochs)):
        lap = samples(training, tokenizer, run.manifest, draw, known)
        lap = lap[: math.ceil(len(lap) * (recipe.epochs - epoch))]
        if known:  # Or the run would end on the rows that it knew already.
            draw.shuffle(lap)
        stream += lap
    if long := sum(len(sample.tokens) > recipe.longest for sample in stream):
        watcher.notice(f"Left out {counted(long, 'row')} of more than {recipe.longest} tokens.")
    stream = [sample for sample in stream if len(sample.tokens) <= recipe.longest]
    if not stream:
        raise DmaError("No row is left to train on. Give shorter rows, or run `dma data generate`.")
    checked = [e for e in samples(held_out, tokenizer, run.manifest, draw) if len(e.tokens) <= recipe.longest]
    return [stream[at : at + recipe.step_size] for at in range(0, len(stream), recipe.step_size)], checked


def _announce(run: Run, outline: Any, batches: list[list[Sample]], team: Team, watcher: Watcher) -> bool:
    """Say what the run needs, refuse one that cannot fit, and say whether it fits only by recomputing."""
    lengths = [len(sample.tokens) for batch in batches for sample in batch]
    needs = estimate(outline, run.recipe, run.hardware, sum(lengths) // team.size, max(lengths, default=0))
    free = run.hardware.free_memory()
    if needs.least_memory > free:
        raise TooLittleMemory(needs.least_memory, free, run.hardware)
    tight = needs.memory > _USABLE_MEMORY * free
    setup, memory, seconds = str(run.hardware), needs.memory, needs.seconds
    if team.size > 1:
        setup += f", in {team.size} processes"
    if tight:
        setup += ", recomputing activations"
        memory, seconds = needs.least_memory, seconds * _RECOMPUTING_SLOWDOWN
    watcher.notice(
        f"{setup}: {counted(len(batches), 'step')} over {sum(lengths):,} tokens. Estimate: "
        f"{size_text(memory)} of memory ({size_text(free)} free), and {counted(math.ceil(seconds / 60), 'minute')}."
    )
    return tight


def _learning_rate(recipe: Recipe, step: int, steps: int) -> float:
    """Rise, stay, and fall to zero over the last two thirds."""
    return recipe.learning_rate * min(1, step / (_WARM_UP * steps), 1.5 * (steps - step + 1) / steps)


def _step(learner: Learner, batch: list[Sample], step: int, learning_rate: float) -> dict[str, Any]:
    started = time.monotonic()
    loss, norm = learner.update(batch, learning_rate)
    seconds = time.monotonic() - started
    return {
        "step": step,
        "loss": loss,
        "gradient_norm": norm,
        "learning_rate": learning_rate,
        "rows": sum(len(sample.marks) for sample in batch),
        "seconds": round(seconds, 3),
        "tokens_per_second": round(sum(len(sample.tokens) for sample in batch) / seconds, 1),
    }


def _summary(run: Run) -> dict[str, Any]:
    logged = list(monitoring.records(run.out))
    return {
        **attrs.asdict(run.recipe),
        "precision": run.hardware.precision,
        "rows": sum(record["rows"] for record in logged),
        "seconds": round(sum(record["seconds"] for record in logged)),
        "held_out_loss": logged[-1].get("held_out_loss") if logged else None,
        "continues": run.start and read_manifest(run.start).training,
    }


@contextlib.contextmanager
def _deferred_interrupt() -> Iterator[Callable[[], bool]]:
    """Let the step finish on Ctrl-C or SIGTERM, so that it can be saved. A second one acts at once."""
    heard: list[int] = []

    def hear(number: int, _frame: object) -> None:
        if number in heard:
            raise KeyboardInterrupt
        heard.append(number)

    earlier = {number: signal.signal(number, hear) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield lambda: bool(heard)
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
