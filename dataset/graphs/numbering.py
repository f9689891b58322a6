"""Number strings in order of first sight, without keeping them: they may not fit in memory."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

if TYPE_CHECKING:
    import duckdb


class Numbering:
    """Remembers 12 bytes of each distinct string: a hash and its number."""

    def __init__(self) -> None:
        self._hashes = np.empty(0, np.uint64)
        self._numbers = np.empty(0, np.int32)
        self._first = pa.array([], pa.string())  # hashed only if there is a second call

    def __len__(self) -> int:
        return len(self._numbers) + len(self._first)

    def add(self, strings: pa.Array | pa.ChunkedArray) -> tuple[NDArray[np.int32], pa.Array]:
        """Return each string's number, and the new strings in the order of their numbers."""
        encoded = pc.dictionary_encode(strings)
        if isinstance(encoded, pa.ChunkedArray):
            encoded = encoded.combine_chunks()
        distinct, indices = encoded.dictionary, encoded.indices.to_numpy()
        if not len(self):
            self._first = distinct
            return indices.copy(), distinct
        if len(first := self._first):
            self._first = pa.array([], pa.string())
            self._number_distinct(first)
        known = len(self)
        numbers = self._number_distinct(distinct)
        return numbers[indices], distinct.filter(numbers >= known)

    def _number_distinct(self, strings: pa.Array) -> NDArray[np.int32]:
        hashes = self._hash(strings)
        order = np.argsort(hashes)  # sorted searches are several times quicker
        at = np.empty_like(order)
        at[order] = np.searchsorted(self._hashes, hashes[order])
        known = at < len(self)
        known[known] = self._hashes[at[known]] == hashes[known]

        numbers = np.empty(len(hashes), np.int32)
        numbers[known] = self._numbers[at[known]]
        numbers[~known] = len(self) + np.arange(np.count_nonzero(~known))
        new = order[~known[order]]
        self._hashes = np.insert(self._hashes, at[new], hashes[new])
        self._numbers = np.insert(self._numbers, at[new], numbers[new])
        return numbers

    def _hash(self, strings: pa.Array) -> NDArray[np.uint64]:
        """64 bits of MD5. DuckDB's ``hash`` gives one value to URLs that differ in two letters."""
        rows = self._engine.from_arrow(pa.table({"text": strings}))
        hashes = rows.project("md5_number_lower(text) AS hash").fetchnumpy()["hash"]
        return np.asarray(hashes, np.uint64)

    @cached_property
    def _engine(self) -> "duckdb.DuckDBPyConnection":
        import duckdb  # slow to import, and needless for an edge list of one chunk

        return duckdb.connect(config={"threads": 1})
