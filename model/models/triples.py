"""What the paper's models share: page vectors, a distance, a margin loss and sampled negatives."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.linalg import vector_norm

from dataset.graphs.indexed import UNLABELLED, Graph, Numbers
from model.devices import needed_rows, skips_rows
from model.models.base import Batch, LinkModel
from model.models.embedding import SparseEmbedding
from model.models.negatives import ROLE, NegativeSampler
from model.settings import ALPHAS, Settings

_DIM = 50
_BLOCK = 1 << 20  # triples whose negatives are drawn at once
_OOV_EDGES = 20_000  # at most, whose pages an out-of-vocabulary vector is the mean of


class TripleModel(LinkModel):
    """Gives a triple (source h, role r, target t) a distance; the nearest role is the likeliest.

    A subclass adds the roles' parameters and defines ``distance``. Page vectors have ``dim``
    dimensions and a norm of at most 1. A page that training never saw takes an out-of-vocabulary
    (OOV) vector: the mean of the pages that training saw least.
    """

    embedding_rate, dense_rate = 0.07, 0.02
    oov_by_role: Tensor
    """Whether each role has OOV vectors of its own. Only validation edges can turn this on."""

    def __init__(self, graph: Graph, settings: Settings) -> None:
        super().__init__(graph, settings)
        self.dim = settings.dim or _DIM
        # After the pages' rows come the OOV vectors: a source and a target for each role.
        rows = len(graph.names) + 2 * len(graph.roles)
        self.embedding = SparseEmbedding(torch.randn(rows, self.dim).mul_(0.3 / self.dim**0.5))
        self.register_buffer("oov_by_role", torch.tensor(False))
        self.set_graph(graph)

    def distance(self, h: Tensor, roles: Tensor, t: Tensor) -> Tensor:
        """For (n, dim) source vectors, n role numbers and (n, dim) target vectors, n distances."""
        raise NotImplementedError

    def forward(self, ends: Tensor, roles: Tensor) -> Tensor:
        """The distances of n triples, given the (n, 2) embedding rows of their pages."""
        rows = ends.reshape(-1, 1)
        vectors = self.embedding(rows, torch.ones_like(rows, dtype=self.embedding.weight.dtype))
        h, t = vectors.view(len(ends), 2, self.dim).unbind(1)
        return self.distance(h, roles, t)

    @classmethod
    def title(cls, settings: Settings) -> str:
        return f"{cls.__name__}, α {f'{settings.alpha:g}' if settings.alpha else 'auto'}"

    @classmethod
    def candidates(cls, graph: Graph, settings: Settings) -> list[Settings]:
        alphas = [settings.alpha] if settings.alpha else ALPHAS
        return [replace(settings, alpha=alpha, structure_only=False) for alpha in alphas]

    def default_epochs(self) -> int:
        return int(np.clip(3e7 / len(self._labelled), 10, 100))

    def set_graph(self, graph: Graph) -> None:
        super().set_graph(graph)
        self._labelled = edges = graph.rows(graph.role != UNLABELLED)
        self._sampler: NegativeSampler | None = None  # made on the device, if training needs it
        ends = np.concatenate([edges.source, edges.target])
        degrees = np.bincount(ends, minlength=len(graph.names) + 1)
        self._seen = degrees > 0
        self._rarest_sources = _edges_of_rarest(edges, degrees[edges.source])
        self._rarest_targets = _edges_of_rarest(edges, degrees[edges.target])

    def batches(self, rng: np.random.Generator) -> Iterator[Batch]:
        """Pairs of a true and a corrupted triple: (n, 2, 2) ends, (n, 2) roles and n weights."""
        if self._sampler is None:
            alpha, side = self.settings.alpha or 1, self.settings.side
            self._sampler = NegativeSampler(self._labelled, alpha, side, self.device)
        triples = self._sampler.triples
        order = torch.randperm(len(triples), device=self.device)
        for block in order.tensor_split(len(order) // _BLOCK + 1):
            positives = triples.index_select(0, block)
            negatives, usable = self._sampler.sample(positives)
            ends = torch.cat([positives[:, :ROLE], negatives[:, :ROLE]], dim=1).view(-1, 2, 2)
            roles = torch.stack([positives[:, ROLE], negatives[:, ROLE]], dim=1)
            steps = -(-len(block) // self.batch_size())
            parts = (ends.long(), roles.long(), usable.float())
            yield from zip(*(part.tensor_split(steps) for part in parts), strict=True)

    def batch_size(self) -> int:
        """Small enough for the CPU's cache; on a GPU, as large as leaves 256 steps an epoch."""
        edges = len(self._labelled)
        most = 4096 if self.device.type == "cpu" else np.clip(edges / 256, 4096, 65_536)
        return self.settings.batch or int(np.clip(edges // 3 + 1, 128, most))

    def loss(self, batch: Batch) -> Tensor:
        """The sum of max(0, f(true) + margin - f(corrupted))."""
        if skips_rows(self.device):  # most pairs soon clear the margin, and have no gradient
            with torch.no_grad():
                rows = needed_rows(self._pair_losses(*batch) != 0)
            batch = tuple(part.index_select(0, rows) for part in batch)
        return self._pair_losses(*batch).sum()

    def _pair_losses(self, ends: Tensor, roles: Tensor, weights: Tensor) -> Tensor:
        true, corrupted = self(ends.view(-1, 2), roles.view(-1)).view(-1, 2).unbind(1)
        return torch.relu(true + self.settings.margin - corrupted) * weights

    def constrain_rows(self, embedding: SparseEmbedding, rows: Tensor) -> None:
        """‖h‖ and ‖t‖ are at most 1."""
        weight = embedding.weight
        too_long = vector_norm(weight.index_select(0, rows), dim=1) > 1
        rows = rows.index_select(0, needed_rows(too_long))
        vectors = weight.index_select(0, rows)
        weight.index_copy_(
            0, rows, vectors / vector_norm(vectors, dim=1, keepdim=True).clamp(min=1)
        )

    def before_scoring(self) -> None:
        oov = self.embedding.weight[len(self.graph.names) :].view(-1, 2, self.dim)
        sources, targets = self._rarest_sources, self._rarest_targets
        sides = ((sources.source, sources.role), (targets.target, targets.role))
        for side, (pages, roles) in enumerate(sides):
            vectors = self.embedding.weight.index_select(0, self.tensor(pages))
            oov[:, side] = vectors.mean(dim=0)
            if self.oov_by_role:
                for role in np.unique(roles):
                    oov[role, side] = vectors[self.tensor(roles == role)].mean(dim=0)

    def validate(self, f1: Callable[[], float]) -> float:
        """OOV vectors by role find rare roles among unseen pages, at the price of false alarms."""

        def f1_with(by_role: bool) -> float:
            self.oov_by_role.fill_(by_role)
            self.before_scoring()
            return f1()

        by_role, shared = f1_with(True), f1_with(False)
        return shared if shared >= by_role else f1_with(True)

    def scores(self, edges: Graph) -> Tensor:
        first_oov = len(self.graph.names)
        ends = np.column_stack([edges.source, edges.target]).clip(max=first_oov)
        seen = self._seen[ends]
        distances = []
        for role in range(len(self.graph.roles)):
            rows = self.tensor(np.where(seen, ends, first_oov + 2 * role + np.arange(2)))
            distances.append(self(rows, rows.new_full((len(rows),), role)))
        return -torch.stack(distances, dim=1)

    def page_vectors(self, pages: Numbers) -> Tensor:
        return self.embedding.weight[self.tensor(np.where(self._seen[pages], pages, -1))]


def _edges_of_rarest(edges: Graph, degrees: NDArray[np.intp]) -> Graph:
    """A sample of the edges whose degree at one end is the lowest."""
    rows = np.flatnonzero(degrees == degrees.min())
    return edges.rows(rows[:: len(rows) // _OOV_EDGES + 1])
