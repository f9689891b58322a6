"""Edges as triples, split for the libraries of knowledge graph embedding."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from dataset.common.errors import InputError
from dataset.graphs.indexed import Graph
from dataset.graphs.splits import split_for_embeddings


def write_triples(
    graph: Graph, folder: Path, form: str, seed: int
) -> tuple[dict[str, int], list[str]]:
    """Write the splits, and return their sizes and what the user should know of them.

    ``pykeen`` has names, ``openke`` numbers after a count, and ``kb2e`` both. PyKEEN knows only
    the pages in training, and the others have a list of all.
    """
    splits, notes = split_for_embeddings(graph, seed, every_page_in_training=form == "pykeen")
    is_used = np.zeros(len(graph.names), dtype=bool)
    for rows in splits.values():
        is_used[graph.source[rows]] = is_used[graph.target[rows]] = True
    used, number = np.flatnonzero(is_used), np.cumsum(is_used) - 1
    # These tools split lines at white space, or let pandas read quotes.
    unsafe = '\t\n\r"' if form == "pykeen" else '\t\n\r" '
    names, roles = _escaped(graph.names.take(used), unsafe), _escaped(pa.array(graph.roles), unsafe)
    counted = form == "openke"
    if form != "pykeen":
        _write(folder / "entity2id.txt", [names, np.arange(len(names))], "\t", counted)
        _write(folder / "relation2id.txt", [roles, np.arange(len(roles))], "\t", counted)
    for split, rows in splits.items():
        source, target = number[graph.source[rows]], number[graph.target[rows]]
        if counted:
            _write(folder / f"{split}2id.txt", [source, target, graph.role[rows]], " ", counted)
            continue
        head, tail, role = names.take(source), names.take(target), roles.take(graph.role[rows])
        columns = [head, role, tail] if form == "pykeen" else [head, tail, role]
        _write(folder / f"{split}.txt", columns, "\t", counted)
    return {split: len(rows) for split, rows in splits.items()}, notes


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
