"""PageRank and HITS with a weight per role, as networkx defines them, on sparse matrices."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

from dataset.common.errors import InputError
from dataset.graphs.indexed import Graph
from dataset.roles import NAVIGATION, ROLES, PerRole

Scores = NDArray[np.float64]

_TOLERANCE = 1e-9  # of the summed change in all scores
_MOST_STEPS = 10_000
_QUICK_STEPS = 40


def pagerank(links: csr_array, damping: float) -> Scores:
    """``links[s, t]`` is a weight. A page without links passes its rank to every page."""
    size = links.shape[0]
    outgoing = links.sum(axis=1)
    share = np.divide(damping, outgoing, out=np.zeros(size), where=outgoing > 0)
    rank, inward = np.full(size, 1 / size), links.T
    for _ in range(_MOST_STEPS):
        passed = inward @ (rank * share)
        passed += (1 - passed.sum()) / size
        change, rank = np.abs(passed - rank).sum(), passed
        if change < _TOLERANCE:
            break
    return rank


def hits(links: csr_array) -> tuple[Scores, Scores]:
    """Hub and authority scores, each summing to 1."""
    size = links.shape[0]
    if not links.count_nonzero():
        return np.zeros(size), np.zeros(size)
    authority, inward = np.full(size, 1 / size), links.T
    for _ in range(_QUICK_STEPS):
        previous, authority = authority, inward @ (links @ authority)
        authority /= authority.sum()
        if np.abs(authority - previous).sum() < _TOLERANCE:
            break
    else:  # two communities of nearly equal strength, which plain iteration separates too slowly
        from scipy.sparse.linalg import LinearOperator, eigsh

        gram = LinearOperator((size, size), lambda scores: inward @ (links @ scores), dtype=float)
        authority = np.abs(eigsh(gram, 1, v0=authority, ncv=min(size, 12), tol=1e-11)[1][:, 0])
    hub = links @ authority
    return hub / hub.sum(), authority / authority.sum()


@dataclass(frozen=True)
class Ranking:
    weights: PerRole = (0.1, 1.0, 0.0)
    damping: float = 0.85

    def table(self, graph: Graph) -> pa.Table:
        """A row per page, best first. Without roles, only the plain columns."""
        if strange := [role for role in graph.roles if role not in ROLES]:
            raise InputError(
                f"The role {strange[0]!r} is not one of {', '.join(ROLES)}. If that column holds "
                "something else, leave it out with --columns, as in source,target"
            )
        # A pair counts once, however many rows repeat it; an unlabelled one counts as navigation.
        size = len(graph.names)
        codes = np.array([*map(ROLES.index, graph.roles), ROLES.index(NAVIGATION)], np.int8)
        role = codes[graph.role]
        by_role = [
            csr_array(
                (np.ones(chosen.sum(), bool), (graph.source[chosen], graph.target[chosen])),
                (size, size),
            )
            for chosen in (role == code for code in range(len(ROLES)))
        ]
        roles: csr_array = sum(
            links.astype(np.int8) * (1 << code) for code, links in enumerate(by_role)
        )

        def weighted(weights: PerRole) -> csr_array:
            """A pair with several roles gets the largest of their weights."""
            best = [
                max(w * (mask >> code & 1) for code, w in enumerate(weights)) for mask in range(8)
            ]
            data = np.array(best, dtype=float)[roles.data]
            return csr_array((data, roles.indices, roles.indptr), (size, size))

        kinds = {"": self.weights} if graph.roles else {}
        kinds["plain_"] = (1, 1, 1)
        columns = {"url": graph.names}
        with ThreadPoolExecutor() as threads:  # SciPy's products release the interpreter
            for scores in threads.map(self._scores, map(weighted, kinds.values()), kinds):
                columns |= scores
        if graph.roles:
            columns["move"] = columns["plain_rank"] - columns["rank"]
            for name, links in zip(ROLES, by_role, strict=True):
                columns[f"{name}_links"] = np.bincount(links.indices, minlength=size)
            inward = sum(columns[f"{name}_links"] for name in ROLES)
            columns["navigation_only"] = (inward > 0) & (inward == columns[f"{NAVIGATION}_links"])
        order = np.argsort(columns["rank" if graph.roles else "plain_rank"], kind="stable")
        return pa.table(columns).take(order)

    def _scores(self, links: csr_array, prefix: str) -> dict[str, NDArray[np.generic]]:
        rank = pagerank(links, self.damping)
        hub, authority = hits(links)
        # Pages with equal scores share a place, so that no tie shows up as a move.
        _, tie, tied = np.unique(-rank.astype(np.float32), return_inverse=True, return_counts=True)
        place = (np.cumsum(tied) - tied + 1)[tie]
        scores = {"rank": place, "pagerank": rank, "hub": hub, "authority": authority}
        return {prefix + name: column for name, column in scores.items()}
