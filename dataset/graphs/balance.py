"""Choose a given number of edges of each role so that they still hang together.

Roles are filled from the scarcest. Each takes edges that touch what is already chosen, and
after each the pieces are joined by shortest paths made of roles that still have room.
"""

from collections.abc import Sequence
from operator import sub

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import breadth_first_order

from dataset.graphs.indexed import Numbers
from dataset.graphs.topology import EdgeRows, Topology, adjacency, weak_components

_CONNECTORS = 1 << 22  # the most edges searched for paths
_GROWTH_ROUNDS = 12


def balanced(graph: Topology, quotas: Sequence[int], rng: np.random.Generator) -> EdgeRows:
    """Choose ``quotas[role]`` edges of each role, in as few pieces as they allow."""
    selection = _Selection(graph, quotas, rng)
    available = [np.count_nonzero(graph.role == role) for role in range(len(quotas))]
    for role in sorted(range(len(quotas)), key=lambda role: available[role] / max(quotas[role], 1)):
        selection.fill(role)
        selection.join()
    return np.flatnonzero(selection.chosen)


class _PathTree:
    """Shortest paths from every piece to the root, taken as long as their roles have room."""

    def __init__(self, root: int, parent: list[int], role: list[int], room: list[int]) -> None:
        self._parent, self._role, self._room = parent, role, room
        self._joined = {root}
        # The room that joining a piece would have left, when that was last worked out. It can
        # only shrink, so a long path that is known not to fit is not walked again.
        self._room_after: dict[int, list[int]] = {}

    def join(self, piece: int) -> list[int]:
        """The pieces from this one up to one that is joined; none if that path does not fit."""
        path, cost, room = [], [0] * len(self._room), self._room
        while piece not in self._joined:
            if (known := self._room_after.get(piece)) and min(map(sub, known, cost)) < 0:
                room = known
                break
            path.append(piece)
            cost[self._role[piece]] += 1
            piece = self._parent[piece]
        if min(left := list(map(sub, room, cost))) >= 0:
            self._joined.update(path)
            self._room = left
            return path
        for piece in reversed(path):
            room = self._room_after[piece] = room.copy()
            room[self._role[piece]] -= 1
        return []


class _Selection:
    """The edges chosen so far, and how many more of each role there is room for."""

    def __init__(self, graph: Topology, quotas: Sequence[int], rng: np.random.Generator) -> None:
        self.graph, self.rng = graph, rng
        self.room = np.array(quotas)
        self.chosen = np.zeros(len(graph.role), dtype=bool)

    def fill(self, role: int) -> None:
        """Use up a role's room, first with edges that touch the largest piece."""
        graph = self.graph
        for _ in range(_GROWTH_ROUNDS):
            if not self.room[role]:
                return
            component, sizes = self._components()
            inside = component == np.argmax(sizes)
            free = (graph.role == role) & ~self.chosen
            touching = free & (inside[graph.source] | inside[graph.target])
            if not (self.chosen.any() and touching.any()):
                break
            self._take(self._draw(touching, self.room[role]))
        # Whole pages keep the rest in as few pieces as can be.
        free = np.flatnonzero((graph.role == role) & ~self.chosen)
        page_order = self.rng.permutation(graph.fetched).astype(np.int32)[graph.source[free]]
        self._take(free[np.argsort(page_order, kind="stable")[: self.room[role]]])

    def join(self) -> None:
        """Connect the pieces to the largest, biggest first, as far as the quotas allow."""
        if not (self.room.any() and self.chosen.any()):
            return
        graph = self.graph
        component, sizes = self._components()
        edges = self._draw((self.room > 0)[graph.role] & ~self.chosen, _CONNECTORS)
        # Where two edges would serve, the later wins: one of the role with the most room.
        edges = edges[np.argsort(self.room[graph.role[edges]], kind="stable")]
        ends = component[graph.source[edges]], component[graph.target[edges]]
        root = int(np.argmax(sizes))
        parent = breadth_first_order(adjacency(*ends, len(sizes)), root, directed=False)[1]
        via = np.zeros(len(sizes), np.int32)
        for near, far in (ends, ends[::-1]):
            via[near[parent[near] == far]] = edges[parent[near] == far]

        pieces = np.flatnonzero((sizes > 0) & (parent >= 0))
        biggest_first = pieces[np.argsort(-sizes[pieces], kind="stable")].tolist()
        tree = _PathTree(root, parent.tolist(), graph.role[via].tolist(), self.room.tolist())
        on_paths = [step for piece in biggest_first for step in tree.join(piece)]
        self._take(via[on_paths].astype(np.intp))

    def _components(self) -> tuple[Numbers, NDArray[np.intp]]:
        """Each node's component among the chosen edges, and each component's count of them."""
        source = self.graph.source[self.chosen]
        component = weak_components(source, self.graph.target[self.chosen], self.graph.nodes)
        return component, np.bincount(component[source], minlength=component.max() + 1)

    def _draw(self, among: NDArray[np.bool_], count: int) -> EdgeRows:
        edges = np.flatnonzero(among)
        if len(edges) > count:
            self.rng.shuffle(edges)
        return edges[:count].copy()

    def _take(self, edges: EdgeRows) -> None:
        self.chosen[edges] = True
        self.room -= np.bincount(self.graph.role[edges], minlength=len(self.room))
