"""Keep public pages from steering the crawler into a private network."""

import asyncio
import socket
import time
from functools import lru_cache
from ipaddress import IPv6Address, ip_address, ip_network
from typing import Any, Self, cast
from urllib.request import getproxies

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import CannotResolveHostError
from scrapy.utils.defer import maybe_deferred_to_future
from scrapy.utils.httpobj import urlparse_cached
from twisted.internet.error import DNSLookupError

from crawler.failures import Refusal

_NAT64 = ip_network("64:ff9b::/96")
_CACHED_SECONDS = 300


@lru_cache(maxsize=4096)
def is_private(host: str) -> bool | None:
    """Whether an address is anything but public. None for a name."""
    try:
        address = ip_address(host)
    except ValueError:
        return None
    if isinstance(address, IPv6Address):
        translated = ip_address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return not address.is_global or address.is_multicast


class AddressMiddleware:
    """Refuses a private address unless the request is trusted.

    A name cannot pass with one address and connect to another: our handler connects to the
    addresses found here, and Twisted's handlers share the reactor's caching resolver with us.
    """

    def __init__(self, timeout: float, cache_size: int, has_reactor: bool) -> None:
        self._timeout, self._has_reactor = timeout, has_reactor
        self._cache_size = cache_size
        self._cache: dict[str, tuple[float, tuple[str, ...]]] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        """Build it from Scrapy's DNS settings."""
        settings = crawler.settings
        return cls(
            settings.getfloat("DNS_TIMEOUT"),
            settings.getint("DNSCACHE_SIZE") * settings.getbool("DNSCACHE_ENABLED"),
            settings.getbool("TWISTED_REACTOR_ENABLED"),
        )

    async def process_request(self, request: Request) -> None:
        """Resolve the host, and judge its addresses."""
        url = urlparse_cached(request)
        host = url.hostname or ""
        try:
            addresses = (host,) if is_private(host) is not None else await self._addresses(host)
        except (OSError, DNSLookupError) as error:
            if not (request.meta.get("proxy") or url.scheme in getproxies()):
                raise CannotResolveHostError(host) from error
            addresses = ()  # only the proxy can resolve it
        private = any(is_private(address) is not False for address in addresses)
        if private and not request.meta.get("trusted"):
            raise Refusal("private-address", "a public page leads to a private address")
        request.meta.update(private=private, addresses=addresses)

    async def _addresses(self, host: str) -> tuple[str, ...]:
        expires, addresses = self._cache.get(host, (0, ()))
        if expires <= time.monotonic():
            async with asyncio.timeout(self._timeout):
                addresses = await self._resolve(host)
            self._cache[host] = time.monotonic() + _CACHED_SECONDS, addresses
            if len(self._cache) > self._cache_size:
                del self._cache[next(iter(self._cache))]
        return addresses

    async def _resolve(self, host: str) -> tuple[str, ...]:
        if self._has_reactor:
            from twisted.internet import reactor  # importing it would install one

            return (await maybe_deferred_to_future(cast(Any, reactor).resolve(host)),)
        try:
            found = await asyncio.to_thread(socket.getaddrinfo, host, 0, type=socket.SOCK_STREAM)
        except UnicodeError:  # an empty or overlong label
            raise socket.gaierror(socket.EAI_NONAME, host) from None
        # IPv4 goes first, since a route that is missing for IPv6 costs a timeout.
        addresses = dict.fromkeys(str(address[0]) for *_, address in found)
        return tuple(sorted(addresses, key=lambda address: ":" in address))
