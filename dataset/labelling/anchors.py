"""A document's anchors, with all that their markup says.

This runs for every link of every page, so it leans on caches and calls little.
"""

from collections import Counter

from selectolax.lexbor import LexborNode

from dataset.labelling.blocks import Anchor, Blocks
from dataset.labelling.cues import anchor, text, url
from dataset.labelling.cues.place import IN_MENU, Place, descend
from dataset.labelling.cues.prose import Words, block_words, sentence_cues
from dataset.labelling.cues.registry import Cues, Memo
from dataset.labelling.link_text import accessible_name, visible_text
from dataset.pages.document import Document
from dataset.pages.nesting import MAX_DEPTH, too_deep

MAX_TEXT = 1_000
_PAGES_BEFORE_RECALL = 3  # keeping blocks would only cost time on a site of a few pages
_BODY_DEPTH = 3  # the names of <html> and <body> describe the page, not a part of it
# Nested text is read once for each level above it, so it is left unread past this depth.
_DEEP_TEXT = 64

_text_cues = Memo(text.text_cues)


def read_anchors(document: Document, site: str, blocks: Blocks) -> list[Anchor]:
    """Read each anchor, or recall those of a block that an earlier page had too."""
    nodes, anchors = document.anchors, list[Anchor]()
    paragraphs = Counter([p.parent.mem_id for p in document.tree.tags("p") if p.parent]).get
    places: dict[int, tuple[Place, int]] = {}  # with their depths, by mem_id
    words: dict[int, Words] = {}
    recall = blocks.recall if blocks.pages >= _PAGES_BEFORE_RECALL else None
    while (position := len(anchors)) < len(nodes):
        node = nodes[position]
        unknown = []
        ancestor = parent = node.parent
        while ancestor is not None and (key := ancestor.mem_id) not in places:
            unknown.append(ancestor)
            ancestor = ancestor.parent
        place, depth = ((0, site, ""), 0) if ancestor is None else places[key]
        if blocks.deepest > depth:
            blocks.close(depth, anchors)
        while unknown:
            element = unknown.pop()
            key = element.mem_id
            depth += 1
            if depth > _BODY_DEPTH:
                if depth > MAX_DEPTH:
                    raise too_deep()
                # In a menu, which holds half of the web's links, names add too little to read.
                if not place[0] & IN_MENU:
                    place = descend(element, place, paragraphs(key, 0), depth < _DEEP_TEXT)
                if recall and (recalled := recall(element, place, depth, position)):
                    anchors += recalled
                    break
            places[key] = (place, depth)
        else:
            cues, sentence = place[0], 0
            if parent is not None and not cues & IN_MENU:
                prose, sentence = words.get(key) or block_words(parent, depth < _DEEP_TEXT, words)
                if prose:
                    cues |= prose | sentence_cues(node, depth < _DEEP_TEXT)
            anchors.append(_read(node, cues, place[1], place[2], sentence))
    blocks.end_page(anchors)
    return anchors


def _read(node: LexborNode, cues: Cues, area: str, block: str, sentence: int) -> Anchor:
    """Add what the anchor itself says to what is known of its surroundings."""
    attributes = node.attributes
    href = attributes.get("href")
    if href is None:
        if "href" not in attributes:
            return None, "", "", 0, "", "", 0
        href = ""

    child = node.first_child
    if child is None or (words := child.text_content) is None or child.next is not None:
        words = visible_text(child)
        if child is not None and (child.is_element_node or (child := child.next) is not None):
            cues |= anchor.content_cues(child)
    if not (words := " ".join(words.split())):
        words = " ".join(accessible_name(node, attributes).split())
        cues |= text.NO_TEXT
    if len(words) > text.LONGEST_TITLE:
        words = words[:MAX_TEXT]
        cues |= text.long_text_cues(words)
    else:
        cues |= (said := _text_cues[words])
        if said & text.ACTION_WORDS:
            cues |= url.title_cues(href, words)

    if href[:1] == "#":
        cues |= url.heading_cues(href, words)

    if len(attributes) == 1:
        return href, words, "", cues, area, f"{area}{block} a", sentence
    rel, step, own = anchor.read_attributes(attributes, words)
    return href, words, rel, cues | own, area, f"{area}{block}{step}", sentence
