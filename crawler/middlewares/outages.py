"""Wait out a short outage, and tell it from a page that is simply broken."""

import asyncio
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.retry import get_retry_request
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from crawler.captures import is_cut_short
from crawler.failures import Refusal, refusal_for
from crawler.middlewares.hosts import Host, Hosts

PAUSES = (1, 2, 3, 4, 5, 5, 10, 10, 10, 10)
"""Seconds between the probes of a host that is down. After the last, it is left."""

_DOWN = ("unreachable", "timeout", "no-such-host")


class OutageMiddleware:
    """When a request's first retry fails too, asks again for a page that the host gave before.

    If that fails as well, the host is down, and the request waits for it before its last retry.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._hosts = crawler, Hosts.of(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        """Build it, unless retries are off."""
        if not crawler.settings.getbool("RETRY_ENABLED"):
            raise NotConfigured
        return cls(crawler)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        """Remember a good page, wait after a server error, and ask again for a broken-off body."""
        if request.meta.get("dont_retry") or "cached" in response.flags:
            return response
        if 500 <= response.status < 600:
            await self._wait_if_down(request)
        elif is_cut_short(response):
            assert self._crawler.spider
            retry = get_retry_request(request, spider=self._crawler.spider, reason="dataloss")
            return retry or response
        elif response.status == 200 and request.meta.get("approved"):
            self._hosts.at(request.url).last_page = request
        return response

    async def process_exception(self, request: Request, exception: Exception) -> None:
        """Wait after a failed connection."""
        if not isinstance(exception, Refusal) and refusal_for(exception).reason in _DOWN:
            await self._wait_if_down(request)

    async def _wait_if_down(self, request: Request) -> None:
        host = self._hosts.at(request.url)
        if request.meta.get("retry_times") != 1 or not host.last_page:
            return
        if not host.outage_check or host.outage_check.done():
            host.outage_check = asyncio.ensure_future(self._probe(host, host.last_page))
        await asyncio.shield(host.outage_check)

    async def _probe(self, host: Host, good: Request) -> None:
        for pause in PAUSES:
            if await self._answers(good):
                return
            host.pause(pause, "it is down")
        if not await self._answers(good):
            host.stop(f"it was down for over {sum(PAUSES)} seconds")

    async def _answers(self, good: Request) -> bool:
        """Also true if there is no point in waiting, since we may not ask."""
        meta = good.meta | {"dont_retry": True, "dont_cache": True, "probe": True, "retry_times": 0}
        try:
            response = await self._crawler.engine.download_async(good.replace(meta=meta))
        except Exception as error:
            return refusal_for(error).reason not in _DOWN
        return response.status < 500
