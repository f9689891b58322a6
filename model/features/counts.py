"""A ``collections.Counter`` for arrays of keys."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from model.features.structure import Floats

Keys = NDArray[np.int64]


@dataclass(frozen=True)
class Counts:
    """Distinct keys in order, and a count for each."""

    keys: Keys = field(default_factory=lambda: np.zeros(0, np.int64))
    counts: Floats = field(default_factory=lambda: np.zeros(0, np.float32))

    def plus(self, keys: Keys) -> "Counts":
        """With one more for each of these keys."""
        new, counts = np.unique(keys, return_counts=True)
        if not len(self.keys):
            return Counts(new, counts.astype(np.float32))
        at = self.keys.searchsorted(new)
        old = self.keys.take(at, mode="clip") == new
        sums = self.counts.copy()
        sums[at[old]] += counts[old]
        at, new, counts = at[~old], new[~old], counts[~old]
        return Counts(np.insert(self.keys, at, new), np.insert(sums, at, counts))

    def of(self, keys: Keys) -> Floats:
        """The count of each key, or 1 if it has none: an edge always counts itself."""
        if not len(self.keys):
            return np.ones(len(keys), np.float32)
        at = self.keys.searchsorted(keys)
        counted = self.keys.take(at, mode="clip") == keys
        return np.where(counted, self.counts.take(at, mode="clip"), np.float32(1))
