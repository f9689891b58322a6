"""What the training loop and prediction ask of a model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Self

import numpy as np
import pyarrow as pa
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from dataset.graphs.indexed import Graph, Numbers
from model.models.table import Table
from model.settings import Settings

Batch = tuple[Tensor, ...]
"""Tensors with a row per training edge."""


class Net(nn.Module, ABC):
    """Pages are numbered as in ``graph``, and pages that it lacks come after its own."""

    table: Table
    table_rate: float
    dense_rate: float

    def __init__(self, graph: Graph, settings: Settings) -> None:
        super().__init__()
        self.graph, self.settings = graph, settings

    def study(self, graph: Graph) -> None:
        """Learn from these roles from now on. The pages must be the same."""
        self.graph = graph

    @abstractmethod
    def epochs(self) -> int:
        """How many epochs suit the graph."""

    @abstractmethod
    def batches(self, rng: np.random.Generator) -> Iterator[Batch]:
        """One epoch."""

    @abstractmethod
    def loss(self, batch: Batch) -> Tensor:
        """The sum over a batch. Must read ``table`` once with gradients on."""

    def after_step(self, rows: Tensor) -> None:
        """Restore the constraints, given the rows of ``table`` that moved."""

    def after_epoch(self) -> None:
        """Restore the constraints that are too dear for every step."""

    def best_of(self, f1: Callable[[], float]) -> float:
        """Settle any choice that training leaves open by the F1 that it gives, and return that."""
        return f1()

    def for_new_edges(self) -> Self:
        """The same weights, in a net whose surveys leave this one as it is."""
        return self

    def survey(self, source: Numbers, target: Numbers, names: pa.Array) -> None:
        """Take note of edges to be scored, and of all the pages so far."""

    @abstractmethod
    def scores(self, source: Numbers, target: Numbers) -> Tensor:
        """A row per edge and a column per role; the highest is the likeliest."""

    @abstractmethod
    def page_vectors(self, pages: Numbers) -> Tensor: ...

    def tensor(self, array: NDArray[np.generic]) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(array)).to(self.table.vectors.device)
