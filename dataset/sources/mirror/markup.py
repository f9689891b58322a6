"""What a saved page says of addresses: its own, and those in its links."""

import html
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from dataset.common.errors import PageRefused
from dataset.pages.document import parse

_STARTS_AS_HTML = re.compile(
    rb"(?:\xef\xbb\xbf|\s|<\?xml[^>]*>|<!--.*?-->)*+"
    rb"<(?:(?P<surely>!doctype\s+html|html)|head|body|title|meta|link|script|a|p|div|nav|h1|table)\b",
    re.IGNORECASE | re.DOTALL,
)
# Mirroring tools change links in the text, so this finds and restores them there too: parsing and
# writing the page again would change more than its links.
_REFERENCE = re.compile(
    rb"<!--.*?(?:-->|\Z)|<script\b.*?(?:</script|\Z)|"
    rb"(?P<start><(?P<tag>a|area|base|i?frame|link|meta)(?=\s)[^<>]*?\s(?:href|src|content)\s*+=\s*+)"
    rb"""(?P<value>"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++)""",
    re.IGNORECASE | re.DOTALL,
)
_ANY_ADDRESS = re.compile(rb"""(?:href|src|srcset|action)=(?:"[^"<]*+"|'[^'<]*+')""")
_REFRESH = re.compile(r"\d+\s*;\s*url\s*=\s*", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,32};")
_SAVED_FROM = re.compile(rb"<!-- saved from url=\(\d+\)(\S+)")
_MIRRORED_FROM = re.compile(rb"<!-- Mirrored from ([^\n<]{1,4000}?) by HTTrack")
_HEAD = re.compile(rb"<(?:html|head)[\s>]", re.IGNORECASE)
_HEAD_END = re.compile(rb"</head\s*>|\Z", re.IGNORECASE)


def starts_as_html(start: bytes, *, surely: bool) -> bool:
    """Whether a file's first bytes are markup. ``surely`` asks for a doctype or ``<html>``."""
    found = _STARTS_AS_HTML.match(start)
    return bool(found and (found["surely"] or not surely))


def stated_addresses(body: bytes, content_type: str) -> list[str]:
    """What a page gives as its own address: its canonical link, Open Graph, or a browser's note."""
    stated = [url.decode("latin-1") for url in _SAVED_FROM.findall(body[:1000])]
    with suppress(PageRefused):
        head_end = _HEAD_END.search(body)
        head = body[: head_end.start()] if head_end else body
        tree = parse(head, "http://localhost/", content_type).tree
        links = [node.attributes.get("href") for node in tree.css("link[rel~=canonical i]")]
        metas = [node.attributes.get("content") for node in tree.css("meta[property='og:url']")]
        return [*filter(None, [*links, *metas]), *stated]
    return stated


def httrack_address(body: bytes) -> str | None:
    """The address in the comment that HTTrack adds to a page. It usually has no scheme."""
    found = _MIRRORED_FROM.search(body)
    return found[1].decode(errors="replace") if found else None


def has_head(body: bytes) -> bool:
    """Whether a page has a tag beside which HTTrack would put its comment."""
    return bool(_HEAD.search(body))


def is_httrack_index(body: bytes) -> bool:
    """Whether this is a page that HTTrack wrote to list its mirrors."""
    return b"Mirror and index made by HTTrack" in body[:4096]


def references(body: bytes) -> Iterator[tuple[bytes, str]]:
    """The lower-case tag and the address of each link, frame and ``<base>``."""
    for _, tag, value in dict.fromkeys(_REFERENCE.findall(body)):
        if tag and tag.lower() != b"meta":
            yield tag.lower(), _decode(value)


def without_references(body: bytes) -> bytes:
    """What two copies of a page share, wherever they were saved and their links converted."""
    return _ANY_ADDRESS.sub(b"", body)


def replace_references(body: bytes, new_address: Callable[[str], str]) -> bytes:
    """Change the address of each link, frame and refresh."""

    def replace(found: re.Match[bytes]) -> bytes:
        if not found["tag"] or found["tag"].lower() == b"base":
            return found[0]
        value, delay = _decode(found["value"]), ""
        if found["tag"].lower() == b"meta":
            if not (refresh := _REFRESH.match(value)):
                return found[0]
            value, delay = value[refresh.end() :], refresh[0]
        if (address := new_address(value)) == value:
            return found[0]
        return b'%s"%s"' % (
            found["start"],
            html.escape(delay + address).encode(errors="surrogateescape"),
        )

    return _REFERENCE.sub(replace, body)


def _decode(value: bytes) -> str:
    """Bytes that are not UTF-8 are escaped as they are in file names, which they must match."""
    text = value.strip(b"\"'").strip().decode(errors="surrogateescape")
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text
