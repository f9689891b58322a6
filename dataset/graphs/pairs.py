"""How the links between one pair of pages become one edge."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dataset.graphs.indexed import UNLABELLED, Numbers
from dataset.roles import ACTION, NAVIGATION, ROLES, SUGGESTION
from dataset.tables import values

Codes = NDArray[np.int8]
Flags = NDArray[np.bool_]
Rows = NDArray[np.intp]

_NAVIGATION, _SUGGESTION, _ACTION = map(ROLES.index, (NAVIGATION, SUGGESTION, ACTION))


class Links(NamedTuple):
    """Links between numbered pages, as parallel arrays."""

    source: Numbers
    target: Numbers
    role: Codes
    nofollow: Flags
    has_text: Flags

    def take(self, rows: Rows) -> "Links":
        """Some of the links."""
        return Links._make(column[rows] for column in self)


class Pairs(NamedTuple):
    """An edge for each pair of pages, sorted by source, role and target."""

    link: Rows
    """The link that gives the edge its ends and text."""
    role: Codes
    links: Numbers
    """How many links the pair has."""
    followed_role: Codes
    """The role of the pair's links that are not nofollow, or ``UNLABELLED`` if all are."""


def passes_no_rank(links: pa.Table) -> pa.BooleanArray:
    """Whether each of a crawl's links is nofollow, ugc or sponsored, or on a nofollow page."""
    unendorsed = values.unendorsed(links["rel"].combine_chunks())
    return pc.or_(links["nofollow"].combine_chunks().fill_null(False), unendorsed)


def merge_pairs(links: Links) -> Pairs:
    """Merge the links that have the same source and target."""
    order = np.argsort(links.source.astype(np.int64) << 32 | links.target, kind="stable")
    links = links.take(order)
    starts = np.flatnonzero(np.diff(links.source, prepend=-1) | np.diff(links.target, prepend=-1))
    sizes = np.diff(starts, append=len(order)).astype(np.int32)

    role = role_of_pairs(links.role, starts)
    followed_role = role
    if links.nofollow.any():
        followed_role = role_of_pairs(np.where(links.nofollow, UNLABELLED, links.role), starts)
    in_role = links.role == np.repeat(role, sizes)
    link = order[_first_best(2 * in_role + links.has_text, starts, sizes)]

    by_role = np.argsort(links.source[starts].astype(np.int64) * len(ROLES) + role, kind="stable")
    return Pairs(link[by_role], role[by_role], sizes[by_role], followed_role[by_role])


def role_of_pairs(role: Codes, starts: Rows) -> Codes:
    """Suggestion if any link is one; else action if most links are; else navigation.

    A pair's links lie together, from one of ``starts`` to the next. ``UNLABELLED`` ones do not
    count.
    """
    votes = [np.add.reduceat(role == code, starts, dtype=np.int32) for code in range(len(ROLES))]
    wins = [votes[_SUGGESTION] > 0, votes[_ACTION] > votes[_NAVIGATION], votes[_NAVIGATION] > 0]
    return np.select(wins, [_SUGGESTION, _ACTION, _NAVIGATION], UNLABELLED).astype(np.int8)


def _first_best(score: NDArray[np.integer], starts: Rows, sizes: Numbers) -> Rows:
    """In each group of rows, the first that has the group's highest score."""
    best = np.flatnonzero(score == np.repeat(np.maximum.reduceat(score, starts), sizes))
    return best[best.searchsorted(starts)]
