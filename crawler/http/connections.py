"""Connections to servers and proxies, and a pool of those that are idle."""

import asyncio
import ssl
import time
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple
from urllib.parse import SplitResult

from scrapy.exceptions import DownloadFailedError
from scrapy.settings import BaseSettings

from crawler.http.responses import Reader, read_head

_RECEIVED_AT_ONCE = 1 << 18
_SECONDS_PER_ADDRESS = 5  # before the next of a host's addresses is tried
_MOST_IDLE = 256


class Endpoint(NamedTuple):
    """A server or a proxy."""

    host: str
    port: int
    secure: bool

    @classmethod
    def of(cls, url: SplitResult) -> "Endpoint":
        """The server that a URL names."""
        secure = url.scheme == "https"
        return cls(url.hostname or "", url.port or (443 if secure else 80), secure)


class Route(NamedTuple):
    """The way to a server. Requests on the same route may share a connection."""

    server: Endpoint
    addresses: tuple[str, ...] = ()
    """Those that the address guard has checked, so that the name is not resolved again."""
    proxy: Endpoint | None = None
    proxy_headers: bytes = b""


class Connection:
    """An open connection, on which one request is under way at a time."""

    def __init__(self, route: Route, reader: asyncio.StreamReader, writer: asyncio.StreamWriter):
        self.route, self.writer, self._stream = route, writer, reader
        self.reader = Reader(self._receive)
        self.idle_since: float | None = None

    @property
    def is_spent(self) -> bool:
        """Whether the server has closed it, or sent more than it announced."""
        return bool(self.reader.buffer) or self._stream.at_eof() or self.writer.is_closing()

    def close(self) -> None:
        """Hang up at once."""
        self.writer.transport.abort()

    async def _receive(self) -> bytes:
        try:
            return await self._stream.read(_RECEIVED_AT_ONCE)
        except ConnectionError:  # many servers end a body with a reset
            return b""


class Pool:
    """Opens connections, and keeps the most recently used for the next request."""

    def __init__(self, settings: BaseSettings) -> None:
        self._settings = settings
        self._keepalive = settings.getfloat("CONNECTION_KEEPALIVE_TIMEOUT")
        self._most_idle = settings.getint("CONCURRENT_CONNECTIONS_PER_HANDLER") or _MOST_IDLE
        bind = settings["DOWNLOAD_BIND_ADDRESS"]
        self._bind = (bind, 0) if isinstance(bind, str) else bind and tuple(bind)
        self._idle: dict[Route, list[Connection]] = {}
        self._count = 0

    def take(self, route: Route) -> Connection | None:
        """An idle connection on a route, if one is still open."""
        while route in self._idle:
            connection = self._pop(route)
            age = time.monotonic() - (connection.idle_since or 0)
            if age < self._keepalive and not connection.is_spent:
                return connection
            connection.close()
        return None

    def put(self, connection: Connection) -> None:
        """Keep a connection whose response has been read to its end."""
        connection.idle_since = time.monotonic()
        self._idle[connection.route] = [*self._idle.pop(connection.route, ()), connection]
        self._count += 1
        if self._count > self._most_idle:
            self._pop(next(iter(self._idle))).close()

    async def open(self, route: Route) -> Connection:
        """A new connection, tunnelled through the proxy if the server speaks TLS."""
        if not route.proxy:
            return Connection(route, *await self._connect(route.server, route.addresses))
        connection = Connection(route, *await self._connect(route.proxy, ()))
        try:
            if route.server.secure:
                await self._tunnel(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def close(self) -> None:
        """Close the idle connections."""
        while self._idle:
            self._pop(next(iter(self._idle))).close()

    def _pop(self, route: Route) -> Connection:
        connection = self._idle[route].pop()
        self._count -= 1
        if not self._idle[route]:
            del self._idle[route]
        return connection

    async def _connect(
        self, endpoint: Endpoint, addresses: Sequence[str]
    ) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        for address in addresses[:-1]:
            try:
                async with asyncio.timeout(_SECONDS_PER_ADDRESS):
                    return await self._connect(endpoint, [address])
            except ssl.SSLError:
                raise
            except OSError:
                continue
        return await asyncio.open_connection(
            addresses[-1] if addresses else endpoint.host,
            endpoint.port,
            ssl=self._tls if endpoint.secure else None,
            server_hostname=endpoint.host if endpoint.secure else None,
            local_addr=self._bind or None,
            limit=_RECEIVED_AT_ONCE,
        )

    async def _tunnel(self, connection: Connection) -> None:
        host, port, _ = connection.route.server
        target = (f"[{host}]:{port}" if ":" in host else f"{host}:{port}").encode()
        request = b"CONNECT %s HTTP/1.1\r\nHost: %s\r\n" % (target, target)
        connection.writer.write(request + connection.route.proxy_headers + b"\r\n")
        if (status := (await read_head(connection.reader)).status) != 200:
            raise ProxyRefused(f"the proxy answered HTTP {status}")
        await connection.writer.start_tls(self._tls, server_hostname=host)

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        """Trusts the system's authorities, or those of ``SSL_CERT_FILE`` and ``SSL_CERT_DIR``."""
        settings, context = self._settings, ssl.create_default_context()
        if not settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        if lowest := settings["DOWNLOAD_TLS_MIN_VERSION"]:
            context.minimum_version = _tls_version(lowest)
        if highest := settings["DOWNLOAD_TLS_MAX_VERSION"]:
            context.maximum_version = _tls_version(highest)
        if ciphers := settings["DOWNLOADER_CLIENT_TLS_CIPHERS"]:
            context.set_ciphers(ciphers)
        return context


class ProxyRefused(DownloadFailedError):
    """The proxy would not open a tunnel."""


def _tls_version(name: str) -> ssl.TLSVersion:
    return ssl.TLSVersion[name.removesuffix(".0").replace(".", "_")]
