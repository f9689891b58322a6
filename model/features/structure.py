"""A page's place in the graph, in a fixed number of bytes however many edges it has."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

DEGREE_MEASURES, OVERLAP_MEASURES = 10, 8
OUT, IN = 0, 1

_WORDS = 8  # of 64 bits, in the Bloom filter of a page's neighbours on one side
_BITS = 64 * _WORDS
_CHUNK = 1 << 20

Floats = NDArray[np.float32]
Pages = NDArray[np.integer]
_Filters = NDArray[np.uint64]


def pair_keys(high: NDArray[np.integer], low: NDArray[np.integer]) -> NDArray[np.int64]:
    """One number for two of 32 bits, such as a source and a target."""
    return high.astype(np.int64) << 32 | low


def pair_ends(pairs: NDArray[np.int64]) -> tuple[Pages, Pages]:
    """The sources and the targets of ``pair_keys``."""
    return (pairs >> 32).astype(np.int32), pairs.astype(np.int32)


@dataclass(frozen=True)
class Neighbours:
    """Each page's degrees, and Bloom filters of its neighbours, indexed by ``OUT`` or ``IN``."""

    degrees: NDArray[np.int32] = field(default_factory=lambda: np.zeros((2, 0), np.int32))
    _filters: _Filters = field(default_factory=lambda: np.zeros((2, 0, _WORDS), np.uint64))

    def plus(self, pairs: NDArray[np.int64], pages: int) -> "Neighbours":
        """With distinct new pairs added, among this many pages."""
        more = pages - self.degrees.shape[1]
        degrees = np.pad(self.degrees, ((0, 0), (0, more)))
        filters = np.pad(self._filters, ((0, 0), (0, more), (0, 0)))
        for start in range(0, len(pairs), _CHUNK):
            source, target = pair_ends(pairs[start : start + _CHUNK])
            for side, page, neighbour in ((OUT, source, target), (IN, target, source)):
                degrees[side] += np.bincount(page, minlength=pages).astype(np.int32)
                word, bit = _place(neighbour)
                np.bitwise_or.at(filters[side].ravel(), page.astype(np.intp) * _WORDS + word, bit)
        return Neighbours(degrees, filters)

    def degree_measures(
        self, source: Pages, target: Pages, site_sources: Floats
    ) -> list[NDArray[np.generic]]:
        """``site_sources`` is how many pages of each source's site have links."""
        source_out, source_in = self.degrees.take(source, 1).astype(np.float32)
        target_out, target_in = self.degrees.take(target, 1).astype(np.float32)
        mutual = self._may_hold(OUT, target, source) & self._may_hold(IN, source, target)
        reach = np.minimum(target_in / site_sources, 1)
        return [
            *(np.log(degree + 1) / 3 for degree in (source_out, source_in, target_out, target_in)),
            mutual,
            target_out == 0,
            target_in == 1,
            reach,
            np.sqrt(reach),
            np.log(site_sources + 1) / 5,
        ]

    def overlap_measures(self, source: Pages, target: Pages) -> list[Floats]:
        """What share of each end's neighbours the other end has too, beyond chance."""
        of_source, of_target = (
            [(own, _count_bits(own)) for own in self._filters.take(end, 1)]
            for end in (source, target)
        )
        measures = []
        for ours, our_bits in of_source:
            for theirs, their_bits in of_target:
                by_chance = our_bits * their_bits / _BITS
                shared = _count_bits(ours & theirs) - by_chance
                measures += [shared / (bits - by_chance + 2) for bits in (our_bits, their_bits)]
        return measures

    def _may_hold(self, side: int, page: Pages, neighbour: Pages) -> NDArray[np.bool_]:
        word, bit = _place(neighbour)
        return np.asarray(self._filters[side].take(page.astype(np.intp) * _WORDS + word) & bit > 0)


def _place(pages: Pages) -> tuple[NDArray[np.intp], NDArray[np.uint64]]:
    """The word and the bit that stand for each page in a filter, by Fibonacci hashing."""
    place = pages.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(55)
    return (place >> np.uint64(6)).astype(np.intp), np.uint64(1) << (place & np.uint64(63))


def _count_bits(filters: _Filters) -> Floats:
    return np.bitwise_count(filters).astype(np.float32) @ np.ones(_WORDS, np.float32)
