"""Which requests an adapter has been trained on, so that a run which goes on from it takes the others first."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from dma_core.lab import Row, read_text, write_atomic

_FILE = "seen.txt"


def mark_of(row: Row) -> str:
    """Identify a row by its first request, since its results change with the tools."""
    return hashlib.sha256(ascii(row.request).encode()).hexdigest()[:12]


def load(folder: Path | None) -> frozenset[str]:
    """Give the marks in an adapter's folder. A shipped adapter has none."""
    return frozenset(read_text(folder / _FILE).split() if folder else ())


def save(folder: Path, marks: Iterable[str]) -> None:
    write_atomic(folder / _FILE, "".join(f"{mark}\n" for mark in sorted(set(marks))).encode())
