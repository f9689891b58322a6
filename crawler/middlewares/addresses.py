"""Keep public pages from steering the crawler into a private network."""

from functools import lru_cache
from ipaddress import IPv6Address, ip_address, ip_network
from typing import Any, cast
from urllib.request import getproxies

from scrapy import Request
from scrapy.utils.defer import maybe_deferred_to_future
from scrapy.utils.httpobj import urlparse_cached
from twisted.internet.error import DNSLookupError

from crawler.middlewares.refusal import Refusal

_NAT64 = ip_network("64:ff9b::/96")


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
    """Refuses a private address unless ``meta["trusted"]``, and sets ``meta["private"]``.

    Names go through the reactor's caching resolver, as the connection's will, so a name cannot
    pass with one address and connect to another.
    """

    async def process_request(self, request: Request) -> None:
        from twisted.internet import reactor

        host = urlparse_cached(request).hostname or ""
        private = is_private(host)
        if private is None:
            try:
                address = await maybe_deferred_to_future(cast(Any, reactor).resolve(host))
                private = is_private(address) is not False
            except DNSLookupError:
                if urlparse_cached(request).scheme not in getproxies():
                    raise
                private = False  # only the proxy can resolve it
        if private and not request.meta.get("trusted"):
            raise Refusal("private-address", "a public page leads to a private address")
        request.meta["private"] = private
