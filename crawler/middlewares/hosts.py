"""Each host's pace, and when to leave it alone. The middlewares of politeness share this."""

import asyncio
import logging
import math
import time
from collections.abc import Callable
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler

from crawler.failures import Closing, Refusal
from crawler.walk.graph import host_of

logger = logging.getLogger(__name__)

LONGEST_WAIT = 600
"""Seconds. A host that asks for more is left for a later run."""

_POLL_SECONDS = 0.5  # how soon a waiting request notices that the crawl is closing


class Host:
    """One host name and port, under both schemes."""

    def __init__(self, name: str, delay: float, is_running: Callable[[], bool]) -> None:
        self.name, self.delay = name, delay
        self.crawl_delay = 0.0
        """What its robots.txt asks for."""
        self.stopped: str | None = None
        """Why no more requests go to this host."""
        self.refusals = 0
        """In a row."""
        self.last_page: Request | None = None
        """The latest request that gave a page."""
        self.outage_check: asyncio.Future[None] | None = None
        self.turn = asyncio.Lock()
        """With a delay, requests go one at a time, each that long after the last one's answer."""
        self.answered = self._paused_until = -math.inf
        self._is_running = is_running

    async def wait(self, delay: float) -> None:
        """Wait out a delay and any pause. Raises if the request is not to be sent after all."""
        while True:
            if self.stopped:
                raise Refusal("host-stopped", self.stopped)
            if not self._is_running():
                raise Closing
            left = max(self.answered + delay, self._paused_until) - time.monotonic()
            if left <= 0:
                return
            await asyncio.sleep(min(left, _POLL_SECONDS))

    def pause(self, seconds: float, why: str) -> None:
        """Send nothing for a while."""
        logger.info("Pausing %s for %g seconds: %s.", self.name, seconds, why)
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    def stop(self, why: str) -> None:
        """Send nothing more in this run."""
        if not self.stopped:
            logger.info("Leaving %s alone: %s.", self.name, why)
            self.stopped = why


class Hosts:
    """An extension that holds the crawl's hosts."""

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self._crawler = crawler
        self._slots = settings.getdict("DOWNLOAD_SLOTS")
        self._defaults = {
            "delay": settings.getfloat("DOWNLOAD_DELAY"),
            "jitter": settings.getfloat("DOWNLOAD_DELAY_JITTER"),
        }
        self._hosts: dict[str, Host] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        """Build it."""
        return cls(crawler)

    @classmethod
    def of(cls, crawler: Crawler) -> Self:
        """The one that a crawler has."""
        hosts = crawler.get_extension(cls)
        assert hosts is not None
        return hosts

    def at(self, url: str) -> Host:
        """The host of a URL."""
        name = host_of(url)
        if name not in self._hosts:
            # Scrapy's slot adds the jitter and AutoThrottle's delay; this is the least it allows.
            slot = self._defaults | self._slots.get(self.slot(name), {})
            least = slot["delay"] * max(1 - slot["jitter"], 0)
            self._hosts[name] = Host(name, least, lambda: self._crawler.engine.running)
        return self._hosts[name]

    def slot(self, name: str) -> str:
        """Scrapy's download slot for a host: one for each port, unless the user set one up."""
        without_port = name.rpartition(":")[0]
        return without_port if without_port in self._slots else name

    def stopped(self) -> dict[str, str]:
        """Why each host that we left alone was left."""
        return {name: host.stopped for name, host in self._hosts.items() if host.stopped}
