"""The paper's corruption: another target or source with chance α/2 each, else another role."""

import numpy as np
from numpy.typing import NDArray

from dataset.common.errors import InputError
from dataset.graphs.indexed import Graph

Longs = NDArray[np.int64]

_DRAWS = 24
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Corruption:
    def __init__(self, triples: Graph, alpha: float, side: str) -> None:
        self._nodes, self._roles = len(triples.names), len(triples.roles)
        if self._nodes**2 * self._roles >= 1 << 63:
            raise InputError("The graph has too many pages for this many roles.")
        self._triples = np.column_stack([triples.source, triples.target, triples.role])
        self._pages = np.flatnonzero(np.bincount(self._triples[:, :2].ravel()))
        self._alpha = alpha
        self._source_share = _bern(triples) if side == "bern" else np.full(self._roles, 0.5)
        self._keys = np.sort(self._key(self._triples))
        # A bit per hashed key spares nearly every negative a search through all the keys.
        self._shift = np.uint64(64 - min((16 * len(triples)).bit_length(), 27))
        self._maybe = np.zeros(1 << (64 - int(self._shift)), dtype=bool)
        self._maybe[self._slot(self._keys)] = True

    def pairs(self, rows: NDArray[np.intp], rng: np.random.Generator) -> tuple[Longs, Longs]:
        """Pair each triple with a negative: ends of shape (n, 2, 2) and roles of shape (n, 2).

        A negative that is a training triple is drawn again. A triple with no negative of its kind
        in a bounded number of draws sits this epoch out, so that a dense graph cannot hang us.
        """
        true = self._triples.take(rows, axis=0)
        draw = rng.random(len(rows), np.float32)
        # The column to replace: 0 the source, 1 the target, 2 the role.
        column = (draw >= self._alpha * self._source_share[true[:, 2]]).astype(np.int8)
        column += draw >= self._alpha
        false = self._corrupt(true, column, rng)
        pending = np.flatnonzero(self._known(false))
        for _ in range(_DRAWS):
            if not len(pending):
                break
            false[pending] = self._corrupt(true[pending], column[pending], rng)
            pending = pending[self._known(false[pending])]
        if len(pending):
            true, false = np.delete(true, pending, 0), np.delete(false, pending, 0)
        ends, roles = np.empty((len(true), 2, 2), np.int64), np.empty((len(true), 2), np.int64)
        for side, triples in enumerate((true, false)):
            ends[:, side, 0], ends[:, side, 1], roles[:, side] = triples.T
        return ends, roles

    def _corrupt(
        self, true: NDArray[np.int32], column: NDArray[np.int8], rng: np.random.Generator
    ) -> NDArray[np.int32]:
        pages = self._pages[rng.integers(len(self._pages), size=len(true))]
        roles = true[:, 2] + rng.integers(1, max(self._roles, 2), len(true), np.int32)
        false = true.copy()
        false.ravel()[np.arange(0, true.size, 3) + column] = np.where(
            column == 2, roles % self._roles, pages
        )
        return false

    def _known(self, triples: NDArray[np.int32]) -> NDArray[np.bool_]:
        keys = self._key(triples)
        known = self._maybe[self._slot(keys)]
        suspects = keys[known]
        known[known] = self._keys.take(self._keys.searchsorted(suspects), mode="clip") == suspects
        return known

    def _key(self, triples: NDArray[np.int32]) -> Longs:
        source, target, role = triples.T
        keys: Longs = (source.astype(np.int64) * self._nodes + target) * self._roles + role
        return keys

    def _slot(self, keys: Longs) -> Longs:
        return (keys.view(np.uint64) * _MIX >> self._shift).view(np.int64)


def _bern(triples: Graph) -> NDArray[np.float64]:
    """The chance of corrupting the source: tph / (tph + hpt), which is targets / all ends."""
    roles = len(triples.roles)
    sources, targets = (
        np.bincount(np.unique(end.astype(np.int64) * roles + triples.role) % roles, minlength=roles)
        for end in (triples.source, triples.target)
    )
    return np.asarray(targets / np.maximum(sources + targets, 1))
