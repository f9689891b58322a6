"""A page's place in the graph, in a fixed number of bytes however many edges it has."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from dataset.graphs.indexed import UNLABELLED, Graph, Numbers

_WORDS = 8  # of 64 bits, in the sketch of a page's neighbours on one side
_BITS = 64 * _WORDS
NEIGHBOUR_MEASURES = 18
VIEWS = 6
_POPULARITY_STEPS = (1, 3, 12)  # other labelled links into a target
_POPULARITIES = len(_POPULARITY_STEPS) + 1

Floats = NDArray[np.float32]


def pair_keys(source: Numbers, target: Numbers) -> NDArray[np.int64]:
    return source.astype(np.int64) << 32 | target


@dataclass(frozen=True)
class Neighbours:
    """Degrees, and a Bloom filter of each page's out-links and in-links. No role comes into it."""

    _degrees: NDArray[np.int32] = field(default_factory=lambda: np.zeros((2, 0), np.int32))
    _sketches: NDArray[np.uint64] = field(default_factory=lambda: np.zeros((2, 0, _WORDS), "u8"))

    def plus(self, pairs: NDArray[np.int64], pages: int) -> "Neighbours":
        """With distinct new pairs added, among this many pages."""
        more = pages - self._degrees.shape[1]
        degrees = np.pad(self._degrees, ((0, 0), (0, more)))
        sketches = np.pad(self._sketches, ((0, 0), (0, more), (0, 0)))
        for piece in np.array_split(pairs, len(pairs) // (1 << 20) + 1):
            ends = piece >> 32, piece & 0xFFFFFFFF
            for side in (0, 1):
                degrees[side] += np.bincount(ends[side], minlength=pages).astype(np.int32)
                word, bit = _place(ends[1 - side])
                np.bitwise_or.at(sketches[side].ravel(), ends[side] * _WORDS + word, bit)
        return Neighbours(degrees, sketches)

    def sources(self) -> NDArray[np.bool_]:
        linking: NDArray[np.bool_] = self._degrees[0] > 0
        return linking

    def measures(
        self, source: Numbers, target: Numbers, peers: Floats
    ) -> list[NDArray[np.generic]]:
        """``peers`` is how many pages could have linked to each target as this source did."""
        degrees = [
            self._degrees[side, end].astype(np.float32)
            for end in (source, target)
            for side in (0, 1)
        ]
        sketches = [
            self._sketches[side].take(end, 0) for end in (source, target) for side in (0, 1)
        ]
        source_out, source_in, target_out, target_in = range(4)
        rows = np.arange(len(source))
        (word, bit), (other_word, other_bit) = _place(source), _place(target)
        mutual = (sketches[target_out][rows, word] & bit > 0) & (
            sketches[source_in][rows, other_word] & other_bit > 0
        )
        columns = [np.log1p(degree) / 3 for degree in degrees]
        reach = np.minimum(degrees[target_in] / peers, 1)
        columns += [
            mutual,
            degrees[target_out] == 0,
            degrees[target_in] == 1,
            reach,
            np.sqrt(reach),
        ]
        columns.append(np.log1p(peers) / 5)
        filled = [_count(sketch) for sketch in sketches]
        for ours in (source_out, source_in):
            for theirs in (target_out, target_in):
                by_chance = filled[ours] * filled[theirs] / _BITS
                shared = _count(sketches[ours] & sketches[theirs]) - by_chance
                columns += [shared / (filled[side] - by_chance + 2) for side in (ours, theirs)]
        return [np.column_stack(columns)]


def _place(pages: NDArray[np.integer]) -> tuple[NDArray[np.intp], NDArray[np.uint64]]:
    bits = pages.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(55)
    return (bits >> np.uint64(6)).astype(np.intp), np.uint64(1) << (bits & np.uint64(63))


def _count(sketches: NDArray[np.uint64]) -> Floats:
    return np.bitwise_count(sketches).astype(np.float32) @ np.ones(_WORDS, np.float32)


def _alike(source: Numbers, other_links: NDArray[np.integer]) -> NDArray[np.int64]:
    return source.astype(np.int64) * _POPULARITIES + np.digitize(other_links, _POPULARITY_STEPS)


class KnownRoles:
    """The roles of the edges round an edge. Its own role is always left out."""

    def __init__(self, graph: Graph) -> None:
        keys = pair_keys(graph.source, graph.target)
        order = np.lexsort([graph.role == UNLABELLED, keys])
        order = order[np.diff(keys[order], prepend=-1) != 0]
        self.pairs, self._role = keys[order], graph.role[order]
        self._roles, self._unknown = len(graph.roles), len(graph.names)
        known = graph.rows(order[self._role != UNLABELLED])
        pages = self._unknown + 1
        self._leaving = self._tally(known.source, known.role, pages)
        self._entering = self._tally(known.target, known.role, pages)
        self._inward = np.bincount(known.target, minlength=pages)
        group = _alike(known.source, self._inward[known.target] - 1)
        self._leaving_alike = self._tally(group, known.role, pages * _POPULARITIES)

    def _tally(self, groups: NDArray[np.integer], roles: NDArray[np.int16], size: int) -> Floats:
        counts = np.zeros(size * self._roles, np.float32)
        np.add.at(counts, groups.astype(np.int64) * self._roles + roles, np.float32(1))
        return counts.reshape(size, self._roles)

    def holds(self, pairs: NDArray[np.int64]) -> NDArray[np.bool_]:
        held: NDArray[np.bool_] = (
            self.pairs.take(self.pairs.searchsorted(pairs), mode="clip") == pairs
        )
        return held

    def counts(self, source: Numbers, target: Numbers) -> Floats:
        """Counts by role, of shape (n, ``VIEWS``, roles).

        The views: out of the source, out of it to pages about as popular as the target, into the
        target, into the source, out of the target, and the edge back.
        """
        own, back = self._one_hot(source, target), self._one_hot(target, source)
        loop = (source == target)[:, None]
        source, target = source.clip(max=self._unknown), target.clip(max=self._unknown)
        alike = _alike(source, self._inward[target] - own.any(axis=1))
        views = [
            self._leaving.take(source, 0) - own,
            self._leaving_alike.take(alike, 0) - own,
            self._entering.take(target, 0) - own,
            self._entering.take(source, 0) - own * loop,
            self._leaving.take(target, 0) - own * loop,
            back * ~loop,
        ]
        return np.stack(views, axis=1)

    def _one_hot(self, source: Numbers, target: Numbers) -> Floats:
        pairs = pair_keys(source, target)
        order = pairs.argsort()  # a search in order stays in the cache
        at = np.empty(len(pairs), np.intp)
        at[order] = self.pairs.searchsorted(pairs[order]).clip(max=len(self.pairs) - 1)
        role = np.where(self.pairs[at] == pairs, self._role[at], UNLABELLED)
        return np.asarray(role[:, None] == np.arange(self._roles), np.float32)
