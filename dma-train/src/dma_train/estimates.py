"""How much memory and time a run will take, before its weights are loaded."""

import time
from typing import Any

import attrs
import torch

from dma_train.adapters import blocks
from dma_train.hardware import Hardware
from dma_train.integer import IntegerLinear
from dma_train.recipe import Recipe

_BYTES = {"int8": 2, "nf4": 0.6, "bf16": 2, "fp16": 2, "fp32": 4}
"""For a frozen weight. int8 holds each matrix twice, for the forward and the backward pass."""
_RUNTIME = {"cpu": 900_000_000, "cuda": 400_000_000, "rocm": 400_000_000}
_BESIDE_PRODUCTS = 1.35
"""Attention, norms and the adapter take about a third as long as the frozen matrix products."""


@attrs.frozen
class Estimate:
    """The needs of a run."""

    memory: int
    least_memory: int
    """With the smallest packs, and activations recomputed instead of kept."""
    seconds: float


def estimate(outline: Any, recipe: Recipe, hardware: Hardware, tokens: int, longest: int) -> Estimate:
    """Count weights and activations, and time one matrix product of the model's own width."""
    layers, embedding = blocks(outline), outline.get_input_embeddings().weight
    frozen = sum(weight.numel() for weight in layers.parameters())
    others = sum(weight.numel() for weight in outline.parameters()) - frozen
    sides = sum(m.in_features + m.out_features for m in layers[0].modules() if isinstance(m, torch.nn.Linear))
    trained = min(recipe.layers or len(layers), len(layers))
    size = hardware.dtype.itemsize
    fixed = (
        _RUNTIME[hardware.kind]
        + frozen * _BYTES[hardware.precision]
        + others * size
        + 16 * recipe.rank * sides * trained
    )

    def memory(pack: int, kept_layers: int) -> int:
        # Half of the tokens are labels, each with logits and their gradients.
        return int(fixed + hardware.lanes * pack * (6 * len(embedding) + 1.2 * sides * size * kept_layers))

    work = 2 * tokens * (frozen * (1 + trained / len(layers)) + embedding.numel())
    seconds = _BESIDE_PRODUCTS * work / _speed(hardware, embedding.shape[1])
    return Estimate(memory(max(longest, hardware.pack_tokens), trained), memory(longest, 2), seconds)


def _speed(hardware: Hardware, width: int) -> float:
    """Give the operations a second."""
    width += -width % 32
    layer: Any = torch.nn.Linear(width, 2 * width, device=hardware.device, dtype=hardware.dtype)
    layer = IntegerLinear(layer) if hardware.precision == "int8" else layer
    times = []
    for _ in range(8):
        rows = torch.ones(hardware.pack_tokens, width, device=hardware.device, dtype=hardware.dtype)
        started = time.perf_counter()
        with torch.no_grad():
            layer(rows)[0, 0].item()
        times.append(time.perf_counter() - started)
    return 4 * hardware.pack_tokens * width * width / min(times)
