"""A document's anchors, with all that their markup says.

This runs for every link of every page, so it leans on caches and calls little.
"""

from selectolax.lexbor import LexborNode

from dataset.labelling.blocks import Anchor, Blocks
from dataset.labelling.cues import anchor, text, url
from dataset.labelling.cues.parts import LONGEST_NAMES
from dataset.labelling.cues.place import IN_MENU, Place, descend
from dataset.labelling.cues.prose import PROSE, sentence_cues
from dataset.labelling.cues.registry import Cues, Memo
from dataset.labelling.link_text import accessible_name, visible_text

MAX_TEXT = 1_000
_BODY_DEPTH = 3  # the names of <html> and <body> describe the page, not a part of it
# Nested text is read once for each level above it, so it is left unread past this depth.
_DEEP_TEXT = 64
_LONGEST_LABEL = 50

_text_cues = Memo(text.text_cues)
_label_cues = Memo(text.label_cues)


def read_anchors(nodes: list[LexborNode], site: str, blocks: Blocks) -> list[Anchor]:
    """Read each anchor, or recall those of a block that an earlier page had too."""
    anchors: list[Anchor] = []
    top: Place = (0, site, "", 0)
    places: dict[int, tuple[Place, int]] = {}  # with their depths, by mem_id
    while (position := len(anchors)) < len(nodes):
        node = nodes[position]
        unknown = []
        ancestor = node.parent
        while ancestor is not None and (key := ancestor.mem_id) not in places:
            unknown.append(ancestor)
            ancestor = ancestor.parent
        place, depth = (top, 0) if ancestor is None else places[key]
        if blocks.deepest > depth:
            blocks.close(depth, anchors)
        while unknown:
            element = unknown.pop()
            depth += 1
            if depth > _BODY_DEPTH:
                # In a menu, which holds half of the web's links, names add too little to read.
                if not place[0] & IN_MENU:
                    place = descend(element, place, depth < _DEEP_TEXT)
                if blocks.pages and (recalled := blocks.recall(element, place, depth, position)):
                    anchors += recalled
                    break
            places[element.mem_id] = (place, depth)
        else:
            anchors.append(_read(node, place, depth < _DEEP_TEXT))
    blocks.end_page(anchors)
    return anchors


def _read(node: LexborNode, place: Place, deep: bool) -> Anchor:
    cues, area, block, sentence = place
    attributes = node.attributes
    href = attributes.get("href")
    if href is None:
        if "href" not in attributes:
            return None, "", "", 0, "", 0
        href = ""
    if cues & PROSE:
        cues |= sentence_cues(node, deep)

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
        return href, words, "", cues, f"{area}{block} a", sentence
    rel, step, own = _attributes(attributes, words)
    return href, words, rel, cues | own, f"{area}{block}{step}", sentence


def _attributes(attributes: dict[str, str | None], words: str) -> tuple[str, str, Cues]:
    """A link's ``rel``, its own step in its slot, and the cues of its attributes."""
    rel, step, cues = "", " a", anchor.attribute_cues(attributes)
    if names := attributes.get("class"):
        step, classed = anchor.classes[names[:LONGEST_NAMES]]
        cues |= classed
    label = attributes.get("aria-label") or attributes.get("title")
    if label and label != words:
        cues |= _label_cues[label[:_LONGEST_LABEL]]
    if written := attributes.get("rel"):
        rel, related = anchor.relations[written[:LONGEST_NAMES]]
        cues |= related
    return rel, step, cues
