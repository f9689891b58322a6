"""A model for pages never seen: it composes a page's vector from what is known of any page."""

import copy
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from dataset.common.errors import InputError
from dataset.graphs.indexed import UNLABELLED, Graph, Numbers
from dataset.roles import ROLES
from model import load_run, pretrained
from model.features.edges import EdgeFeatures
from model.features.known_roles import KnownRoles
from model.features.texts import has_text
from model.features.urls import are_urls
from model.features.words import BUCKETS, LAST_WORDS
from model.models import hiding, transfer
from model.models.base import Batch, LinkModel
from model.models.embedding import SparseEmbedding
from model.settings import Settings

MAX_ROLES = 200
SCRATCH = "scratch"
_DIM, _HIDDEN = 32, 128
_MOST_TOKENS, _MOST_FREE_VECTORS = 100_000, 500_000
# A vector for anything rarer could only learn its edges by heart.
_LEAST_TOKEN_PAGES, _LEAST_WORD_EDGES, _LEAST_FREE_DEGREE = 8, 16, 8
_BLOCK = 1 << 15  # edges whose features are worked out at once
_INITIAL_ACCUMULATOR = 10.0  # so that a vector moves only where many edges agree


class Composed(LinkModel):
    """A small network on vectors for an edge's two pages and its words, and on its measures.

    A page's vector is the sum of its URL's token vectors and, for a well-known target, a free
    vector. The embedding's rows are: one for nothing, the ``vocabulary``, the ``free_pages``.
    """

    name = "composed"
    embedding_rate, dense_rate = 0.03, 0.003
    favours_rare_roles = True
    compared_with = "transh"
    vocabulary: Tensor
    """The buckets of the tokens that have a vector, in order."""
    free_pages: Tensor

    def __init__(self, graph: Graph, settings: Settings) -> None:
        super().__init__(graph, settings)
        if len(graph.roles) > MAX_ROLES:
            raise InputError(f"The composed model takes up to {MAX_ROLES} roles. Try transh.")
        with_urls = not settings.structure_only
        self.features = EdgeFeatures(
            graph, with_urls=with_urls, with_text=self.reads_text(settings)
        )
        self.dim = settings.dim or _DIM
        url_tokens = self.features.urls.tokens if self.features.urls else np.zeros(0, np.int32)
        degrees = np.bincount(graph.source, minlength=len(graph.names))
        degrees += np.bincount(graph.target, minlength=len(graph.names))
        self.set_vocabulary(
            _common_tokens(url_tokens, _LEAST_TOKEN_PAGES),
            _commonest(degrees, _LEAST_FREE_DEGREE, _MOST_FREE_VECTORS),
        )
        # The first layer, in two parts. Its vectors: source, target, their product, and words.
        self.vector_layer = nn.Linear((3 + with_urls) * self.dim, _HIDDEN, bias=False)
        self.measure_layer = nn.Linear(self.features.width, _HIDDEN)
        self.network = nn.Sequential(
            nn.ReLU(inplace=True),
            nn.Linear(_HIDDEN, _HIDDEN // 2),
            nn.ReLU(inplace=True),
            nn.Linear(_HIDDEN // 2, len(graph.roles)),
        )

    @classmethod
    def title(cls, settings: Settings) -> str:
        return "composed, structure only" if settings.structure_only else "composed"

    @classmethod
    def inputs(cls, settings: Settings) -> str:
        if settings.structure_only:
            return "structure only"
        return "URLs and text" if settings.text else "URLs"

    @classmethod
    def reads_text(cls, settings: Settings) -> bool:
        return settings.text and not settings.structure_only

    @classmethod
    def candidates(cls, graph: Graph, settings: Settings) -> list[Settings]:
        if settings.structure_only or not are_urls(graph.names):
            return [replace(settings, structure_only=True, text=False, start=SCRATCH)]
        return [replace(settings, text=settings.text and has_text(graph.text))]

    def default_epochs(self) -> int:
        return int(np.clip(2e6 / np.count_nonzero(self.graph.role != UNLABELLED), 1, 30))

    # Weights

    def set_vocabulary(self, tokens: NDArray[np.integer], free_pages: NDArray[np.integer]) -> None:
        """Replace the embedding with one of zeros for these tokens and pages."""
        self.register_buffer("vocabulary", self.tensor(tokens.astype(np.int32)))
        self.register_buffer("free_pages", self.tensor(free_pages.astype(np.int32)))
        self.token_rows = np.zeros(BUCKETS, np.int32)
        self.token_rows[tokens] = 1 + np.arange(len(tokens))
        # The last entry stands for all the pages that the graph lacks.
        self._free_rows = np.zeros(len(self.graph.names) + 1, np.int32)
        self._free_rows[free_pages] = 1 + len(tokens) + np.arange(len(free_pages))
        weight = torch.zeros(1 + len(tokens) + len(free_pages), self.dim)
        self.embedding = SparseEmbedding(weight, _INITIAL_ACCUMULATOR).to(self.device)

    def load_state_dict(self, state_dict: Mapping[str, Any], *args: Any, **kwargs: Any) -> Any:
        """Take the vocabulary too, which need not be the one that the graph gives."""
        stored = state_dict["vocabulary"].cpu(), state_dict["free_pages"].cpu()
        if not all(map(torch.equal, stored, (self.vocabulary.cpu(), self.free_pages.cpu()))):
            self.set_vocabulary(*(own.numpy() for own in stored))
        return super().load_state_dict(state_dict, *args, **kwargs)

    def warm_start(self, train: Callable[[LinkModel, int], None]) -> None:
        """Add the links' common words to the vocabulary, and copy the weights of ``--start``."""
        if self.settings.structure_only:
            return
        start = self._starting_model()
        sample = self.graph.rows(np.arange(0, len(self.graph), len(self.graph) // _BLOCK + 1))
        counts = self.features.known.counts(sample.source, sample.target)
        words = self.features.describe(sample, counts).tokens
        tokens = [self.vocabulary.cpu().numpy(), _common_tokens(words, _LEAST_WORD_EDGES)]
        tokens += [start.vocabulary.numpy()] if start else []
        self.set_vocabulary(np.unique(np.concatenate(tokens)), self.free_pages.cpu().numpy())
        if start:
            transfer.copy_weights(start, self)

    def _starting_model(self) -> "Composed | None":
        name = self.settings.start
        if name == SCRATCH:
            return None
        model = load_run(pretrained.FOLDER if name == pretrained.NAME else name, "cpu").model
        if not isinstance(model, Composed) or model.settings.structure_only:
            raise InputError(
                f"--start takes a run of the composed model that reads URLs, and {name} is one of "
                f"{model.title(model.settings)}."
            )
        return model

    # Training

    def set_graph(self, graph: Graph) -> None:
        super().set_graph(graph)
        self.features.known = KnownRoles(graph)

    def batches(self, rng: np.random.Generator) -> Iterator[Batch]:
        order = rng.permutation(np.flatnonzero(self.graph.role != UNLABELLED))
        size = self.settings.batch or int(np.clip(len(order) / 80, 32, 2048))
        for block in np.array_split(order, len(order) // _BLOCK + 1):
            edges = self.graph.rows(block)
            columns = (*self._training_inputs(edges, rng), self.tensor(edges.role).long())
            steps = -(-len(block) // size)
            yield from zip(*(column.tensor_split(steps) for column in columns), strict=True)

    def forward(self, rows: Tensor, measures: Tensor, noise: Tensor) -> Tensor:
        """``rows`` has shape (n, bags, slots): the source's, the target's and the words'."""
        flat = rows.flatten(0, 1)
        vectors = self.embedding(flat, (flat > 0).float()).unflatten(0, rows.shape[:2]) + noise
        return self._logits(measures, *vectors.unbind(1))

    def _logits(self, measures: Tensor, source: Tensor, target: Tensor, *words: Tensor) -> Tensor:
        vectors = torch.cat([source, target, source * target, *words], dim=1)
        hidden = self.measure_layer(measures).addmm_(vectors, self.vector_layer.weight.T)
        logits: Tensor = self.network(hidden)
        return logits

    def _training_inputs(self, edges: Graph, rng: np.random.Generator) -> tuple[Tensor, ...]:
        hidden = hiding.draw(len(edges), rng)
        counts = self.features.known.counts(edges.source, edges.target)
        measures, tokens = self.features.describe(edges, hiding.thinned(counts, hidden, rng))
        bags = [self._page_rows(edges.source, free=False), self._page_rows(edges.target)]
        if self.features.urls:
            if text := self.features.columns.get("text"):
                measures[hidden.text, text] = tokens[hidden.text, LAST_WORDS:] = 0
            bags.append(self.token_rows.take(tokens))
        rows = hiding.dropped(hiding.stacked(bags), hidden, rng)
        noise = hiding.noise((len(edges), len(bags), self.dim), self.device)
        return self.tensor(rows), self.tensor(measures.T).T, noise

    # Prediction

    def fallback(self) -> Path | None:
        knows_our_roles = len({*ROLES} & {*self.graph.roles}) >= 2
        return pretrained.FOLDER if knows_our_roles and self.settings.start != SCRATCH else None

    def for_new_edges(self) -> Self:
        twin = copy.copy(self)
        twin.features = copy.copy(self.features)
        return twin

    def add_edges(self, edges: Graph) -> None:
        self.features.add_edges(edges)

    def scores(self, edges: Graph) -> Tensor:
        counts = self.features.known.counts(edges.source, edges.target)
        measures, tokens = self.features.describe(edges, counts)
        sources, source_of_edge = np.unique(edges.source, return_inverse=True)
        source = self._sum(self._page_rows(sources, free=False))
        vectors = [source.index_select(0, self.tensor(source_of_edge))]
        vectors.append(self.page_vectors(edges.target))
        if self.features.urls:
            vectors.append(self._sum(self.token_rows.take(tokens)))
        return self._logits(self.tensor(measures.T).T, *vectors)

    def page_vectors(self, pages: Numbers) -> Tensor:
        return self._sum(self._page_rows(pages))

    def _sum(self, rows: NDArray[np.int32]) -> Tensor:
        """Row 0 is never trained, and stays zero."""
        return nn.functional.embedding_bag(self.tensor(rows), self.embedding.weight, mode="sum")

    def _page_rows(self, pages: Numbers, *, free: bool = True) -> NDArray[np.int32]:
        """For each page, its free vector's row and then its tokens'.

        A source has no free vector: with its other edges' roles, that would give an edge's away.
        """
        own = self._free_rows.take(pages, mode="clip")[:, None] * np.int32(free)
        if not self.features.urls:
            return np.asarray(own)
        return np.hstack([own, self.token_rows.take(self.features.urls.tokens.take(pages, 0))])


def _common_tokens(tokens: NDArray[np.int32], least: int) -> NDArray[np.intp]:
    counts = np.zeros(BUCKETS, np.int32)
    np.add.at(counts, tokens.ravel(), np.int32(1))
    counts[0] = 0
    return _commonest(counts, least, _MOST_TOKENS)


def _commonest(counts: NDArray[np.integer], least: int, most: int) -> NDArray[np.intp]:
    common = np.flatnonzero(counts >= least)
    return np.sort(common[np.argsort(-counts[common], kind="stable")[:most]])
