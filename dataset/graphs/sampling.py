"""The paper's three samplings: random walks from a seed set, over the full graph."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
from numpy.typing import NDArray

from dataset.graphs.topology import EdgeRows, Topology
from dataset.walk import WalkPolicy

_UNBIASED = WalkPolicy(weights=(1, 1, 1))
_EXPANSION = 10  # links sampled into a seed, and out of it
_PATIENCE = 200  # steps without a new edge before the walk starts at a new page
_FEWEST_PAGES = 3  # of a site, for "most of its pages" to mean anything


@dataclass(frozen=True)
class Sampling:
    """One of the paper's samplings: its size, its walk, and its description."""

    edges: int
    policy: WalkPolicy
    without_trivial: bool
    method: str


SAMPLINGS = {
    "natural": Sampling(10_000, _UNBIASED, False, "an unbiased random walk"),
    "filtered": Sampling(1_442, _UNBIASED, True, "an unbiased walk that skips trivial navigation"),
    "biased": Sampling(437, WalkPolicy(), False, "a walk that prefers suggestions and actions"),
}


def trivial_navigation(graph: Topology) -> NDArray[np.bool_]:
    """Mark the navigation edges whose target more than half of their site's pages navigate to."""
    trivial = np.zeros(len(graph.role), dtype=bool)
    by_site = np.argsort(graph.site, kind="stable")
    for pages in np.split(by_site, np.flatnonzero(np.diff(graph.site[by_site])) + 1):
        if len(pages) < _FEWEST_PAGES:
            continue
        spans = [slice(graph.starts[page], graph.starts[page + 1]) for page in pages.tolist()]
        targets = np.concatenate([graph.target[span][graph.role[span] == 0] for span in spans])
        targets.sort()
        half = (
            len(pages) // 2
        )  # a value that occurs more often than this spans this gap when sorted
        common = np.unique(targets[half:][targets[half:] == targets[: max(len(targets) - half, 0)]])
        for span in spans if len(common) else ():
            at = common.searchsorted(graph.target[span]) % len(common)
            trivial[span] = (common[at] == graph.target[span]) & (graph.role[span] == 0)
    return trivial


def starting_pages(graph: Topology, seeds: Sequence[int]) -> list[int]:
    """The seeds, else the best-linked page; none if walks from there reach few of the pages."""
    if not seeds:
        inward = np.zeros(graph.fetched, np.int64)
        for piece in np.array_split(graph.target, len(graph.target) // (1 << 22) + 1):
            inward += np.bincount(piece[piece < graph.fetched], minlength=graph.fetched)
        seeds = [int(np.argmax(np.minimum(inward, np.diff(graph.starts))))]
    reached = np.zeros(graph.fetched, dtype=bool)
    reached[seeds] = True
    queue = list(seeds)
    for page in queue:
        if len(queue) > graph.fetched / 2:
            return list(seeds)
        targets = graph.target[graph.starts[page] : graph.starts[page + 1]]
        targets = targets[targets < graph.fetched]
        queue += targets[~reached[targets]].tolist()
        reached[targets] = True
    return []


def sample(
    graph: Topology, sampling: Sampling, allowed: NDArray[np.bool_], seeds: list[int], rng: Random
) -> EdgeRows:
    """Walk until ``sampling.edges`` distinct edges are taken, or all that are ``allowed``."""
    if np.count_nonzero(allowed) <= sampling.edges:
        return np.flatnonzero(allowed)
    taken: set[int] = set()
    walk = _Walk(graph, sampling.policy, allowed, taken, rng).edges(seeds)
    while len(taken) < sampling.edges:
        taken.add(next(walk))
    return np.array(sorted(taken), dtype=np.intp)


class _Walk:
    """A random walk with restarts, which jumps to an edge not yet taken when it is stuck."""

    def __init__(
        self,
        graph: Topology,
        policy: WalkPolicy,
        allowed: NDArray[np.bool_],
        taken: set[int],
        rng: Random,
    ) -> None:
        self.graph, self.policy, self.allowed = graph, policy, allowed
        self.taken, self.rng = taken, rng
        self._pages: dict[int, tuple[list[int], list[int]]] = {}

    def edges(self, seeds: list[int]) -> Iterator[int]:
        """Yield a sample of the edges round the seeds, and then every step."""
        graph, rng = self.graph, self.rng
        restarts = list(seeds) or list(range(graph.fetched))
        for seed in seeds[:_EXPANSION]:
            inward = np.flatnonzero((graph.target == seed) & self.allowed).tolist()
            for links, far_end in ((self._links(seed)[0], graph.target), (inward, graph.source)):
                for edge in rng.sample(links, min(_EXPANSION, len(links))):
                    restarts += [int(far_end[edge])] if far_end[edge] < graph.fetched else []
                    yield edge
        unexhausted = list(range(graph.fetched))
        page, idle = rng.choice(restarts), 0
        while True:
            links, ends = self._links(page)
            choice = self.policy.choose(ends, rng)
            step = None if choice is None else links[choice]
            idle += 1
            if idle > _PATIENCE:
                step = self._untaken(unexhausted)
                restarts.append(int(graph.source[step]))
            if step is not None:
                idle = idle if step in self.taken else 0
                yield step
            target = graph.fetched if step is None else int(graph.target[step])
            page = target if target < graph.fetched else rng.choice(restarts)

    def _links(self, page: int) -> tuple[list[int], list[int]]:
        if page not in self._pages:
            edges = self.graph.out_edges(page)
            edges = edges[self.allowed[edges]]
            self._pages[page] = (
                edges.tolist(),
                self.graph.role[edges].searchsorted([1, 2, 3]).tolist(),
            )
        return self._pages[page]

    def _untaken(self, unexhausted: list[int]) -> int:
        """A new edge of a random page. There is one, as more are allowed than will be taken."""
        while True:
            at = self.rng.randrange(len(unexhausted))
            if left := [edge for edge in self._links(unexhausted[at])[0] if edge not in self.taken]:
                weights = [self.policy.weights[role] for role in self.graph.role[left]]
                return self.rng.choices(left, weights)[0]
            unexhausted[at] = unexhausted[-1]
            unexhausted.pop()
