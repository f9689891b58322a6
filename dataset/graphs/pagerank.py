"""PageRank in which each role has a fixed share of a page's rank, and HITS."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from dataset.graphs.indexed import Numbers
from dataset.roles import NAVIGATION, ROLES, SUGGESTION, PerRole

Scores = NDArray[np.float64]

DAMPING = 0.85
_NAVIGATION_WEIGHT = 0.1
_TOLERANCE = 1e-9  # of the summed change in all scores
_MOST_STEPS = 10_000
_QUICK_STEPS = 40
_MOST_RESTARTS = 30  # of the eigensolver
_TIED_DIGITS = 11


class RoleLinks(NamedTuple):
    """The links between living pages. A pair of pages counts once in each of its roles."""

    by_role: list[csr_array]
    """For each role, a matrix that is true where the row's page links to the column's."""
    living: NDArray[np.bool_]

    def weighted(self, weights: PerRole) -> csr_array:
        """Each pair with the sum of its roles' weights."""
        terms = [links * w for links, w in zip(self.by_role, weights, strict=True) if w]
        return sum(terms[1:], terms[0])

    def plain(self) -> csr_array:
        """Whether each pair is linked at all."""
        return sum(self.by_role[1:], self.by_role[0])


def role_links(
    size: int,
    source: Numbers,
    target: Numbers,
    role: NDArray[np.integer],
    broken: NDArray[np.bool_],
) -> RoleLinks:
    """Gather numbered links, without those from a page to itself or with a broken page."""
    kept = source != target
    if broken.any():
        kept &= ~broken[source] & ~broken[target]
    by_role = [
        csr_array((np.ones(rows.sum(), bool), (source[rows], target[rows])), (size, size))
        for rows in (kept & (role == code) for code in range(len(ROLES)))
    ]
    return RoleLinks(by_role, ~broken)


def default_weights(links: RoleLinks) -> PerRole:
    """Weights under which no menu outweighs a suggestion, however many pages repeat the menu.

    If all pages had the same rank, navigation would give none of them over a tenth of what the
    least cited page gets from its suggestions.
    """
    navigation, suggestion = (
        _divided(links.by_role[ROLES.index(role)], 1).sum(axis=0)
        for role in (NAVIGATION, SUGGESTION)
    )
    ratio = 1.0
    if navigation.any() and suggestion.any():
        ratio = min(ratio, suggestion[suggestion > 0].min() / navigation.max())
    return float(f"{_NAVIGATION_WEIGHT * ratio:.2g}"), 1.0, 0.0


def pagerank(links: RoleLinks, weights: PerRole, damping: float = DAMPING) -> Scores:
    """Each page gives each role its share of its rank, divided among its links in that role.

    The share of a role in which a page has no links is spread over all living pages.
    """
    shares = [weight / sum(weights) for weight in weights]
    terms = [_divided(m, share) for m, share in zip(links.by_role, shares, strict=True) if share]
    return _stationary(sum(terms[1:], terms[0]), links.living, damping)


def plain_pagerank(links: RoleLinks, damping: float = DAMPING) -> Scores:
    """The usual PageRank, in which all of a page's links are alike."""
    return _stationary(_divided(links.plain(), 1), links.living, damping)


def _divided(links: csr_array, share: float) -> csr_array:
    """Divide a share evenly among the links of each row."""
    degree = np.diff(links.indptr)
    values = np.repeat(share / np.maximum(degree, 1), degree)
    return csr_array((values, links.indices, links.indptr), links.shape)


def _stationary(transitions: csr_array, living: NDArray[np.bool_], damping: float) -> Scores:
    """Power iteration. What a page does not pass along its links goes to every living page."""
    everywhere = living / max(int(living.sum()), 1)
    rank, inward = everywhere, transitions.T
    for _ in range(_MOST_STEPS):
        passed = inward @ (damping * rank)
        passed += (1 - passed.sum()) * everywhere
        change, rank = np.abs(passed - rank).sum(), passed
        if change < _TOLERANCE:
            break
    return np.asarray(rank, dtype=float)


def hits(links: csr_array) -> tuple[Scores, Scores]:
    """Hub and authority scores, each summing to 1."""
    size = links.shape[0]
    if not links.nnz:
        return np.zeros(size), np.zeros(size)
    links = links.astype(float, copy=False)
    authority, inward = np.full(size, 1 / size), links.T
    for _ in range(_QUICK_STEPS):
        previous, authority = authority, inward @ (links @ authority)
        authority /= authority.sum()
        if np.abs(authority - previous).sum() < _TOLERANCE:
            break
    else:
        authority = _leading_eigenvector(links, authority)
    hub = links @ authority
    return hub / hub.sum(), authority / authority.sum()


def _leading_eigenvector(links: csr_array, estimate: Scores) -> Scores:
    """For communities of nearly equal strength, which plain iteration separates too slowly."""
    from scipy.sparse import linalg  # slow to import, and seldom needed

    size, inward = len(estimate), links.T
    gram = linalg.LinearOperator((size, size), lambda v: inward @ (links @ v), dtype=float)
    options = {"v0": estimate, "ncv": min(size, 12), "tol": 1e-11, "maxiter": _MOST_RESTARTS}
    try:
        return np.asarray(np.abs(linalg.eigsh(gram, 1, **options)[1][:, 0]))
    except linalg.ArpackError:  # a long chain of pages has no clear leader
        return estimate


def places(scores: Scores) -> NDArray[np.intp]:
    """Each score's place from 1. Equal scores share one, so that no tie shows up as a move."""
    rounded = np.round(-scores * len(scores), _TIED_DIGITS)
    _, tie, tied = np.unique(rounded, return_inverse=True, return_counts=True)
    return (np.cumsum(tied) - tied + 1)[tie]
