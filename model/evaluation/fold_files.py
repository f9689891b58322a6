"""Folds as a table of edges, so that another library can be scored on the same split."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dataset.common.errors import InputError
from dataset.graphs.indexed import UNLABELLED, Graph, Numbers
from dataset.tables.edges import ENDS, EdgeFile
from model.evaluation.splits import Rows, labelled_rows

_NEVER_TESTED = -1  # as in scikit-learn's PredefinedSplit


def fold_table(graph: Graph, tests: list[Rows]) -> pa.Table:
    """The edges with their roles, and the ``fold`` that tests each; null if none does."""
    fold = np.full(len(graph), _NEVER_TESTED, np.int32)
    for number, test in enumerate(tests):
        fold[test] = number
    role = pa.array(graph.role, mask=graph.role == UNLABELLED)
    return pa.table(
        {
            "source": graph.names.take(graph.source).cast(pa.string()),
            "target": graph.names.take(graph.target).cast(pa.string()),
            "role": pa.array(graph.roles).take(role),
            "fold": pa.array(fold, mask=fold == _NEVER_TESTED),
        }
    )


def read_folds(graph: Graph, file: EdgeFile) -> list[Rows]:
    """The test rows of each fold in a file, which must list the graph's labelled edges."""
    table = pa.Table.from_batches(file.scan((*ENDS, "role", "fold")))
    if "fold" not in table.column_names:
        raise InputError(f"{file.path} has no column named fold. --save-folds writes an example.")
    fold_in_file = _fold_numbers(file, table)

    rows = labelled_rows(graph)
    keys, file_keys = _edge_keys(graph, table)
    distinct, first, inverse = np.unique(file_keys, return_index=True, return_inverse=True)
    _refuse_edges(file, table, ~np.isin(file_keys, keys), "has edges that the graph lacks")
    _refuse_edges(
        file, table, fold_in_file != fold_in_file[first][inverse], "puts edges in two folds"
    )
    if missing := np.count_nonzero(~np.isin(keys[rows], distinct)):
        raise InputError(
            f"{file.path} lacks {missing:,} of the graph's labelled edges. List each of them, with "
            "an empty fold if it is only to be trained on."
        )
    fold = fold_in_file[first][distinct.searchsorted(keys[rows])]
    tests = [rows[fold == number] for number in np.unique(fold[fold != _NEVER_TESTED])]
    if not tests or len(tests[0]) == len(rows):
        raise InputError(
            f"{file.path} must leave some labelled edges to test, and some to train on."
        )
    return tests


def _fold_numbers(file: EdgeFile, table: pa.Table) -> Numbers:
    """The ``fold`` column. A data frame with empty cells writes its numbers as 1.0."""
    cells = pc.utf8_trim_whitespace(table["fold"].fill_null(""))
    cells = pc.if_else(pc.equal(cells, ""), str(_NEVER_TESTED), cells)
    is_number = pc.match_substring_regex(cells, r"^(-1|\d{1,9})(\.0*)?$").to_numpy()
    _refuse_edges(file, table, ~is_number, "has edges whose fold is not a whole number or empty")
    return np.asarray(cells.cast(pa.float64()).cast(pa.int32()))


def _edge_keys(graph: Graph, table: pa.Table) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """A number for each edge of the graph, and of the table. Roles count if the table has any."""
    pages, roles = len(graph.names), len(graph.roles)
    has_roles = table["role"].null_count < len(table)

    def keys(source: Numbers, target: Numbers, role: NDArray[np.integer]) -> NDArray[np.int64]:
        pairs = source.astype(np.int64) * (pages + 1) + target
        return np.asarray(pairs * (roles + 2) + role) if has_roles else pairs

    # A page or role that the graph lacks is numbered after its own.
    source, target = (_index_in(table[end], graph.names, absent=pages) for end in ENDS)
    role = _index_in(table["role"], pa.array(graph.roles), absent=roles)
    role = np.where(table["role"].is_null().to_numpy(), UNLABELLED, role)
    return keys(graph.source, graph.target, graph.role), keys(source, target, role)


def _index_in(values: pa.ChunkedArray, known: pa.Array, absent: int) -> Numbers:
    return np.asarray(pc.index_in(values.cast(known.type), known).fill_null(absent))


def _refuse_edges(file: EdgeFile, table: pa.Table, wrong: NDArray[np.bool_], fault: str) -> None:
    if wrong.any():
        source, target = (table[end][int(wrong.argmax())] for end in ENDS)
        count = np.count_nonzero(wrong)
        raise InputError(f"{file.path} {fault}, such as {source} to {target} ({count:,} in all).")
