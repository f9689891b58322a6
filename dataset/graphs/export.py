"""Edges as a table or a networkx graph."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from dataset.tables.edges import EDGES, EdgeFile, read_edges
from dataset.tables.writing import table_writer

if TYPE_CHECKING:
    import networkx as nx


def to_networkx(edges: str | Path | pa.Table) -> "nx.DiGraph[str]":
    """Return an edge list as a ``DiGraph``, or a ``MultiDiGraph`` if it repeats a pair."""
    import networkx as nx  # slow to import, and needless for the command

    table = edges if isinstance(edges, pa.Table) else read_edges(edges)
    pairs = len(table.group_by(["source", "target"]).aggregate([]))
    graph = nx.DiGraph() if pairs == len(table) else nx.MultiDiGraph()
    filled = [name for name in table.column_names if table[name].null_count < max(len(table), 1)]
    columns = {name: _shared(table[name]) for name in filled}
    ends = columns.pop("source"), columns.pop("target")
    graph.add_edges_from(
        (source, target, {k: v for k, v in zip(columns, values, strict=True) if v is not None})
        for source, target, *values in zip(*ends, *columns.values(), strict=True)
    )
    return graph


def _shared(column: pa.ChunkedArray) -> list[Any]:
    """The values as Python objects, one object for each that is distinct."""
    encoded = pc.dictionary_encode(column, "encode").combine_chunks()
    return list(map(encoded.dictionary.to_pylist().__getitem__, encoded.indices.to_numpy()))


def write_table(file: EdgeFile, path: Path) -> int:
    """Write CSV, TSV or Parquet, and return the number of edges."""
    batches = file.scan(tuple(EDGES.names))
    first = next(batches)
    count = len(first)
    with table_writer(path, first.schema, bom=True) as write:
        write(first)
        for batch in batches:
            write(batch)
            count += len(batch)
    return count
