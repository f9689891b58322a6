"""One run of a crawl: resume what the folder holds, then keep the walkers and fetches going."""

import asyncio
import time
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from random import Random

from crawler.fetching import Fetched, Fetcher
from crawler.options import Options
from crawler.pipelines import Pipeline
from crawler.walk.frontier import Frontier
from crawler.walk.scope import Scope
from crawler.walk.walkers import Walker, Walkers
from dataset.labelling.labeller import Labeller
from dataset.pages.visits import Visit
from dataset.storage.crawl import Crawl
from dataset.visit import visit

Arrival = tuple[Fetched, Visit]

_FLUSH_SECONDS = 2.5
_WORTH_SENDING = 40_000  # bytes; a smaller page is labelled faster than it is sent to a helper
_WORTH_RETRYING = (
    "robots",
    "unreachable",
    "timeout",
    "certificate",
    "host-",
    "private-",
    "http-5",
    "http-408",
    "http-429",
)
_NOFOLLOW = (
    "The crawl ended early because {count:,} of its pages ask robots not to follow their links. "
    "If the site is yours, run again with --nofollow ignore (for scrapy, -a nofollow=ignore)."
)
_OFF_SITE = "it is on another site. To go there, give that address as the seed"
_SCRIPTED = (
    "Pages here have scripts and almost no links, so the site probably builds its links in "
    "JavaScript. Record it with a browser-based archiver, and ingest the WARC or WACZ file."
)


@dataclass(frozen=True)
class Plan:
    options: Options
    homes: Collection[str]
    """Where walks start and restart."""
    scope: Scope
    labeller: Labeller
    concurrency: int
    helpers: Executor | None
    """Processes that label pages while this one fetches more."""
    prefix: str = ""
    """Starts the names of this run's parts, where several runs share a folder."""


