"""All that the composed model reads of an edge."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dataset.graphs.indexed import Graph
from model.features import repeats, structure
from model.features.known_roles import VIEWS, KnownRoles, role_measures
from model.features.repeats import Groupings, Repeats
from model.features.structure import IN, OUT, Floats, Neighbours, pair_ends, pair_keys
from model.features.texts import SHAPE_MEASURES, describe_texts, has_text, identities
from model.features.urls import PAIR_MEASURES, Urls
from model.features.words import Hashes, Tokens, found_in, share_found

_CHUNK = 1 << 20
_ODD = np.int64(0x2545F4914F6CDD1D)


class Described(NamedTuple):
    """A row for each edge."""

    measures: Floats
    tokens: Tokens
    """The ``LAST_WORDS`` that the target's URL adds to the source's, then any of the text."""


class EdgeFeatures:
    """Knows the training graph, and any edges added since, whose roles it is never given.

    ``add_edges`` replaces attributes and changes none in place, so a shallow copy is independent.
    """

    def __init__(self, graph: Graph, *, with_urls: bool, with_text: bool) -> None:
        self.known = KnownRoles(graph)
        self.urls = Urls.of(graph.names.slice(0, 0)) if with_urls else None
        self.columns = _columns(len(graph.roles), with_urls, with_text)
        """Where each kind of measure stands."""
        self.width = max(span.stop for span in self.columns.values())
        self._neighbours, self._repeats = Neighbours(), Repeats()
        self._with_text, self._training_texts = with_text, np.zeros(0, np.int64)
        self._add_pairs(self.known.pairs, graph)
        self._training_texts = self._add_texts(graph)

    def add_edges(self, edges: Graph) -> None:
        """Count edges that are to be described. Those of the training graph count only once."""
        pairs = np.sort(pair_keys(edges.source, edges.target))
        self._add_pairs(pairs[_is_new(pairs, self.known.pairs)], edges)
        self._add_texts(edges)

    def describe(self, edges: Graph, counts: Floats) -> Described:
        """``counts`` comes from ``known.counts``; training hides some of it first."""
        # ``take`` would otherwise widen the page numbers each time.
        source, target = edges.source.astype(np.intp), edges.target.astype(np.intp)
        measures = [
            *self._neighbours.degree_measures(source, target, self._site_sources.take(source)),
            *self._neighbours.overlap_measures(source, target),
            *role_measures(counts),
        ]
        if not self.urls:
            return Described(_side_by_side(measures, self.width), np.zeros((len(edges), 0), "i4"))
        in_degree = self._neighbours.degrees[IN].take(target).astype(np.float32)
        measures += self.urls.pair_measures(source, target)
        measures += self._repeats.link_measures(self._groups, source, target, in_degree)
        tokens = self.urls.new_words(source, target)
        if self._with_text and has_text(edges.text):
            text = self._describe_text(edges, self.urls, in_degree)
            measures.append(text.measures)
            tokens = np.hstack([tokens, text.tokens])
        return Described(_side_by_side(measures, self.width), tokens)

    def _describe_text(self, edges: Graph, urls: Urls, in_degree: Floats) -> Described:
        """All zeros for an edge whose text is unknown."""
        assert edges.text is not None
        texts, known = describe_texts(edges.text), np.asarray(edges.text.is_valid())
        ends = edges.source, edges.target
        measures = [
            known,
            texts.shape,
            *(share_found(found_in(texts.words, urls.words[end]), texts.words) for end in ends),
            *self._repeats.text_measures(self._groups, *ends, in_degree, texts.identity),
        ]
        span = self.columns["text"]
        return Described(
            _side_by_side(measures, span.stop - span.start) * known[:, None],
            np.hstack([texts.phrases, texts.words]) * known[:, None],
        )

    def _add_pairs(self, pairs: NDArray[np.int64], edges: Graph) -> None:
        self._neighbours = self._neighbours.plus(pairs, len(edges.names))
        degrees = self._neighbours.degrees
        if not self.urls:
            self._site_sources = np.full(len(edges.names), np.count_nonzero(degrees[OUT]), "f4")
            return
        self.urls = Urls.of(edges.names, self.urls)
        self._groups = Groupings.of(self.urls, degrees[OUT], degrees[IN])
        self._site_sources = self._groups.host.sources
        for start in range(0, len(pairs), _CHUNK):
            ends = pair_ends(pairs[start : start + _CHUNK])
            self._repeats = self._repeats.plus_links(self._groups, *ends)

    def _add_texts(self, edges: Graph) -> NDArray[np.int64]:
        """Count each text once for each pair that has it. Returns the sorted keys of those."""
        if not (self._with_text and has_text(edges.text)):
            return self._training_texts
        texts = identities(edges.text)
        keys = _link_and_text_keys(edges, texts)
        order = keys.argsort()
        rows = order[_is_new(keys[order], self._training_texts)]
        for piece in np.array_split(rows, len(rows) // _CHUNK + 1):
            ends = edges.source[piece], edges.target[piece]
            self._repeats = self._repeats.plus_texts(self._groups, *ends, texts[piece])
        return keys[rows]


def _columns(roles: int, with_urls: bool, with_text: bool) -> dict[str, slice]:
    widths = {
        "degrees": structure.DEGREE_MEASURES,
        "overlaps": structure.OVERLAP_MEASURES,
        "roles": 2 * VIEWS * roles,
    }
    if with_urls:
        widths |= {"urls": PAIR_MEASURES, "repeats": repeats.LINK_MEASURES}
    if with_text:
        widths["text"] = 3 + SHAPE_MEASURES + repeats.TEXT_MEASURES
    ends = accumulate(widths.values())
    return {name: slice(end - widths[name], end) for name, end in zip(widths, ends, strict=True)}


def _side_by_side(measures: list[NDArray[np.generic]], width: int) -> Floats:
    """Columns and blocks of columns as one array, padded with zeros and stored column by column."""
    table, filled = np.empty((width, len(measures[0])), np.float32), 0
    for measure in measures:
        rows = np.atleast_2d(measure.T)
        table[filled : filled + len(rows)] = rows
        filled += len(rows)
    table[filled:] = 0
    return table.T


def _link_and_text_keys(edges: Graph, texts: Hashes) -> NDArray[np.int64]:
    return np.asarray(pair_keys(edges.source, edges.target) * _ODD + texts)


def _is_new(keys: NDArray[np.int64], old: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Which of some sorted keys differ from the one before, and from all the sorted ``old``."""
    new = np.ones(len(keys), dtype=bool)
    new[1:] = keys[1:] != keys[:-1]
    if len(old):
        new &= old.take(old.searchsorted(keys), mode="clip") != keys
    return new
