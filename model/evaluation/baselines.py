"""What a model has to beat. Each baseline guesses role numbers for edges."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dataset.graphs.indexed import UNLABELLED, Graph
from dataset.graphs.sites import sites
from dataset.roles import ROLES
from dataset.tables.edges import ENDS, EdgeFile
from model.evaluation.splits import Rows
from model.features.urls import are_urls

Guesses = NDArray[np.integer]

_ACTION_WORD = r"(?i)(^|[^\pL\pN])(edit|share|email|vote)($|[^\pL\pN])"


def rule_applies(graph: Graph) -> bool:
    """Whether the graph is one of links, with roles that the paper's rule can give."""
    return {*graph.roles} <= {*ROLES} and are_urls(graph.names)


def by_rule(graph: Graph, file: EdgeFile) -> Guesses | None:
    """The paper's rule: action by a word of the anchor text, else navigation within a site.

    A role that the graph lacks is numbered after its own. None if the file has no anchor text.
    """
    has_text, actions = False, []
    for batch in file.scan((*ENDS, "text")):
        if "text" not in batch.column_names:
            return None
        text = batch["text"].fill_null("")
        has_text = has_text or pc.any(pc.not_equal(text, "")).as_py()
        actions.append(pc.match_substring_regex(text, _ACTION_WORD))
    if not has_text:
        return None
    navigation, suggestion, action = (np.int8([*graph.roles, *ROLES].index(role)) for role in ROLES)
    site = sites(graph.names).indices.to_numpy()
    guesses = np.where(site[graph.source] == site[graph.target], navigation, suggestion)
    guesses[pa.chunked_array(actions).to_numpy()] = action
    return guesses


def by_neighbours(graph: Graph, test: Rows) -> Guesses:
    """The commonest role into the target, else out of the source, else of all."""
    known = graph.role != UNLABELLED
    known[test] = False
    roles = graph.role[known]
    guesses = np.full(len(test), np.bincount(roles).argmax())
    for end in (graph.source, graph.target):  # the target's counts overrule the source's
        pages, page_of_edge = np.unique(end[test], return_inverse=True)
        # A row of counts for each page of a test edge, and one more for all the other pages.
        row_of_page = np.full(len(graph.names), len(pages), np.int32)
        row_of_page[pages] = np.arange(len(pages))
        counts = np.zeros((len(pages) + 1, len(graph.roles)), np.int32)
        np.add.at(counts, (row_of_page[end[known]], roles), 1)
        counts = counts[page_of_edge]
        guesses = np.where(counts.any(axis=1), counts.argmax(axis=1), guesses)
    return guesses