class Journey:
    def __init__(self, plan: Plan, crawl: Crawl, fetcher: Fetcher) -> None:
        self.plan, self.options, self.crawl, self.fetcher = plan, plan.options, crawl, fetcher
        options = plan.options
        self.frontier = Frontier(plan.scope, options.policy.weights)
        self.pipeline = Pipeline(crawl, plan.prefix)
        self.resumed = bool(self.pipeline.parts)
        self._obeys_nofollow = options.nofollow == "obey" and not options.archive
        self._nofollow = self._scripted = 0
        self._failures: dict[int, str] = {}
        self._homes = [self.frontier.add_seed(url) for url in plan.homes]
        self._resume()
        rng = Random(f"{options.rng} {self.pages}")
        self.walkers = Walkers(
            self.frontier, self._homes, options.policy, options.patience, options.walkers, rng
        )

    @property
    def pages(self) -> int:
        return len(self.frontier.links)

    async def run(self, show: Callable[[int, str], None]) -> None:
        arrivals: asyncio.Queue[asyncio.Task[Arrival] | None] = asyncio.Queue()
        fetching: dict[asyncio.Task[Arrival], Walker] = {}
        frontier, loop = self.frontier, asyncio.get_running_loop()
        timer = loop.call_later(_FLUSH_SECONDS, arrivals.put_nowait, None)
        started, before = time.monotonic(), self.pages
        try:
            while True:
                room = min(self.plan.concurrency, self.options.pages - self.pages)
                while len(fetching) < room and (walker := self.walkers.next_fetch()):
                    url, trusted = frontier.urls[walker.page], walker.page in frontier.trusted
                    task = loop.create_task(self._bring(url, trusted))
                    task.add_done_callback(arrivals.put_nowait)
                    fetching[task] = walker
                if not fetching:
                    return
                if arrival := await arrivals.get():
                    self._arrive(fetching.pop(arrival), *arrival.result())
                    rate = (self.pages - before) / (time.monotonic() - started)
                    show(self.pages, f"pages, {rate:,.1f} a second")
                if not arrival or self.pipeline.full:
                    self._flush()
                    timer.cancel()
                    timer = loop.call_later(_FLUSH_SECONDS, arrivals.put_nowait, None)
        finally:
            timer.cancel()
            for task in fetching:
                task.cancel()
            self._flush()
            self.pipeline.wait()

    def refusals(self) -> list[str]:
        """Why each seed that was tried gave no page."""
        frontier, lines = self.frontier, []
        for home in self._homes:
            end = frontier.destination(home)
            why = self._failures.get(end) if end else "its redirects go round in a loop"
            if why and end not in frontier.links:
                via = f" redirects to {frontier.urls[end]}, which" if end not in (home, 0) else ""
                lines.append(f"{frontier.urls[home]}{via} cannot be crawled: {why}.")
        return lines

    def advice(self) -> list[str]:
        lines = self.refusals() + self.fetcher.warnings()
        if self.pages < self.options.pages:
            if self._nofollow:
                lines.append(_NOFOLLOW.format(count=self._nofollow))
            if self._scripted > self.pages / 2:
                lines.append(_SCRIPTED)
        return lines

    async def _bring(self, url: str, trusted: bool) -> Arrival:
        fetched = await self.fetcher.fetch(url, trusted)
        capture, labeller = fetched.capture, self.plan.labeller
        if self.plan.helpers and len(capture.body) > _WORTH_SENDING:
            result = await asyncio.wrap_future(self.plan.helpers.submit(visit, capture, labeller))
        else:
            result = visit(capture, labeller)
        return fetched, result._replace(private=fetched.private)

    def _arrive(self, walker: Walker, fetched: Fetched, result: Visit) -> None:
        capture = fetched.capture
        kept = capture if result.page is not None or result.redirect else capture._replace(body=b"")
        self.pipeline.add(result, kept if self.options.keep and not capture.skipped else None)
        if (page := result.page) is not None:
            self._read(walker.page, page.nofollow, page.target, page.role, result.private)
            self._scripted += len(page) < 3 and b"<script" in capture.body
        elif result.redirect:
            self.frontier.add_redirect(walker.page, result.redirect, bool(result.private))
        else:
            self.frontier.finish(walker.page)
            self._failed(walker.page, result, fetched.why)
        for skip in self.frontier.skips:
            self.pipeline.add(skip)
            self._failed(self.frontier.number(skip.url), skip)
        self.frontier.skips.clear()
        self.walkers.arrived(walker)

    def _read(
        self,
        page: int,
        nofollow: bool,
        targets: Sequence[str],
        roles: Sequence[str],
        private: bool | None,
    ) -> None:
        if nofollow and self._obeys_nofollow:
            self._nofollow += 1
            targets = roles = ()
        self.frontier.add_page(page, targets, roles, bool(private))

    def _failed(self, page: int, result: Visit, why: str = "") -> None:
        if len(self._failures) < 1_000 * len(self._homes):  # only the seeds' are ever told
            answered = f"it answered HTTP {result.status}" if (result.status or 0) >= 300 else ""
            why = why or _OFF_SITE * (result.skipped == "off-site")
            self._failures[page] = why or answered or f"it is {result.skipped}"

    def _flush(self) -> None:
        steps, self.walkers.steps = self.walkers.steps, []
        self.pipeline.flush(steps, self.frontier.urls)

    def _resume(self) -> None:
        """Learn again what the committed parts found. A passing failure is retried."""
        frontier, homes = self.frontier, set(self._homes)
        for part in self.pipeline.parts:
            links = self.crawl.read_part("links", part, ["target", "role"]).to_pydict()
            start, recorded = 0, set()
            for row in self.crawl.read_part("pages", part).to_pylist():
                page, reason = frontier.number(row["url"]), row["skipped"]
                if row["links"] is not None:
                    span = slice(start, start := start + row["links"])
                    targets, roles = links["target"][span], links["role"][span]
                    self._read(page, row["nofollow"], targets, roles, row["private"])
                elif row["redirect"]:
                    frontier.add_redirect(page, row["redirect"], bool(row["private"]))
                elif not reason.startswith(_WORTH_RETRYING) and page not in homes:
                    frontier.finish(page)
                    recorded.add(row["url"])
            # Pages that were not followed before may now be, and lead to new skips.
            frontier.skips[:] = [skip for skip in frontier.skips if skip.url not in recorded]
