"""Training data and evaluation. Its commands and file formats are public; its modules are not."""

from pathlib import Path

from dma_core import RowGenerator, hookimpl


@hookimpl
def dma_row_generators() -> list[RowGenerator]:
    return [RowGenerator.from_folder("general", Path(__file__).with_name("banks"))]
