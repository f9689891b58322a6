"""Number a crawl's pages without holding their URLs, which may not fit in memory."""

import duckdb
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

NODES = pa.schema(
    [("url", pa.string()), ("site", pa.string()), ("fetched", pa.bool_()), ("status", pa.int16())]
)


class Numbering:
    """Numbers URLs in order of first sight, and remembers 12 bytes of each: a hash and a number."""

    def __init__(self) -> None:
        self._hashes = np.empty(0, np.uint64)
        self._numbers = np.empty(0, np.int32)
        self._engine = duckdb.connect(config={"threads": 1})

    def __len__(self) -> int:
        return len(self._numbers)

    def add(self, urls: pa.Array) -> tuple[NDArray[np.int32], pa.Array]:
        """Return each URL's number, and the URLs that were new, in the order of their numbers."""
        relation = self._engine.from_arrow(pa.table({"url": urls})).project("hash(url) AS hash")
        hashes, first, inverse = np.unique(
            np.asarray(relation.fetchnumpy()["hash"], np.uint64), True, True
        )
        at = np.searchsorted(self._hashes, hashes)
        known = at < len(self)
        known[known] = self._hashes[at[known]] == hashes[known]
        numbers = np.empty(len(hashes), np.int32)
        numbers[known] = self._numbers[at[known]]
        new = np.flatnonzero(~known)
        by_sight = new[np.argsort(first[new])]
        numbers[by_sight] = np.arange(len(self), len(self) + len(new))
        self._hashes = np.insert(self._hashes, at[new], hashes[new])
        self._numbers = np.insert(self._numbers, at[new], numbers[new])
        return numbers[inverse], urls.take(first[by_sight])
