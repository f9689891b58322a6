"""The download handler: a Scrapy request in, a Scrapy response out."""

import asyncio
import logging
import socket
import time
from ipaddress import ip_address
from urllib.parse import urlsplit

from scrapy import Request, exceptions, signals
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes
from twisted.python.failure import Failure

from crawler.captures import ends_whole
from crawler.http.connections import Connection, Endpoint, Pool, Route
from crawler.http.responses import BadResponse, Head, Truncated, read_body, read_head

logger = logging.getLogger(__name__)


class LenientHandler(BaseDownloadHandler):
    """Downloads http and https URLs, with Scrapy's settings, signals and exceptions."""

    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        self._pool = Pool(settings)
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        self._max_size = settings.getint("DOWNLOAD_MAXSIZE")
        self._warn_size = settings.getint("DOWNLOAD_WARNSIZE")
        self._fail_on_dataloss = settings.getbool("DOWNLOAD_FAIL_ON_DATALOSS")

    async def download_request(self, request: Request) -> Response:
        """Download one URL. Redirects, retries and decompression are the middlewares' work."""
        started = time.monotonic()
        deadline = asyncio.get_running_loop().time() + (
            request.meta.get("download_timeout", self._timeout) or float("inf")
        )
        try:
            async with asyncio.timeout_at(deadline):
                connection, head = await self._send(*_serialise(request))
            request.meta["download_latency"] = time.monotonic() - started
            return await self._receive(request, connection, head, deadline)
        except TimeoutError as error:
            raise exceptions.DownloadTimeoutError(f"{request.url} took too long.") from error
        except socket.gaierror as error:
            raise exceptions.CannotResolveHostError(str(error)) from error
        except ConnectionRefusedError as error:
            raise exceptions.DownloadConnectionRefusedError(str(error)) from error
        except (OSError, BadResponse, Truncated) as error:
            raise exceptions.DownloadFailedError(repr(error)) from error

    async def close(self) -> None:
        """Close the idle connections."""
        self._pool.close()

    async def _send(self, route: Route, message: bytes) -> tuple[Connection, Head]:
        """A server may close an idle connection at any moment, so then a new one is tried."""
        if idle := self._pool.take(route):
            try:
                return idle, await _exchange(idle, message)
            except (OSError, BadResponse, Truncated):
                pass
        connection = await self._pool.open(route)
        return connection, await _exchange(connection, message)

    async def _receive(
        self, request: Request, connection: Connection, head: Head, deadline: float
    ) -> Response:
        headers, pieces, flags = Headers(head.headers), list[bytes](), list[str]()
        peer = connection.writer.get_extra_info("peername")
        reusable, stop = False, None
        try:
            async with asyncio.timeout_at(deadline):
                await self._read_body(request, connection, head, headers, pieces)
            reusable = head.keeps_alive
        except exceptions.StopDownload as asked:
            stop = asked
            flags.append("download_stopped")
        except (Truncated, TimeoutError) as error:
            # A page that is all there has only stated too great a length.
            if isinstance(error, TimeoutError) and not ends_whole(b"".join(pieces[-2:])):
                raise
            if request.meta.get("download_fail_on_dataloss", self._fail_on_dataloss):
                raise exceptions.ResponseDataLossError(request.url) from error
            flags.append("dataloss")
        finally:
            if reusable:
                self._pool.put(connection)
            else:
                connection.close()
        body = b"".join(pieces)
        if 0 < self._warn_size < len(body):
            logger.warning("%s has %d bytes, past DOWNLOAD_WARNSIZE.", request.url, len(body))
        response = responsetypes.from_args(headers=headers, url=request.url, body=body)(
            request.url,
            head.status,
            headers,
            body,
            flags,
            ip_address=ip_address(peer[0]) if peer else None,
            protocol=f"HTTP/{head.version}",
        )
        if stop and stop.fail:
            stop.response = response
            raise stop
        return response

    async def _read_body(
        self,
        request: Request,
        connection: Connection,
        head: Head,
        headers: Headers,
        pieces: list[bytes],
    ) -> None:
        """Append to ``pieces``, which the caller keeps if the body breaks off."""
        limit = request.meta.get("download_maxsize", self._max_size) or float("inf")
        stated = 0 if request.method == "HEAD" else head.length
        self._signal(signals.headers_received, request, headers=headers, body_length=stated)
        size = 0
        if (stated or 0) <= limit:
            async for piece in read_body(connection.reader, head, request.method):
                pieces.append(piece)
                self._signal(signals.bytes_received, request, data=piece)
                if (size := size + len(piece)) > limit:
                    break
        if max(size, stated or 0) > limit:
            raise exceptions.DownloadCancelledError(f"{request.url} is past DOWNLOAD_MAXSIZE.")

    def _signal(self, signal: object, request: Request, **arguments: object) -> None:
        crawler = self.crawler
        for _, result in crawler.signals.send_catch_log(
            signal, request=request, spider=crawler.spider, **arguments
        ):
            if isinstance(result, Failure) and isinstance(result.value, exceptions.StopDownload):
                raise result.value


async def _exchange(connection: Connection, message: bytes) -> Head:
    try:
        connection.writer.write(message)
        return await read_head(connection.reader)
    except BaseException:
        connection.close()
        raise


def _serialise(request: Request) -> tuple[Route, bytes]:
    """The route that a request takes, and the bytes that are sent on it."""
    address = request.url.partition("#")[0]
    url = urlsplit(address)
    target = address[len(f"{url.scheme}://{url.netloc}") :] or "/"
    host = url.netloc.rpartition("@")[2].encode("idna" if not url.netloc.isascii() else "ascii")
    headers = {b"Host": [host], **dict(dict.items(request.headers))}
    if request.body:
        headers[b"Content-Length"] = [b"%d" % len(request.body)]
    for_proxy = _lines({b"Proxy-Authorization": headers.pop(b"Proxy-Authorization", [])})
    route = Route(Endpoint.of(url), request.meta.get("addresses", ()))
    lines = _lines(headers)
    if proxy := request.meta.get("proxy"):
        endpoint = Endpoint.of(urlsplit(proxy if "://" in proxy else f"http://{proxy}"))
        route = Route(route.server, (), endpoint, for_proxy)
        if not route.server.secure:
            target, lines = address, lines + for_proxy
    start = f"{request.method} {target.replace(' ', '%20')} HTTP/1.1".encode()
    return route, b"".join([_one_line(start), b"\r\n", lines, b"\r\n", request.body])


def _lines(headers: dict[bytes, list[bytes]]) -> bytes:
    return b"".join(
        _one_line(name + b": " + value) + b"\r\n"
        for name, values in headers.items()
        for value in values
    )


def _one_line(text: bytes) -> bytes:
    """Text from a page or a user must not start a header or a request of its own."""
    return text.replace(b"\r", b"").replace(b"\n", b"")
