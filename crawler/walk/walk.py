"""One crawl's walk: it is told what each fetch brought, and says what to fetch next."""

from collections import deque
from collections.abc import Callable, Iterable

from crawler.walk.admission import Admission
from crawler.walk.fetches import Fetch, Kind, Limits
from crawler.walk.frontier import DEFERRED, DONE, SEEN, Frontier, Queue
from crawler.walk.graph import NOWHERE, LinkGraph
from crawler.walk.scope import Referral, Scope
from crawler.walk.sitemaps import Sitemaps
from crawler.walk.spellings import Spellings
from crawler.walk.walkers import Walker, Walkers
from dataset.pages.visits import Visit
from dataset.roles import NAVIGATION, SUGGESTION
from dataset.urls import origin_of
from dataset.walk import WalkPolicy

_SITEMAPS_PAST_BUDGET = 10


class Walk:
    """The state of a crawl, free of I/O: its graph, its frontier and its walkers."""

    def __init__(self, scope: Scope, policy: WalkPolicy, limits: Limits) -> None:
        self.scope, self.limits = scope, limits
        self.graph = graph = LinkGraph()
        self.frontier = Frontier(graph, policy.weights, limits.per_host)
        self.admission = Admission(graph, self.frontier, scope, policy.weights, limits.depth)
        self.walkers = Walkers(graph, self.frontier, policy, limits.patience)
        self.spellings = Spellings(graph)
        self.sitemaps = Sitemaps(graph)
        self.in_flight: dict[int, tuple[Fetch, Walker | None]] = {}
        self._stale: deque[int] = deque()
        self._hops: dict[int, int] = {}
        self._spare_sitemaps = _SITEMAPS_PAST_BUDGET
        self._seeded_by_sitemap = False

    @property
    def pages(self) -> int:
        """How many pages have been read."""
        return len(self.graph.links)

    def number(self, url: str) -> int:
        """The URL's number in the graph and the frontier."""
        page = self.graph.number(url)
        self.frontier.grow()
        return page

    def add_seed(self, url: str) -> None:
        """Add a URL at which walks start and restart."""
        self.walkers.restart_set.append(page := self.number(url))
        self.admission.add_seed(page)

    def add_stale(self, page: int) -> None:
        """Have a page of an earlier run read again, before any other and whatever the budget."""
        self.frontier.move(page, DEFERRED)
        self.admission.passed_over.pop(page, None)
        self._stale.append(page)

    def next_fetch(self) -> Fetch | None:
        """The next URL to request, or None if there is none until another fetch ends."""
        while len(self.in_flight) < self.limits.in_flight and (found := self._next_page()):
            page, queue, walker = found
            if self._is_worth_fetching(page, queue):
                self.frontier.start(page, exploring=queue in (None, Queue.SITEMAPS, Queue.STALE))
                trusted = page in self.admission.trusted
                fetch = Fetch(page, self.graph.urls[page], self._kind(page), trusted, queue)
                self.in_flight[page] = fetch, walker
                return fetch
            if walker:
                self.walkers.release(walker)
        return None

    def arrive(self, page: int, visit: Visit, prose: Callable[[], str] | None = None) -> Visit:
        """Take in what a fetch brought, in this run or an earlier one, and return its row.

        ``prose`` gives the page's text outside links, by which traps are known.
        """
        queue = self._end_fetch(page)
        if page in self.sitemaps.files:
            self._arrive_without_sitemap(page, visit)
        elif visit.page is not None:
            first_new = len(self.graph.urls)
            self._add_page(page, visit)
            if prose:
                self.admission.traps.observe(page, visit, prose, first_new)
            if queue == Queue.LISTED and self._seeded_by_sitemap:
                self.walkers.restart_set.append(page)
        elif visit.redirect and not self._add_redirect(page, visit.redirect, bool(visit.private)):
            visit = visit._replace(skipped="redirect-loop")
        self._settle(page, visit)
        return visit

    def arrive_sitemap(
        self, file: int, pages: Iterable[str], sitemaps: Iterable[str], private: bool
    ) -> None:
        """Take in what a sitemap lists, or the sitemaps that a robots.txt names."""
        self._end_fetch(file)
        self._settle(file, None)
        self.sitemaps.unread.discard(file)
        self._seeded_by_sitemap |= file in self.admission.seeds
        for url in sitemaps:
            self._add_sitemap(url, private)
        for url in pages:
            self.sitemaps.add_listed(url)
            page = self.number(url)
            if private:
                self.admission.trusted.add(page)
            self.admission.add_listed(page, file)

    def _next_page(self) -> tuple[int, Queue | None, Walker | None] | None:
        if self._stale:
            has_room = self.frontier.has_room(self._stale[0])
            return (self._stale.popleft(), Queue.STALE, None) if has_room else None
        if self.pages >= self.limits.pages:
            return self._next_past_budget()
        if self.pages + len(self.in_flight) >= self.limits.pages:
            return None
        if self.frontier.any_available():
            walker = self.walkers.advance()
            return walker.page, None, walker
        if deferred := self.frontier.pop_deferred(Queue):
            page, queue = deferred
            is_page = queue not in (Queue.FILES, Queue.SITEMAPS)
            return page, queue, self.walkers.jump_to(page) if is_page else None
        return None

    def _next_past_budget(self) -> tuple[int, Queue, None] | None:
        """Files are no pages, and a few sitemaps tell how much is left."""
        queues = [Queue.FILES, Queue.SITEMAPS] if self._spare_sitemaps else [Queue.FILES]
        if not (deferred := self.frontier.pop_deferred(queues, at_once=True)):
            return None
        page, queue = deferred
        if self._kind(page) == Kind.SITEMAP:
            self._spare_sitemaps -= 1
        return page, queue, None

    def _kind(self, page: int) -> Kind:
        if page in self.sitemaps.files:
            return Kind.ROBOTS if page in self.sitemaps.robots_files else Kind.SITEMAP
        if page in self.admission.seeds:
            return Kind.SEED
        return Kind.FILE if self.scope.is_checked_file(self.graph.urls[page]) else Kind.PAGE

    def _is_worth_fetching(self, page: int, queue: Queue | None) -> bool:
        """Judge a page by what has been learnt since it was found, and set it aside if need be."""
        traps = self.admission.traps
        if queue in (Queue.SITEMAPS, Queue.STALE):
            return True
        if (read := self.spellings.read_as(page)) is not None:
            self._merge(page, read)
        elif reason := traps.reason_to_cut(page):
            self.admission.cut(page, reason)
        elif queue is None and traps.goes_last(page):
            self.frontier.defer(page, Queue.SUSPECTS)
        elif self.spellings.claim(page):
            return True
        else:
            self.frontier.move(page, DONE)  # until the other spelling has been fetched
        return False

    def _end_fetch(self, page: int) -> Queue | None:
        self.frontier.move(page, DONE)
        self.admission.passed_over.pop(page, None)
        fetch, walker = self.in_flight.pop(page, (None, None))
        if walker:
            self.walkers.release(walker)
        return fetch.queue if fetch else None

    def _settle(self, page: int, visit: Visit | None) -> None:
        for spelling in self.spellings.settle(page, visit):
            if page in self.graph.links:
                self._merge(spelling, page)
            else:
                self.frontier.add(spelling)

    def _merge(self, spelling: int, read: int) -> None:
        self.frontier.move(spelling, DONE)
        self.graph.redirects[spelling] = read
        self.admission.add_edges(spelling, [read], clicks=0)

    def _add_page(self, page: int, visit: Visit) -> None:
        links, admission = visit.page, self.admission
        assert links is not None
        targets = self.graph.numbers(links.target)
        shown = self.graph.numbers([*(visit.frames or ()), *filter(None, [visit.refresh])])
        self.frontier.grow()
        self.graph.add_links(page, targets, links.role)
        if visit.private:
            admission.trusted.update(targets, shown)
        follow = not (links.nofollow and self.limits.obey_nofollow)
        admission.add_links(page, targets, links, follow=follow)
        admission.add_edges(page, shown, clicks=1)
        for target in shown:
            admission.offer(target, Referral(page), follow=follow)
        if self.scope.live and self.scope.is_seeded(visit.url):
            self._add_sitemap(
                f"{origin_of(visit.url)}/robots.txt", bool(visit.private), robots=True
            )

    def _add_redirect(self, page: int, url: str, private: bool) -> bool:
        """Returns False for the hop that closes a loop."""
        graph, admission, target = self.graph, self.admission, self.number(url)
        if target != NOWHERE and graph.destination(target) == page:
            return False
        graph.redirects[page] = target
        if private:
            admission.trusted.add(target)
        if page in admission.seeds:
            admission.seeds.add(target)
        hops = self._hops.pop(page, 0) + 1
        if self.frontier.state[target] == SEEN:
            self._hops[target] = hops
            if hops > self.limits.redirects:
                admission.skip(target, "too-many-redirects")
        admission.add_edges(page, [target], clicks=0)
        # A name that passed as an article's still does when a slash or a host name is added.
        same_name = _last_segment(url) == _last_segment(graph.urls[page])
        admission.offer(target, Referral(page, SUGGESTION if same_name else NAVIGATION))
        admission.traps.add_redirect(target, page)
        return True

    def _add_sitemap(self, url: str, trusted: bool, *, robots: bool = False) -> None:
        if (file := self.sitemaps.add(url, robots=robots)) is None:
            return
        self.frontier.grow()
        if trusted:
            self.admission.trusted.add(file)
        if self.scope.contains(url):
            self.frontier.defer(file, Queue.SITEMAPS)
        else:
            self.admission.skip(file, "off-site")

    def _arrive_without_sitemap(self, file: int, visit: Visit) -> None:
        if visit.redirect or visit.status in (404, 410):
            self.sitemaps.unread.discard(file)
        if visit.redirect:
            self._add_sitemap(visit.redirect, bool(visit.private))


def _last_segment(url: str) -> str:
    return url.rstrip("/").rpartition("/")[2]
