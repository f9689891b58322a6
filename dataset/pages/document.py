"""A page as a browser parses it, within stated limits."""

import codecs
from dataclasses import dataclass

import numpy as np
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode
from w3lib.encoding import html_encoding, html_to_unicode

from dataset.common.errors import InputError, PageRefused
from dataset.pages.directives import Directives, meta_directives
from dataset.pages.routes import Router, find_router
from dataset.urls import page_url, resolve

MAX_BYTES = 20 << 20
MAX_DEPTH = 4_000
MAX_LINKS = 100_000

_PROBE_ABOVE = 1 << 17
_UNCLOSED_TAGS = 10_000
_PROBE_SIZE = 1 << 15
_ORDINARY_DEPTH = 100


@dataclass(frozen=True, slots=True)
class Document:
    """A parsed page, with what is needed to resolve its hrefs."""

    tree: LexborHTMLParser
    url: str
    base: str
    encoding: str
    title: str
    directives: Directives
    anchors: list[LexborNode]
    router: Router | None
    """Set if the page's hash routes are pages."""

    @property
    def nofollow(self) -> bool:
        """Whether a meta tag asks robots not to follow the page's links."""
        return self.directives.nofollow

    def resolve(self, href: str) -> str | None:
        """Where an href leads: a URL without fragment, unless that is one of the site's routes."""
        target = resolve(href, self.base, self.encoding)
        return self.router.with_route(href, target) if target and self.router else target


def parse(
    html: str | bytes, url: str, content_type: str | None = None, *, rendered: bool = False
) -> Document:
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
        base_url
        if base_url and not base_url.startswith(("data:", "javascript:"))
        else source.partition("#")[0],
        "utf-8" if encoding.startswith(("utf", "UTF")) else encoding,
        " ".join(title.text().split()) if title else "",
        meta_directives(tree),
        anchors,
        find_router(tree, markup, source, rendered=rendered),
    )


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
