"""Dividing edges between training and testing."""

import warnings
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from dataset.common.errors import InputError
from dataset.graphs.indexed import UNLABELLED, Graph

Rows = NDArray[np.intp]


def labelled_rows(graph: Graph) -> Rows:
    """The rows whose role is known."""
    return np.flatnonzero(graph.role != UNLABELLED)


def hold_out(graph: Graph, rows: Rows, share: float, seed: int) -> Rows:
    """A share of each role's rows, which always leaves the role an edge to train on."""
    rng = np.random.default_rng(seed)
    held = [rows[:0]]
    for role in range(len(graph.roles)):
        own = rows[graph.role[rows] == role]
        held.append(rng.choice(own, min(round(share * len(own)), max(len(own) - 1, 0)), False))
    return np.sort(np.concatenate(held))


def folds(graph: Graph, count: int, seed: int, by_source: bool = False) -> list[Rows]:
    """The test rows of each fold, stratified by role or else with each source's edges together."""
    from sklearn.model_selection import GroupKFold, StratifiedKFold

    rows = labelled_rows(graph)
    if count < 2:
        raise InputError("--folds must be at least 2.")
    roles, sources = graph.role[rows], graph.source[rows]
    if (len(np.unique(sources)) if by_source else np.bincount(roles).max()) < count:
        what = "source pages" if by_source else "edges of any one role"
        raise InputError(f"{count} folds need at least {count} {what}. Lower --folds.")
    kind = GroupKFold if by_source else StratifiedKFold
    splitter = kind(count, shuffle=True, random_state=seed % (1 << 32))
    with warnings.catch_warnings(action="ignore"):  # a role rarer than the folds is still scored
        tests = [test for _, test in splitter.split(rows, roles, sources if by_source else None)]
    return [rows[test] for test in tests]


def hiding(graph: Graph, rows: Rows) -> Graph:
    """The same edges, with the roles of ``rows`` unknown."""
    role = graph.role.copy()
    role[rows] = UNLABELLED
    return replace(graph, role=role)


def without(graph: Graph, rows: Rows) -> Graph:
    """The other edges, as if read from a file of their own: no trace of ``rows`` is left."""
    kept = np.ones(len(graph), dtype=bool)
    kept[rows] = False
    rest = graph.rows(kept)
    used = np.zeros(len(graph.names), dtype=bool)
    used[rest.source] = used[rest.target] = True
    number = np.cumsum(used, dtype=np.int32) - 1
    return replace(
        rest, names=graph.names.filter(used), source=number[rest.source], target=number[rest.target]
    )
