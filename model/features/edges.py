"""All the measures of an edge that the composed model reads."""

import numpy as np
import pyarrow as pa

from dataset.graphs.indexed import Graph, Numbers
from model.features.structure import (
    NEIGHBOUR_MEASURES,
    VIEWS,
    Floats,
    KnownRoles,
    Neighbours,
    pair_keys,
)
from model.features.urls import PAIR_MEASURES, Urls


class EdgeFeatures:
    """Knows the training graph, and any edges surveyed since, whose roles it is never given."""

    def __init__(self, graph: Graph, with_urls: bool) -> None:
        self.known = KnownRoles(graph)
        self.urls = Urls.of(graph.names) if with_urls else None
        self.width = NEIGHBOUR_MEASURES + 2 * VIEWS * len(graph.roles) + PAIR_MEASURES * with_urls
        self._neighbours = Neighbours().plus(self.known.pairs, len(graph.names))
        self._peers: Floats | None = None

    def survey(self, source: Numbers, target: Numbers, names: pa.Array) -> None:
        pairs = np.sort(pair_keys(source, target))
        new = (np.diff(pairs, prepend=-1) != 0) & ~self.known.holds(pairs)
        self._neighbours = self._neighbours.plus(pairs[new], len(names))
        self.urls = self.urls and Urls.of(names, self.urls)
        self._peers = None

    def measures(self, source: Numbers, target: Numbers, counts: Floats) -> Floats:
        """``counts`` comes from ``known.counts``; training hides some of it first."""
        totals = counts @ np.ones((counts.shape[2], 1), np.float32)
        columns = self._neighbours.measures(source, target, self._peers_of(source))
        columns += [
            part.reshape(len(source), -1)
            for part in (counts / (totals + 0.5), np.log1p(counts) / 2)
        ]
        if self.urls:
            columns += self.urls.pair_measures(source, target)
        return np.concatenate(columns, axis=1, dtype=np.float32)

    def _peers_of(self, source: Numbers) -> Floats:
        """How many pages with links share each source's host: a menu is on all of them."""
        if self._peers is None:
            linking = self._neighbours.sources()
            hosts = self.urls.parts[:, 0] if self.urls else np.zeros(len(linking))
            host = np.unique(hosts, return_inverse=True)[1]
            self._peers = np.bincount(host, linking).astype(np.float32)[host]
        return self._peers[source]
