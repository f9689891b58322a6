"""Each request waits for its host's delay, its ``Crawl-delay`` and any pause."""

import time
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.middlewares.hosts import Host, Hosts
from crawler.settings import UNPACED_SLOT


class PolitenessMiddleware:
    """Stands next to the downloader, so that an answer from the cache does not wait."""

    def __init__(self, hosts: Hosts) -> None:
        self._hosts = hosts
        self._turns: dict[Request, Host] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        """Build it on the crawl's hosts."""
        return cls(Hosts.of(crawler))

    async def process_request(self, request: Request) -> None:
        """Wait until the request may be sent."""
        host, paced = self._hosts.at(request.url), request.meta.get("paced", True)
        slot = self._hosts.slot(host.name) if paced else UNPACED_SLOT
        request.meta.setdefault("download_slot", slot)
        if delay := max(host.delay * paced, host.crawl_delay):
            await host.turn.acquire()
            self._turns[request] = host
        await host.wait(delay)
        request.meta["sent"] = True

    def process_response(self, request: Request, response: Response) -> Response:
        """Start the delay before the host's next request."""
        self._end_turn(request)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        """Start it after a failure too."""
        self._end_turn(request)

    def _end_turn(self, request: Request) -> None:
        if host := self._turns.pop(request, None):
            host.answered = time.monotonic()
            host.turn.release()
