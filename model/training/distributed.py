"""The processes that train one model: this one alone, or all that ``torchrun`` started."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from model.devices import choose_device
from model.models.base import Batch, LinkModel
from model.models.embedding import SparseGradient

_Value = TypeVar("_Value")


class _Loss(nn.Module):
    """``DistributedDataParallel`` wraps a ``forward``, so this makes a model's loss into one."""

    def __init__(self, model: LinkModel) -> None:
        super().__init__()
        self.model = model

    def forward(self, batch: Batch) -> Tensor:
        return self.model.loss(batch)


@dataclass(frozen=True)
class ProcessGroup:
    """Each process works on its shard of every batch, and all take the same step."""

    rank: int = 0
    size: int = 1

    @property
    def is_main(self) -> bool:
        return self.rank == 0

    def sharded_loss(self, model: LinkModel) -> Callable[[Batch], Tensor]:
        """The loss of this process's shard. Its backward pass averages the dense gradients."""
        if self.size == 1:
            return model.loss
        loss = DistributedDataParallel(_Loss(model), broadcast_buffers=False)
        return lambda batch: loss(tuple(part.tensor_split(self.size)[self.rank] for part in batch))

    def all_gather(self, gradient: SparseGradient) -> SparseGradient:
        """Every process's rows. ``DistributedDataParallel`` has no sparse gradients over NCCL."""
        if self.size == 1:
            return gradient
        longest = torch.tensor(len(gradient.rows))  # on the CPU, so no GPU is waited for
        dist.all_reduce(longest, dist.ReduceOp.MAX)
        gathered = []
        for part in gradient:  # the padding has weight 0, and so moves nothing
            padded = torch.cat([part, part.new_zeros(int(longest) - len(part), part.shape[1])])
            shards = [torch.empty_like(padded) for _ in range(self.size)]
            dist.all_gather(shards, padded)
            gathered.append(torch.cat(shards))
        return SparseGradient(*gathered)

    def all_reduce(self, tensor: Tensor) -> Tensor:
        """Sum over the processes, in place."""
        if self.size > 1:
            dist.all_reduce(tensor)
        return tensor

    def broadcast(self, value: _Value) -> _Value:
        """The main process's value, in every process."""
        values = [value]
        if self.size > 1:
            dist.broadcast_object_list(values)
        return values[0]


@contextmanager
def init_process_group(device: str) -> Iterator[ProcessGroup]:
    """Join the processes that ``torchrun`` started, if it started this one."""
    chosen = choose_device(device)
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield ProcessGroup()
        return
    if chosen.type == "cuda":
        torch.cuda.set_device(chosen)
    dist.init_process_group("cpu:gloo,cuda:nccl" if chosen.type == "cuda" else "gloo")
    try:
        yield ProcessGroup(dist.get_rank(), dist.get_world_size())
    finally:
        dist.destroy_process_group()
