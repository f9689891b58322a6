"""A model for pages never seen: it composes a page's vector from what is known of any page."""

import copy
from collections.abc import Iterator
from dataclasses import replace
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from dataset.common.errors import InputError
from dataset.graphs.indexed import UNLABELLED, Graph, Numbers
from model.features.edges import EdgeFeatures
from model.features.structure import KnownRoles
from model.features.urls import BUCKETS, SITE_SLOTS, are_urls
from model.models.base import Batch, LinkModel
from model.models.embedding import SparseEmbedding
from model.settings import Settings

MAX_ROLES = 200
_DIM, _HIDDEN = 32, 128
_TOKENS, _FREE_VECTORS = 100_000, 500_000  # at most
_TOKEN_PAGES, _FREE_DEGREE = 8, 8  # at least: anything rarer could only learn its edges by heart
_BLOCK = 1 << 15  # edges whose features are worked out at once
# How often training pretends to know less, so that the model also learns to do without.
_NEW_SITE, _NEW_SOURCE, _DROPPED = 0.1, 0.1, 0.15
_NOISE, _INITIAL_ACCUMULATOR = 0.2, 10.0  # only what many edges agree on gets through the vectors


class Composed(LinkModel):
    """A page is the sum of its URL's token vectors and, as a well-known target, a free vector.

    A small network reads both pages' vectors, their product, and the measures of the edge.
    """

    name = "composed"
    embedding_rate, dense_rate = 0.03, 0.003
    favours_rare_roles = True
    compared_with = "transh"

    def __init__(self, graph: Graph, settings: Settings) -> None:
        super().__init__(graph, settings)
        if len(graph.roles) > MAX_ROLES:
            raise InputError(f"The composed model takes up to {MAX_ROLES} roles. Try transh.")
        self.features = EdgeFeatures(graph, with_urls=not settings.structure_only)
        pages = np.zeros(BUCKETS, np.int32)
        if urls := self.features.urls:
            np.add.at(pages, urls.tokens.ravel(), np.int32(1))
            pages[0] = 0
        degrees = sum(
            np.bincount(end, minlength=len(graph.names)) for end in (graph.source, graph.target)
        )
        vocabulary = _commonest(pages, _TOKEN_PAGES, _TOKENS)
        free = _commonest(np.asarray(degrees), _FREE_DEGREE, _FREE_VECTORS)
        # Row 0 of the embedding is "nothing", and the last page stands for all that come later.
        self._token_row = np.zeros(BUCKETS, np.int32)
        self._token_row[vocabulary] = 1 + np.arange(len(vocabulary))
        self._free_row = np.zeros(len(graph.names) + 1, np.int32)
        self._free_row[free] = 1 + len(vocabulary) + np.arange(len(free))

        dim = settings.dim or _DIM
        self.embedding = SparseEmbedding(
            torch.zeros(1 + len(vocabulary) + len(free), dim), _INITIAL_ACCUMULATOR
        )
        self.network = nn.Sequential(
            nn.Linear(3 * dim + self.features.width, _HIDDEN),
            nn.ReLU(),
            nn.Linear(_HIDDEN, _HIDDEN // 2),
            nn.ReLU(),
            nn.Linear(_HIDDEN // 2, len(graph.roles)),
        )

    @classmethod
    def title(cls, settings: Settings) -> str:
        return "composed, structure only" if settings.structure_only else "composed"

    @classmethod
    def inputs(cls, settings: Settings) -> str:
        return "structure only" if settings.structure_only else "URLs"

    @classmethod
    def candidates(cls, graph: Graph, settings: Settings) -> list[Settings]:
        return [settings if are_urls(graph.names) else replace(settings, structure_only=True)]

    def set_graph(self, graph: Graph) -> None:
        super().set_graph(graph)
        self.features.known = KnownRoles(graph)

    def default_epochs(self) -> int:
        return int(np.clip(2e6 / np.count_nonzero(self.graph.role != UNLABELLED), 1, 30))

    def batches(self, rng: np.random.Generator) -> Iterator[Batch]:
        graph = self.graph
        order = rng.permutation(np.flatnonzero(graph.role != UNLABELLED))
        size = self.settings.batch or int(np.clip(len(order) / 80, 32, 2048))
        for block in np.array_split(order, len(order) // _BLOCK + 1):
            inputs = self._inputs(graph.source[block], graph.target[block], rng)
            noise = rng.random((len(block), 2, self.embedding.weight.shape[1]), np.float32) - 0.5
            parts = (
                *inputs,
                self.tensor(noise * (_NOISE * 12**0.5)),
                self.tensor(graph.role[block].astype(np.int64)),
            )
            steps = -(-len(block) // size)
            yield from zip(*(part.tensor_split(steps) for part in parts), strict=True)

    def forward(
        self, rows: Tensor, weights: Tensor, measures: Tensor, noise: Tensor | float = 0
    ) -> Tensor:
        vectors = self.embedding(rows.flatten(0, 1), weights.flatten(0, 1))
        source, target = (vectors.unflatten(0, (len(rows), 2)) + noise).unbind(1)
        scores: Tensor = self.network(torch.cat([source, target, source * target, measures], 1))
        return scores

    def for_new_edges(self) -> Self:
        twin = copy.copy(self)
        twin.features = copy.copy(self.features)
        return twin

    def add_edges(self, edges: Graph) -> None:
        self.features.survey(edges.source, edges.target, edges.names)

    def scores(self, edges: Graph) -> Tensor:
        return self.forward(*self._inputs(edges.source, edges.target))

    def page_vectors(self, pages: Numbers) -> Tensor:
        rows = self.tensor(self._rows(pages))
        vectors: Tensor = self.embedding(rows, (rows > 0).float())
        return vectors

    def _rows(self, pages: Numbers) -> NDArray[np.int32]:
        """For each page, its free vector's row and then its tokens'."""
        free = self._free_row.take(pages, mode="clip")[..., None]
        if not self.features.urls:
            return free
        return np.concatenate([free, self._token_row[self.features.urls.tokens.take(pages, 0)]], -1)

    def _inputs(
        self, source: Numbers, target: Numbers, rng: np.random.Generator | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        rows = self._rows(np.column_stack([source, target]))
        counts = self.features.known.counts(source, target)
        used = rows > 0
        # With the counts of its other edges, a source's free vector would learn its edges by heart.
        used[:, 0, 0] = False
        if rng:
            used &= rng.random(rows.shape, np.float32) > _DROPPED
            pretence = rng.random(len(source))
            new_site, new_source = pretence < _NEW_SITE, pretence > 1 - _NEW_SOURCE
            used[new_site, :, : 1 + SITE_SLOTS] = counts[new_site] = 0
            counts[new_source, :2] = 0
            # Exact counts less the edge's own would give its role away to a page's free vector.
            kept = rng.uniform(0.8, 1, (len(source), 1, 1))
            some = counts > 0
            counts[some] = rng.binomial(
                counts[some].astype(np.int64), np.broadcast_to(kept, counts.shape)[some]
            )
        measures = self.features.measures(source, target, counts)
        weights = used.astype(np.float32)
        return self.tensor(rows), self.tensor(weights), self.tensor(measures)


def _commonest(counts: NDArray[np.integer], least: int, most: int) -> NDArray[np.intp]:
    common = np.flatnonzero(counts >= least)
    return np.sort(common[np.argsort(-counts[common], kind="stable")[:most]])
