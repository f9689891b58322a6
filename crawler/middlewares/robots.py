"""Obey robots.txt, more strictly than RFC 9309 where sites are known to mean more."""

import asyncio
import logging
import time
from collections.abc import Collection
from typing import NamedTuple, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.captures import header
from crawler.failures import Refusal, refusal_for
from crawler.job import job_of
from crawler.middlewares.hosts import LONGEST_WAIT, Hosts
from crawler.robots import Robots
from crawler.walk.graph import host_of
from dataset.pages.capture import REDIRECTS
from dataset.urls import origin_of, page_url, resolve

logger = logging.getLogger(__name__)

_MOST_REDIRECTS = 5
_FRESH_SECONDS = 24 * 3600


class _Reading(NamedTuple):
    expires: float
    rules: asyncio.Future[Robots | Refusal]


class RobotsMiddleware:
    """Reads each origin's robots.txt once a day, and refuses what it forbids."""

    def __init__(self, crawler: Crawler, agent: str, ignored: Collection[str]) -> None:
        self._crawler, self._agent, self._ignored = crawler, agent, ignored
        self._hosts = Hosts.of(crawler)
        self._readings: dict[str, _Reading] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        """Build it. ``ROBOTSTXT_OBEY=0`` exempts the seeds' hosts alone."""
        agent = crawler.settings["ROBOTSTXT_USER_AGENT"] or crawler.settings["USER_AGENT"]
        return cls(crawler, agent, frozenset(job_of(crawler).robots_ignored))

    async def process_request(self, request: Request) -> Response | None:
        """Refuse a forbidden URL. A request for the file's sitemaps is answered from memory."""
        if request.meta.get("robots"):
            return None
        if request.meta.get("list_sitemaps"):
            listed = "\n".join((await self._rules(request)).sitemaps)
            return Response(request.url, body=listed.encode())
        obeyed = host_of(request.url) not in self._ignored
        if obeyed and not (await self._rules(request)).allows(request.url):
            raise Refusal("robots", "its robots.txt forbids crawling it")
        return None

    async def _rules(self, request: Request) -> Robots:
        origin, now = origin_of(request.url), time.monotonic()
        reading = self._readings.get(origin)
        if not reading or reading.expires < now:
            task = asyncio.ensure_future(self._read(origin, bool(request.meta.get("trusted"))))
            reading = self._readings[origin] = _Reading(now + _FRESH_SECONDS, task)
        rules = await asyncio.shield(reading.rules)
        if isinstance(rules, Refusal):
            raise Refusal(rules.reason, str(rules))
        return rules

    async def _read(self, origin: str, trusted: bool) -> Robots | Refusal:
        try:
            response = await self._download(f"{origin}/robots.txt", trusted)
        except Exception as error:
            return refusal_for(error)
        if response.status >= 500 or response.status == 429:
            why = f"its robots.txt answered HTTP {response.status}, which means no crawling for now"
            return Refusal("robots-unreachable", why)
        # Rules count under a 4xx status too: Stack Overflow serves its own under 418.
        rules = Robots(response.body, self._agent)
        host = self._hosts.at(origin)
        logger.info("Read %s/robots.txt (HTTP %d).", origin, response.status)
        if rules.delay and host.name not in self._ignored:
            host.crawl_delay, host.answered = max(host.crawl_delay, rules.delay), time.monotonic()
            if rules.delay > LONGEST_WAIT:
                host.stop(f"its robots.txt asks for {rules.delay:,.0f} seconds between requests")
        return rules

    async def _download(self, url: str, trusted: bool) -> Response:
        for _ in range(_MOST_REDIRECTS + 1):
            meta = {"robots": True, "resource": True, "trusted": trusted, "verbatim_url": True}
            response = await self._crawler.engine.download_async(Request(url, meta=meta))
            if response.status not in REDIRECTS:
                return response
            if not (target := page_url(resolve(header(response.headers, "Location"), url) or "")):
                break
            url, trusted = target, response.meta["private"]
        raise Refusal("robots-unreachable", "its robots.txt redirects to no robots.txt")
