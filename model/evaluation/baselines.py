"""What a model has to beat."""

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from dataset.graphs.indexed import UNLABELLED, Graph
from dataset.graphs.sites import sites
from dataset.roles import ROLES
from dataset.tables.edges import ENDS, EdgeFile
from model.evaluation.splits import Rows
from model.features.urls import are_urls

Guesses = NDArray[np.integer]


def by_rule(graph: Graph, file: EdgeFile) -> Guesses | None:
    """The paper's rule: action words in the anchor text, else navigation within a site.

    A role that the graph lacks is numbered after its own. None where the rule makes no sense.
    """
    if not ({*graph.roles} <= {*ROLES} and are_urls(graph.names)):
        return None
    order = [*graph.roles, *ROLES]
    navigation, suggestion, action = map(order.index, ROLES)
    site = sites(graph.names).indices.to_numpy()
    guesses = np.where(site[graph.source] == site[graph.target], navigation, suggestion).astype(
        "i1"
    )
    start = 0
    for batch in file.scan((*ENDS, "text")):
        if "text" not in batch.column_names:
            break
        acts = pc.match_substring_regex(batch["text"], "(?i)edit|share|email|vote").fill_null(False)
        guesses[start : (start := start + len(batch))][acts.to_numpy(zero_copy_only=False)] = action
    return guesses


def at_random(graph: Graph, test: Rows, seed: int) -> Guesses:
    """The true roles in another order, which keeps the size of each class."""
    return np.random.default_rng(seed).permutation(graph.role[test])


def by_neighbours(graph: Graph, test: Rows) -> Guesses:
    """The commonest role into the target, else out of the source, else of all."""
    known = graph.role != UNLABELLED
    known[test] = False
    roles = graph.role[known]
    guesses = np.full(len(test), np.bincount(roles).argmax())
    for end in (graph.source, graph.target):
        pages, page = np.unique(end[test], return_inverse=True)
        place = np.full(len(graph.names), len(pages), np.int32)
        place[pages] = np.arange(len(pages))
        counts = np.zeros((len(pages) + 1, len(graph.roles)), np.int32)
        np.add.at(counts, (place[end[known]], roles), 1)
        guesses = np.where(counts.sum(axis=1)[page], counts.argmax(axis=1)[page], guesses)
    return guesses
