"""robots.txt as RFC 9309 has it, and stricter where sites are known to mean more."""

import asyncio
import time
from typing import Self

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.middlewares.handler import header, hosts_of
from crawler.middlewares.refusal import Refusal, refusal_for
from crawler.walk.safety import changes_state
from dataset.pages.capture import REDIRECTS
from dataset.urls import origin_of, page_url, resolve

_MOST_REDIRECTS = 5
_FRESH_SECONDS = 24 * 3600
_PARSED_BYTES = 1 << 20  # the RFC asks for at least 500 KiB


class RobotsMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._agent: str = crawler.settings["ROBOTSTXT_USER_AGENT"]
        self._rules: dict[str, tuple[float, asyncio.Future[Protego | Refusal]]] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if request.meta.get("robots"):
            return
        origin = origin_of(request.url)
        if origin not in self._rules or self._rules[origin][0] < time.monotonic():
            reading = asyncio.ensure_future(self._read(origin, request))
            self._rules[origin] = time.monotonic() + _FRESH_SECONDS, reading
        rules = await asyncio.shield(self._rules[origin][1])
        if isinstance(rules, Refusal):
            raise Refusal(rules.reason, str(rules))
        if not rules.can_fetch(request.url, self._agent):
            raise Refusal("robots", "its robots.txt forbids crawling it")

    async def _read(self, origin: str, asking: Request) -> Protego | Refusal:
        try:
            response = await self._download(f"{origin}/robots.txt", asking)
        except Exception as error:
            return refusal_for(error)
        if response is None:
            return Refusal("robots-unreachable", "its robots.txt redirects to no robots.txt")
        if response.status >= 500 or response.status == 429:
            why = f"its robots.txt answered HTTP {response.status}, which means no crawling for now"
            return Refusal("robots-unreachable", why)
        # Rules count under a 4xx status too: Stack Overflow serves its own under 418.
        rules = Protego.parse(response.body[:_PARSED_BYTES].decode("utf-8-sig", "replace"))
        delay = rules.crawl_delay(self._agent) or 0
        if rate := rules.request_rate(self._agent):
            delay = max(delay, rate.seconds / max(rate.requests, 1))
        if delay:
            hosts_of(self._crawler)[origin.partition("//")[2]].ask_for_delay(delay)
        return rules

    async def _download(self, url: str, asking: Request) -> Response | None:
        trusted = asking.meta.get("trusted")
        for _ in range(_MOST_REDIRECTS + 1):
            meta = {"robots": True, "trusted": trusted, "dont_retry": True}
            request = Request(url, meta=meta)
            if origin_of(url) == origin_of(asking.url) and "Authorization" in asking.headers:
                request.headers["Authorization"] = asking.headers["Authorization"]
            response = await self._crawler.engine.download_async(request)
            if response.status not in REDIRECTS:
                return response
            target = page_url(resolve(header(response.headers, "Location"), url) or "")
            if not target or changes_state(target):
                return None
            url, trusted = target, request.meta["private"]
        return None
