"""Any edge list as numbered pages, for ranking, export and the models."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dataset.common.errors import InputError
from dataset.roles import ROLES
from dataset.tables.edges import ENDS, EdgeFile

UNLABELLED = -1
MAX_ROLES = 2_000
_CHUNK_EDGES = 1 << 20

Numbers = NDArray[np.int32]


@dataclass(frozen=True)
class Graph:
    """A row per input row, in order."""

    names: pa.LargeStringArray
    source: Numbers
    target: Numbers
    role: NDArray[np.int16]
    """An index into ``roles``, or ``UNLABELLED``."""
    roles: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.source)

    def rows(self, rows: NDArray[np.intp] | NDArray[np.bool_]) -> Self:
        return replace(
            self, source=self.source[rows], target=self.target[rows], role=self.role[rows]
        )

    def distinct_rows(self) -> NDArray[np.intp]:
        """The first row of each distinct source, target and role."""
        pairs = self.source.astype(np.int64) * len(self.names) + self.target
        if len(self.names) ** 2 * (len(self.roles) + 1) >= 1 << 63:
            pairs = np.unique(pairs, return_inverse=True)[1]
        keys = pairs * (len(self.roles) + 1) + self.role
        ordered = np.sort(keys)
        if (ordered[1:] != ordered[:-1]).all():
            return np.arange(len(self))
        return np.sort(np.unique(keys, return_index=True)[1])


class Names:
    """Numbers names in order of first sight."""

    def __init__(self, known: pa.Array | None = None) -> None:
        self.names = pa.array([], pa.large_string()) if known is None else known

    def number(self, batches: list[pa.RecordBatch]) -> tuple[Numbers, Numbers]:
        """The numbers of these edges' sources and targets. Costs a pass over the known names."""
        ends = [batch[end].cast(pa.large_string()) for batch in batches for end in ENDS]
        known = len(self.names)
        encoded = pc.dictionary_encode(pa.chunked_array([self.names, *ends]))
        self.names = encoded.chunk(0).dictionary
        numbers = [chunk.indices.to_numpy() for chunk in encoded.chunks if len(chunk)][
            bool(known) :
        ]
        return np.concatenate(numbers[::2]), np.concatenate(numbers[1::2])


def chunks(batches: Iterable[pa.RecordBatch]) -> Iterable[list[pa.RecordBatch]]:
    """Group batches, so that numbering them is worth its pass over the known names."""
    chunk: list[pa.RecordBatch] = []
    for batch in batches:
        chunk.append(batch)
        if sum(map(len, chunk)) >= _CHUNK_EDGES:
            yield chunk
            chunk = []
    if chunk:
        yield chunk


def load_graph(file: EdgeFile) -> Graph:
    names, seen = Names(), dict[str, int]()
    ends, codes = [], []
    for chunk in chunks(file.scan()):
        ends.append(names.number(chunk))
        roles = pc.dictionary_encode(pa.concat_arrays([batch["role"] for batch in chunk]))
        own = [seen.setdefault(role, len(seen)) for role in roles.dictionary.to_pylist()]
        if len(seen) > MAX_ROLES:
            raise InputError(
                f"{file.path} has over {MAX_ROLES:,} different roles. If that column holds "
                "something else, say which is which with --columns."
            )
        codes.append(np.array([*own, UNLABELLED], np.int16)[roles.indices.fill_null(-1).to_numpy()])
    ordered = [role for role in ROLES if role in seen] + sorted(seen.keys() - {*ROLES})
    recode = np.array([*map(ordered.index, seen), UNLABELLED], np.int16)
    source, target = map(np.concatenate, zip(*ends, strict=True))
    return Graph(names.names, source, target, recode[np.concatenate(codes)], tuple(ordered))
