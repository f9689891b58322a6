"""Answers from a replay service, in place of the site."""

import asyncio
from datetime import UTC, datetime, time, timedelta
from typing import Self
from urllib.parse import unquote, urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from w3lib.http import basic_auth_header

from crawler.captures import header, header_pairs, is_cut_short
from crawler.failures import Refusal
from crawler.job import job_of
from crawler.replay.service import Service, refusal_in
from dataset.common.errors import InputError
from dataset.pages.capture import REDIRECTS, Capture
from dataset.urls import page_key, page_url, resolve

_MOST_REDIRECTS = 5
_HELD_CAPTURES = 16


class ReplayMiddleware:
    """Stands before the guards, so that they see the service's URLs and never the site's."""

    def __init__(self, crawler: Crawler, service: Service, headers: dict[str, bytes]) -> None:
        self._crawler, self._service, self._headers = crawler, service, headers
        self._one_at_a_time = asyncio.Lock()
        self._held: dict[str, Capture] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        """Build it if the user has named a service."""
        options = job_of(crawler).options
        if not options.replays:
            raise NotConfigured
        prefix = page_url(options.archive)
        if prefix is None or "?" in prefix or "#" in prefix or "://" in urlsplit(prefix).path:
            raise InputError("archive must be a replay service's prefix, as https://HOST/web/ is.")
        service = Service(
            prefix.removesuffix("/") + "/",
            datetime.combine(options.date, time(), UTC) if options.date else None,
            timedelta(days=crawler.settings.getint("REPLAY_MAX_DAYS")),
        )
        return cls(crawler, service, _authorization(options.archive))

    async def process_request(self, request: Request) -> Response | None:
        """Give the site's answer of the day. The service's robots.txt and URLs pass through."""
        if request.meta.get("replay") or request.meta.get("robots"):
            return None
        if "#" in (key := page_key(request.url)):
            raise Refusal("not-archived", "a replay service has no captures of hash routes")
        async with self._one_at_a_time:
            capture = self._held.pop(key, None) or await self._download(request.url)
        if page_key(capture.url) == key:
            capture = capture._replace(url=request.url)
        else:  # the walk will ask for the capture under its own URL, if that is in scope
            if len(self._held) == _HELD_CAPTURES:
                del self._held[next(iter(self._held))]
            self._held[page_key(capture.url)] = capture
            capture = Capture(request.url, 302, location=capture.url, captured=capture.captured)
        request.meta["capture"] = capture
        return Response(request.url, capture.status or 0, capture.headers(), capture.body)

    async def _download(self, url: str) -> Capture:
        """Follow the service's own redirects to a capture. None may lead out of the service."""
        replay_url = self._service.replay_url(url.partition("#")[0])
        for _ in range(_MOST_REDIRECTS):
            meta = {"replay": True, "trusted": True, "approved": True, "verbatim_url": True}
            request = Request(replay_url, headers=self._headers, meta=meta)
            response = await self._crawler.engine.download_async(request)
            status, body = response.status, response.body
            if capture := self._service.capture(replay_url, status, header_pairs(response), body):
                return capture._replace(partial=is_cut_short(response))
            if status not in REDIRECTS:
                raise refusal_in(status, body)
            replay_url = resolve(header(response.headers, "Location"), replay_url) or ""
            if not self._service.original_url(replay_url):
                raise Refusal("replay-failed", f"the replay service redirects to {replay_url}")
        raise Refusal("replay-failed", "the replay service keeps redirecting")


def _authorization(url: str) -> dict[str, bytes]:
    parts = urlsplit(url)
    if parts.username is None:
        return {}
    credentials = unquote(parts.username), unquote(parts.password or "")
    return {"Authorization": basic_auth_header(*credentials, encoding="utf-8")}
