"""What a crawl knows: every URL seen, the links of the pages read, and what is left to fetch."""

from array import array
from collections import Counter
from collections.abc import Container, Sequence
from itertools import accumulate, compress
from random import Random

from crawler.walk.scope import Scope
from dataset.pages.visits import Visit
from dataset.roles import ROLES, PerRole
from dataset.urls import WEB_SCHEMES, page_url, without_noise

SEEN, WAITING, FETCHING, DONE = range(4)
NOWHERE = 0
"""Stands for the URLs that came after ``MAX_UNREAD`` others, which are not remembered."""

MAX_UNREAD = 2_500_000
_MOST_REDIRECTS = 10
_DRAWS = 2_000


class Frontier:
    """URLs are numbered, so that a page's links take four bytes each and a step takes no I/O."""

    def __init__(self, scope: Scope, weights: PerRole) -> None:
        self.scope, self.weights = scope, weights
        self.urls, self.state = [""], bytearray([DONE])
        self.links: dict[int, tuple[array[int], tuple[int, ...]]] = {}
        """Each read page's targets, grouped by role, and where each group ends."""
        self.redirects: dict[int, int] = {}
        self.trusted: set[int] = set()
        """The seeds, and what pages on private addresses lead to."""
        self.skips: list[Visit] = []
        self._numbers: dict[str, int] = {}
        self._pools: tuple[list[int], list[int]] = ([], [])  # by role; actions are never fetched
        self._pooled = (bytearray(1), bytearray(1))
        self._waiting: Counter[str] = Counter()
        self._waiting_in_all = 0
        self._hops: dict[int, int] = {}
        self._seeds: set[int] = set()  # and what they redirect to

    def number(self, url: str) -> int:
        if number := self._numbers.get(url):
            return number
        if len(self._numbers) - len(self.links) >= MAX_UNREAD:
            return NOWHERE
        clean = page_url(url) or url if "@" in url else url
        name = without_noise(clean)
        if not (number := self._numbers.get(name)):
            number = self._numbers[name] = len(self.urls)
            self.urls.append(clean)
            for column in (self.state, *self._pooled):
                column.append(SEEN)
        return number

    def host(self, page: int) -> str:
        return self.urls[page].split("/", 3)[2]

    def add_seed(self, url: str) -> int:
        """The user chose a seed, so no rule of scope is put to it."""
        page = self.number(url)
        self.trusted.add(page)
        self._seeds.add(page)
        if self.state[page] == SEEN:
            self._wait(page)
        self._pool(page, 0)
        return page

    def add_page(
        self, page: int, targets: Sequence[str], roles: Sequence[str], private: bool
    ) -> None:
        self.finish(page)
        known = self._numbers.get
        numbers = [known(target) or self.number(target) for target in targets]
        groups = [list(compress(numbers, map(role.__eq__, roles))) for role in ROLES]
        self.links[page] = (
            array("i", groups[0] + groups[1] + groups[2]),
            tuple(accumulate(map(len, groups))),
        )
        for role, pooled in enumerate(self._pooled):
            if self.weights[role]:
                for target in [target for target in groups[role] if not pooled[target]]:
                    self._offer(target, role, page)
                if private:
                    self.trusted.update(groups[role])

    def add_redirect(self, page: int, url: str, private: bool) -> None:
        self.finish(page)
        target = self.number(url)
        hops = self._hops.pop(page, 0) + 1
        if target == page and url != self.urls[page] and hops == 1:  # it wants a session id
            self.urls[page], self.state[page], self._hops[page] = url, SEEN, hops
            self._pooled[0][page] = False
        else:
            self.redirects[page] = target
        if private:
            self.trusted.add(target)
        if page in self._seeds:
            self._seeds.add(target)
        if self.state[target] == SEEN:
            self._hops[target] = hops
            if hops > _MOST_REDIRECTS:
                self._skip(target, "too-many-redirects")
        self._offer(target, 0, page)

    def start(self, page: int) -> None:
        self.finish(page)
        self.state[page] = FETCHING

    def finish(self, page: int) -> None:
        if self.state[page] == WAITING:
            self._waiting[self.host(page)] -= 1
            self._waiting_in_all -= 1
        self.state[page] = DONE

    def destination(self, page: int) -> int:
        for _ in range(_MOST_REDIRECTS + 1):
            if page not in self.redirects:
                return page
            page = self.redirects[page]
        return NOWHERE

    def any_waiting(self, busy: Sequence[str]) -> bool:
        return self._waiting_in_all > sum(self._waiting[host] for host in busy)

    def draw(self, busy: Container[str], rng: Random) -> int | None:
        """An unfetched page off the busy hosts, by the weight of the roles that lead to it."""
        navigation, suggestion = self._pools
        # Seeds and redirects wait among the navigation, whatever its weight.
        weights = max(self.weights[0], 1e-9), self.weights[1]
        misses = 0
        while (navigation or suggestion) and misses < _DRAWS:
            share = len(navigation) * weights[0]
            first = rng.random() * (share + len(suggestion) * weights[1]) < share
            pool = navigation if first else suggestion
            page = pool[at := rng.randrange(len(pool))]
            if self.state[page] != WAITING:
                pool[at] = pool[-1]
                pool.pop()
            elif self.host(page) in busy:
                misses += 1
            else:
                return page
        return None

    def _offer(self, page: int, role: int, found_on: int) -> None:
        if self.state[page] == SEEN:
            url = self.urls[page]
            if not url.startswith(WEB_SCHEMES):
                self.state[page] = DONE
            elif reason := self.scope.refusal(url, self.urls[found_on], page in self._seeds):
                self._skip(page, reason)
            else:
                self._wait(page)
        self._pool(page, role)

    def _pool(self, page: int, role: int) -> None:
        if self.state[page] == WAITING and not self._pooled[role][page]:
            self._pools[role].append(page)
        self._pooled[role][page] = True

    def _wait(self, page: int) -> None:
        self.state[page] = WAITING
        self._waiting[self.host(page)] += 1
        self._waiting_in_all += 1

    def _skip(self, page: int, reason: str) -> None:
        self.state[page] = DONE
        self.skips.append(Visit(self.urls[page], skipped=reason))
