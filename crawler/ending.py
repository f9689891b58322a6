"""How a run went: whether the crawl is complete, and what the user should be told."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from crawler.resume import Earlier
from crawler.walk.graph import MAX_UNREAD
from crawler.walk.sitemaps import MAX_SITEMAPS, Listing
from crawler.walk.walk import Walk
from dataset.pages.visits import Visit
from dataset.storage.summary import Coverage

INTERRUPTED = "it was interrupted, or is still running"

_MOST_REASONS = 8
_PASSING = frozenset(
    [
        *("unreachable", "timeout", "robots-unreachable", "host-stopped", "http-408", "http-429"),
        *("out-of-memory", "internal-error", "needs-rendering", "render-failed", "replay-failed"),
    ]
)
_FAULTS_OF_A_HOST = ("no-such-host", "certificate", "tls")
"""These pass too, on a host that has given pages or is a seed's."""
_LEFT_BY_CHOICE = {
    "nofollow": "pages ask robots not to follow their links (if the site is yours, add "
    "--nofollow ignore; for scrapy, -a nofollow=ignore)",
    "depth-limit": "it kept to DEPTH_LIMIT",
    "zero-weight": "a role has the weight 0",
}
_WHY = {
    "off-site": "it is on another site. To go there, give that address as the seed",
    "redirect-loop": "its redirects go round in a loop",
}


def is_passing(visit: Visit) -> bool:
    """Whether a URL failed for a cause that may pass, so that its page is still to be read."""
    if visit.captured:  # an archive would give the same again
        return False
    return visit.skipped in _PASSING or (visit.skipped or "").startswith("http-5")


def is_definite(visit: Visit) -> bool:
    """Whether a fetch says what has become of a page, so that its row may replace the page's."""
    answered = visit.status is not None and (visit.status < 400 or visit.status in (404, 410))
    return (answered or visit.skipped == "robots") and not is_passing(visit)


@dataclass(frozen=True)
class Ending:
    """What a run leaves to say, beside its rows."""

    coverage: Coverage
    warnings: list[str]
    listing: Listing


