"""One update of the adapter, in one process or several."""

import gc
import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import torch
import torch.distributed

from dma_core import DmaError
from dma_train.hardware import Hardware
from dma_train.packing import Pack, packs
from dma_train.samples import Sample


class Team:
    """The processes that torchrun or accelerate started, or this one alone."""

    def __init__(self, hardware: Hardware) -> None:
        self.rank, self.size = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
        self._device = hardware.device
        if self.size > 1:
            if hardware.kind != "cpu":
                torch.cuda.set_device(hardware.device)
            torch.distributed.init_process_group("gloo" if hardware.kind == "cpu" else "nccl")

    def add_up(self, tensors: Sequence[torch.Tensor]) -> None:
        """Replace each tensor with its sum over the processes."""
        if self.size > 1:
            flat = torch.cat([tensor.flatten().to(self._device) for tensor in tensors])
            torch.distributed.all_reduce(flat)
            for tensor, part in zip(tensors, torch.split(flat, [tensor.numel() for tensor in tensors]), strict=True):
                tensor.copy_(part.view_as(tensor))

    def share(self, value: Any) -> Any:
        """Give the first process's value."""
        box = [value]
        if self.size > 1:
            torch.distributed.broadcast_object_list(box)
        return box[0]

    def close(self) -> None:
        if self.size > 1:
            torch.distributed.destroy_process_group()


class Learner:
    """Holds the model and its optimizer. An update is the same however its samples are packed or shared out."""

    def __init__(self, model: Any, hardware: Hardware, team: Team, notice: Callable[[str], None]) -> None:
        self.model, self.pack_tokens = model, hardware.pack_tokens
        self._hardware, self._team, self._notice = hardware, team, notice
        self._lanes = hardware.lanes
        self._pool = ThreadPoolExecutor(self._lanes, "lane", _use_threads, (torch.get_num_threads() // self._lanes,))
        self._weights = [weight for weight in model.parameters() if weight.requires_grad]
        self._optimizer = torch.optim.AdamW(self._weights, betas=(0.9, 0.98), weight_decay=0, fused=True)
        self._scaler = torch.amp.GradScaler(hardware.device.type, 1024, enabled=hardware.dtype == torch.float16)

    def recompute_activations(self) -> None:
        self.model.activation_checkpointing_enable({"use_reentrant": False})

    def loss(self, samples: Sequence[Sample], *, backward: bool = False) -> float:
        """Give the mean loss of a label. Out of memory, try again with smaller packs, and then by recomputing."""
        total, own = sum(sum(sample.weights) for sample in samples), samples[self._team.rank :: self._team.size]
        while (loss := self._attempt(own, total, backward)) is None:
            gc.collect()
            if self.pack_tokens > max(len(sample.tokens) for sample in own):
                self.pack_tokens //= 2
                self._notice(f"Out of memory: going on with {self.pack_tokens} tokens at a time.")
            elif not self.model.is_activation_checkpointing:
                self.recompute_activations()
                self._notice("Out of memory: going on with activation checkpointing, which is slower.")
            else:
                raise DmaError("Out of memory on a single row. Close other programs, or use a smaller --model.")
        self._team.add_up([loss, *(weight.grad for weight in self._weights if backward)])
        return float(loss)

    def update(self, samples: Sequence[Sample], learning_rate: float) -> tuple[float, float]:
        """Learn from some samples, and give the loss and the gradient's norm. After a NaN nothing has changed."""
        loss = self.loss(samples, backward=True)
        self._scaler.unscale_(self._optimizer)
        norm = float(torch.nn.utils.clip_grad_norm_(self._weights, 1.0))
        # In fp16 a gradient may overflow; the scaler then skips the step and scales the next one down.
        if not (math.isfinite(loss) and (math.isfinite(norm) or self._scaler.is_enabled())):
            raise DmaError("The loss or its gradient became NaN. Try a lower --learning-rate, or --precision fp32.")
        self._optimizer.param_groups[0]["lr"] = learning_rate
        self._scaler.step(self._optimizer)
        self._scaler.update()
        return loss, norm if math.isfinite(norm) else 0.0

    def state(self) -> dict[str, Any]:
        return {"weights": [weight.detach() for weight in self._weights], "optimizer": self._optimizer.state_dict()}

    def restore(self, state: dict[str, Any]) -> None:
        for weight, saved in zip(self._weights, state["weights"], strict=True):
            weight.detach().copy_(saved)
        self._optimizer.load_state_dict(state["optimizer"])

    def _attempt(self, samples: Sequence[Sample], total: float, backward: bool) -> torch.Tensor | None:
        for weight in self._weights if backward else ():
            weight.grad = torch.zeros_like(weight) if weight.grad is None else weight.grad.zero_()
        self._scaler.scale(zero := torch.zeros((), device=self._hardware.device))  # Sets the scaler up.

        def run(pack: Pack) -> torch.Tensor:
            with torch.set_grad_enabled(backward), self._hardware.autocast():
                part = pack.loss(self.model) / total
            if backward:
                self._scaler.scale(part).backward()  # type: ignore[no-untyped-call]
            return part.detach()

        jobs = [self._pool.submit(run, pack) for pack in packs(samples, self.pack_tokens, self._lanes)]
        wait(jobs)
        try:
            return sum((job.result() for job in jobs), zero)
        except (MemoryError, RuntimeError) as error:
            if isinstance(error, MemoryError | torch.OutOfMemoryError) or "allocate memory" in str(error):
                return None
            raise


def _use_threads(count: int) -> None:
    torch.get_num_threads()  # A thread's first use of torch would otherwise reset the number.
    torch.set_num_threads(count)
