"""The processes that train one model: this one alone, or all that ``torchrun`` started."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
import torch.distributed as dist
from torch import Tensor

from dataset.common.errors import InputError
from model.models.net import Batch
from model.models.table import Gradient


def choose_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name == "cuda":
        name = f"cuda:{os.environ.get('LOCAL_RANK', 0)}"
    usable = ["cpu", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))]
    if name not in usable:
        raise InputError(f"There is no device {name!r} here. Use --device {' or '.join(usable)}.")
    if name != "cpu":  # otherwise sums on a GPU come in any order, and a seed repeats nothing
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True, warn_only=True)
    return torch.device(name)


@dataclass(frozen=True)
class Team:
    """Each member works on its shard of every batch, and all take the same step."""

    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def shard(self, batch: Batch) -> Batch:
        if self.size == 1:
            return batch
        return tuple(part.tensor_split(self.size)[self.rank] for part in batch)

    def add_up(self, tensors: list[Tensor]) -> None:
        if self.size > 1:
            flat = torch.cat([tensor.flatten() for tensor in tensors])
            dist.all_reduce(flat)
            for tensor, total in zip(
                tensors, flat.split([t.numel() for t in tensors]), strict=True
            ):
                tensor.copy_(total.view_as(tensor))

    def gather(self, gradient: Gradient) -> Gradient:
        if self.size == 1:
            return gradient
        longest = torch.tensor(len(gradient.rows), device=self.device)
        dist.all_reduce(longest, dist.ReduceOp.MAX)
        gathered = []
        for part in gradient:  # the padding has weight 0, and so moves nothing
            padded = torch.cat([part, part.new_zeros(int(longest) - len(part), part.shape[1])])
            everyones = [torch.empty_like(padded) for _ in range(self.size)]
            dist.all_gather(everyones, padded)
            gathered.append(torch.cat(everyones))
        return Gradient(*gathered)

    def leaders(self, value: object) -> object:
        """The leader's value, on every member."""
        box = [value]
        if self.size > 1:
            dist.broadcast_object_list(box)
        return box[0]


@contextmanager
def assemble(device_name: str) -> Iterator[Team]:
    device = choose_device(device_name)
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Team(device)
        return
    if device.type == "cuda":
        torch.cuda.set_device(device)
    dist.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield Team(device, dist.get_rank(), dist.get_world_size())
    finally:
        dist.destroy_process_group()
