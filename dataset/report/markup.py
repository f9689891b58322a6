"""A crawled page as inert markup, with each link in the colour of its role.

Nothing of the page is copied but its text and its direction. Each element becomes a ``div`` or a
``span``, which no parser closes early, so the page cannot break out of the view that holds it.
"""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from html import escape

from markupsafe import Markup
from selectolax.lexbor import LexborNode

from dataset.common.errors import InputError
from dataset.labelling.extract import extract
from dataset.pages.capture import Capture
from dataset.pages.document import parse
from dataset.queries.links import Link
from dataset.sources.dump.notice import dump_notices
from dataset.sources.kept import KeptPages
from dataset.storage.crawl import Crawl

MAX_LINKS = 20_000
MAX_BYTES = 4 << 20
_MAX_DEPTH = 200  # browsers flatten a tree at 512
_LABEL_LENGTH = 60
_DIRECTION_SAMPLE = 5_000  # characters

_BLOCKS = """
    address article aside blockquote body caption center dd details dialog div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main menu nav ol p pre
    section summary table tbody td tfoot th thead tr ul"""
_STYLED_INLINES = "b br button cite code del em i kbd label s small strong sub sup tt"
_TAGS = dict.fromkeys(_BLOCKS.split(), "div") | dict.fromkeys(_STYLED_INLINES.split(), "span")
_HIDDEN = frozenset(
    "head iframe noembed noframes script select style textarea title".split()  # noqa: SIM905
)

Attributes = Callable[[Link], str]
"""Gives the attributes, escaped, that a link has in one view."""


class PageStore:
    """The stored pages of a crawl, drawn one at a time."""

    def __init__(self, crawl: Crawl) -> None:
        self._pages: KeptPages | None = None
        self._why_not = "The crawl kept no copy of this page. It does unless told not to."
        if dump_notices(crawl.manifest()):
            self._why_not = "A data dump holds no pages to draw."
            return
        try:
            self._pages = KeptPages(crawl.location)
        except (InputError, OSError) as error:
            self._why_not = f"The pages cannot be drawn: {error}"

    def markup(self, url: str, links: Sequence[Link], attributes: Attributes) -> Markup:
        """Draw a page, given all of its links in order, or raise ``InputError`` with why not."""
        try:
            capture = self._pages and self._pages.get(url)
        except (InputError, OSError) as error:
            raise InputError(f"The page cannot be drawn: {error}") from None
        if not capture:
            raise InputError(self._why_not)
        return _markup(capture, links, attributes)


def _markup(capture: Capture, links: Sequence[Link], attributes: Attributes) -> Markup:
    if len(links) > MAX_LINKS or len(capture.body) > MAX_BYTES:
        raise InputError(
            f"This page is too large to draw: over {MAX_LINKS:,} links or {MAX_BYTES >> 20} MiB."
        )
    document = parse(capture.body, capture.url, capture.content_type)
    found = extract(document)
    if list(found.href) != [link.href for link in links]:
        raise InputError("The stored copy of this page has other links than the crawl found.")
    by_node = {node.mem_id: link for node, link in zip(found.nodes, links, strict=True)}
    root = document.tree.root
    assert root is not None
    body = "".join(_pieces(root, by_node, attributes))
    direction = _direction_of_words(" ".join([document.title, *found.text]))
    return Markup(f'<div class="crawled" dir="{direction}">{body}</div>')


def _direction_of_words(text: str) -> str:
    """The direction of most of the letters, for a page that sets its own only in a style sheet."""
    kinds = Counter(map(unicodedata.bidirectional, text[:_DIRECTION_SAMPLE]))
    return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"


def _pieces(root: LexborNode, links: dict[int, Link], attributes: Attributes) -> Iterator[str]:
    """Walk the tree with a stack of nodes to open and of end tags, since pages nest deeply."""
    stack: list[tuple[LexborNode | str, int]] = [(root, 0)]
    while stack:
        node, depth = stack.pop()
        if isinstance(node, str):
            yield node
        elif node.is_text_node:
            yield escape(node.text_content or "", quote=False)
        elif node.is_element_node and node.tag not in _HIDDEN:
            if link := links.get(node.mem_id):
                start, end = _link_tags(node, link, attributes)
            else:
                start, end = _element_tags(node) if depth < _MAX_DEPTH else ("", "")
            yield start
            stack.append((end, depth))
            children = list(node.iter(include_text=True))
            stack += [(child, depth + bool(end)) for child in reversed(children)]


def _element_tags(node: LexborNode) -> tuple[str, str]:
    tag, direction = node.tag or "", _direction(node)
    if name := _TAGS.get(tag):
        return f'<{name} class="t-{tag}"{direction}>', f"</{name}>"
    if direction:
        return f"<span{direction}>", "</span>"
    # Spans that touch were mostly set apart by the page's own styles.
    touching = tag == "span" and node.prev is not None and node.prev.tag == "span"
    return '<span class="gap"></span>' * touching, ""


def _direction(node: LexborNode) -> str:
    direction = (node.attrs.get("dir") or "").lower()
    return f' dir="{direction}"' if direction in ("ltr", "rtl") else ""


def _link_tags(node: LexborNode, link: Link, attributes: Attributes) -> tuple[str, str]:
    """A link round a block is drawn as a block, and one without words gets its accessible name."""
    name = "div" if any(_TAGS.get(part.tag or "") == "div" for part in node.traverse()) else "span"
    classes = f"link {link.role}{' corrected' * bool(link.corrected)}"
    start = f'<{name} class="{classes}" {attributes(link)}>'
    if not _shows_words(node):
        start += f'<span class="unnamed">{escape(link.text[:_LABEL_LENGTH] or "no text")}</span>'
    return start, f"</{name}>"


def _shows_words(node: LexborNode) -> bool:
    return any(
        part.is_text_node
        and (part.text_content or "").strip()
        and part.parent is not None
        and part.parent.tag not in _HIDDEN
        for part in node.traverse(include_text=True)
    )
