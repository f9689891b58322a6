"""A download handler that plays a small web, so that nothing is sent, and a user's components."""

from typing import ClassVar

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.exceptions import DropItem, IgnoreRequest
from scrapy.http import HtmlResponse

from crawler.items import PageItem
from tests.support import menu

PRIVATE = [
    "http://intranet.example/",
    "http://127.0.0.1:9/",
    "http://2130706434/",
    "http://10.0.0.7/",
    "http://169.254.7.7/",
    "http://[::1]:9/",
    "http://[::ffff:10.0.0.8]/",
]


class Handler(BaseDownloadHandler):
    requested: ClassVar = []

    async def download_request(self, request):
        self.requested.append(request.url)
        if request.url.endswith("/away"):
            return HtmlResponse(request.url, 302, {"Location": "http://wiki.example/"})
        html = menu(*PRIVATE, "http://public.example/away", "http://friend.example/")
        return HtmlResponse(request.url, 200, {"Content-Type": "text/html"}, html.encode())


class DownloaderMiddleware:
    def process_request(self, request):
        request.headers["X-Mine"] = "yes"
        if request.url.endswith("/ignored"):
            raise IgnoreRequest


class SpiderMiddleware:
    async def process_spider_output(self, response, result):
        async for one in result:
            if not (isinstance(one, Request) and one.url.endswith("/filtered")):
                yield one


class Pipeline:
    def process_item(self, item):
        if isinstance(item, PageItem) and item.title == "Private":
            raise DropItem("private")
        return item
