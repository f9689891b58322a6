"""A document's links, each with its cues.

This loop runs for every link of every page, so it leans on caches and calls little.
"""

from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from dataset.labelling.cues import anchor, place, text, url
from dataset.labelling.cues.registry import Cues, Memo
from dataset.pages.document import Document
from dataset.urls import WEB_SCHEMES, is_plain, origin_of, resolve, site_of

Destination = tuple[str, Cues]
"""An href's target, or ``""`` if it has none, and the cues of both."""

MAX_TEXT = 1_000
_SITE_WIDE = 1 << 14
_CONTEXT = 30  # characters read on either side of a link

_text_cues = Memo(text.text_cues)
_label_cues = Memo(text.label_cues)
_before_cues = Memo(text.before_cues)
_after_cues = Memo(text.after_cues)


class Found(NamedTuple):
    """Columns with an entry per link, in document order."""

    nodes: list[LexborNode]
    href: list[str]
    target: list[str]
    text: list[str]
    rel: list[str]
    cues: list[Cues]


def extract(document: Document) -> Found:
    nodes, hrefs, targets, texts, rels, all_cues = found = Found([], [], [], [], [], [])
    places = place.Places()
    destinations = _Destinations(document)
    source, site_wide = document.url, destinations.site_wide.get
    prose, in_menu, action_words = place.PROSE, place.IN_MENU, text.ACTION_WORDS
    for node in document.anchors:
        attributes = node.attributes
        href = attributes.get("href")
        if href is None:
            if "href" not in attributes:
                continue
            href = ""
        target, cues = site_wide(href) or destinations[href]
        if not target:
            continue
        if target == source:
            cues |= url.SAME_PAGE

        around = places.around(node)
        if around & prose:
            cues |= _sentence_cues(node)

        words = " ".join(node.text_lexbor().split())
        if not (words and around & in_menu) or "{" in words:
            child = node.first_child
            if child is not None and (child.is_element_node or (child := child.next) is not None):
                cues |= anchor.content_cues(child)
                if "{" in words:
                    words = _text_without_code(node)
            if not words:
                words = anchor.accessible_name(node, attributes)
                cues |= text.NO_TEXT
        if len(words) > text.LONGEST_TITLE:
            words = words[:MAX_TEXT]
            cues |= text.long_text_cues(words)
        else:
            cues |= (said := _text_cues[words])
            if said & action_words:
                cues |= url.title_cues(href, words)

        rel = ""
        if len(attributes) > 1:
            cues |= anchor.attribute_cues(attributes)
            label = attributes.get("aria-label") or attributes.get("title")
            if label and label != words:
                cues |= _label_cues[label[:50]]
            if "rel" in attributes:
                rel, related = anchor.relations[attributes["rel"] or ""]
                cues |= related

        nodes.append(node)
        hrefs.append(href)
        targets.append(target)
        texts.append(words)
        rels.append(rel)
        all_cues.append(cues | around)
    return found


class _Destinations(dict[str, Destination]):
    """Where the hrefs of one page lead."""

    def __init__(self, document: Document) -> None:
        self.base, self.encoding = document.base, document.encoding
        self.origin = origin_of(document.url) + "/"
        self.root = (resolve("/", self.base) or "")[:-1] if self.base.startswith("http") else ""
        self.site = "." + site_of(document.url)
        self.site_wide = _site_wide(self.origin, self.root)
        if len(self.site_wide) > _SITE_WIDE:
            self.site_wide.clear()

    def __missing__(self, href: str) -> Destination:
        known: dict[str, Destination] = self
        if "#" in href:
            address, _, fragment = href.partition("#")
            target, cues = self.site_wide.get(address) or self[address]
            if address[-1:] <= " " and address:  # the space would be trimmed without the #
                target = resolve(href, self.base, self.encoding) or ""
            cues = cues & ~url.EMPTY | url.hash_cues(address.strip(), fragment.strip())
        else:
            if self.root and is_plain(href):
                target, known = self.root + href if href[0] == "/" else href, self.site_wide
            else:
                target = resolve(href, self.base, self.encoding) or ""
            if target.startswith(self.origin):
                cues = url.address_cues(href)
            elif target.startswith(WEB_SCHEMES):
                sister = f".{target.split('/', 3)[2]}".endswith(self.site)
                cues = url.address_cues(href) | (url.OTHER_HOST if sister else url.OTHER_SITE)
            else:
                cues = url.scheme_cues(target)
        destination = known[href] = (target, cues)
        return destination


@lru_cache(maxsize=16)
def _site_wide(origin: str, root: str) -> dict[str, Destination]:
    """The hrefs that mean the same on all of a site's pages, which repeat most of them."""
    return {}


def _sentence_cues(node: LexborNode) -> Cues:
    before, after = node.prev, node.next
    while before is None is after and (parent := node.parent) and parent.tag in place.INLINE_TAGS:
        node, before, after = parent, parent.prev, parent.next  # as in <em><a>...</a></em>
    if before is not None and before.text_content == " ":  # as in <b>See also:</b> <a>
        before = before.prev
    cues = 0
    if before is not None and (words := before.text_content or _inline_text(before)):
        cues = _before_cues[words.rstrip()[-_CONTEXT:]]
    if after is not None and (words := after.text_content or _inline_text(after)):
        cues |= _after_cues[words.lstrip()[:6]]
    return cues


def _inline_text(element: LexborNode) -> str:
    return element.text() if element.tag in place.INLINE_TAGS else ""


def _text_without_code(node: LexborNode) -> str:
    """Inline icons bring their style sheets into a link's text."""
    copy = node.clone()
    copy.strip_tags(["style", "script"], recursive=True)
    return " ".join(copy.text().split())
