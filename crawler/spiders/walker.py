"""``scrapy crawl walker``"""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from functools import partial
from typing import Any, Self, cast

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider
from scrapy.http import Response
from twisted.python.failure import Failure

from crawler.captures import capture_of, prose_of
from crawler.ending import Ending, Tally, is_definite
from crawler.failures import INTERNAL_ERROR, Closing, refusal_for
from crawler.fetching import meta_for, needs_get, sitemap_in
from crawler.items import LinkItem, PageItem, link_items
from crawler.job import Job
from crawler.middlewares.hosts import Hosts
from crawler.options import Options
from crawler.walk.fetches import Fetch, Kind
from crawler.walk.frontier import Queue
from crawler.walk.walk import Walk
from crawler.workers import WorkerKilled, Workers
from dataset.labelling.labeller import Labeller
from dataset.pages.capture import Capture, is_page
from dataset.pages.visits import Visit
from dataset.storage.summary import Summary
from dataset.visit import visit

Output = Request | PageItem | LinkItem


class WalkerSpider(Spider):
    """Biased random walks. ``linkroles crawl --help`` lists the ``-a`` options.

    The ``Walk`` decides what to fetch. This turns its decisions into requests, and the responses
    into items and into news for the walk.
    """

    name = "walker"
    walk: Walk
    tally: Tally
    """The pipeline sets both, once it has read what the crawl's folder holds."""

    def __init__(self, job: Job, workers: Workers | None = None) -> None:
        """``workers`` label pages while this process fetches more."""
        super().__init__()
        self.job, self.options, self._workers = job, job.options, workers
        self._feeds = bool(job.settings.getdict("FEEDS"))
        self.error: Exception | None = None
        """What ended the run, if anything did."""
        self.ending: Ending | None = None
        self.summary: Summary | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler, *_: Any, **arguments: Any) -> Self:
        """Build it from a job, or from the options as text."""
        if "job" not in arguments:
            options = Options.parse(arguments)
            labeller = Labeller.load(options.rules, options.weights)
            arguments = {"job": Job(options, crawler.settings, labeller)}
        spider = super().from_crawler(crawler, **arguments)
        crawler.signals.connect(spider._replace_dropped, signals.spider_idle)
        return spider

    async def start(self) -> AsyncIterator[Request]:
        """The first requests."""
        if self._workers:
            await self._workers.connect()
        self._started, self._pages_before = time.monotonic(), self.walk.pages
        for request in self._requests():
            yield request

    async def parse(self, response: Response, fetch: Fetch) -> list[Output]:
        """Record a response, and request what the walk wants next."""
        assert response.request is not None
        request, private = response.request, response.meta.get("private")
        if request.method == "HEAD" and needs_get(response):
            return [self._request(fetch, "GET")]
        try:
            capture = capture_of(request, response)
            if (sitemap := sitemap_in(capture, fetch.kind)) is not None:
                self.walk.arrive_sitemap(fetch.page, *sitemap, bool(private))
                return self._record(fetch, Visit(fetch.url, capture.status, skipped="sitemap"))
            result = (await self._label(capture))._replace(private=private)
        except WorkerKilled as error:
            self.fail(error)
            return []
        except Exception as error:
            return self._refused(fetch, error)
        result = self.walk.arrive(fetch.page, result, partial(prose_of, capture))
        return self._record(fetch, result, capture)

    def failed(self, failure: Failure) -> list[Output]:
        """Record why a request gave no response, and request what the walk wants next."""
        error = cast(Exception, failure.value)
        if isinstance(error, Closing):
            return []
        return self._refused(cast(Any, failure).request.cb_kwargs["fetch"], error)

    def warn(self, text: str) -> None:
        """Add a line to the warnings at the end."""
        if text not in self.tally.warnings:
            self.tally.warnings.append(text)

    def fall_short(self, reason: str) -> None:
        """Mark the crawl as partial. ``reason`` is a clause."""
        if reason not in self.tally.shortfalls:
            self.tally.shortfalls.append(reason)

    def fail(self, error: Exception) -> None:
        """End the run, since it cannot go on."""
        if not self.error:
            self.error = error
            closing = self.crawler.engine.close_spider_async(reason=str(error), error=True)
            self._closing = asyncio.ensure_future(closing)

    def take_skips(self) -> list[Visit]:
        """The URLs that the walk has found to be out of bounds since the last call."""
        admission = self.walk.admission
        skips, admission.skips = admission.skips, []
        for page, skip in skips:
            self.tally.add(page, skip)
        return [skip for _, skip in skips]

    def end(self, closed_by: str) -> Ending:
        """Sum the run up."""
        self.ending = self.tally.ending(closed_by, Hosts.of(self.crawler).stopped())
        return self.ending

    def _requests(self) -> Iterator[Request]:
        while self.crawler.engine.running and (fetch := self.walk.next_fetch()):
            yield self._request(fetch, "HEAD" if fetch.kind == Kind.FILE else "GET")

    def _request(self, fetch: Fetch, method: str) -> Request:
        return Request(
            fetch.url,
            method=method,
            callback=self.parse,
            errback=self.failed,
            cb_kwargs={"fetch": fetch},
            meta=meta_for(fetch, archived=bool(self.options.archive)),
            dont_filter=True,
        )

    async def _label(self, capture: Capture) -> Visit:
        if self._workers and is_page(capture):
            return await self._workers.label(capture)
        return visit(capture, self.job.labeller)

    def _refused(self, fetch: Fetch, error: Exception) -> list[Output]:
        if not self.crawler.engine.running:  # a second Ctrl-C cancels the downloads
            return []
        refusal = refusal_for(error)
        if refusal.reason == INTERNAL_ERROR:
            self.logger.info("Failed on %s", fetch.url, exc_info=error)
            self.warn(f"{fetch.url} was skipped: {refusal}. -s LOG_LEVEL=INFO shows where.")
        result = self.walk.arrive(fetch.page, Visit(fetch.url, skipped=refusal.reason))
        return self._record(fetch, result, why=str(refusal))

    def _record(
        self, fetch: Fetch, result: Visit, capture: Capture | None = None, why: str = ""
    ) -> list[Output]:
        """The items of a fetch that has ended, and the requests that take its place."""
        output: list[Output] = []
        if fetch.kind == Kind.SITEMAP and result.redirect:
            result, capture = result._replace(skipped="sitemap"), None
        if fetch.kind != Kind.ROBOTS:
            self.tally.add(fetch.page, result, why)
            if not self._would_displace_a_page(fetch, result):
                output.append(PageItem(result, self._to_keep(result, capture)))
        if self._feeds and result.page is not None:
            output += link_items(result.page)
        rate = (self.walk.pages - self._pages_before) / (time.monotonic() - self._started)
        self.job.on_progress(self.walk.pages, f"pages, {rate:,.1f} a second")
        return [*output, *self._requests()]

    def _would_displace_a_page(self, fetch: Fetch, result: Visit) -> bool:
        """Of a URL's rows the last is kept, so a failure must not follow a page that was read."""
        if fetch.kind == Kind.SITEMAP:
            return self.walk.graph.has_read(fetch.url)
        return fetch.queue == Queue.STALE and not is_definite(result)

    def _to_keep(self, result: Visit, capture: Capture | None) -> Capture | None:
        if not (self.options.keep and capture and result.status) or capture.skipped:
            return None
        has_links = result.page is not None or result.redirect
        return capture if has_links else capture._replace(body=b"")

    def _replace_dropped(self) -> None:
        """Scrapy is idle, so a spider middleware has dropped any request that is still awaited."""
        for page in list(self.walk.in_flight):
            result = self.walk.arrive(page, Visit(self.walk.graph.urls[page], skipped="dropped"))
            self.walk.admission.skips.append((page, result))
        if requests := list(self._requests()):
            for request in requests:
                self.crawler.engine.crawl(request)
            raise DontCloseSpider
