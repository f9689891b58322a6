"""A document's links, each with its cues.

This loop runs for every link of every page, so it leans on caches and calls little.
"""

from typing import NamedTuple

from selectolax.lexbor import LexborNode

from dataset.labelling.cues import anchor, place, text, url
from dataset.labelling.cues.registry import Cues, Memo
from dataset.labelling.document import Document
from dataset.urls import WEB_SCHEMES, is_plain, resolve, site_of

MAX_TEXT = 1_000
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
    prose, in_menu = place.PROSE, place.IN_MENU
    for node in document.anchors:
        attributes = node.attributes
        href = attributes.get("href")
        if href is None:
            if "href" not in attributes:
                continue
            href = ""
        target, cues = destinations[href]
        if not target:
            continue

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
            cues |= _text_cues[words]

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


class _Destinations(dict[str, tuple[str, Cues]]):
    """Where each href of one page leads, or ``""`` if nowhere, and the cues of that."""

    def __init__(self, document: Document) -> None:
        self.url, self.base, self.encoding = document.url, document.base, document.encoding
        self.origin = "/".join(self.url.split("/", 3)[:3]) + "/"
        self.root = (resolve("/", self.base) or "")[:-1] if self.base.startswith("http") else ""
        self.site = "." + site_of(self.url)

    def __missing__(self, href: str) -> tuple[str, Cues]:
        if "#" in href:
            address, _, fragment = href.partition("#")
            target, cues = self[address]
            if address[-1:] <= " " and address:  # the space would be trimmed without the #
                target = resolve(href, self.base, self.encoding) or ""
            cues = cues & ~url.EMPTY | url.hash_cues(address.strip(), fragment.strip())
            destination = self[href] = (target, cues)
            return destination
        if self.root and is_plain(href):
            target = self.root + href if href[0] == "/" else href
        else:
            target = resolve(href, self.base, self.encoding) or ""
        cues = url.address_cues(href)
        if target.startswith(self.origin):
            if target == self.url:
                cues |= url.SAME_PAGE
        elif target.startswith(WEB_SCHEMES):
            sister = f".{target.split('/', 3)[2]}".endswith(self.site)
            cues |= url.OTHER_HOST if sister else url.OTHER_SITE
        else:
            cues = url.scheme_cues(target)
        destination = self[href] = (target, cues)
        return destination


def _sentence_cues(node: LexborNode) -> Cues:
    cues = 0
    if (before := node.prev) is not None and (words := before.text_content):
        cues = _before_cues[words.rstrip()[-_CONTEXT:]]
    if (after := node.next) is not None and (words := after.text_content):
        cues |= _after_cues[words.lstrip()[:6]]
    return cues


def _text_without_code(node: LexborNode) -> str:
    """Inline icons bring their style sheets into a link's text."""
    copy = node.clone()
    copy.strip_tags(["style", "script"], recursive=True)
    return " ".join(copy.text().split())
