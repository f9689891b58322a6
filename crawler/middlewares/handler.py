"""Scrapy's HTTP handler, made to wait its turn and to hang up on what is not a page."""

from collections import defaultdict
from weakref import WeakKeyDictionary

from scrapy import Request, signals
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, Response

from crawler.middlewares.hosts import Host
from crawler.middlewares.refusal import Refusal
from dataset.pages.capture import may_be_html

_HOSTS: WeakKeyDictionary[Crawler, defaultdict[str, Host]] = WeakKeyDictionary()
_WORTH_FINISHING = 1 << 14  # bytes; below this, reading a body costs less than a new connection


def hosts_of(crawler: Crawler) -> defaultdict[str, Host]:
    """The crawl's hosts by name and port, shared by both schemes."""
    if crawler not in _HOSTS:
        delay = crawler.settings.getfloat("DOWNLOAD_DELAY")
        _HOSTS[crawler] = defaultdict(lambda: Host(delay))
    return _HOSTS[crawler]


def header(headers: Headers, name: str) -> str:
    return (headers.get(name) or b"").decode("utf-8", "replace")


class PoliteHandler(HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._hosts = hosts_of(crawler)
        crawler.signals.connect(_drop_early, signals.headers_received)

    async def download_request(self, request: Request) -> Response:
        host = self._hosts[request.url.split("/", 3)[2]]
        async with host.turn():
            if not host.stopped:
                response = await super().download_request(request)
                headers = {
                    name.decode("latin-1").lower(): values[-1].decode("latin-1")
                    for name, values in response.headers.items()
                }
                if host.observe(response.status, headers, response.body):
                    return response
            raise Refusal("host-stopped", host.stopped or "")


def _drop_early(headers: Headers, body_length: object, request: Request) -> None:
    short = isinstance(body_length, int) and body_length < _WORTH_FINISHING
    if not (short or request.meta.get("robots") or may_be_html(header(headers, "Content-Type"))):
        raise StopDownload(fail=False)
