"""URLs as the URL standard writes them, and the sites that they belong to."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from urllib.parse import quote

from ada_url import URL, HostType, join_url

WEB_SCHEMES = ("http://", "https://")

is_plain = re.compile(
    r"(?:https?://(?:(?!xn--)[a-z0-9-]++\.)++[a-z]++)?+(?!//)(?:/(?!\.|%2)[!$-.0-;=@-Z_a-z~]*+)++"
    r"(?:\?[!$%&(-;=?-Z_a-z~]*+)?+",
).fullmatch
"""Whether a URL, or a path from the root, is already in standard form and needs no parsing."""

NOISE = (
    r"(?i);jsessionid=[^?/]*|/\(S\(\w+\)\)|"
    r"&(utm_[a-z_]+|[fgd]b?clid|[gw]braid|msclkid|yclid|igshid|mc_[ce]id|_ga|_gl|_hs[a-z]+|"
    r"hsctatracking|mkt_tok|ref_src|\w*sess(ion)?_?id|oscsid|zenid|cfid|cftoken)=[^&]*|"
    r"&(session|sess|sid|ssid)=([0-9a-f-]{12}|[0-9a-z]{16})[^&]*|&s=[0-9a-f]{32}[^&]*"
)
"""Session ids and tracking parameters, in a URL whose "?" is written "?&". Valid in RE2 too."""


def without_noise(url: str) -> str:
    """One name for all the URLs that differ only in ``NOISE``."""
    if "=" not in url and "(" not in url:
        return url
    return re.sub(NOISE, "", url.replace("?", "?&", 1)).replace("?&", "?", 1).removesuffix("?")


def resolve(href: str, base: str, encoding: str = "utf-8") -> str | None:
    """Return where a browser goes for ``href``, without fragment, or None if it is no URL."""
    try:
        target = join_url(base, href).partition("#")[0]
        if encoding != "utf-8" and not href.isascii() and target.startswith(WEB_SCHEMES):
            # Browsers send a query in the page's own charset, and only the path in UTF-8.
            address, mark, query = href.partition("#")[0].partition("?")
            query = "".join(c if c.isascii() else _escape(c, encoding) for c in query)
            return join_url(base, address + mark + query)
    except ValueError:
        return None
    return target


def _escape(character: str, encoding: str) -> str:
    return quote(character.encode(encoding, "xmlcharrefreplace"), safe="")


def page_url(text: str) -> str | None:
    """Return an absolute http(s) URL in standard form, less fragment and credentials, or None."""
    try:
        url = URL(text)
    except ValueError:
        return None
    if url.protocol not in ("http:", "https:"):
        return None
    url.username = url.password = ""
    return url.href.partition("#")[0]


def origin_of(url: str) -> str:
    """The scheme, host and port of a URL in standard form."""
    return "/".join(url.split("/", 3)[:3])


def site_of(url: str) -> str:
    """Return the registered domain, or the IP address or localhost with its port.

    Anything but an http(s) URL has the site ``""``.
    """
    scheme, _, rest = url.partition("://")
    return _site(scheme, rest.partition("/")[0])


@lru_cache(maxsize=1 << 16)
def _site(scheme: str, authority: str) -> str:
    if scheme.lower() not in ("http", "https"):
        return ""
    try:
        url = URL(f"{scheme}://{authority}")
    except ValueError:
        return ""
    name = url.hostname.removesuffix(".")
    if url.host_type != HostType.DEFAULT or "." not in name:
        return url.host
    # Under a suffix that the list lacks, such as .test, the last label is the suffix.
    return _registered_domain()(name) or ".".join(name.split(".")[-2:])


@cache
def _registered_domain() -> Callable[[str], str]:
    from tldextract import TLDExtract  # slow to import, and needless for addresses

    extract = TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
    return lambda name: extract(name).top_domain_under_public_suffix
