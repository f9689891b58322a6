"""Answers from an archive file, in place of the network."""

from collections.abc import Callable
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from crawler.failures import Refusal
from crawler.job import job_of
from dataset.pages.capture import Capture


class ArchiveMiddleware:
    """Stands before all others, so that no request is sent and no name is resolved."""

    def __init__(self, lookup: Callable[[str], Capture | None]) -> None:
        self._lookup = lookup

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        """Build it if the crawl walks an archive file."""
        if not (archive := job_of(crawler).archive):
            raise NotConfigured
        return cls(archive.get)

    def process_request(self, request: Request) -> Response:
        """Give the archive's best capture of the URL."""
        if (capture := self._lookup(request.url)) is None:
            raise Refusal("not-in-archive", "the archive lacks it")
        request.meta["capture"] = capture
        return Response(request.url, capture.status or 0, capture.headers(), capture.body)
