"""The known roles of the edges round an edge."""

import numpy as np
from numpy.typing import NDArray

from dataset.graphs.indexed import UNLABELLED, Graph
from model.features.structure import Floats, Pages, pair_keys

VIEWS = 6
SOURCE_VIEWS = 2
"""The first views count the source's own links."""

_POPULARITY_STEPS = (1, 3, 12)  # other labelled links into a target
_POPULARITIES = len(_POPULARITY_STEPS) + 1


class KnownRoles:
    """Counts a training graph's roles by page. An edge's own role is always left out."""

    def __init__(self, graph: Graph) -> None:
        keys = pair_keys(graph.source, graph.target)
        order = np.lexsort([graph.role == UNLABELLED, keys])
        order = order[np.diff(keys[order], prepend=-1) != 0]
        self.pairs = keys[order]
        """The graph's distinct pairs, in order."""
        self._role = graph.role[order]
        self._roles, self._unseen = len(graph.roles), len(graph.names)
        known = order[self._role != UNLABELLED]
        source, target, role = graph.source[known], graph.target[known], graph.role[known]
        pages = self._unseen + 1
        self._leaving = self._tally(source, role, pages)
        self._entering = self._tally(target, role, pages)
        self._in_degree = np.bincount(target, minlength=pages)
        self._is_source = np.bincount(source, minlength=pages) > 0
        group = _by_popularity(source, self._in_degree[target] - 1)
        self._leaving_alike = self._tally(group, role, pages * _POPULARITIES)

    def counts(self, source: Pages, target: Pages) -> Floats:
        """Counts of shape (``VIEWS``, roles, n).

        The views: out of the source, out of it to pages about as popular as the target, into the
        target, into the source, out of the target, and the edge back.
        """
        loop = source == target
        source, target = source.clip(max=self._unseen), target.clip(max=self._unseen)
        own, back = self._one_hot(source, target), self._one_hot(target, source)
        alike = _by_popularity(source, self._in_degree.take(target) - own.any(axis=0))
        views = [
            self._leaving.take(source, 1) - own,
            self._leaving_alike.take(alike, 1) - own,
            self._entering.take(target, 1) - own,
            self._entering.take(source, 1) - own * loop,
            self._leaving.take(target, 1) - own * loop,
            back * ~loop,
        ]
        return np.stack(views, dtype=np.float32)

    def _tally(self, groups: NDArray[np.integer], roles: NDArray[np.int16], size: int) -> Floats:
        counts = np.zeros(self._roles * size, np.float32)
        np.add.at(counts, roles.astype(np.int64) * size + groups, np.float32(1))
        return counts.reshape(self._roles, size)

    def _one_hot(self, source: Pages, target: Pages) -> NDArray[np.bool_]:
        """The known role of each edge, of shape (roles, n)."""
        rows = np.flatnonzero(self._is_source.take(source))
        pairs = pair_keys(source[rows], target[rows])
        order = pairs.argsort()  # a search in order stays in the cache
        rows, pairs = rows[order], pairs[order]
        at = self.pairs.searchsorted(pairs).clip(max=len(self.pairs) - 1)
        role = np.full(len(source), UNLABELLED, np.int16)
        role[rows] = np.where(self.pairs[at] == pairs, self._role[at], UNLABELLED)
        return np.asarray(role == np.arange(self._roles, dtype=np.int16)[:, None])


def role_measures(counts: Floats) -> list[Floats]:
    """``KnownRoles.counts`` as shares and as logarithms, each of shape (n, ``VIEWS`` × roles)."""
    shares = counts / (counts.sum(axis=1, keepdims=True) + 0.5)
    logarithms = np.asarray(np.log(counts + 1) / 2, np.float32)
    return [each.reshape(-1, counts.shape[2]).T for each in (shares, logarithms)]


def _by_popularity(source: Pages, other_links: NDArray[np.integer]) -> NDArray[np.int64]:
    popularity = sum(other_links >= step for step in _POPULARITY_STEPS)
    return np.asarray(source.astype(np.int64) * _POPULARITIES + popularity)
