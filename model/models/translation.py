"""TransE, TransH and TransR (Bordes 2013, Wang 2014, Lin 2015), with the paper's corruption.

Each projects source h and target t by a linear map of the role, and measures
``project(h) + r - project(t)``. That is ``project(h - t) + r``, so they work on differences.
"""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from dataset.graphs.indexed import UNLABELLED, Graph, Numbers
from model.models.net import Batch, Net
from model.models.table import Table
from model.settings import Settings
from model.training.negatives import Corruption

_DIM = 50
_STAND_IN_EDGES = 20_000
_BLOCK = 1 << 20  # triples whose negatives are drawn at once


def _one_hot(by_role: Tensor, roles: Tensor) -> tuple[Tensor, Tensor]:
    """The vectors of the k roles present, and a (k, n) matrix that picks one for each edge.

    With few roles, a product with that matrix is far quicker than gathering a vector per edge.
    """
    present = torch.bincount(roles).nonzero()
    return by_role.index_select(0, present[:, 0]), (present == roles).to(by_role.dtype)


class TransE(Net):
    """h + r - t, with page vectors of norm at most 1."""

    table_rate, dense_rate = 0.07, 0.02
    stand_ins_by_role: Tensor
    _signs: Tensor

    def __init__(self, graph: Graph, settings: Settings) -> None:
        super().__init__(graph, settings)
        dim = settings.dim or _DIM
        # After the pages' rows come the stand-ins for unseen pages: a source and a target per role.
        rows = len(graph.names) + 2 * len(graph.roles)
        self.table = Table(torch.randn(rows, dim).mul_(0.3 / dim**0.5))
        self.register_buffer("stand_ins_by_role", torch.tensor(False))
        self.register_buffer("_signs", torch.tensor([[1.0, -1.0]]), persistent=False)
        self.translations = nn.Parameter(normalize(torch.randn(len(graph.roles), dim)) / 2)
        self.study(graph)

    def project(self, vectors: Tensor, roles: Tensor) -> Tensor:
        return vectors

    def distance(self, differences: Tensor, roles: Tensor) -> Tensor:
        """For h - t of shape (n, dim) and n roles, the n distances."""
        translations, chosen = _one_hot(self.translations, roles)
        offsets = torch.addmm(self.project(differences, roles), chosen.T, translations)
        if self.settings.norm == "l1":
            return offsets.abs().sum(dim=1)
        lengths: Tensor = torch.linalg.vector_norm(offsets, dim=1)
        return lengths.square()

    def study(self, graph: Graph) -> None:
        super().study(graph)
        self._triples = graph.rows(graph.role != UNLABELLED)
        self._corruption: Corruption | None = None
        ends = (self._triples.source, self._triples.target)
        degrees = np.bincount(np.concatenate(ends), minlength=len(graph.names) + 1)
        self._seen = degrees > 0
        # An unseen page is most like those that training has seen least.
        self._rarest = []
        for end in ends:
            rows = np.flatnonzero(degrees[end] == degrees[end].min())
            rows = rows[:: len(rows) // _STAND_IN_EDGES + 1]
            self._rarest.append(
                (end[rows].astype(np.int64), self._triples.role[rows].astype(np.int64))
            )

    def epochs(self) -> int:
        return int(np.clip(3e7 / len(self._triples), 10, 100))

    def batches(self, rng: np.random.Generator) -> Iterator[Batch]:
        settings = self.settings
        if self._corruption is None:
            self._corruption = Corruption(self._triples, settings.alpha or 1, settings.side)
        size = settings.batch or int(np.clip(len(self._triples) / 4, 128, 4096))
        order = rng.permutation(len(self._triples))
        for block in np.array_split(order, len(order) // _BLOCK + 1):
            ends, roles = map(self.tensor, self._corruption.pairs(block, rng))
            steps = -(-len(ends) // size)
            if steps:
                yield from zip(ends.tensor_split(steps), roles.tensor_split(steps), strict=True)

    def loss(self, batch: Batch) -> Tensor:
        # Most pairs soon clear the margin and have no gradient, so find the others first.
        with torch.no_grad():
            violating = (self._violations(*batch) <= 0).logical_not_().nonzero().squeeze(1)
        return self._violations(*(part.index_select(0, violating) for part in batch)).sum()

    def _violations(self, ends: Tensor, roles: Tensor) -> Tensor:
        """For pairs of a true and a corrupted triple, f(true) + margin - f(corrupted)."""
        distances = self.distance(self._differences(ends.view(-1, 2)), roles.view(-1)).view(-1, 2)
        return distances @ self._signs[0] + self.settings.margin

    def _differences(self, ends: Tensor) -> Tensor:
        if len(self._signs) < len(ends):
            self._signs = self._signs[:1].repeat(len(ends), 1)
        differences: Tensor = self.table(ends, self._signs[: len(ends)])
        return differences

    def after_step(self, rows: Tensor) -> None:
        vectors = self.table.vectors
        moved = vectors.index_select(0, rows)
        norms = torch.linalg.vector_norm(moved, dim=1)
        outside = (norms > 1).nonzero().squeeze(1)
        shrunk = moved.index_select(0, outside).div_(norms.index_select(0, outside)[:, None])
        vectors.index_copy_(0, rows.index_select(0, outside), shrunk)

    def after_epoch(self) -> None:
        stand_ins = self.table.vectors[len(self.graph.names) :].unflatten(0, (-1, 2))
        for side, (pages, roles) in enumerate(self._rarest):
            vectors = self.table.vectors.index_select(0, self.tensor(pages))
            stand_ins[:, side] = vectors.mean(dim=0)
            if self.stand_ins_by_role:
                for role in np.unique(roles):
                    stand_ins[role, side] = vectors[self.tensor(roles == role)].mean(dim=0)

    @torch.no_grad()
    def best_of(self, f1: Callable[[], float]) -> float:
        """A stand-in per role finds rare roles among unseen pages, at the price of false alarms."""

        def trial(by_role: bool) -> float:
            self.stand_ins_by_role.fill_(by_role)
            self.after_epoch()
            return f1()

        by_role, shared = trial(True), trial(False)
        return shared if shared >= by_role else trial(True)

    def scores(self, source: Numbers, target: Numbers) -> Tensor:
        unseen = len(self.graph.names)
        ends = np.column_stack([source, target]).clip(max=unseen)
        known = self._seen[ends]
        distances = []
        for role in range(len(self.graph.roles)):
            rows = self.tensor(np.where(known, ends, unseen + 2 * role + np.arange(2)))
            distances.append(
                self.distance(self._differences(rows), rows.new_full((len(rows),), role))
            )
        return -torch.stack(distances, dim=1)

    def page_vectors(self, pages: Numbers) -> Tensor:
        return self.table.vectors[self.tensor(np.where(self._seen[pages], pages, -1))]


class TransH(TransE):
    """Projects onto a hyperplane per role, whose unit normal w is orthogonal to r."""

    def __init__(self, graph: Graph, settings: Settings) -> None:
        super().__init__(graph, settings)
        self.normals = nn.Parameter(normalize(torch.randn_like(self.translations)))

    def project(self, vectors: Tensor, roles: Tensor) -> Tensor:
        normals, chosen = _one_hot(self.normals, roles)
        along = (normals @ vectors.T) * chosen
        return torch.addmm(vectors, along.T, normals, alpha=-1)

    def after_step(self, rows: Tensor) -> None:
        super().after_step(rows)
        self.normals.copy_(normalize(self.normals))
        along = (self.translations * self.normals).sum(1, keepdim=True)
        self.translations.sub_(along * self.normals)


class TransR(TransE):
    """Projects by a matrix M per role, with r, hM and tM of norm at most 1."""

    def __init__(self, graph: Graph, settings: Settings) -> None:
        super().__init__(graph, settings)
        roles, dim = self.translations.shape
        self.matrices = nn.Parameter(torch.eye(dim).repeat(roles, 1, 1))

    def start_from(self, trained: TransE) -> None:
        self.table.vectors.copy_(trained.table.vectors)
        self.translations.data.copy_(trained.translations)

    def project(self, vectors: Tensor, roles: Tensor) -> Tensor:
        """One matrix product per role, rather than a matrix gathered per edge."""
        order = roles.to(torch.int16).argsort(stable=True)
        counts = torch.bincount(roles, minlength=len(self.matrices)).tolist()
        groups = zip(vectors.index_select(0, order).split(counts), self.matrices, strict=True)
        places = torch.empty_like(order).index_copy_(0, order, torch.arange(len(order)).to(order))
        return torch.cat([group @ matrix for group, matrix in groups]).index_select(0, places)

    def after_step(self, rows: Tensor) -> None:
        super().after_step(rows)
        self.translations.renorm_(2, 0, 1)

    def after_epoch(self) -> None:
        for vectors in self.table.vectors.split(max((1 << 15) // len(self.matrices), 1)):
            longest = torch.linalg.vector_norm(vectors @ self.matrices, dim=2).amax(dim=0)
            vectors /= longest.clamp(min=1)[:, None]
        super().after_epoch()
