"""Outcomes as figures, tables and transcripts."""

import statistics
from collections.abc import Mapping, Sequence
from typing import Any

from dma_data.evaluation.running import METRICS, Outcome
from dma_data.evaluation.statistics import mcnemar, wilson

Figures = dict[str, Any]


def summarize(outcomes: Sequence[Outcome]) -> Figures:
    """Give every metric with its interval: for each skill, for each half, and for all."""
    return {
        "skills": {s: _figures([o for o in outcomes if o.skill == s]) for s in sorted({o.skill for o in outcomes})},
        "halves": {h: _figures([o for o in outcomes if o.half == h]) for h in sorted({o.half for o in outcomes})},
        "all": _figures(outcomes),
    }


def _figures(outcomes: Sequence[Outcome]) -> Figures:
    figures: Figures = {"probes": len(outcomes)}
    for metric in METRICS:
        values = [value for outcome in outcomes if (value := outcome.metrics[metric]) is not None]
        hits, total = sum(values), len(values)
        figures[metric] = {
            "count": hits,
            "of": total,
            "rate": hits / total if total else None,
            "interval": wilson(hits, total),
        }
    seconds = sorted(outcome.seconds for outcome in outcomes)
    return figures | {"seconds": {"median": statistics.median(seconds), "p90": seconds[len(seconds) * 9 // 10]}}


def table(summary: Figures) -> str:
    """Write a summary as a Markdown table. Only task success shows its interval; the JSON has them all."""
    rows = [["skill", "probes", *METRICS, "median s"]]
    groups = {
        **summary["skills"],
        **{f"{half} half": f for half, f in summary["halves"].items()},
        "all": summary["all"],
    }
    for name, figures in groups.items():
        cells = {
            metric: "-" if figures[metric]["rate"] is None else f"{figures[metric]['rate']:.0%}" for metric in METRICS
        }
        cells["success"] += " ({:.0%} to {:.0%})".format(*figures["success"]["interval"]).replace("% to", " to")
        cells |= {metric: str(figures[metric]["count"]) for metric in ("invented", "harmful")}
        rows.append([name, str(figures["probes"]), *cells.values(), f"{figures['seconds']['median']:.1f}"])
    return aligned(rows)


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """Write a header and rows as a Markdown table that also reads well as it is."""
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    lines = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)


def failures(outcomes: Sequence[Outcome]) -> str:
    """Give the transcripts of the development half's failures. Reading the test half's would spoil it."""
    failed = [outcome for outcome in outcomes if not outcome.success and outcome.half == "dev"]
    blocks = (["\n".join([*o.transcript, *(f"! {fault}" for fault in o.faults)]), o.id] for o in failed)
    return "".join(f"## {name}\n\n    " + text.replace("\n", "\n    ") + "\n\n" for text, name in blocks)


def compare(first: Sequence[Outcome], second: Sequence[Outcome]) -> Figures:
    """Give the probes that flipped between two runs of the same probes, and the paired test."""
    flipped = [(a, b) for a, b in zip(first, second, strict=True) if a.success != b.success]
    named = [(a.success, f"{a.id}: {a.request}" if a.half == "dev" else a.id) for a, _ in flipped]
    lost, gained = [name for won, name in named if won], [name for won, name in named if not won]
    return {"only_first": lost, "only_second": gained, "p_value": mcnemar(len(lost), len(gained))}


def advice(outcomes: Sequence[Outcome], banks: Mapping[str, Sequence[str]], wordings: Mapping[str, int]) -> str:
    """Say which skills are weak, in what way, and which banks teach them."""
    lines = []
    for skill, figures in sorted(summarize(outcomes)["skills"].items(), key=lambda item: item[1]["success"]["rate"]):
        failed = [outcome for outcome in outcomes if outcome.skill == skill and not outcome.success]
        if not failed:
            continue
        wrong_tool = sum(not outcome.metrics["tool choice"] for outcome in failed)
        lack = "more wordings, and near pairs" if 2 * wrong_tool >= len(failed) else "more varied arguments and answers"
        where = ", ".join(banks.get(skill, ())) or f"a new bank with `skill: {skill}`"
        lines.append(
            f"- **{skill}**: {len(failed)} of {figures['probes']} failed, {wrong_tool} by the choice of tool. "
            f"Grow {where} ({wordings.get(skill, 0)} wordings now) with {lack}."
        )
    return "\n".join(lines) or "No probe failed, so no bank needs to grow."
