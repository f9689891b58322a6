"""Training the composed model on many sites, for sites that it will never have seen."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, dropout

from dataset.graphs.indexed import UNLABELLED, Graph
from dataset.roles import ROLES
from model.devices import seeded
from model.features.edges import EdgeFeatures
from model.features.words import LAST_WORDS
from model.models import hiding
from model.models.base import Batch
from model.models.composed import SCRATCH, Composed
from model.settings import Settings
from model.training.distributed import ProcessGroup
from model.training.loop import Stage

SETTINGS = Settings(start=SCRATCH, epochs=4, batch=512, patience=0)
_NO_EDGES = Graph(
    pa.array([], pa.large_string()), *(np.zeros(0, kind) for kind in ("i4", "i4", "i2")), ROLES
)
_LEAST_ORIGINS = 3  # programs or single sites that use a token, so that it is no site's own
_NO_TEXT, _DROPPED_TOKEN, _MEASURE_NOISE, _DROPPED_UNIT = 0.5, 0.2, 0.1, 0.2


class Examples(NamedTuple):
    """Sampled edges with their features worked out. Each field has a row for each edge."""

    tokens: np.ndarray
    """(n, 3, slots): the source's, the target's and the link's."""
    measures: np.ndarray
    role: np.ndarray
    weight: np.ndarray
    origin: np.ndarray
    """A number for the software, or for the site of a single page."""


def examples(
    graph: Graph, most: tuple[int, int, int], weight: float, origin: int | None
) -> Examples:
    """Up to ``most`` edges of each role, described as ``predict`` would describe them.

    A role that is cut down weighs more, by the square root of the cut.
    """
    rng = np.random.default_rng(0)
    by_role = [np.flatnonzero(graph.role == role) for role in range(len(ROLES))]
    kept = [rng.permutation(rows)[:count] for rows, count in zip(by_role, most, strict=True)]
    cut = np.array([len(a) / max(len(b), 1) for a, b in zip(by_role, kept, strict=True)])
    edges = graph.rows(np.concatenate(kept))
    unlabelled = replace(graph, role=np.full_like(graph.role, UNLABELLED))
    features = EdgeFeatures(unlabelled, with_urls=True, with_text=True)
    measures, words = features.describe(edges, features.known.counts(edges.source, edges.target))
    measures[:, features.columns["overlaps"]] = 0  # they help within a site, and mislead on others
    urls = features.urls
    tokens = hiding.stacked([urls.tokens[edges.source], urls.tokens[edges.target], words])
    origins = urls.hosts()[edges.source] if origin is None else np.full(len(edges), origin)
    weights = (weight * np.sqrt(cut))[edges.role].astype(np.float32)
    return Examples(tokens, np.ascontiguousarray(measures), edges.role, weights, origins)


class _Pretraining(Composed):
    """Draws its batches from examples instead of a graph, and hides more of them."""

    embedding_rate, dense_rate = 0.4, 0.003

    def learn_from(self, data: Examples) -> None:
        self.set_vocabulary(_shared_tokens(data), np.zeros(0, np.int32))
        self._mean, self._spread = data.measures.mean(axis=0), data.measures.std(axis=0)
        self._scale = np.where(self._spread > 0, 1 / (self._spread + 0.01), 0).astype(np.float32)
        self._data = data._replace(tokens=self.token_rows[data.tokens])
        self.network[0].register_forward_hook(lambda _, __, units: dropout(units, _DROPPED_UNIT))

    def batches(self, rng: np.random.Generator) -> Iterator[Batch]:
        data, text = self._data, self.features.columns["text"]
        for batch in np.array_split(
            rng.permutation(len(data.role)), len(data.role) // SETTINGS.batch
        ):
            rows, measures = data.tokens[batch], data.measures[batch]
            no_text = rng.random(len(batch)) < _NO_TEXT
            measures[no_text, text] = rows[no_text, 2, LAST_WORDS:] = 0
            rows *= rng.random(rows.shape, np.float32) > _DROPPED_TOKEN
            standard = self.tensor((measures - self._mean) * self._scale)
            standard += _MEASURE_NOISE * torch.randn(standard.shape)
            noise = hiding.noise((len(batch), 3, self.dim), self.device)
            labels = self.tensor(data.role[batch]).long(), self.tensor(data.weight[batch])
            yield self.tensor(rows), standard, noise, *labels

    def loss(self, batch: Batch) -> Tensor:
        """Cross-entropy, with a weight for each edge."""
        *inputs, roles, weights = batch
        return cross_entropy(self(*inputs), roles, reduction="none") @ weights

    @torch.no_grad()
    def finished(self) -> Composed:
        """An ordinary model, whose first layer also standardises the measures."""
        layer = self.measure_layer
        layer.weight *= self.tensor(self._scale)
        layer.bias -= layer.weight @ self.tensor(self._mean)
        model = Composed(_NO_EDGES, self.settings)
        model.load_state_dict(self.state_dict())
        return model.eval()


def pretrain(parts: list[Examples], seed: int = 0) -> Composed:
    """A model with no graph of its own."""
    with seeded(seed, torch.device("cpu")):
        model = _Pretraining(_NO_EDGES, replace(SETTINGS, seed=seed))
    model.learn_from(Examples(*map(np.concatenate, zip(*parts, strict=True))))
    Stage("pretraining", model, SETTINGS.epochs, ProcessGroup()).run()
    return model.finished()


def _shared_tokens(data: Examples) -> np.ndarray:
    uses = np.unique(data.tokens[:, 1:].astype(np.int64) << 32 | data.origin[:, None, None])
    tokens, origins = np.unique(uses >> 32, return_counts=True)
    return tokens[(origins >= _LEAST_ORIGINS) & (tokens > 0)]
