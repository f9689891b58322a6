"""A page as a browser parses it, within stated limits."""

import codecs
from dataclasses import dataclass

import numpy as np
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode
from w3lib.encoding import html_encoding, html_to_unicode

from dataset.common.errors import InputError, PageRefused
from dataset.urls import page_url, resolve

MAX_BYTES = 20 << 20
MAX_DEPTH = 4_000
MAX_LINKS = 100_000

_PROBE_ABOVE = 1 << 17
_UNCLOSED_TAGS = 10_000
_PROBE_SIZE = 1 << 15
_ORDINARY_DEPTH = 100
_AGENTS = ("robots", "linkroles")


@dataclass(frozen=True, slots=True)
class Document:
    tree: LexborHTMLParser
    url: str
    base: str
    encoding: str
    title: str
    nofollow: bool
    anchors: list[LexborNode]


def parse(html: str | bytes, url: str, content_type: str | None = None) -> Document:
    """Parse a page. Bytes are decoded by the charset in ``content_type``, else in the page."""
    source = page_url(url)
    if source is None:
        raise InputError(f"{url!r} is not a page's address. Give an absolute http or https URL.")
    if len(html) > MAX_BYTES:
        raise too_large()
    if isinstance(html, str):
        encoding, markup = "utf-8", html.encode("utf-8", "replace")
    elif (encoding := html_encoding(content_type, html, url=source)) == "utf-8":
        markup = html.removeprefix(codecs.BOM_UTF8)  # the parser's own encoding
    else:
        markup = html_to_unicode(content_type, html, url=source)[1].encode()
    if len(markup) > _PROBE_ABOVE:
        _probe_depth(markup)
    tree = LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)

    anchors = tree.tags("a")
    if tree.tags("area"):
        anchors = tree.css("a, area")
    if len(anchors) > MAX_LINKS:
        raise PageRefused("too-many-links", f"The page has more than {MAX_LINKS:,} links.")
    base = next((node for node in tree.tags("base") if "href" in node.attrs), None)
    base_url = None if base is None else resolve(base.attrs.get("href") or "", source)
    head = tree.head
    title = head and head.css_first("title")
    return Document(
        tree,
        source,
        base_url if base_url and not base_url.startswith(("data:", "javascript:")) else source,
        "utf-8" if encoding.startswith(("utf", "UTF")) else encoding,
        " ".join(title.text().split()) if title else "",
        any(_meta_forbids_following(node.attributes) for node in tree.tags("meta")),
        anchors,
    )


def _meta_forbids_following(attributes: dict[str, str | None]) -> bool:
    return (attributes.get("name") or "").lower() in _AGENTS and forbids_following(
        attributes.get("content") or ""
    )


def forbids_following(directives: str) -> bool:
    """Read a robots meta tag or one ``X-Robots-Tag`` header, which may name another agent."""
    applies = True
    for directive in directives.lower().split(","):
        agent, colon, rest = directive.strip().partition(":")
        if colon and not agent.startswith(("max-", "unavailable_after")) and " " not in agent:
            applies, directive = agent in _AGENTS, rest
        if applies and not {"nofollow", "none"}.isdisjoint(directive.replace(";", " ").split()):
            return True
    return False


def _probe_depth(markup: bytes) -> None:
    """Refuse endless nesting before the parser, whose time grows with its square, meets it.

    Where many tags seem unclosed, each slice of the page is parsed alone, which is quick, and the
    elements that it leaves open are added up.
    """
    text = np.frombuffer(markup, np.uint8)
    closing = text[np.flatnonzero(text[:-1] == ord("<")) + 1] == ord("/")
    if np.cumsum(np.where(closing, -1, 1)).max(initial=0) < _UNCLOSED_TAGS:
        return
    depth = 0
    for start in range(0, len(markup), _PROBE_SIZE):
        node, opened = LexborHTMLParser(markup[start : start + _PROBE_SIZE]).body, 0
        while node is not None:
            node, opened = node.last_child, opened + 1
        depth += opened if opened > _ORDINARY_DEPTH else 0
        if depth > MAX_DEPTH:
            raise too_deep()


def too_large() -> PageRefused:
    return PageRefused("too-large", f"The page is larger than {MAX_BYTES >> 20} MiB.")


def too_deep() -> PageRefused:
    return PageRefused("too-deep", f"The page nests elements more than {MAX_DEPTH:,} deep.")
