"""From the URLs that a crawl finds to those that it will fetch. The others get a reason."""

from collections.abc import Sequence

from crawler.walk.depths import Depths
from crawler.walk.frontier import DEFERRED, DONE, SEEN, WAITING, Frontier, Queue
from crawler.walk.graph import LinkGraph
from crawler.walk.scope import Referral, Scope
from crawler.walk.traps import Traps
from dataset.pages.links import Page
from dataset.pages.visits import Visit
from dataset.roles import ROLES, PerRole
from dataset.urls import WEB_SCHEMES

_ROLE_INDEX = {role: index for index, role in enumerate(ROLES)}


class Admission:
    """Puts each URL that is found through the checks, and into the frontier if it passes."""

    def __init__(
        self, graph: LinkGraph, frontier: Frontier, scope: Scope, weights: PerRole, depth_limit: int
    ) -> None:
        self._graph, self._frontier, self._scope, self._weights = graph, frontier, scope, weights
        self._depths = Depths(depth_limit) if depth_limit else None
        self.traps = Traps(graph)
        self.seeds: set[int] = set()
        """With the URLs that they redirect to."""
        self.trusted: set[int] = set()
        """May be on a private address: the seeds, and what pages on private addresses lead to."""
        self.skips: list[tuple[int, Visit]] = []
        """Out of bounds, whatever else leads to them."""
        self.passed_over: dict[int, str] = {}
        """Not fetched for a reason that another link may still overturn."""
        self._too_deep: dict[int, Referral] = {}
        self._listed_only: set[int] = set()

    def add_seed(self, page: int) -> None:
        """The user chose a seed, so it passes no check."""
        self.seeds.add(page)
        self.trusted.add(page)
        self._frontier.add(page)
        if self._depths:
            self._depths.add_start(page)

    def add_links(self, source: int, targets: Sequence[int], page: Page, *, follow: bool) -> None:
        """Offer the targets of a page's links."""
        self.add_edges(source, targets, clicks=1)
        state, pooled = self._frontier.state, self._frontier.pooled
        unfinished = [index for index, target in enumerate(targets) if state[target] != DONE]
        for index in unfinished:
            target, role = targets[index], page.role[index]
            if state[target] == WAITING and pooled[target] >> _ROLE_INDEX[role] & 1:
                self.traps.add_link(target, source)
            else:
                nofollow = "nofollow" in page.rel[index]
                referral = Referral(source, role, page.command[index], nofollow)
                self.offer(target, referral, follow=follow)

    def add_edges(self, source: int, targets: Sequence[int], clicks: int) -> None:
        """Take note of ways from one URL to others, which may bring some within the depth limit."""
        if self._depths:
            self._offer_again(self._depths.add_edges(source, targets, clicks))

    def offer(self, page: int, referral: Referral, *, follow: bool = True) -> None:
        """Judge one way to a URL. ``follow`` is false on a page that says ``nofollow``."""
        state, role = self._frontier.state[page], _ROLE_INDEX[referral.role]
        self.traps.add_link(page, referral.source)
        if state == SEEN or (state == DEFERRED and page in self._listed_only):
            if self._passes(page, referral, follow):
                self._admit(page, referral)
        elif state == WAITING and self._weights[role]:
            self._frontier.add(page, role)

    def add_listed(self, page: int, sitemap: int) -> None:
        """Judge a URL that a sitemap lists. It has depth 0, and waits for the links to run out."""
        self.traps.vouch_for(page)
        if self._depths:
            self._offer_again(self._depths.add_start(page))
        if self._frontier.state[page] == SEEN and self._passes(page, Referral(sitemap), True):
            self.passed_over.pop(page, None)
            self._listed_only.add(page)
            self._frontier.defer(page, Queue.FILES if self._is_file(page) else Queue.LISTED)

    def skip(self, page: int, reason: str) -> None:
        """Never fetch a URL."""
        self._frontier.move(page, DONE)
        self.passed_over.pop(page, None)
        self.skips.append((page, Visit(self._graph.urls[page], skipped=reason)))

    def cut(self, page: int, reason: str) -> None:
        """Leave a URL of a trap, unless a link from outside the trap is found."""
        self.traps.cut(page)
        self._frontier.move(page, SEEN)
        self.passed_over[page] = reason

    def _passes(self, page: int, referral: Referral, follow: bool) -> bool:
        url, is_new = self._graph.urls[page], self._frontier.state[page] == SEEN
        if not url.startswith(WEB_SCHEMES):
            self._frontier.move(page, DONE)
            return False
        first_time = is_new and page not in self.passed_over
        if first_time and (reason := self._scope.url_refusal(url, seed=page in self.seeds)):
            self.skip(page, reason)
            return False
        if self.traps.is_cut(page):
            return False
        if (reason := self._link_refusal(page, referral, follow)) and is_new:
            self.passed_over[page] = reason
        return not reason

    def _link_refusal(self, page: int, referral: Referral, follow: bool) -> str | None:
        if reason := self._scope.link_refusal(self._graph.urls[page], referral):
            return reason
        if not follow:
            return "nofollow"
        if referral.source in self._graph.links and not self._weights[_ROLE_INDEX[referral.role]]:
            return "zero-weight"
        if self._depths and not self._depths.allows(page):
            self._too_deep[page] = referral
            return "depth-limit"
        return None

    def _admit(self, page: int, referral: Referral) -> None:
        self.passed_over.pop(page, None)
        exempt = self._scope.archived or self._scope.is_allowed(self._graph.urls[page])
        if not (exempt or page in self._listed_only or page in self.seeds):
            self.traps.add(page, referral.source)
        self._listed_only.discard(page)
        if self._is_file(page):
            self._frontier.defer(page, Queue.FILES)
        else:
            self._frontier.add(page, _ROLE_INDEX[referral.role])

    def _offer_again(self, pages: Sequence[int]) -> None:
        for page in pages:
            if page in self._too_deep:
                self.offer(page, self._too_deep.pop(page))

    def _is_file(self, page: int) -> bool:
        return self._scope.is_checked_file(self._graph.urls[page])
