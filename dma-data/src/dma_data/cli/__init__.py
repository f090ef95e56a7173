"""`dma data`. Nothing outside this package prints."""

import click

from dma_data.cli.collect import candidates, collect
from dma_data.cli.evaluate import probe
from dma_data.cli.files import export, generate, stats, validate
from dma_data.cli.review import apply, verify, view


@click.group(commands=[generate, validate, collect, candidates, view, apply, verify, probe, export, stats])
def data() -> None:
    """Make, check and convert training rows."""
