"""A resolver and a download handler that play a small web, so that nothing is sent."""

from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.http import HtmlResponse
from scrapy.resolver import CachingThreadedResolver
from twisted.internet.defer import succeed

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
_ADDRESSES = {"public.example": "11.0.0.1", "friend.example": "11.0.0.2"}


class Resolver(CachingThreadedResolver):
    def getHostByName(self, name, timeout=()):
        return succeed(_ADDRESSES.get(name, "192.168.0.7"))


class Handler(BaseDownloadHandler):
    async def download_request(self, request):
        print("requested", request.url)
        if request.url.endswith("/away"):
            return HtmlResponse(request.url, 302, {"Location": "http://wiki.example/"})
        html = menu(*PRIVATE, "http://public.example/away", "http://friend.example/")
        return HtmlResponse(request.url, 200, {"Content-Type": "text/html"}, html.encode())
