"""How much processor and memory this process may really use."""

import contextlib
import math
import os
from pathlib import Path


def usable_cores() -> int:
    """Count physical cores, within the affinity mask and a container's quota. More threads than that are slower."""
    import psutil

    cores = min(len(os.sched_getaffinity(0)), psutil.cpu_count(logical=False) or os.cpu_count() or 1)
    with contextlib.suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, math.ceil(int(quota) / int(period)))
    return cores


def available_memory() -> int:
    """Give the bytes that can be used without swapping, within a container's limit."""
    import psutil

    available = psutil.virtual_memory().available
    with contextlib.suppress(OSError, ValueError):
        available = min(available, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return available
