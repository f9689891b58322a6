"""Choosing and seeding a device, and how work on the CPU differs from work on a GPU."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor

from dataset.common.errors import InputError

GPU_EDGES = 200_000
"""``auto`` leaves smaller jobs to the CPU: their steps are too small to repay starting CUDA."""

_SKIPPING_DEVICES = ("cpu",)


def choose_device(name: str, edges: int = GPU_EDGES) -> torch.device:
    """The device that ``--device`` names, for a job of this many edges."""
    if name == "auto":
        name = "cuda" if edges >= GPU_EDGES and torch.cuda.is_available() else "cpu"
    if name == "cpu":
        return torch.device(name)
    if name == "cuda":
        name = f"cuda:{os.environ.get('LOCAL_RANK', 0)}"
    usable = ["cpu", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))]
    if name not in usable:
        raise InputError(f"There is no device {name!r} here. Use --device {' or '.join(usable)}.")
    return torch.device(name)


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed torch's generators for the CPU and the device, and put their states back afterwards."""
    gpus = [device.index] if device.type == "cuda" else []
    with torch.random.fork_rng(gpus, device_type="cuda"):
        torch.default_generator.manual_seed(seed)
        for index in gpus:
            torch.cuda.default_generators[index].manual_seed(seed)
        yield


def skips_rows(device: torch.device) -> bool:
    """Whether it pays to leave out the rows of a tensor on which an operation has no effect.

    On the CPU it saves most of a step. On a GPU, the host would have to wait to learn how many
    rows are left, so every row is computed.
    """
    return device.type in _SKIPPING_DEVICES


def needed_rows(needed: Tensor) -> Tensor:
    """The indices at which ``needed`` is true; on a device that skips no rows, all indices."""
    if skips_rows(needed.device):
        return needed.nonzero().squeeze(1)
    return torch.arange(len(needed), device=needed.device)
