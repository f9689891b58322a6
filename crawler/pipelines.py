"""The item pipeline that writes the crawl."""

import logging
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from typing import Any, Self, cast

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.utils.asyncio import create_looping_call

from crawler.closing import finish_crawl
from crawler.ending import Tally
from crawler.items import PageItem
from crawler.middlewares.hosts import Hosts
from crawler.parts import Part
from crawler.resume import resume
from crawler.spiders.walker import WalkerSpider
from dataset.common.errors import InputError
from dataset.common.parallel import on_cores
from dataset.pages.capture import Capture
from dataset.pages.visits import Visit
from dataset.relabelling import relabel_stale_parts
from dataset.storage.crawl import Crawl
from dataset.storage.repeats import drop_repeats
from dataset.storage.summary import Coverage, coverage_of, save_coverage, summarise
from dataset.storage.writing import writing

logger = logging.getLogger(__name__)

_FLUSH_SECONDS = 2.5
_PARTS_PER_WORKER = 2  # with fewer, the site pass is over before a worker has started


class _Unfinished(Exception):
    """Leaves the folder as a kill would, so that the same command resumes it."""


class CrawlPipeline:
    """Opens or resumes the crawl, commits a part every few seconds, and finishes the crawl.

    Parts are written on a thread of their own, one at a time and in order. With the items go the
    walk's steps and the URLs that it has passed over.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._stats = crawler.stats
        self._spider = cast(WalkerSpider, crawler.spider)
        self._job = self._spider.job
        self._owns_folder = not self._job.part_prefix
        self._resources = ExitStack()
        self._part = Part()
        self._thread = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None
        self._timer = create_looping_call(self._flush_or_stop)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        """Build it. Only a signal tells why the spider closed."""
        pipeline = cls(crawler)
        crawler.signals.connect(pipeline.spider_closed, signals.spider_closed)
        return pipeline

    def open_spider(self) -> None:
        """Lock the folder, and give the spider a walk that goes on from what it holds."""
        try:
            self._open()
        except Exception as error:
            self._spider.error = error
            raise CloseSpider(str(error), error=True) from None
        self._timer.start(_FLUSH_SECONDS, now=False)

    def process_item(self, item: Any) -> Any:
        """Add a page to the next part."""
        if isinstance(item, PageItem):
            self._add(item.visit, item.capture)
            if self._part.is_full:
                self._flush_or_stop()
        return item

    def spider_closed(self, reason: str) -> None:
        """Write what is left, record how the run ended, and unlock the folder."""
        if self._timer.running:
            self._timer.stop()
        try:
            with suppress(_Unfinished), self._resources, self._thread:
                if self._spider.error:
                    raise _Unfinished
                self._close(reason)
        except Exception as error:
            self._spider.error = self._explained(error)
            self._stats.set_value("finish_reason_error", True)

    def _open(self) -> None:
        job, spider, crawl = self._job, self._spider, Crawl(self._job.options.out)
        if self._owns_folder:
            inputs = job.archive.files if job.archive else []
            opening = writing(crawl, job.manifest(), force=job.options.force, inputs=inputs)
            crawl = self._resources.enter_context(opening)
        self._crawl, before = crawl, coverage_of(crawl)
        problems: list[str] = []
        if job.archive:
            job.archive.open(problems.append)
            self._resources.callback(job.archive.close)
        if self._owns_folder:
            relabel_stale_parts(crawl, job.labeller)
        spider.walk = walk = job.start_walk()
        self._parts = [part for part in crawl.parts() if part.startswith(job.part_prefix)]
        self._resumed = bool(self._parts)
        earlier = resume(
            walk, crawl, self._parts, job.labeller.version, was_complete=bool(before.complete)
        )
        ignored = sorted({*before.robots_ignored, *job.robots_ignored})
        spider.tally = Tally(walk, ignored, earlier, problems)
        walk.walkers.rng.seed(f"{job.options.rng} {walk.pages}")
        if walk.pages or earlier.stale:
            job.on_note(f"Resuming after {walk.pages + len(earlier.stale):,} pages.")
        if earlier.stale:
            job.on_note(
                f"{len(earlier.stale):,} of them have the roles of an older labeller and "
                "were not kept, so they are fetched again."
            )

    def _add(self, visit: Visit, capture: Capture | None = None) -> None:
        if visit.skipped:
            self._stats.inc_value(f"skipped/{visit.skipped}")
            logger.info("Skipped %s: %s", visit.url, visit.skipped)
        else:
            self._stats.inc_value("redirects" if visit.redirect else "pages")
        if self._spider.tally.earlier.skips.get(visit.url) != (visit.skipped, visit.status):
            self._part.add(visit, capture)

    def _flush_or_stop(self) -> None:
        try:
            self._flush(self._spider.tally.so_far())
        except Exception as error:
            self._spider.fail(self._explained(error))

    def _flush(self, coverage: Coverage) -> None:
        """After a failure to write, this raises, and no later part is ever written."""
        self._wait()
        walk = self._spider.walk
        for skip in self._spider.take_skips():
            self._add(skip)
        part, self._part = self._part, Part()
        part.steps, walk.walkers.steps = walk.walkers.steps, []
        if part.visits or part.steps:
            self._parts.append(f"{self._job.part_prefix}{len(self._parts):07}")
            self._writing = self._thread.submit(self._write, self._parts[-1], part, coverage)

    def _write(self, name: str, part: Part, coverage: Coverage) -> None:
        if self._owns_folder:
            save_coverage(self._crawl, coverage)  # first, so that it never claims too much
        part.commit(self._crawl, name, self._spider.walk.graph.urls)

    def _wait(self) -> None:
        if self._writing:
            self._writing.result()

    def _close(self, reason: str) -> None:
        spider, crawl = self._spider, self._crawl
        for skip in spider.take_skips():
            self._add(skip)
        ending = spider.end(reason)
        for page, why in spider.walk.admission.passed_over.items():
            self._add(Visit(spider.walk.graph.urls[page], skipped=why))
        self._flush(spider.tally.so_far())
        self._wait()
        logger.info("%s", ending.coverage.describe())
        if not self._owns_folder:
            return
        if reason == "shutdown":
            save_coverage(crawl, ending.coverage)
            if self._resumed:
                drop_repeats(crawl)
            raise _Unfinished
        self._check_replacement()
        workers = min(self._job.cores, len(self._parts) // _PARTS_PER_WORKER) if crawl.local else 1
        with on_cores(max(workers, 1), fork=True) as spread:
            finish_crawl(crawl, self._job.labeller, [ending], spread)
        spider.summary = summarise(crawl)

    def _check_replacement(self) -> None:
        """A crawl that its site cut short does not take the place of a larger one."""
        old, pages = Crawl(self._job.options.out), self._spider.walk.pages
        stopped = Hosts.of(self._spider.crawler).stopped()
        if old.root == self._crawl.root or not stopped or pages >= self._job.options.pages:
            return
        if 0 < pages < summarise(old).pages:
            host, why = next(iter(stopped.items()))
            raise InputError(
                f"We left {host} alone after {pages:,} pages: {why}. {old.location} stays as it "
                "was. Run the same command later to resume, or choose another folder."
            )

    def _explained(self, error: Exception) -> Exception:
        if not isinstance(error, OSError):
            return error
        return InputError(
            f"Cannot write to {self._job.options.out}: {error.strerror or error}. What was "
            "written is whole; make room, and run the same command to resume."
        )
