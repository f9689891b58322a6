"""A row per page: its scores and places with roles and without, and the links that lead to it."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dataset.graphs.indexed import UNLABELLED
from dataset.graphs.link_graph import LinkGraph, Predictor, load_link_graph
from dataset.graphs.pagerank import (
    DAMPING,
    RoleLinks,
    default_weights,
    hits,
    pagerank,
    places,
    plain_pagerank,
    role_links,
)
from dataset.roles import NAVIGATION, ROLES, PerRole
from dataset.tables.edges import EdgeFile

Columns = dict[str, NDArray[np.generic]]


@dataclass(frozen=True)
class Ranking:
    """The settings of a ranking."""

    weights: PerRole | None = None
    """The roles' shares of a page's rank. By default, ``default_weights``."""
    damping: float = DAMPING
    internal: bool = False
    """Whether to list and place only the pages of the crawled sites."""


@dataclass(frozen=True)
class Ranks:
    """A ranking, and what it was made from."""

    table: pa.Table
    """A row per page, best first and broken ones last. Without roles, only the plain scores."""
    weights: PerRole | None
    """The weights that were used, if the links have roles."""
    link_graph: LinkGraph

    @property
    def nofollow(self) -> int:
        """How many links pass no rank because they are nofollow, ugc or sponsored."""
        return int(np.count_nonzero(self.link_graph.followed_as == UNLABELLED))


def rank_edges(
    file: EdgeFile, ranking: Ranking | None = None, predictor: Predictor | None = None
) -> Ranks:
    """Rank the pages of a graph, of predictions or of any edge list."""
    ranking, link_graph = ranking or Ranking(), load_link_graph(file, predictor)
    graph, size = link_graph.graph, len(link_graph.graph.names)
    links = role_links(size, graph.source, graph.target, link_graph.followed_as, link_graph.broken)
    weights = (ranking.weights or default_weights(links)) if graph.roles else None
    shown = link_graph.internal if ranking.internal else np.ones(size, dtype=bool)

    with ThreadPoolExecutor(1) as thread:  # SciPy's products release the interpreter
        plain = thread.submit(_scores, links, None, ranking.damping, shown)
        columns = _scores(links, weights, ranking.damping, shown) if weights else {}
        columns |= {f"plain_{name}": column for name, column in plain.result().items()}
    if weights:
        columns["move"] = np.subtract(columns["plain_rank"], columns["rank"])
        columns |= {
            name: column[shown] for name, column in _inward_links(link_graph, links).items()
        }
    table = pa.table(
        {
            "url": graph.names.filter(shown),
            **columns,
            "status": link_graph.statuses().filter(shown),
            "broken": link_graph.broken[shown],
            "internal": link_graph.internal[shown],
        }
    )
    order = np.argsort(columns["rank" if weights else "plain_rank"], kind="stable")
    return Ranks(table.take(order), weights, link_graph)


def _scores(
    links: RoleLinks, weights: PerRole | None, damping: float, shown: NDArray[np.bool_]
) -> Columns:
    rank = pagerank(links, weights, damping) if weights else plain_pagerank(links, damping)
    hub, authority = hits(links.weighted(weights) if weights else links.plain())
    return {
        "rank": places(rank[shown]),
        "pagerank": rank[shown],
        "hub": hub[shown],
        "authority": authority[shown],
    }


def _inward_links(link_graph: LinkGraph, passing_rank: RoleLinks) -> Columns:
    """How many pages link to each in each role, whether or not those links pass rank."""
    graph, size, links = link_graph.graph, len(link_graph.graph.names), passing_rank
    if link_graph.broken.any() or (link_graph.followed_as != graph.role).any():
        links = role_links(size, graph.source, graph.target, graph.role, np.zeros(size, bool))
    counts = {
        role: np.bincount(matrix.indices, minlength=size)
        for role, matrix in zip(ROLES, links.by_role, strict=True)
    }
    navigation_only = (counts[NAVIGATION] > 0) & (counts[NAVIGATION] == sum(counts.values()))
    columns: Columns = {f"{role}_links": count for role, count in counts.items()}
    return columns | {"navigation_only": navigation_only}
