"""Hang up on a body that is no page."""

from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, Response

from crawler.captures import header
from dataset.pages.capture import may_be_html

_WORTH_FINISHING = 1 << 14  # bytes; below this, reading a body costs less than a new connection


class BodyMiddleware:
    """Stops the download of a film or the like as soon as its headers have come."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        """Build it, and have it told of headers."""
        middleware = cls()
        crawler.signals.connect(middleware.headers_received, signals.headers_received)
        return middleware

    def headers_received(self, headers: Headers, body_length: object, request: Request) -> None:
        """Stop a long download that is not HTML, unless it was asked for as a resource."""
        short = isinstance(body_length, int) and body_length < _WORTH_FINISHING
        if short or request.meta.get("resource") or may_be_html(header(headers, "Content-Type")):
            return
        raise StopDownload(fail=False)

    def process_response(self, request: Request, response: Response) -> Response:
        """An empty body is not decompressed, whatever its headers say."""
        if not response.body:
            response.headers.pop("Content-Encoding", None)
        return response
