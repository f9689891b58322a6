"""Click depth: the fewest clicks from a starting page."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

_NO_CLICK = 1e-9  # not 0, which a sparse matrix drops


def click_depths(size: int, starts: Sequence[int], clicks: pa.Table, moves: pa.Table) -> pa.Array:
    """The depth of each of ``size`` numbered pages, or null where no path leads.

    ``clicks`` and ``moves`` have a ``source`` and a ``target``. A move, such as a redirect or a
    frame, costs no click.
    """
    costs = _matrix(size, [clicks, moves]).astype(float)
    if len(moves):
        costs[moves["source"].to_numpy(), moves["target"].to_numpy()] = _NO_CLICK
    distances = dijkstra(costs, indices=starts, min_only=True)
    unreached = np.isinf(distances)
    return pa.array(np.where(unreached, 0, distances).round().astype(np.int32), mask=unreached)


def _matrix(size: int, tables: list[pa.Table]) -> csr_array:
    edges = pa.concat_tables(tables)
    ends = (edges["source"].to_numpy(), edges["target"].to_numpy())
    return csr_array((np.ones(len(edges), bool), ends), (size, size))
