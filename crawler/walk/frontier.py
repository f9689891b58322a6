"""The URLs that are still to be fetched, host by host."""

from collections import defaultdict, deque
from collections.abc import Iterable
from enum import IntEnum
from random import Random

from crawler.walk.graph import NOWHERE, LinkGraph
from dataset.roles import PerRole

SEEN, WAITING, DEFERRED, FETCHING, DONE = range(5)
"""A URL's states. Walkers go only to one that is ``WAITING``."""


class Queue(IntEnum):
    """Why a URL is deferred. When links lead nowhere new on a host, these go in this order."""

    FILES = 0
    LISTED = 1
    """Named by a sitemap alone."""
    SITEMAPS = 2
    SUSPECTS = 3
    """Of a family that may be a trap."""
    REFUSED = 4
    """By the site, in an earlier run."""
    STALE = 5
    """Read in an earlier run, and to be read again. ``Walk`` sends these first."""


class _Host:
    def __init__(self) -> None:
        self.pools: tuple[list[int], ...] = ([], [], [])
        """The waiting pages, by the role of the links to them; others are weeded out when drawn."""
        self.queues: defaultdict[Queue, deque[int]] = defaultdict(deque)
        self.waiting = 0
        self.fetching = 0
        self.exploring = 0
        """How many of the fetches the deferred URLs wait for."""
        self.listed = False
        """Whether it is in the frontier's list of open hosts."""


class Frontier:
    """Each URL's state. At most ``per_host`` of one host are being fetched at a time."""

    def __init__(self, graph: LinkGraph, weights: PerRole, per_host: int) -> None:
        self._graph, self._per_host = graph, per_host
        # Seeds and redirects wait among the navigation, whatever its weight.
        self._weights = [max(weight, 1e-9) for weight in weights]
        self.state = bytearray([DONE])
        self.pooled = bytearray(1)
        """For each URL, a bit for each role in whose pool it is."""
        self._hosts: defaultdict[str, _Host] = defaultdict(_Host)
        self._open: list[_Host] = []
        self._with_deferred: dict[_Host, None] = {}
        self._exploring: set[int] = set()

    def grow(self) -> None:
        """Make room for the URLs that the graph has numbered since."""
        more = bytes(len(self._graph.urls) - len(self.state))
        self.state += more
        self.pooled += more

    def add(self, page: int, role: int = 0) -> None:
        """Let walkers go to a page, to which a link of this role leads."""
        host = self._host(page)
        if self.state[page] != WAITING:
            self.state[page], self.pooled[page] = WAITING, 0
            host.waiting += 1
            self._list(host)
        if not self.pooled[page] >> role & 1:
            self.pooled[page] |= 1 << role
            host.pools[role].append(page)

    def defer(self, page: int, queue: Queue) -> None:
        """Keep a page from the walkers, until links lead nowhere new on its host."""
        self.move(page, DEFERRED)
        host = self._host(page)
        host.queues[queue].append(page)
        self._with_deferred[host] = None

    def start(self, page: int, *, exploring: bool) -> None:
        """Mark a page as being fetched. The host's deferred URLs wait for an ``exploring`` one."""
        self.move(page, FETCHING)
        host = self._host(page)
        host.fetching += 1
        if exploring:
            host.exploring += 1
            self._exploring.add(page)

    def move(self, page: int, state: int) -> None:
        """Take a page out of its present state."""
        if self.state[page] == WAITING:
            self._host(page).waiting -= 1
        elif self.state[page] == FETCHING:
            host = self._host(page)
            host.fetching -= 1
            host.exploring -= page in self._exploring
            self._exploring.discard(page)
            self._list(host)
        if page != NOWHERE:
            self.state[page] = state

    def is_available(self, page: int) -> bool:
        """Whether a page is waiting, on a host that can take another request."""
        return self.state[page] == WAITING and self.has_room(page)

    def has_room(self, page: int) -> bool:
        """Whether a page's host can take another request."""
        return self._host(page).fetching < self._per_host

    def any_available(self) -> bool:
        """Whether any page ``is_available``."""
        while self._open and not self._is_open(self._open[-1]):
            self._open.pop().listed = False
        return bool(self._open)

    def draw(self, rng: Random) -> int:
        """An available page, given that there is one: a host, then a page by its roles' weights."""
        while not self._is_open(host := self._open[at := rng.randrange(len(self._open))]):
            host.listed = False
            _swap_out(self._open, at)
        while True:
            chances = [len(p) * weight for p, weight in zip(host.pools, self._weights, strict=True)]
            pool = rng.choices(host.pools, chances)[0]
            if self.state[page := pool[at := rng.randrange(len(pool))]] == WAITING:
                return page
            _swap_out(pool, at)

    def pop_deferred(
        self, queues: Iterable[Queue], *, at_once: bool = False
    ) -> tuple[int, Queue] | None:
        """The first page of these queues on a host that has no other; ``at_once``, on any host."""
        for host in list(self._with_deferred):
            if host.fetching >= self._per_host or host.exploring or (host.waiting and not at_once):
                continue
            for queue in queues:
                while pages := host.queues.get(queue):
                    if self.state[page := pages.popleft()] == DEFERRED:
                        return page, queue
            if not any(host.queues.values()):
                del self._with_deferred[host]
        return None

    def unfinished(self) -> list[int]:
        """The pages that are waiting, deferred or being fetched."""
        return [page for page, state in enumerate(self.state) if SEEN < state < DONE]

    def count_unfinished(self) -> int:
        """The same as ``len(unfinished())``, but quick."""
        return sum(map(self.state.count, (WAITING, DEFERRED, FETCHING)))

    def _host(self, page: int) -> _Host:
        return self._hosts[self._graph.host(page)]

    def _is_open(self, host: _Host) -> bool:
        return host.waiting > 0 and host.fetching < self._per_host

    def _list(self, host: _Host) -> None:
        if not host.listed and self._is_open(host):
            host.listed = True
            self._open.append(host)


def _swap_out(items: list[_Host] | list[int], at: int) -> None:
    """Remove an item in constant time, from a list whose order does not matter."""
    items[at] = items[-1]  # type: ignore[assignment]
    items.pop()
