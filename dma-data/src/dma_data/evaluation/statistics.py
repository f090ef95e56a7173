"""Intervals and a paired test."""

import math


def wilson(hits: int, total: int, z: float = 1.96) -> tuple[float, float]:
    """Give the 95% Wilson score interval of a share."""
    if not total:
        return 0.0, 1.0
    centre, spread = hits + z * z / 2, z * math.sqrt(hits * (total - hits) / total + z * z / 4)
    return max(0.0, (centre - spread) / (total + z * z)), min(1.0, (centre + spread) / (total + z * z))


def mcnemar(only_first: int, only_second: int) -> float:
    """Give the exact two-sided p-value for two models being equally good, from the probes that only one got right."""
    flips = only_first + only_second
    return float(min(1.0, 2 * sum(math.comb(flips, k) for k in range(min(only_first, only_second) + 1)) / 2**flips))
