"""Random walkers. Each walks the known pages until it stands before an unfetched one."""

from collections import deque
from dataclasses import dataclass
from random import Random

from crawler.walk.frontier import Frontier
from crawler.walk.graph import NOWHERE, LinkGraph
from dataset.walk import WalkPolicy

JUMP = 3
"""In a step, in place of a role's index."""

Step = tuple[int, int, int, int]
"""The walker, the page that it left, the page that it went for, and the role of the link."""


@dataclass(slots=True)
class Walker:
    """A walker, and the page at which it stands."""

    number: int
    page: int


class Walkers:
    """The walkers that are not waiting for a page. A new one sets out when all of them are."""

    def __init__(
        self, graph: LinkGraph, frontier: Frontier, policy: WalkPolicy, patience: int
    ) -> None:
        self._graph, self._frontier = graph, frontier
        self._policy, self._patience = policy, patience
        self.rng = Random(0)
        self.restart_set: list[int] = []
        self.steps: list[Step] = []
        self._idle: deque[Walker] = deque()
        self._count = 0

    def advance(self) -> Walker:
        """Walk one walker to an available page. The frontier must have one."""
        graph, rng, walker = self._graph, self.rng, self._take()
        is_available, choose = self._frontier.is_available, self._policy.choose
        page = last_read = walker.page
        for _ in range(self._patience + 1):
            if page in graph.redirects:
                page = graph.destination(page)
            if page in graph.links:
                last_read, (targets, ends) = page, graph.links[page]
                choice = choose(ends, rng)
                if choice is not None and targets[choice] != NOWHERE:
                    role = (choice >= ends[0]) + (choice >= ends[1])
                    self.steps.append((walker.number, page, page := targets[choice], role))
                    continue
            elif is_available(page):
                walker.page = page
                return walker
            page = rng.choice(self.restart_set)
        walker.page = last_read
        return self._jump(walker, self._frontier.draw(rng))

    def jump_to(self, page: int) -> Walker:
        """Send a walker straight to a page."""
        return self._jump(self._take(), page)

    def release(self, walker: Walker) -> None:
        """Let a walker go on: its page has been read, has failed or will not be fetched."""
        self._idle.append(walker)

    def _take(self) -> Walker:
        if self._idle:
            return self._idle.popleft()
        self._count += 1
        return Walker(self._count - 1, self.rng.choice(self.restart_set))

    def _jump(self, walker: Walker, page: int) -> Walker:
        self.steps.append((walker.number, walker.page, page, JUMP))
        walker.page = page
        return walker
