"""A row per page: its scores and places with roles and without, and the links that lead to it."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dataset.graphs.indexed import UNLABELLED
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
from dataset.graphs.web import Predictor, Web, load_web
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
    web: Web

    @property
    def nofollow(self) -> int:
        """How many links pass no rank because they are nofollow, ugc or sponsored."""
        return int(np.count_nonzero(self.web.followed_as == UNLABELLED))


def rank_edges(
    file: EdgeFile, ranking: Ranking | None = None, predictor: Predictor | None = None
) -> Ranks:
    """Rank the pages of a graph, of predictions or of any edge list."""
    ranking, web = ranking or Ranking(), load_web(file, predictor)
    graph, size = web.graph, len(web.graph.names)
    links = role_links(size, graph.source, graph.target, web.followed_as, web.broken)
    weights = (ranking.weights or default_weights(links)) if graph.roles else None
    shown = web.internal if ranking.internal else np.ones(size, dtype=bool)

    with ThreadPoolExecutor(1) as thread:  # SciPy's products release the interpreter
        plain = thread.submit(_scores, links, None, ranking.damping, shown)
        columns = _scores(links, weights, ranking.damping, shown) if weights else {}
        columns |= {f"plain_{name}": column for name, column in plain.result().items()}
    if weights:
        columns["move"] = np.subtract(columns["plain_rank"], columns["rank"])
        columns |= {name: column[shown] for name, column in _inward_links(web, links).items()}
    table = pa.table(
        {
            "url": graph.names.filter(shown),
            **columns,
            "status": web.statuses().filter(shown),
            "broken": web.broken[shown],
            "internal": web.internal[shown],
        }
    )
    order = np.argsort(columns["rank" if weights else "plain_rank"], kind="stable")
    return Ranks(table.take(order), weights, web)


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


def _inward_links(web: Web, passing_rank: RoleLinks) -> Columns:
    """How many pages link to each in each role, whether or not those links pass rank."""
    graph, size, links = web.graph, len(web.graph.names), passing_rank
    if web.broken.any() or (web.followed_as != graph.role).any():
        links = role_links(size, graph.source, graph.target, graph.role, np.zeros(size, bool))
    counts = {
        role: np.bincount(matrix.indices, minlength=size)
        for role, matrix in zip(ROLES, links.by_role, strict=True)
    }
    navigation_only = (counts[NAVIGATION] > 0) & (counts[NAVIGATION] == sum(counts.values()))
    columns: Columns = {f"{role}_links": count for role, count in counts.items()}
    return columns | {"navigation_only": navigation_only}
