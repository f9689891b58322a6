"""A graph as arrays of numbers, which is all that sampling and balancing need."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from dataset.graphs.indexed import Numbers

EdgeRows = NDArray[np.intp]
"""Row numbers of the full graph."""


@dataclass(frozen=True)
class Topology:
    """Edges are sorted by source and then role. The pages that were fetched are numbered first."""

    source: Numbers
    target: Numbers
    role: NDArray[np.int8]
    nodes: int
    site: Numbers
    """The site of each fetched page."""

    @property
    def fetched(self) -> int:
        """How many pages were fetched."""
        return len(self.site)

    @cached_property
    def starts(self) -> EdgeRows:
        """Where each fetched page's edges start; they end where the next page's start."""
        return np.searchsorted(self.source, np.arange(self.fetched + 1, dtype=np.int32))

    def out_edges(self, page: int) -> EdgeRows:
        """The edges from a fetched page."""
        return np.arange(self.starts[page], self.starts[page + 1])


def adjacency(source: Numbers, target: Numbers, nodes: int) -> csr_array:
    """A matrix that is true where an edge leads from the row to the column."""
    return csr_array((np.ones(len(source), dtype=bool), (source, target)), shape=(nodes, nodes))


def weak_components(source: Numbers, target: Numbers, nodes: int) -> Numbers:
    """Each node's component. Edges are taken in slices, as SciPy needs 30 bytes for each."""
    component = np.arange(nodes, dtype=np.int32)
    for start in range(0, len(source), step := 1 << 23):
        ends = component[source[start : start + step]], component[target[start : start + step]]
        nodes, merged = connected_components(adjacency(*ends, nodes), directed=False)
        component = merged[component]
    return component
