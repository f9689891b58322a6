"""A page's scripts and data, fetched by Scrapy, so that they pass robots.txt and every guard."""

import asyncio
import logging
import re
from collections.abc import Mapping
from typing import NamedTuple

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Headers

from crawler.captures import header
from crawler.failures import Refusal, refusal_for
from dataset.pages.capture import REDIRECTS
from dataset.urls import page_url, resolve

logger = logging.getLogger(__name__)

CHALLENGE, OTHER_METHOD = "challenge", "other-method"
"""The reasons for refusing a request that are this module's own."""

_MOST_REDIRECTS = 5
_CACHE_BYTES = 64 << 20
_PASSED_BACK = ("Content-Type", "Last-Modified", "Link", "Access-Control-Allow-Credentials")

# An app's own headers pass, but none that would disguise us, hold a token that a script has
# earned from a challenge, or turn a GET into something else.
_is_withheld = re.compile(
    r"user-agent|sec-.*|cookie|host|connection|proxy-.*|accept-encoding|x-(http-)?method.*"
).fullmatch
_is_part_of_a_challenge = re.compile(
    r"/cdn-cgi/challenge-platform/|challenges\.cloudflare\.com/|/recaptcha/|hcaptcha\.com/|"
    r"\.awswaf\.com/|_Incapsula_Resource|/\.within\.website/"
).search


class Wanted(NamedTuple):
    """A request of the browser's."""

    url: str
    method: str
    headers: Mapping[str, str]
    is_script: bool


class Resource(NamedTuple):
    """An answer for the browser."""

    status: int
    headers: dict[str, str]
    body: bytes

    @property
    def is_passing_failure(self) -> bool:
        """Whether asking again may give more."""
        return self.status == 429 or self.status >= 500


class Resources:
    """Downloads each script or file once for all the pages that want it."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._cache: dict[tuple[str, str, bool], asyncio.Future[Resource]] = {}
        self._cached_bytes = 0

    async def get(self, wanted: Wanted, private: bool) -> Resource | Refusal:
        """``private`` says that the page came from a private address, and so may reach others."""
        if _is_part_of_a_challenge(wanted.url):
            return self._refused(wanted, Refusal(CHALLENGE, "it is part of a test for bots"))
        if wanted.method not in ("GET", "HEAD"):
            return self._refused(wanted, Refusal(OTHER_METHOD, f"we send no {wanted.method}"))
        key = (wanted.url, wanted.method, private)
        if self._cached_bytes > _CACHE_BYTES:
            self._cache, self._cached_bytes = {}, 0
        if key not in self._cache:
            self._cache[key] = asyncio.ensure_future(self._download(wanted, private))
        try:
            resource = await asyncio.shield(self._cache[key])
        except Exception as error:
            self._cache.pop(key, None)
            return self._refused(wanted, refusal_for(error))
        if resource.is_passing_failure:
            self._cache.pop(key, None)
        return resource

    async def _download(self, wanted: Wanted, trusted: bool) -> Resource:
        """Redirects are followed here, since the browser would follow one round the crawler."""
        url = page_url(wanted.url)
        headers = {name: text for name, text in wanted.headers.items() if not _is_withheld(name)}
        for _ in range(_MOST_REDIRECTS + 1):
            if url is None:
                break
            meta = {"resource": True, "verbatim_url": True}
            meta |= {"trusted": trusted, "paced": not wanted.is_script}
            request = Request(url, method=wanted.method, headers=headers, meta=meta)
            response = await self._crawler.engine.download_async(request)
            if response.status not in REDIRECTS:
                self._cached_bytes += len(response.body) + len(url)
                return Resource(
                    response.status, _headers_for_browser(response.headers), response.body
                )
            url = page_url(resolve(header(response.headers, "Location"), url) or "")
            headers, trusted = {}, bool(response.meta.get("private"))
        raise Refusal("bad-redirect", "its redirects lead nowhere")

    def _refused(self, wanted: Wanted, refusal: Refusal) -> Refusal:
        logger.info("The browser does not get %s: %s.", wanted.url, refusal)
        self._crawler.stats.inc_value(f"rendering/refused/{refusal.reason}")
        return refusal


def _headers_for_browser(headers: Headers) -> dict[str, str]:
    # Without this header, Playwright would add one that lets any page read the answer.
    allowed = header(headers, "Access-Control-Allow-Origin") or "https://none.invalid"
    kept = {name: header(headers, name) for name in _PASSED_BACK if name in headers}
    return kept | {"Access-Control-Allow-Origin": allowed}
