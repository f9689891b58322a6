"""What training, evaluation and prediction ask of a model."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from dataset.common.errors import InputError
from dataset.graphs.indexed import UNLABELLED, Graph, Numbers
from model.models.embedding import SparseEmbedding
from model.settings import Settings

Batch = tuple[Tensor, ...]
"""Tensors on the model's device, each with a row for every edge of one training step."""


class LinkModel(nn.Module):
    """Scores every role for a pair of pages.

    A model of your own needs only ``__init__`` and ``forward(source, target)``, which takes two
    tensors of n page numbers and returns (n, roles) logits. Pages are numbered as in
    ``graph.names``, and every page that the graph lacks has the number ``len(graph.names)``.
    It is trained by cross-entropy. Override any other method to change that.
    """

    name: ClassVar[str]
    """What a run records as its model. By default, the name of the class."""
    dense_rate: ClassVar[float] = 0.01
    """Adam's learning rate, for the parameters."""
    embedding_rate: ClassVar[float] = 0.05
    """Adagrad's learning rate, for each ``SparseEmbedding``."""
    favours_rare_roles: ClassVar[bool] = False
    """Whether calibration may choose a rare role where it is not the likeliest."""
    compared_with: ClassVar[str | None] = None
    """A model whose score the ``train`` command shows beside this one's."""
    _on_device: Tensor

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name", cls.__name__)

    def __init__(self, graph: Graph, settings: Settings) -> None:
        super().__init__()
        self.graph, self.settings = graph, settings
        self.register_buffer("_on_device", torch.empty(0), persistent=False)

    @property
    def device(self) -> torch.device:
        return self._on_device.device

    def tensor(self, array: NDArray[np.generic]) -> Tensor:
        """An array on the model's device. The host does not wait for the copy."""
        tensor = torch.from_numpy(np.ascontiguousarray(array))
        if self.device.type == "cuda":
            tensor = tensor.pin_memory()
        return tensor.to(self.device, non_blocking=True)

    # Settings

    @classmethod
    def title(cls, settings: Settings) -> str:
        """How tables name the model."""
        return cls.name

    @classmethod
    def inputs(cls, settings: Settings) -> str:
        """What the model reads of an edge, in a few words."""
        return "structure only"

    @classmethod
    def reads_text(cls, settings: Settings) -> bool:
        """Whether the graph should be loaded with its anchor texts."""
        return False

    @classmethod
    def candidates(cls, graph: Graph, settings: Settings) -> list[Settings]:
        """The settings to train with on this graph. Validation edges choose among several."""
        return [settings]

    def default_epochs(self) -> int:
        """How many epochs suit the graph."""
        return 30

    # Training

    def set_graph(self, graph: Graph) -> None:
        """Learn from this graph's roles from now on. Its pages must be the same."""
        self.graph = graph

    def warm_start(self, train: Callable[["LinkModel", int], None]) -> None:
        """Replace the first weights. ``train(model, epochs)`` trains another model to copy from."""

    def batches(self, rng: np.random.Generator) -> Iterator[Batch]:
        """One epoch. Both ``rng`` and torch's own generator are seeded for it."""
        edges = self.graph.rows(self.graph.role != UNLABELLED)
        order = torch.randperm(len(edges), device=self.device)
        size = self.settings.batch or int(np.clip(len(edges) / 20, 32, 4096))
        columns = (edges.source, edges.target, edges.role)
        return zip(*(self.tensor(own).long()[order].split(size) for own in columns), strict=True)

    def loss(self, batch: Batch) -> Tensor:
        """The sum over a batch."""
        *inputs, roles = batch
        return cross_entropy(self(*inputs), roles, reduction="sum")

    def constrain_parameters(self) -> None:
        """Restore the parameters' constraints after a step."""

    def constrain_rows(self, embedding: SparseEmbedding, rows: Tensor) -> None:
        """Restore the constraints of these rows, which a step has moved."""

    def after_epoch(self) -> None:
        """Restore the constraints that cost too much for every step."""

    def before_scoring(self) -> None:
        """Work out whatever ``scores`` derives from the weights, which have changed."""

    def validate(self, f1: Callable[[], float]) -> float:
        """Settle any choice that training leaves open by the F1 that it gives, and return that."""
        return f1()

    # Prediction

    def for_new_edges(self) -> Self:
        """A model with the same weights, whose ``add_edges`` leaves this one as it is."""
        return self

    def add_edges(self, edges: Graph) -> None:
        """Take note of edges that will be scored. Their names are the graph's, then new pages'."""

    def scores(self, edges: Graph) -> Tensor:
        """A row for each edge and a column for each role; the highest is the likeliest."""
        unseen = len(self.graph.names)
        source, target = (end.clip(max=unseen) for end in (edges.source, edges.target))
        logits: Tensor = self(self.tensor(source).long(), self.tensor(target).long())
        return logits

    def fallback(self) -> str | Path | None:
        """A run that answers in place of this model for the sites that training never saw."""
        return None

    def page_vectors(self, pages: Numbers) -> Tensor:
        """A vector for each of these pages of the graph."""
        raise NoPageVectors(f"The model {self.name} has no page vectors.")


class NoPageVectors(InputError):
    """The model's class does not define ``page_vectors``."""
