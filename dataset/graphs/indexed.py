"""Any edge list as numbered pages, for ranking, export and the models."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dataset.common.errors import InputError
from dataset.graphs.numbering import Numbering
from dataset.roles import ROLES
from dataset.tables.edges import ENDS, EdgeFile

UNLABELLED = -1
MAX_ROLES = 2_000
_CHUNK_EDGES = 1 << 20

Numbers = NDArray[np.int32]


@dataclass(frozen=True)
class Graph:
    """An edge list as arrays of page numbers, with a row per input row, in order."""

    names: pa.LargeStringArray
    source: Numbers
    target: Numbers
    role: NDArray[np.int16]
    """An index into ``roles``, or ``UNLABELLED``."""
    roles: tuple[str, ...]
    text: pa.DictionaryArray | None = None
    """Each edge's anchor text, null where unknown, if it was asked for and the file has any."""

    def __len__(self) -> int:
        return len(self.source)

    def rows(self, rows: NDArray[np.intp] | NDArray[np.bool_]) -> Self:
        """Some of the edges, among the same pages."""
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        source, target, role = self.source[rows], self.target[rows], self.role[rows]
        text = None if self.text is None else self.text.take(rows)
        return replace(self, source=source, target=target, role=role, text=text)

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
    """The numbered pages of an edge list, with their names."""

    def __init__(self, known: pa.Array | None = None) -> None:
        self._numbering = Numbering()
        self.names = (
            pa.array([], pa.large_string()) if known is None else known.cast("large_string")
        )

    def add(self, names: pa.ChunkedArray) -> Numbers:
        """The number of each name. New ones are numbered in order of first sight."""
        # The known names go in with the first call: a single call needs no hashing.
        known = self.names[len(self._numbering) :]
        pieces = [known, *names.cast(pa.large_string()).chunks]
        numbers, new = self._numbering.add(pa.chunked_array(pieces))
        if len(new := new[len(known) :]):
            self.names = pa.concat_arrays([self.names, new])
        return numbers[len(known) :]

    def number(self, batches: list[pa.RecordBatch]) -> tuple[Numbers, Numbers]:
        """The numbers of these edges' sources and targets."""
        ends = [batch[end].cast(pa.large_string()) for batch in batches for end in ENDS]
        pieces = np.split(self.add(pa.chunked_array(ends)), np.cumsum([*map(len, ends)])[:-1])
        return np.concatenate(pieces[::2]), np.concatenate(pieces[1::2])


def chunks(batches: Iterable[pa.RecordBatch]) -> Iterable[list[pa.RecordBatch]]:
    """Group batches, since numbering is quicker the more names it gets at once."""
    chunk: list[pa.RecordBatch] = []
    size = 0
    for batch in batches:
        chunk.append(batch)
        if (size := size + len(batch)) >= _CHUNK_EDGES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def load_graph(file: EdgeFile, with_text: bool = False) -> Graph:
    """Read a whole edge list."""
    graph, columns = load_with_columns(file, ("text",) if with_text else ())
    return replace(graph, text=columns.get("text"))


def load_with_columns(file: EdgeFile, wanted: tuple[str, ...]) -> tuple[Graph, dict[str, pa.Array]]:
    """Read an edge list, and those of the wanted columns that it has: text as dictionaries."""
    names, ends = Names(), []
    pieces: dict[str, list[pa.Array]] = {}
    for chunk in chunks(file.scan((*ENDS, "role", *wanted))):
        ends.append(names.number(chunk))
        rest = pa.Table.from_batches(chunk).drop_columns(list(ENDS))
        for name, column in zip(rest.column_names, rest.columns, strict=True):
            compact = pc.dictionary_encode(column) if column.type == pa.string() else column
            pieces.setdefault(name, []).append(compact.combine_chunks())
        if len(pieces["role"][-1].dictionary) > MAX_ROLES:
            break  # and is refused below
    columns = {name: pa.chunked_array(arrays).combine_chunks() for name, arrays in pieces.items()}
    role = columns.pop("role")
    if len(role.dictionary) > MAX_ROLES:
        raise InputError(
            f"{file.path} has over {MAX_ROLES:,} different roles. If that column holds "
            "something else, say which is which with --columns."
        )
    seen = set(role.dictionary.to_pylist())
    roles = (*(name for name in ROLES if name in seen), *sorted(seen - {*ROLES}))
    source, target = map(np.concatenate, zip(*ends, strict=True))
    return Graph(names.names, source, target, role_codes(role, roles), roles), columns


def role_codes(column: pa.Array, roles: tuple[str, ...]) -> NDArray[np.int16]:
    """Each value's index in ``roles``, and ``UNLABELLED`` where it is null or not among them."""
    encoded = pc.dictionary_encode(column)
    codes = pc.index_in(encoded.dictionary, pa.array(roles, pa.string())).cast(pa.int16())
    return np.array(codes.take(encoded.indices).fill_null(UNLABELLED))
