"""Many examples in one sequence, with no padding, and with their common start only once."""

import math
from collections.abc import Iterator, Sequence
from os.path import commonprefix
from typing import Any

import attrs
import torch
from torch import Tensor

from dma_train.examples import Example

_ROUND_TO = 16


@attrs.frozen
class Pack:
    """A sequence in which each token sees the common start and its own example, at the positions it has there."""

    tokens: Tensor
    positions: Tensor
    owners: Tensor
    """The number of each token's example, and 0 for the common start."""
    sources: Tensor
    """The places whose output predicts a label."""
    labels: Tensor
    weights: Tensor

    def loss(self, model: Any) -> Tensor:
        """Give the weighted sum of the labels' losses. Logits are computed only where there is a label."""
        tokens, positions, owners, sources, labels, weights = (t.to(model.device) for t in attrs.astuple(self))
        visible = ((owners[:, None] == owners) | (owners == 0)).tril()
        mask = torch.zeros(visible.shape, dtype=model.dtype, device=model.device)
        logits = model(
            input_ids=tokens[None],
            position_ids=positions[None],
            attention_mask=mask.masked_fill_(~visible, torch.finfo(model.dtype).min)[None, None],
            logits_to_keep=sources,
            use_cache=False,
        ).logits[0]
        return torch.dot(torch.nn.functional.cross_entropy(logits.float(), labels, reduction="none"), weights)


def packs(examples: Sequence[Example], size: int, lanes: int = 1) -> Iterator[Pack]:
    """Share examples out evenly among packs of up to about `size` tokens, as many for each lane. None is cut."""
    count = lanes * math.ceil(sum(len(example.tokens) for example in examples) / (size * lanes))
    groups: list[list[Example]] = [[] for _ in range(count)]
    for example in sorted(examples, key=lambda example: -len(example.tokens)):
        min(groups, key=lambda group: sum(len(member.tokens) for member in group)).append(example)
    return map(_pack, filter(None, groups))


def _pack(examples: Sequence[Example]) -> Pack:
    first_label = min(next(at for at, weight in enumerate(example.weights) if weight) for example in examples)
    shared = min(len(commonprefix([example.tokens for example in examples])), first_label - 1)
    cells = [(token, position, 0) for position, token in enumerate(examples[0].tokens[:shared])]
    targets = []
    for owner, example in enumerate(examples, 1):
        for position in range(shared, len(example.tokens) - 1):  # The last token is only a label.
            if example.weights[position + 1]:
                targets.append((len(cells), example.tokens[position + 1], example.weights[position + 1]))
            cells.append((example.tokens[position], position, owner))
    cells += [(cells[-1][0], 0, -1)] * (-len(cells) % _ROUND_TO)  # Few different lengths, so kernels are reused.
    return Pack(*map(torch.tensor, (*zip(*cells, strict=True), *zip(*targets, strict=True))))
