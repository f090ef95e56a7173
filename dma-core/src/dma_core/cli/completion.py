"""`dma completion`."""

import click
from click.shell_completion import get_completion_class


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes commands and flags. For bash, put in ~/.bashrc: eval "$(dma completion bash)"."""
    kind = get_completion_class(shell)
    assert kind
    print(kind(context.find_root().command, {}, "dma", "_DMA_COMPLETE").source())
