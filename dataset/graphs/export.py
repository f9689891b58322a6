"""Edges in the forms that other tools read."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from dataset.common.errors import InputError
from dataset.graphs.indexed import UNLABELLED, Graph
from dataset.tables.edges import GRAPH, EdgeFile, read_edges
from dataset.tables.writing import table_writer

if TYPE_CHECKING:
    import networkx as nx

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_HELD_OUT = 0.1  # for validation, and as much again for testing


def to_networkx(edges: str | Path | pa.Table) -> "nx.DiGraph[str]":
    """Return an edge list as a ``DiGraph``, or a ``MultiDiGraph`` if it repeats a pair."""
    import networkx as nx

    table = edges if isinstance(edges, pa.Table) else read_edges(edges)
    pairs = len(table.group_by(["source", "target"]).aggregate([]))
    graph = nx.DiGraph() if pairs == len(table) else nx.MultiDiGraph()
    columns = {name: _shared(table[name]) for name in table.column_names}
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
    batches = file.scan(tuple(GRAPH.names))
    first = next(batches)
    count = len(first)
    with table_writer(path, first.schema, bom=True) as write:
        write(first)
        for batch in batches:
            write(batch)
            count += len(batch)
    return count


def write_xml(file: EdgeFile, path: Path, form: str) -> int:
    import networkx as nx

    table = read_edges(file.path, file.columns, file.separator)
    columns = [
        pc.replace_substring_regex(column, _NOT_XML.pattern, "\ufffd")
        if column.type == pa.string()
        else column
        for column in table.columns
    ]
    graph = to_networkx(pa.table(columns, table.column_names))
    (nx.write_gexf if form == "gexf" else nx.write_graphml)(graph, path)
    return len(table)


def split_triples(graph: Graph, seed: int) -> dict[str, NDArray[np.intp]]:
    """Split the labelled edges so that training has every page and role, as KGE tools need."""
    rows = graph.distinct_rows()
    rows = np.random.default_rng(seed).permutation(rows[graph.role[rows] != UNLABELLED])
    if not len(rows):
        raise InputError("Triples need roles, and these edges have none.")
    needed = np.zeros(len(rows), dtype=bool)
    ends = np.column_stack([graph.source[rows], graph.target[rows]])
    needed[np.unique(ends, return_index=True)[1] // 2] = True
    needed[np.unique(graph.role[rows], return_index=True)[1]] = True
    spare = rows[~needed]
    size = min(round(_HELD_OUT * len(rows)), len(spare) // 2)
    train = np.concatenate([rows[needed], spare[2 * size :]])
    return {
        "train": np.sort(train),
        "valid": np.sort(spare[:size]),
        "test": np.sort(spare[size : 2 * size]),
    }


def write_triples(graph: Graph, folder: Path, form: str, seed: int) -> dict[str, int]:
    """``pykeen`` has names, ``openke`` numbers after a count, and ``kb2e`` both."""
    splits = split_triples(graph, seed)
    used = np.unique(np.concatenate([graph.source[splits["train"]], graph.target[splits["train"]]]))
    # These tools split lines at white space, or let pandas read quotes.
    unsafe = '\t\n\r"' if form == "pykeen" else '\t\n\r" '
    names, roles = _escaped(graph.names.take(used), unsafe), _escaped(pa.array(graph.roles), unsafe)
    counted = form == "openke"
    if form != "pykeen":
        _write(folder / "entity2id.txt", [names, np.arange(len(names))], "\t", counted)
        _write(folder / "relation2id.txt", [roles, np.arange(len(roles))], "\t", counted)
    for split, rows in splits.items():
        source, target = (
            used.searchsorted(graph.source[rows]),
            used.searchsorted(graph.target[rows]),
        )
        if counted:
            _write(folder / f"{split}2id.txt", [source, target, graph.role[rows]], " ", counted)
            continue
        head, tail, role = names.take(source), names.take(target), roles.take(graph.role[rows])
        columns = [head, role, tail] if form == "pykeen" else [head, tail, role]
        _write(folder / f"{split}.txt", columns, "\t", counted)
    return {split: len(rows) for split, rows in splits.items()}


def _escaped(names: pa.Array, unsafe: str) -> pa.Array:
    for character in unsafe:
        names = pc.replace_substring(names, character, f"%{ord(character):02X}")
    if pc.count_distinct(names).as_py() < len(names):
        raise InputError("Two names differ only in how a space or quote is written. Rename one.")
    return names


def _write(path: Path, columns: list[Any], separator: str, counted: bool) -> None:
    table = pa.table(columns, [str(index) for index in range(len(columns))])
    options = csv.WriteOptions(include_header=False, delimiter=separator, quoting_style="none")
    with path.open("wb") as file:
        file.write(f"{len(table)}\n".encode() if counted else b"")
        csv.write_csv(table, file, options)
