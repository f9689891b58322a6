"""Random walkers over the frontier. Each walks the known pages until it needs a new one."""

from collections import Counter, deque
from dataclasses import dataclass
from random import Random

from crawler.walk.frontier import NOWHERE, WAITING, Frontier
from dataset.walk import WalkPolicy

JUMP = 3
"""In a step, in place of a role's index."""

Step = tuple[int, int, int, int]
"""The walker, the page that it left, the page that it went for, and the role of the link."""


@dataclass
class Walker:
    number: int
    page: int


class Walkers:
    """At most ``per_host`` wait on one host; more set out while other hosts have pages to give."""

    def __init__(
        self,
        frontier: Frontier,
        homes: list[int],
        policy: WalkPolicy,
        patience: int,
        per_host: int,
        rng: Random,
    ) -> None:
        self.frontier, self.homes, self.policy = frontier, homes, policy
        self.patience, self.per_host, self.rng = patience, per_host, rng
        self.steps: list[Step] = []
        self._ready: deque[Walker] = deque()
        self._count = 0
        self._load: Counter[str] = Counter()
        self._busy: list[str] = []

    def next_fetch(self) -> Walker | None:
        """Return a walker that stands before an unfetched page, or None if none can for now."""
        if not self.frontier.any_waiting(self._busy):
            return None
        if not self._ready:
            self._ready.append(Walker(self._count, self.rng.choice(self.homes)))
            self._count += 1
        walker = self._ready[0]
        if not self._advance(walker):
            return None
        self.frontier.start(walker.page)
        host = self.frontier.host(walker.page)
        self._load[host] += 1
        if self._load[host] == self.per_host:
            self._busy.append(host)
        return self._ready.popleft()

    def arrived(self, walker: Walker) -> None:
        """The walker's page has been read, or has failed."""
        host = self.frontier.host(walker.page)
        if self._load[host] == self.per_host:
            self._busy.remove(host)
        self._load[host] -= 1
        self._ready.append(walker)

    def _advance(self, walker: Walker) -> bool:
        frontier, rng, choose = self.frontier, self.rng, self.policy.choose
        page = left = walker.page
        for _ in range(self.patience + 1):
            if page in frontier.redirects:
                page = frontier.destination(page)
            if frontier.state[page] == WAITING and frontier.host(page) not in self._busy:
                walker.page = page
                return True
            choice = None
            if page in frontier.links:
                left, (targets, ends) = page, frontier.links[page]
                choice = choose(ends, rng)
            if choice is None or targets[choice] == NOWHERE:
                page = rng.choice(self.homes)
                continue
            role = (choice >= ends[0]) + (choice >= ends[1])
            self.steps.append((walker.number, page, targets[choice], role))
            # An action is recorded and never followed.
            page = targets[choice] if choice < ends[1] else rng.choice(self.homes)
        if (drawn := frontier.draw(self._busy, rng)) is None:
            return False
        self.steps.append((walker.number, left, drawn, JUMP))
        walker.page = drawn
        return True
