"""A sitemap's URLs: from XML, an index of sitemaps or a plain list, gzipped or not."""

import zlib
from io import BytesIO
from typing import NamedTuple

from lxml import etree

from dataset.common.errors import PageRefused
from dataset.urls import page_url, resolve

MAX_BYTES = 50 << 20
"""The protocol's limit on one file, decompressed."""

_GZIP = b"\x1f\x8b"


class Sitemap(NamedTuple):
    """What one file lists."""

    pages: list[str]
    sitemaps: list[str]


def parse_sitemap(body: bytes, url: str) -> Sitemap | None:
    """Read a sitemap, or return None for any other file. Raises ``PageRefused`` past the limit."""
    body = _decompressed(body).removeprefix(b"\xef\xbb\xbf").lstrip()
    if body.startswith((b"<", b"\xff\xfe", b"\xfe\xff")):
        return _from_xml(body, url)
    pages = [
        page_url(line) for line in body.decode("utf-8", "replace").splitlines() if line.strip()
    ]
    return Sitemap(list(filter(None, pages)), []) if pages and pages[0] else None


def absolute_urls(locations: list[str], base: str) -> list[str]:
    """The http and https URLs among some locations, in standard form."""
    urls = (page_url(one) or page_url(resolve(one, base) or "") for one in locations if one)
    return list(filter(None, urls))


def _decompressed(body: bytes) -> bytes:
    if body.startswith(_GZIP):
        try:
            body = zlib.decompressobj(wbits=31).decompress(body, MAX_BYTES + 1)
        except zlib.error:
            raise PageRefused("bad-encoding", "it cannot be decompressed") from None
    if len(body) > MAX_BYTES:
        raise PageRefused("too-large", f"it is larger than {MAX_BYTES >> 20} MiB")
    return body


def _from_xml(body: bytes, url: str) -> Sitemap | None:
    locations: dict[str, list[str]] = {"url": [], "sitemap": []}
    entries = etree.iterparse(
        BytesIO(body), tag=("{*}url", "{*}sitemap"), recover=True, resolve_entities=False
    )
    try:
        for _, entry in entries:
            locations[_name(entry)].append((entry.findtext("{*}loc") or "").strip())
            entry.clear()
    except etree.XMLSyntaxError:
        return None
    if entries.root is None or _name(entries.root) not in ("urlset", "sitemapindex"):
        return None
    return Sitemap(absolute_urls(locations["url"], url), absolute_urls(locations["sitemap"], url))


def _name(element: etree._Element) -> str:
    return str(element.tag).rpartition("}")[2]
