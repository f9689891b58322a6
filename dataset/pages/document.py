"""A page as a browser parses it, within stated limits."""

import codecs
from dataclasses import dataclass

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode, SelectolaxError
from w3lib.encoding import html_encoding, html_to_unicode

from dataset.common.errors import InputError, PageRefused
from dataset.pages.directives import Directives, meta_directives
from dataset.pages.elements import Elements
from dataset.pages.limits import within_limits
from dataset.pages.routes import Router, find_router
from dataset.pages.xhtml import XHTML_TYPE, xhtml_as_html
from dataset.urls import page_url, resolve

MAX_BYTES = 20 << 20
MAX_LINKS = 100_000
MAX_POINTERS = 100
"""Of a page's frames, canonical links or refreshes, so many are read."""
MAX_BASE_BYTES = 32 << 20
"""Of the base URL times the links, each of which may repeat it."""


@dataclass(frozen=True, slots=True)
class Document:
    """A parsed page, with what is needed to resolve its hrefs."""

    elements: Elements
    url: str
    base: str
    encoding: str
    title: str
    directives: Directives
    anchors: list[LexborNode]
    router: Router | None
    """Set if the page's hash routes are pages."""

    @property
    def tree(self) -> LexborHTMLParser:
        """The page's DOM."""
        return self.elements.tree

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
    """Parse a page, or raise ``PageRefused``.

    Bytes are decoded by the charset in ``content_type``, else in the page. ``rendered`` says that
    the markup is a browser's DOM.
    """
    source = page_url(url)
    if source is None:
        raise InputError(f"{url!r} is not a page's address. Give an absolute http or https URL.")
    if len(html) > MAX_BYTES:
        raise too_large()
    markup, encoding = _as_utf8(html, source, content_type)
    if (content_type or "").lstrip().lower().startswith(XHTML_TYPE):
        markup = xhtml_as_html(markup)
    markup, start_tags = within_limits(markup)
    tree = _tree(markup)
    elements = Elements(tree, start_tags)

    anchors = tree.css("a, area") if elements.named("area") else tree.tags("a")
    base = _base_url(elements, source)
    if len(anchors) > MAX_LINKS:
        raise PageRefused("too-many-links", f"The page has more than {MAX_LINKS:,} links.")
    if max(len(anchors), MAX_POINTERS) * len(base) > MAX_BASE_BYTES:
        message = f"The page has {len(anchors):,} links on a base URL of {len(base):,} characters."
        raise PageRefused("too-long-base", message)
    title = tree.head and tree.head.css_first("title")
    return Document(
        elements,
        source,
        base,
        encoding,
        " ".join(title.text().split()) if title else "",
        meta_directives(elements.named("meta")),
        anchors,
        find_router(tree, anchors, source, rendered=rendered),
    )


def _as_utf8(html: str | bytes, url: str, content_type: str | None) -> tuple[bytes, str]:
    """The markup in the parser's own encoding, and the encoding of the page's queries."""
    if isinstance(html, str):
        return html.encode("utf-8", "replace"), "utf-8"
    encoding = html_encoding(content_type, html, url=url)
    if encoding == "utf-8":
        return html.removeprefix(codecs.BOM_UTF8), encoding
    markup = html_to_unicode(content_type, html, url=url)[1].encode()
    return markup, "utf-8" if encoding.lower().startswith(("utf", "replacement")) else encoding


def _tree(markup: bytes) -> LexborHTMLParser:
    try:
        return LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)
    except SelectolaxError:  # any bytes are HTML, so only an allocation can fail
        raise MemoryError from None


def _base_url(elements: Elements, url: str) -> str:
    hrefs = (node.attrs["href"] for node in elements.named("base") if "href" in node.attrs)
    href = next(hrefs, None)
    base = resolve(href, url) if href else None
    return base if base and not base.startswith(("data:", "javascript:")) else url.partition("#")[0]


def too_large() -> PageRefused:
    """The refusal of a body past ``MAX_BYTES``."""
    return PageRefused("too-large", f"The page is larger than {MAX_BYTES >> 20} MiB.")
