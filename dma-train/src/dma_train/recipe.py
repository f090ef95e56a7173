"""The settings of a training run."""

import attrs

PRECISIONS = ("auto", "int8", "nf4", "bf16", "fp16", "fp32")


@attrs.frozen(kw_only=True)
class Recipe:
    """All that decides what a run learns. A checkpoint is resumed only under the same recipe."""

    epochs: float = 1
    batch: int = 8
    accumulation: int = 1
    rank: int = 16
    alpha: int = 32
    learning_rate: float = 8e-4
    layers: int = 0
    """How many of the top layers get an adapter, and 0 for all. The backward pass stops below them."""
    seed: int = 0
    held_out: int = 48
    longest: int = 2048
    """The most tokens in an example. Longer ones are left out."""

    @property
    def step_size(self) -> int:
        """The examples in one update, over all processes."""
        return self.batch * self.accumulation
