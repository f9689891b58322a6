"""Heed a host that says no: by a challenge, by a run of refusals, or by asking us to wait."""

import re
import time
from email.utils import mktime_tz, parsedate_tz
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.captures import header
from crawler.failures import Refusal
from crawler.middlewares.hosts import LONGEST_WAIT, Host, Hosts

REFUSING = frozenset([401, 403, 418, 429, 451])

_RUN_OF_REFUSALS = 10
_LONGEST_BACKOFF = 8
_LINKS_OF_A_PAGE = 10  # an article may have a challenge's title, but a challenge has no menu
_CHALLENGE_TITLE = re.compile(
    rb"<title>\s*(just a moment\.\.\.|attention required! \| cloudflare|ddos-guard|"
    rb"making sure you(&#39;|')re not a bot!|checking your browser[^<]{0,40}|human verification|"
    rb"vercel security checkpoint|pardon our interruption)\s*</title>",
    re.IGNORECASE,
)


class RefusalMiddleware:
    """Stands between decompression and retries, so that it sees the body of every attempt."""

    def __init__(self, hosts: Hosts) -> None:
        self._hosts = hosts

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        """Build it on the crawl's hosts."""
        return cls(Hosts.of(crawler))

    def process_response(self, request: Request, response: Response) -> Response:
        """Pause or stop the host if the response says so."""
        sent = request.meta.pop("sent", False)
        if request.meta.get("replay") and "Memento-Datetime" in response.headers:
            request.meta["dont_retry"] = True  # the archived site said this, long ago
        elif sent or "cached" in response.flags:
            host = self._hosts.at(request.url)
            if is_challenge(response):
                status = response.status
                host.stop(f"it puts a challenge against bots before its pages (HTTP {status})")
                raise Refusal("host-stopped", host.stopped or "")
            if sent:
                _heed(host, request, response)
        return response


def is_challenge(response: Response) -> bool:
    """Whether a response is a test for bots in place of the page."""
    if response.headers.get("Cf-Mitigated") == b"challenge":
        return True
    if "X-Amzn-Waf-Action" in response.headers:
        return True
    titled = _CHALLENGE_TITLE.search(response.body, 0, 2048)
    return bool(titled) and response.body.count(b"<a ") < _LINKS_OF_A_PAGE


def retry_after(value: str, now: float) -> float | None:
    """The seconds that a ``Retry-After`` header asks for, as a count or as a date."""
    if re.fullmatch(r"\s*[0-9]+(\.[0-9]+)?\s*", value):
        return float(value)
    date = parsedate_tz(value)
    return None if date is None or date[0] > 9999 else max(mktime_tz(date) - now, 0)


def _heed(host: Host, request: Request, response: Response) -> None:
    status, meta = response.status, request.meta
    if status == 503 and meta.get("retry_times", 0) > 1:  # before that, it may be an outage
        host.refusals += 1
    elif status in REFUSING:
        # Pages for members refuse every run, and say nothing of the rest of the site.
        host.refusals += status == 429 or not meta.get("refused_before")
    elif status != 503 and not meta.get("probe"):
        host.refusals = 0
    if host.refusals >= _RUN_OF_REFUSALS:
        host.stop(f"it refused {host.refusals} requests in a row (HTTP {status})")
    elif status in (429, 503):
        pause = retry_after(header(response.headers, "Retry-After"), time.time())
        if pause is None:
            pause = min(2.0 ** max(host.refusals - 1, 0), _LONGEST_BACKOFF)
        if pause > LONGEST_WAIT:
            host.stop(f"it asks us to wait {pause:,.0f} seconds (HTTP {status})")
        else:
            host.pause(pause, f"it answered HTTP {status}")
