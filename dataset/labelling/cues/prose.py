"""Cues in the text near a link: its sentence, its block, and the blocks before that."""

from string import ascii_letters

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
PROSE = cue("prose:*")

# How much a block says outside its links, in bytes of letters.
_PROSE_LEVELS = [
    (150, cue("prose:paragraph")),
    (50, cue("prose:sentence")),
    (15, cue("prose:phrase")),
    (2, cue("prose:word")),
]
_NOT_LETTERS = bytes(byte for byte in range(128) if chr(byte) not in ascii_letters)
_LONG_PARAGRAPH = 80  # characters
_SIBLINGS_READ = 6
_CONTEXT = 30  # characters read before a link
_AFTER_PARAGRAPH, _AFTER_HEADING = cue("sibling:paragraph"), cue("sibling:heading")
_AMONG_PARAGRAPHS = cue("within:paragraphs")

_before_cues = Memo(text.before_cues)
_after_cues = Memo(text.after_cues)
_heading_cues = Memo(text.heading_cues)


def letters_of(words: str) -> bytes:
    """A text without its spaces, digits and punctuation."""
    return words.encode().translate(None, _NOT_LETTERS)


def prose_cues(letters: int) -> Cues:
    """The cue for a block that has so many letters outside its links."""
    for least, level in _PROSE_LEVELS:
        if letters >= least:
            return level
    return 0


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
