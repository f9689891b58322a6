"""URLs as the URL standard writes them, and the sites that they belong to."""

import re
import string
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

_TRACKING = (
    r"(?i:utm_[a-z_]+|[fgd]b?clid|[gw]braid|gad_source|msclkid|yclid|ttclid|twclid|igshid|srsltid|"
    r"mc_[ce]id|_ga|_gl|_hsenc|_hsmi|__hstc|__hssc|__hsfp|hsctatracking|mkt_tok|ref_src)"
)
# Servlet containers and ASP.NET take these out of the path before the application sees it.
_CONTAINER_SESSION = re.compile(r"(?i:;jsessionid=[^?/#]*|/\(S\(\w+\)\))")
_EMPTY_ROUTE = re.compile(r"#!?/$")
_ESCAPE = re.compile(r"(?<!%)(?<!%[0-9a-fA-F])%([0-9a-fA-F]{2})")
_ABNORMAL_ESCAPE = r"%(?:[a-f][0-9a-fA-F]|[0-9A-F][a-f]|2[DE]|3[0-9]|[46][1-9A-F]|[57][0-9A]|5F|7E)"
_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
_SAFE_IN_QUERY = "!$%&()*+,/:;=?@[\\]^`{|}"
_CONTROLS_AND_SPACE = "".join(map(chr, range(0x21)))
# What the Encoding standard can encode and Python's codec of the same name cannot.
_BEYOND_PYTHONS_CODECS = {
    "cp1252": {chr(byte): f"%{byte:X}" for byte in (0x81, 0x8D, 0x8F, 0x90, 0x9D)},
    "cp932": {"\N{YEN SIGN}": "\\", "\N{OVERLINE}": "~"},
    "gbk": {"\N{EURO SIGN}": "%80"},
}

RESPELLED = "|".join(
    [_ABNORMAL_ESCAPE, f"[?&]{_TRACKING}", _CONTAINER_SESSION.pattern, _EMPTY_ROUTE.pattern]
)
"""Is found in every URL that ``page_key`` changes. Valid in RE2 too, to filter a column."""

_has_marks = re.compile("[%?;(#]").search
_is_tracking = re.compile(_TRACKING).fullmatch


def page_key(url: str) -> str:
    """One name for all the spellings of a page's URL. It is itself a URL of that page.

    Percent escapes are normalised as in RFC 3986, section 6.2.2, and tracking parameters and an
    empty hash route are dropped. Session ids in a query need evidence: see ``pages.sessions``.
    """
    if not _has_marks(url):
        return url
    url = _CONTAINER_SESSION.sub("", _ESCAPE.sub(_normal_escape, url))
    return without_parameters(_EMPTY_ROUTE.sub("", url), _is_tracking)


def _normal_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[1], 16))
    return character if character in _UNRESERVED else escape[0].upper()


def without_parameters(url: str, unwanted: Callable[[str], object]) -> str:
    """Drop the query parameters whose names are ``unwanted``, and leave the rest as written."""
    address, mark, route = url.partition("#")
    path, _, query = address.partition("?")
    pairs = query.split("&")
    kept = [pair for pair in pairs if not unwanted(pair.partition("=")[0])]
    if len(kept) == len(pairs):
        return url
    return path + ("?" + "&".join(kept) if any(kept) else "") + mark + route


def resolve(href: str, base: str, encoding: str = "utf-8") -> str | None:
    """Return where a browser goes for ``href``, without fragment, or None if it is no URL."""
    try:
        target = join_url(base, href).partition("#")[0]
        if encoding != "utf-8" and not href.isascii() and target.startswith(WEB_SCHEMES):
            # Browsers send a query in the page's own charset, and only the path in UTF-8.
            address, mark, query = _trimmed(href).partition("#")[0].partition("?")
            return join_url(base, address + mark + _encode_query(query, encoding))
    except ValueError:
        return None
    return target


def _trimmed(href: str) -> str:
    """Without the characters that the URL standard ignores."""
    return re.sub("[\t\n\r]", "", href).strip(_CONTROLS_AND_SPACE)


def _encode_query(query: str, encoding: str) -> str:
    """The URL standard's "percent-encode after encoding"."""
    beyond_python = _BEYOND_PYTHONS_CODECS.get(encoding, {})
    lacking = {
        ord(character): beyond_python.get(character, f"%26%23{ord(character)}%3B")
        for character in set(query)
        if not character.encode(encoding, "ignore")
    }
    return quote(query.translate(lacking).encode(encoding), safe=_SAFE_IN_QUERY)


def page_url(text: str) -> str | None:
    """Return an absolute http(s) URL in standard form, or None.

    Credentials are dropped, and so is the fragment unless it is a hash route.
    """
    try:
        url = URL(text)
    except ValueError:
        return None
    if url.protocol not in ("http:", "https:"):
        return None
    url.username = url.password = ""
    return url.href.partition("#")[0] + route_of(url.href)


def route_of(url: str) -> str:
    """The hash route (``#/...`` or ``#!...``) of a URL or an href, or ``""``."""
    fragment = url.partition("#")[2]
    if not fragment.startswith(("/", "!")) or fragment == "!":
        return ""
    return "#" + fragment.partition("#")[0]  # what follows a second "#" is a place on the page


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
