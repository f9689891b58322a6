"""A table of vectors that learns row by row."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag


class Gradient(NamedTuple):
    """The gradient of some weighted sums of rows."""

    rows: Tensor
    weights: Tensor
    of_sums: Tensor


class Table(nn.Module):
    """Autograd stops at the sums that a batch reads, so no gradient is as large as the table."""

    vectors: Tensor
    squares: Tensor

    def __init__(self, vectors: Tensor, inertia: float = 1e-8) -> None:
        """``inertia`` starts Adagrad's sums. Above 0, it keeps rarely read rows from moving far."""
        super().__init__()
        self.register_buffer("vectors", vectors)
        self.register_buffer("squares", torch.full((len(vectors),), inertia))
        self._read: list[tuple[Tensor, Tensor, Tensor]] = []

    def forward(self, rows: Tensor, weights: Tensor) -> Tensor:
        """For ``rows`` and ``weights`` of shape (n, k), return n weighted sums of k vectors."""
        sums = embedding_bag(rows, self.vectors, mode="sum", per_sample_weights=weights)
        if torch.is_grad_enabled():
            self._read.append((rows, weights, sums.requires_grad_()))
        return sums

    def gradient(self) -> Gradient:
        """Take the gradient of the one reading since the last call."""
        ((rows, weights, sums),), self._read = self._read, []
        assert sums.grad is not None
        return Gradient(rows, weights, sums.grad)

    def descend(self, gradient: Gradient, rate: float) -> Tensor:
        """Take an Adagrad step, and return the rows that moved."""
        sums, slots = gradient.weights.nonzero(as_tuple=True)
        rows, weights = gradient.rows[sums, slots], gradient.weights[sums, slots]
        sizes = gradient.of_sums.square().mean(dim=1).index_select(0, sums)
        self.squares.index_add_(0, rows, sizes * weights.square())
        steps = self.squares.index_select(0, rows).rsqrt_().mul_(weights).mul_(-rate)
        self.vectors.index_add_(
            0, rows, gradient.of_sums.index_select(0, sums).mul_(steps[:, None])
        )
        return rows
