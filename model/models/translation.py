"""TransE (Bordes et al. 2013), TransH (Wang et al. 2014) and TransR (Lin et al. 2015).

``distance`` is each paper's formula, and ``fast_offset`` a quicker way to the same vector. The
projections are linear, so project(h) + r - project(t) is project(h - t) + r, and only h - t is
read. With few roles, a product with a one-hot matrix is far quicker than gathering a row per edge.
"""

from collections.abc import Callable
from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.linalg import vector_norm
from torch.nn.functional import normalize

from dataset.graphs.indexed import Graph
from model.devices import skips_rows
from model.models.base import LinkModel
from model.models.triples import TripleModel
from model.settings import Settings

_FEW_ROLES = 64
_PROJECTED_AT_ONCE = 1 << 15  # vectors


class TransE(TripleModel):
    """A role is a translation r from source to target."""

    name = "transe"
    has_fast_path = True
    _signs: Tensor

    def __init_subclass__(cls) -> None:
        """A subclass with a formula of its own does not inherit the fast path of another."""
        super().__init_subclass__()
        if "distance" in vars(cls):
            cls.has_fast_path = "fast_offset" in vars(cls)

    def __init__(self, graph: Graph, settings: Settings) -> None:
        super().__init__(graph, settings)
        self.translations = nn.Parameter(normalize(torch.randn(len(graph.roles), self.dim)) / 2)
        self.register_buffer("_signs", torch.tensor([[1.0, -1.0]]), persistent=False)

    def distance(self, h: Tensor, roles: Tensor, t: Tensor) -> Tensor:
        r = self.translations[roles]
        return self.norm(h + r - t)

    def norm(self, vectors: Tensor) -> Tensor:
        """The squared L2 norm of each row, or the L1 norm."""
        if self.settings.norm == "l1":
            return vectors.abs().sum(dim=1)
        return torch.square(vector_norm(vectors, dim=1))

    def forward(self, ends: Tensor, roles: Tensor) -> Tensor:
        if not self.has_fast_path:
            return super().forward(ends, roles)
        if len(self._signs) < len(ends):
            self._signs = self._signs[:1].repeat(len(ends), 1)
        differences = self.embedding(ends, self._signs[: len(ends)])
        return self.norm(self.fast_offset(differences, roles))

    def fast_offset(self, differences: Tensor, roles: Tensor) -> Tensor:
        """The vector that ``distance`` takes the norm of, from h - t."""
        if len(self.translations) > _FEW_ROLES:
            return differences + self.translations[roles]
        return _add_product(differences, self.one_hot(roles).T, self.translations)

    def one_hot(self, roles: Tensor) -> Tensor:
        """A (roles, n) matrix with a 1 at each edge's role."""
        return torch.eye(len(self.translations), device=roles.device).index_select(1, roles)


class TransH(TransE):
    """A role is a translation r within a hyperplane, whose unit normal is w."""

    name = "transh"

    def __init__(self, graph: Graph, settings: Settings) -> None:
        super().__init__(graph, settings)
        self.normals = nn.Parameter(normalize(torch.randn_like(self.translations)))

    def distance(self, h: Tensor, roles: Tensor, t: Tensor) -> Tensor:
        r, w = self.translations[roles], self.normals[roles]
        return self.norm((h - _dot(w, h) * w) + r - (t - _dot(w, t) * w))

    def fast_offset(self, differences: Tensor, roles: Tensor) -> Tensor:
        if len(self.translations) > _FEW_ROLES:
            w = self.normals[roles]
            return super().fast_offset(differences - _dot(w, differences) * w, roles)
        # Add 1 times the role's r, and (w · difference) times its -w, in one product.
        one_hot = self.one_hot(roles)
        amounts = torch.cat([one_hot, (self.normals @ differences.T) * one_hot])
        return _add_product(differences, amounts.T, torch.cat([self.translations, -self.normals]))

    def constrain_parameters(self) -> None:
        """‖w‖ = 1, and r is orthogonal to w."""
        r, w = self.translations, self.normals
        w.div_(vector_norm(w, dim=1, keepdim=True))
        r.sub_(_dot(w, r) * w)


class TransR(TransE):
    """A role is a translation r in a space of its own, into which the matrix M maps pages."""

    name = "transr"

    def __init__(self, graph: Graph, settings: Settings) -> None:
        super().__init__(graph, settings)
        self.matrices = nn.Parameter(torch.eye(self.dim).repeat(len(graph.roles), 1, 1))

    def distance(self, h: Tensor, roles: Tensor, t: Tensor) -> Tensor:
        r, m = self.translations[roles], self.matrices[roles]
        return self.norm(_times(h, m) + r - _times(t, m))

    def fast_offset(self, differences: Tensor, roles: Tensor) -> Tensor:
        if skips_rows(self.device):
            projected = self._project_by_group(differences, roles)
        elif len(self.matrices) <= _FEW_ROLES:
            projected = (self.one_hot(roles)[..., None] * (differences @ self.matrices)).sum(dim=0)
        else:
            projected = _times(differences, self.matrices[roles])
        return super().fast_offset(projected, roles)

    def _project_by_group(self, vectors: Tensor, roles: Tensor) -> Tensor:
        """One matrix product for each role. The groups' sizes must be read on the host."""
        order = roles.to(torch.int16).argsort(stable=True)
        sizes = torch.bincount(roles, minlength=len(self.matrices)).tolist()
        groups = zip(vectors.index_select(0, order).split(sizes), self.matrices, strict=True)
        projected = torch.cat([group @ matrix for group, matrix in groups])
        places = torch.empty_like(order).index_copy_(0, order, torch.arange(len(order)))
        return projected.index_select(0, places)

    def warm_start(self, train: Callable[[LinkModel, int], None]) -> None:
        """Start from TransE's vectors, after a quarter as many epochs."""
        transe = TransE(self.graph, replace(self.settings, model=TransE.name)).to(self.device)
        train(transe, max((self.settings.epochs or self.default_epochs()) // 4, 1))
        self.embedding.weight.copy_(transe.embedding.weight)
        self.translations.data.copy_(transe.translations)

    def constrain_parameters(self) -> None:
        """‖r‖ is at most 1."""
        self.translations.renorm_(p=2, dim=0, maxnorm=1)

    def after_epoch(self) -> None:
        """‖hM‖ is at most 1, for every page and role."""
        pages_at_once = max(_PROJECTED_AT_ONCE // len(self.matrices), 1)
        for vectors in self.embedding.weight.split(pages_at_once):
            longest = vector_norm(vectors @ self.matrices, dim=2).amax(dim=0)
            vectors /= longest.clamp(min=1)[:, None]


def _add_product(vectors: Tensor, first: Tensor, second: Tensor) -> Tensor:
    """``vectors + first @ second``. Unless autograd needs ``vectors``, it is overwritten."""
    if vectors.requires_grad:
        return vectors.addmm(first, second)
    return vectors.addmm_(first, second)


def _dot(first: Tensor, second: Tensor) -> Tensor:
    """Row by row, as a column."""
    return (first * second).sum(dim=1, keepdim=True)


def _times(vectors: Tensor, matrices: Tensor) -> Tensor:
    """Each row times its own matrix."""
    return (vectors[:, None] @ matrices)[:, 0]
