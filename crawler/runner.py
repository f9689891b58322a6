"""Runs the spider in this process."""

import signal
from concurrent.futures import Executor
from contextlib import AbstractContextManager, nullcontext
from typing import cast

from scrapy.crawler import AsyncCrawlerProcess

from crawler.job import Job
from crawler.spiders.walker import WalkerSpider
from dataset.common import parallel
from dataset.common.errors import InputError

_MOST_WORKERS = 4
_STOPPING = (signal.SIGINT, signal.SIGTERM)


def labelling_pool(job: Job) -> AbstractContextManager[Executor | None]:
    """Processes that label pages, where that is the bottleneck. Enter it before any thread."""
    workers = min(parallel.cores(), _MOST_WORKERS)
    if job.settings.getfloat("DOWNLOAD_DELAY") or job.options.archive or workers == 1:
        return nullcontext()
    return parallel.worker_pool(workers, fork=True)


def run_spider(job: Job, pool: Executor | None = None, *, on_signals: bool = True) -> WalkerSpider:
    """Run a job to its end, and return the closed spider. Raises whatever ended the run early."""
    process = AsyncCrawlerProcess(job.settings)
    crawler = process.create_crawler(WalkerSpider)
    task = process.crawl(crawler, job=job, pool=pool)
    handlers = {number: signal.getsignal(number) for number in _STOPPING * on_signals}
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
