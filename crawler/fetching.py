"""How each kind of fetch is requested, and how its response is told from a page."""

import re

from scrapy.http import Response

from crawler.captures import header
from crawler.sitemaps import MAX_BYTES, Sitemap, absolute_urls, parse_sitemap
from crawler.walk.fetches import Fetch, Kind
from crawler.walk.frontier import Queue
from dataset.common.errors import PageRefused
from dataset.pages.capture import REDIRECTS, Capture, is_page

_LIKE_A_SITEMAP = re.compile(r"(?i)sitemap|\.xml").search


def meta_for(fetch: Fetch, *, archived: bool) -> dict[str, object]:
    """The ``meta`` of a fetch's request. ``crawler.middlewares`` explains our own keys."""
    kind = fetch.kind
    meta: dict[str, object] = {
        "verbatim_url": True,
        "trusted": fetch.trusted,
        "approved": kind != Kind.SITEMAP,
        "resource": kind in (Kind.SEED, Kind.SITEMAP),
        "list_sitemaps": kind == Kind.ROBOTS,
        "refused_before": fetch.queue == Queue.REFUSED,
    }
    if archived or kind == Kind.ROBOTS:  # a middleware answers, not the site
        meta.update(dont_retry=True, dont_cache=True)
    if kind == Kind.SITEMAP or (kind == Kind.SEED and _LIKE_A_SITEMAP(fetch.url)):
        meta["download_maxsize"] = MAX_BYTES
    return meta


def needs_get(response: Response) -> bool:
    """Whether the answer to HEAD may be one for that method alone, or the file is a page."""
    if response.status in (*REDIRECTS, 404, 410, 429):
        return False
    return response.status >= 400 or "html" in header(response.headers, "Content-Type")


def sitemap_in(capture: Capture, kind: Kind) -> Sitemap | None:
    """What a response lists, if it is a sitemap. Raises ``PageRefused`` if it should have been."""
    if kind == Kind.ROBOTS:
        return Sitemap([], absolute_urls(capture.body.decode().splitlines(), capture.url))
    if capture.status != 200:
        return None
    if kind == Kind.SITEMAP:
        if (sitemap := parse_sitemap(capture.body, capture.url)) is None:
            raise PageRefused("not-a-sitemap", "it is not a sitemap")
        return sitemap
    if kind == Kind.SEED and (not is_page(capture) or b"<loc>" in capture.body):
        return parse_sitemap(capture.body, capture.url)
    return None
