"""Passwords and headers for the user's own site, which no other site may see."""

from collections.abc import Mapping
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from crawler.job import job_of
from dataset.urls import origin_of


class CredentialsMiddleware:
    """Adds a seed's password and the ``header`` option to the requests for that seed's origin."""

    def __init__(self, headers: Mapping[str, Mapping[str, bytes]]) -> None:
        self._headers = headers

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        """Build it if the user gave any."""
        if not (headers := job_of(crawler).seeds.headers):
            raise NotConfigured
        return cls(headers)

    def process_request(self, request: Request) -> None:
        """Add them. They follow an http seed to https on the same host, and never the other way."""
        origin = origin_of(request.url)
        own = self._headers.get(origin) or self._headers.get(origin.replace("https:", "http:", 1))
        request.headers.update(own or {})
