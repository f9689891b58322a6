"""Cues in the text near a link: its sentence, its block, and the blocks before that."""

from bisect import bisect
from string import ascii_letters
from zlib import crc32

from selectolax.lexbor import LexborNode

from dataset.labelling.cues import text
from dataset.labelling.cues.registry import Cues, Memo, cue

HEADING_TAGS = frozenset(["h1", "h2", "h3", "h4", "h5", "h6"])
INLINES = {
    **dict.fromkeys(
        ["b", "strong", "i", "em", "u", "mark", "q", "ins", "del", "s"], cue("inline:emphasis")
    ),
    **dict.fromkeys(["span", "font"], cue("inline:span")),
    **dict.fromkeys(["code", "tt", "kbd"], cue("inline:code")),
    **dict.fromkeys(["sup", "sub", "small"], cue("inline:small")),
    "cite": cue("inline:cite"),
}

Words = tuple[Cues, int]
"""The ``prose:`` cues of a block, and a checksum of its letters outside links."""

# How much a block says outside its links, in bytes of letters.
_LEAST_LETTERS = (2, 15, 50, 150)
_PROSE_LEVELS = (
    0,
    *(cue(f"prose:{level}") for level in ("word", "phrase", "sentence", "paragraph")),
)
_NOT_LETTERS = bytes(byte for byte in range(128) if chr(byte) not in ascii_letters)
_LONG_PARAGRAPH = 80  # characters
_SIBLINGS_READ = 6
_CONTEXT = 30  # characters read before a link
_AFTER_PARAGRAPH, _AFTER_HEADING = cue("sibling:paragraph"), cue("sibling:heading")
_AMONG_PARAGRAPHS = cue("within:paragraphs")

_before_cues = Memo(text.before_cues)
_after_cues = Memo(text.after_cues)
_heading_cues = Memo(text.heading_cues)


def block_words(parent: LexborNode, deep: bool, known: dict[int, Words]) -> Words:
    """How much is said round the links in an element, up to the edges of its block."""
    unread = [parent]
    while unread[-1].tag in INLINES and (outer := unread[-1].parent) is not None:
        if outer.mem_id in known:
            cues, checksum = known[outer.mem_id]
            break
        unread.append(outer)
    else:
        cues = checksum = 0
    for element in reversed(unread):
        words = element.text(False, "", True)
        if not words and element.tag == "p":
            words = "".join([child.text(deep) for child in element.iter() if child.tag != "a"])
        if words:
            letters = words.encode().translate(None, _NOT_LETTERS)
            cues |= _PROSE_LEVELS[bisect(_LEAST_LETTERS, len(letters))]
            checksum = crc32(letters, checksum)
        known[element.mem_id] = (cues, checksum)
    return cues, checksum


def sibling_cues(block: LexborNode, deep: bool) -> Cues:
    """What comes just before a block: a writer's lists and lines follow paragraphs and headings."""
    cues = 0
    sibling = block.prev
    for _ in range(_SIBLINGS_READ):
        if sibling is None:
            break
        tag = sibling.tag
        if tag == "p":
            words = sibling.text(deep)
            if len(words) >= _LONG_PARAGRAPH:
                return cues | _AMONG_PARAGRAPHS | (0 if cues else _AFTER_PARAGRAPH)
            cues = cues or _AFTER_PARAGRAPH | _heading_cues[words]
        elif not cues and (tag in HEADING_TAGS or (tag == "div" and _wraps_heading(sibling))):
            cues = _AFTER_HEADING | _heading_cues[sibling.text(deep)[:60]]
        sibling = sibling.prev
    return cues


def _wraps_heading(node: LexborNode) -> bool:
    child = node.first_child
    return child is not None and child.tag in HEADING_TAGS


def sentence_cues(anchor: LexborNode, deep: bool) -> Cues:
    """Cues in the words just before and after a link."""
    node, before, after = anchor, anchor.prev, anchor.next
    while before is None is after and (parent := node.parent) and parent.tag in INLINES:
        node, before, after = parent, parent.prev, parent.next  # as in <em><a>...</a></em>
    if before is not None and before.text_content == " ":  # as in <b>See also:</b> <a>
        before = before.prev
    cues = 0
    if before is not None and (words := before.text_content or _inline_text(before, deep)):
        cues = _before_cues[words.rstrip()[-_CONTEXT:]]
    if after is not None and (words := after.text_content or _inline_text(after, deep)):
        cues |= _after_cues[words.lstrip()[:6]]
    return cues


def _inline_text(element: LexborNode, deep: bool) -> str:
    return element.text(deep) if element.tag in INLINES else ""
