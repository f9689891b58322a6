"""An embedding whose training step costs as much as the rows that a batch reads."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from model.devices import needed_rows


class SparseGradient(NamedTuple):
    """The gradient of n weighted sums of k rows each."""

    rows: Tensor
    """(n, k)"""
    weights: Tensor
    """(n, k)"""
    of_sums: Tensor
    """(n, dim)"""


class SparseEmbedding(nn.Module):
    """Weighted sums of vectors, which the training loop updates by row-wise Adagrad.

    Autograd stops at the sums, so no gradient is as large as the embedding. ``torch.optim.Adagrad``
    would double the memory, sort every sparse gradient, and make a GPU's host wait for the result.
    """

    weight: Tensor
    accumulator: Tensor
    """Adagrad's sum of squared gradients: one for each row, the mean over its dimensions."""

    def __init__(self, weight: Tensor, initial_accumulator: float = 1e-8) -> None:
        """A large ``initial_accumulator`` keeps rarely read rows from moving far."""
        super().__init__()
        self.register_buffer("weight", weight)
        self.register_buffer("accumulator", torch.full((len(weight),), initial_accumulator))
        self._reads: list[tuple[Tensor, Tensor, Tensor]] = []

    def forward(self, rows: Tensor, weights: Tensor) -> Tensor:
        """For ``rows`` and ``weights`` of shape (n, k), return n weighted sums of k vectors."""
        sums = embedding_bag(rows, self.weight, mode="sum", per_sample_weights=weights)
        if torch.is_grad_enabled():
            self._reads.append((rows, weights, sums.requires_grad_()))
        return sums

    def take_gradients(self) -> list[SparseGradient]:
        """The gradient of each read since the last call."""
        gradients = [
            SparseGradient(rows, weights, sums.grad)
            for rows, weights, sums in self._reads
            if sums.grad is not None
        ]
        self._reads.clear()
        return gradients

    def step(self, gradient: SparseGradient, rate: float) -> Tensor:
        """Take an Adagrad step, and return the rows that it may have moved."""
        slots = needed_rows(gradient.weights.flatten() != 0)
        rows = gradient.rows.flatten().index_select(0, slots)
        weights = gradient.weights.flatten().index_select(0, slots)
        sums = slots // gradient.rows.shape[1]

        squares = gradient.of_sums.square().mean(dim=1).index_select(0, sums)
        self.accumulator.index_add_(0, rows, squares * weights.square())
        scales = self.accumulator.index_select(0, rows).rsqrt_().mul_(weights).mul_(-rate)
        self.weight.index_add_(
            0, rows, gradient.of_sums.index_select(0, sums).mul_(scales[:, None])
        )
        return rows
