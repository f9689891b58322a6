"""Runs the spider in this process."""

import gc
import signal
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import cast

from scrapy.crawler import AsyncCrawlerProcess

from crawler.job import Job
from crawler.spiders.walker import WalkerSpider
from crawler.workers import Workers, labelling_workers
from dataset.common.errors import InputError

_MANY_PAGES_A_SECOND = 50
_STOPPING = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def at_full_speed(job: Job) -> Iterator[Workers | None]:
    """Set this process up for a crawl in which CPU time counts: no delay, or many hosts."""
    delay = job.settings.getfloat("DOWNLOAD_DELAY")
    if job.options.archive or len(job.seeds.urls) < _MANY_PAGES_A_SECOND * delay:
        yield None
        return
    count = job.cores
    gc.freeze()  # a collection would touch, and so copy, all the memory that forks share
    try:
        with labelling_workers(count, job.labeller) if count > 1 else nullcontext() as workers:
            yield workers
    finally:
        gc.unfreeze()


def run_spider(
    job: Job, workers: Workers | None = None, *, on_signals: bool = True
) -> WalkerSpider:
    """Run a job to its end, and return the closed spider. Raises whatever ended the run early."""
    process = AsyncCrawlerProcess(job.settings)
    crawler = process.create_crawler(WalkerSpider)
    task = process.crawl(crawler, job=job, workers=workers)
    handlers = {number: signal.getsignal(number) for number in _STOPPING if on_signals}
    try:
        process.start(install_signal_handlers=on_signals)
    finally:
        for number, handler in handlers.items():  # a command may go on after its crawl
            signal.signal(number, handler)
    spider = cast(WalkerSpider, crawler.spider)
    if task.done() and not task.cancelled() and (error := task.exception()):
        raise InputError(f"Scrapy cannot start with these settings: {error}")
    if spider.error:
        raise spider.error
    if not spider.ending or crawler.stats.get_value("finish_reason") == "shutdown":
        raise KeyboardInterrupt
    return spider
