"""Split labelled edges 80:10:10, so that each part has the roles in the same shares."""

import numpy as np
from numpy.typing import NDArray

from dataset.common.errors import InputError
from dataset.graphs.indexed import UNLABELLED, Graph

Rows = NDArray[np.intp]
Splits = dict[str, Rows]
"""The rows of ``train``, ``valid`` and ``test``. An edge that is repeated is in them once."""

_HELD_OUT = 0.1  # for validation, and as much again for testing
_ROLES_NAMED = 3


def stratified_split(graph: Graph, seed: int) -> Splits:
    """Hold out a random tenth of each role for validation, and another for testing."""
    rows = _shuffled(graph, seed)
    return _hold_out(graph, rows, _due(graph, rows))


def split_for_embeddings(
    graph: Graph, seed: int, *, every_page_in_training: bool
) -> tuple[Splits, list[str]]:
    """Split so that held-out edges are between pages that training has, as far as can be.

    Where a role has too few such edges, either others fill its share, or, with
    ``every_page_in_training``, fewer are held out of all roles. The notes say what that cost.
    """
    rows = _shuffled(graph, seed)
    needed, due = _covering(graph, rows), _due(graph, rows)
    spare = np.bincount(graph.role[rows[~needed]], minlength=len(due)) // 2
    spare_first = np.concatenate([rows[~needed], rows[needed]])
    if (spare >= due).all():
        return _hold_out(graph, spare_first, due), []
    if not every_page_in_training:
        splits = _hold_out(graph, spare_first, due)
        return splits, _unseen_note(graph, splits)
    some = (due > 0) & (spare > 0)
    scale = min(1.0, (spare[some] / due[some]).min(initial=1))
    sizes = np.minimum(np.round(scale * due).astype(int), spare)
    return _hold_out(graph, spare_first, sizes), [_cost_note(graph, due, sizes)]


def _shuffled(graph: Graph, seed: int) -> Rows:
    rows = graph.distinct_rows()
    if not len(rows := rows[graph.role[rows] != UNLABELLED]):
        raise InputError("A split needs roles, and these edges have none.")
    return np.random.default_rng(seed).permutation(rows)


def _due(graph: Graph, rows: Rows) -> Rows:
    """How many edges of each role a held-out part is to have."""
    counts = np.bincount(graph.role[rows], minlength=len(graph.roles))
    return np.round(_HELD_OUT * counts).astype(np.intp)


def _covering(graph: Graph, rows: Rows) -> NDArray[np.bool_]:
    """Mark an edge for each page, of the most common role that it has, and one for each role."""
    role = graph.role[rows]
    rarity = np.argsort(np.argsort(-np.bincount(role))).astype(np.int16)
    order = np.argsort(rarity[role], kind="stable")
    needed = np.zeros(len(rows), dtype=bool)
    first = np.full(len(graph.names), len(rows))
    for end in (graph.source, graph.target):
        np.minimum.at(first, end[rows[order]], np.arange(len(rows)))
    needed[order[first[first < len(rows)]]] = True
    covered = np.bincount(role[needed], minlength=len(graph.roles)) > 0
    codes, first_of_role = np.unique(role, return_index=True)
    needed[first_of_role[~covered[codes]]] = True
    return needed


def _hold_out(graph: Graph, rows: Rows, sizes: Rows) -> Splits:
    """Deal the first ``2 * sizes[role]`` rows of each role to validation and testing in turn."""
    rows = rows[np.argsort(graph.role[rows], kind="stable")]
    role = graph.role[rows]
    place = np.arange(len(rows)) - role.searchsorted(np.arange(len(sizes)))[role]
    held_out = place < 2 * sizes[role]
    parts = {
        "train": ~held_out,
        "valid": held_out & (place % 2 == 1),
        "test": held_out & (place % 2 == 0),
    }
    return {name: np.sort(rows[part]) for name, part in parts.items()}


def _unseen_note(graph: Graph, splits: Splits) -> list[str]:
    seen = np.zeros(len(graph.names), dtype=bool)
    seen[graph.source[splits["train"]]] = seen[graph.target[splits["train"]]] = True
    held_out = np.concatenate([splits["valid"], splits["test"]])
    unseen = np.count_nonzero(~(seen[graph.source[held_out]] & seen[graph.target[held_out]]))
    note = (
        f"To keep the roles' shares, {unseen:,} of the {len(held_out):,} validation and test "
        "triples have a page that training lacks, and whose vector stays untrained."
    )
    return [note] if unseen else []


def _cost_note(graph: Graph, due: Rows, sizes: Rows) -> str:
    short = np.flatnonzero(sizes < due)[:_ROLES_NAMED]
    counts = ", ".join(f"{graph.roles[role]} {sizes[role]:,} of {due[role]:,}" for role in short)
    return (
        "PyKEEN needs every page in training, and many pages have one edge only. The cost: "
        f"validation and test each have {sizes.sum():,} triples where {due.sum():,} are due "
        f"({counts}), in the roles' shares as far as a role has edges to spare. "
        "--format kb2e and openke hold out a full tenth of each role."
    )