@dataclass
class Tally:
    """Keeps count, during a run, of what its ending has to tell."""

    walk: Walk
    robots_ignored: list[str] = field(default_factory=list)
    earlier: Earlier = field(default_factory=Earlier)
    warnings: list[str] = field(default_factory=list)
    shortfalls: list[str] = field(default_factory=list)
    """Reasons that other components give for the crawl's being partial."""
    _failed: dict[int, str] = field(default_factory=dict)  # for a passing cause
    _seed_failures: dict[int, str] = field(default_factory=dict)
    _unconnected: dict[int, str] = field(default_factory=dict)
    _partial: int = 0
    _refused: int = 0

    def add(self, page: int, visit: Visit, why: str = "") -> None:
        """Take note of a URL's row. ``why`` words its failure for the user."""
        self._partial += bool(visit.partial)
        if is_definite(visit):
            self.earlier.stale.discard(page)
        elif is_passing(visit) or page in self.earlier.stale:
            self._failed[page] = visit.skipped or ""
        elif visit.skipped in _FAULTS_OF_A_HOST:
            self._unconnected[page] = visit.skipped
        self._refused += visit.status in (401, 403) and not visit.captured
        if visit.skipped and visit.skipped != "sitemap":
            answered = f"it answered HTTP {visit.status}" if (visit.status or 0) >= 300 else ""
            why = why or _WHY.get(visit.skipped) or answered or f"it is {visit.skipped}"
            if page in self.walk.admission.seeds:
                self._seed_failures[page] = why
            elif page in self.walk.sitemaps.files:
                self.warnings.append(f"The sitemap {visit.url} cannot be read: {why}.")

    def so_far(self) -> Coverage:
        """What stands if the run is killed now."""
        left = self.walk.frontier.count_unfinished() + len(self._failed)
        return Coverage(False, [INTERRUPTED], left, self.robots_ignored)

    def ending(self, closed_by: str, stopped_hosts: dict[str, str]) -> Ending:
        """Sum the run up. ``closed_by`` is Scrapy's reason for closing the spider."""
        graph = self.walk.graph
        working = set(map(graph.host, [*graph.links, *self.walk.admission.seeds]))
        self._failed |= {p: why for p, why in self._unconnected.items() if graph.host(p) in working}
        passed_over = Counter(self.walk.admission.passed_over.values())
        unfetched = self._unfetched()
        reasons = [
            *self._why_stopped(closed_by, unfetched),
            *(f"we left {host} alone, since {why}" for host, why in stopped_hosts.items()),
            *self._failures(),
            *(why for reason, why in _LEFT_BY_CHOICE.items() if passed_over[reason]),
            *self._limits(),
            *self.shortfalls,
        ]
        left = unfetched + len(self._failed) + sum(passed_over[one] for one in _LEFT_BY_CHOICE)
        if len(reasons) > _MOST_REASONS:
            reasons[_MOST_REASONS:] = [f"and for {len(reasons) - _MOST_REASONS:,} more reasons"]
        coverage = Coverage(not reasons, reasons, left, self.robots_ignored)
        warnings = [*self._refused_seeds(), *self.warnings, *self._losses(passed_over)]
        return Ending(coverage, warnings, self.walk.sitemaps.listing())

    def _unfetched(self) -> int:
        """The pages still in the frontier, each counted under one spelling."""
        walk, spellings = self.walk, self.walk.spellings
        pages = set(walk.frontier.unfinished()) - walk.sitemaps.files
        return len({spellings.key(page) for page in pages if spellings.read_as(page) is None})

    def _why_stopped(self, closed_by: str, unfetched: int) -> list[str]:
        walk = self.walk
        unread_sitemaps = walk.sitemaps.files.intersection(walk.frontier.unfinished())
        if closed_by == "shutdown":
            return [INTERRUPTED]
        if not (unfetched or unread_sitemaps):
            return []
        if closed_by != "finished":
            return [f"Scrapy closed it ({closed_by})"]
        return [f"it stopped at its budget of {walk.limits.pages:,} pages (raise `pages` to go on)"]

    def _failures(self) -> Iterator[str]:
        counts = Counter(self._failed.values())
        del counts["host-stopped"]
        if counts:
            kinds = ", ".join(f"{count:,} {reason}" for reason, count in counts.most_common(4))
            yield f"some URLs failed for what may be a passing cause ({kinds}; a rerun tries again)"
        if self._refused > self.walk.pages:  # a few are pages for members, but so many are a block
            yield f"the site refused most URLs ({self._refused:,} with HTTP 401 or 403)"

    def _limits(self) -> Iterator[str]:
        if self.walk.graph.overflowed:
            yield f"it remembers only {MAX_UNREAD:,} unfetched URLs"
        if self.walk.sitemaps.past_limit:
            yield f"it reads only {MAX_SITEMAPS:,} sitemaps"

    def _refused_seeds(self) -> list[str]:
        graph, lines = self.walk.graph, []
        for seed in self.walk.walkers.restart_set:
            end = graph.destination(seed)
            if why := self._seed_failures.get(end) or self._passed_over_seed(end):
                via = f" redirects to {graph.urls[end]}, which" if end != seed else ""
                lines.append(f"{graph.urls[seed]}{via} cannot be crawled: {why}.")
        return lines

    def _passed_over_seed(self, page: int) -> str:
        reason = self.walk.admission.passed_over.get(page)
        return f"it is passed over as {reason}" if reason else ""

    def _losses(self, passed_over: Counter[str]) -> list[str]:
        lines = []
        if cut := sum(count for reason, count in passed_over.items() if reason.startswith("trap")):
            lines.append(
                f"{cut:,} URLs were cut off as traps, once pages like them had stopped bringing "
                "anything new. A rule with fetch = true allows them."
            )
        if self._partial:
            lines.append(f"{self._partial:,} pages were read only in part; pages/ marks them.")
        if self.earlier.stale:
            lines.append(
                f"{len(self.earlier.stale):,} pages could not be fetched again, and still have "
                "the roles of an older labeller. Run the same command again to renew them."
            )
        return lines
