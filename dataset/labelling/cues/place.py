"""Cues in a link's ancestors.

An element's cues follow from its parent's, so each is worked out once however many links it
holds. The parts that names suggest count at three distances: ``wrapper:`` is the closest
ancestor with any name, ``nearest:`` the closest with a name that we know, ``within:`` any.
"""

import re
from functools import reduce
from operator import or_
from string import ascii_letters, digits

from selectolax.lexbor import LexborNode

from dataset.labelling.cues.registry import Cues, Memo, cue, vocabulary
from dataset.labelling.cues.text import heading_cues
from dataset.pages.document import MAX_DEPTH, too_deep

_WORDS = vocabulary("markup")
PARTS = {part: 1 << index for index, part in enumerate(_WORDS["parts"])}


def by_part(prefix: str) -> Cues:
    """Declare a cue for each part. Multiply a set of ``PARTS`` by the result to get its cues."""
    return min([cue(f"{prefix}:{part}") for part in PARTS])


_WRAPPER, _NEAREST, _WITHIN = by_part("wrapper"), by_part("nearest"), by_part("within")
_ALL_PARTS = sum(PARTS.values())
_PART_OF_WORD = {word: PARTS[part] for part, words in _WORDS["parts"].items() for word in words}
_PART_OF_NAME = _PART_OF_WORD | {
    name: PARTS[part] for part, names in _WORDS["alone"].items() for name in names
}
_WHOSE, _WHAT = (frozenset(_WORDS["writing"][side]) for side in ("whose", "what"))
_KNOWN = frozenset(_PART_OF_WORD) | _WHAT
_IGNORED = frozenset(_WORDS["ignored"]["first-words"])
_NAME_WORD = re.compile("[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])")
_TEMPLATE_PARTS = sum(
    PARTS[part]
    for part in ("menu", "header", "footer", "meta", "tags", "share", "teaser", "title", "tools")
)

_LANDMARK_PARTS = {
    "nav": "menu",
    "header": "header",
    "footer": "footer",
    "aside": "sidebar",
    "main": "article",
    "article": "article",
    "figure": "figure",
    "figcaption": "figure",
    "time": "meta",
    "button": "button",
}
_LANDMARK_TAGS = "nav header footer aside main article form blockquote pre noscript"
_LANDMARKS = {tag: cue(f"landmark:{tag}") for tag in _LANDMARK_TAGS.split()}
_ARIA_LANDMARKS = {
    "navigation": "nav",
    "banner": "header",
    "contentinfo": "footer",
    "complementary": "aside",
    "main": "main",
}
_HEADING_TAGS = frozenset(["h1", "h2", "h3", "h4", "h5", "h6"])
_PARAGRAPH = cue("block:paragraph")
_BLOCKS = {
    "p": _PARAGRAPH,
    "li": cue("block:list-item"),
    "dt": cue("block:term"),
    "dd": cue("block:definition"),
    **dict.fromkeys(["td", "th"], cue("block:cell")),
    **dict.fromkeys(_HEADING_TAGS, cue("block:heading")),
}
_OTHER_BLOCK = cue("block:other")
_EMPHASIS = cue("inline:emphasis")
_INLINES = {
    **dict.fromkeys(["b", "strong", "i", "em", "u", "mark", "q", "ins", "del", "s"], _EMPHASIS),
    **dict.fromkeys(["span", "font"], cue("inline:span")),
    **dict.fromkeys(["code", "tt", "kbd"], cue("inline:code")),
    **dict.fromkeys(["sup", "sub", "small"], cue("inline:small")),
    "cite": cue("inline:cite"),
}
INLINE_TAGS = frozenset(_INLINES)
_NAMED_BLOCK = cue("block:named")
_NAMED_PARENT = cue("parent:named")
_NESTED_LIST = cue("list:nested")
_IN_LIST = cue("list:any")
_AFTER_PARAGRAPH = cue("sibling:paragraph")
_AFTER_HEADING = cue("sibling:heading")
_AMONG_PARAGRAPHS = cue("within:paragraphs")
_IN_TEXT, _IN_LONG_TEXT = cue("container:paragraphs"), cue("container:many-paragraphs")
_BELOW_TEXT = cue("within:many-paragraphs")
_HEADING_WORDS = heading_cues("references") | heading_cues("contents")

# How much the block says outside its links, in bytes of letters.
_PROSE_LEVELS = [
    (least, cue(f"prose:{name}"))
    for name, least in {"paragraph": 150, "sentence": 50, "phrase": 15, "word": 2}.items()
]
PROSE = sum(level for _, level in _PROSE_LEVELS)
_NOT_LETTERS = bytes(byte for byte in range(128) if chr(byte) not in ascii_letters)
_LONG_PARAGRAPH = 80  # characters

_OF_BLOCK = sum({*_BLOCKS.values(), *_INLINES.values()}) | _OTHER_BLOCK | _NAMED_BLOCK | PROSE
_OF_SIBLINGS = _AFTER_PARAGRAPH | _AFTER_HEADING | _HEADING_WORDS
_FOLLOWS_SIBLING = frozenset(["p", "table", "dl", "blockquote"])
_LISTS = frozenset(["ul", "ol"])
_CONTAINERS = frozenset(["div", "section", "article", "main", "td", "dd"])
_TEMPLATE = _TEMPLATE_PARTS * _WRAPPER
IN_MENU = cue("list:menu")
_MENU = _LANDMARKS["nav"] | (PARTS["menu"] | PARTS["footer"]) * _WRAPPER
_REGIONS = (
    ("nav", _LANDMARKS["nav"] | PARTS["menu"] * _NEAREST | PARTS["pager"] * _NEAREST),
    ("comment", PARTS["comment"] * _WITHIN),
    ("main", PARTS["writing"] * _NEAREST),
    ("footer", PARTS["footer"] * _WITHIN),
    ("header", _LANDMARKS["header"] | PARTS["header"] * _NEAREST),
    ("sidebar", _LANDMARKS["aside"] | PARTS["sidebar"] * _NEAREST),
    ("main", (PARTS["article"] | PARTS["writing"]) * _WITHIN),
)
_OF_REGIONS = reduce(or_, (signs for _, signs in _REGIONS))


@Memo
def _name_parts(name: str) -> int:
    words = name.replace("_", "-").split("-")
    if not name.islower():
        words = " ".join(_NAME_WORD.findall(name)).lower().split()
    if whole := _PART_OF_NAME.get("".join(words)):  # a member-signature is no forum signature
        return whole
    if _KNOWN.isdisjoint(words) or words[0] in _IGNORED:
        return 0
    parts = 0
    for word in words:
        if word in _PART_OF_WORD:
            parts |= _PART_OF_WORD[word]
    owner = next((at for at, word in enumerate(words) if word in _WHOSE), len(words))
    if not (parts & _TEMPLATE_PARTS or _WHAT.isdisjoint(words[owner + 1 :])):
        return PARTS["writing"] | parts & PARTS["comment"]
    return parts if parts == PARTS["article"] else parts & ~PARTS["article"]


def parts_named(names: str) -> int:
    """The ``PARTS`` that a class attribute, an id or the like suggests."""
    parts = 0
    for name in names.split():
        parts |= _name_parts[name.rstrip(digits)]
    # WordPress lists a post's tags, categories and author among its classes.
    return PARTS["article"] if "type-post" in names or "type-page" in names else parts


@Memo
def _effect(element: tuple[str, str | None, str | None]) -> tuple[Cues, Cues]:
    """Which of its parent's cues an element keeps, and which it adds."""
    tag, names, role = element
    return _effect_of_parts[tag, parts_named(names) if names else 0, bool(names), role]


@Memo
def _effect_of_parts(element: tuple[str, int, bool, str | None]) -> tuple[Cues, Cues]:
    tag, parts, named, role = element
    if role:
        tag = _ARIA_LANDMARKS.get(role, tag)
        parts |= parts_named(role)
    if tag in _LANDMARK_PARTS:
        parts |= PARTS[_LANDMARK_PARTS[tag]]
    elif "-" in tag:
        parts |= parts_named(tag)
    drop = _NAMED_PARENT
    add = _LANDMARKS.get(tag, 0) | parts * (_WRAPPER | _NEAREST | _WITHIN)
    if parts:
        drop |= _ALL_PARTS * _NEAREST
    if parts or named:
        drop |= _ALL_PARTS * _WRAPPER
        add |= _NAMED_PARENT
    if tag in _INLINES:
        add |= _INLINES[tag]
    else:
        drop |= _OF_BLOCK
        add |= _BLOCKS.get(tag, _OTHER_BLOCK) | (_NAMED_BLOCK if named else 0)
        if named and tag not in _BLOCKS:
            drop |= _OF_SIBLINGS | _IN_TEXT | _IN_LONG_TEXT
    return ~drop, add


class Places(dict[int, tuple[Cues, int]]):
    """The cues and depth of one page's elements, by ``mem_id``."""

    def around(self, anchor: LexborNode) -> Cues:
        """The cues of a link's place, working out those ancestors that are not yet known."""
        unknown = []
        node = anchor.parent
        while node is not None and (key := node.mem_id) not in self:
            unknown.append(node)
            node = node.parent
        cues, depth = (0, 0) if node is None else self[key]
        while unknown:
            node = unknown.pop()
            depth += 1
            # The names of <html> and <body> describe the page, not a part of it. Inside a menu,
            # which holds half of the web's links, names add nothing that is worth their cost.
            if depth > 3 and not cues & IN_MENU:
                cues = _descend(node, cues)
            self[node.mem_id] = (cues, depth)
        if depth > MAX_DEPTH:
            raise too_deep()
        return cues


def _descend(element: LexborNode, cues: Cues) -> Cues:
    tag = element.tag or ""
    get = element.attributes.get
    name = get("itemprop") or get("id")
    if name and tag != "section":
        keep, add = _effect[tag, f"{get('class') or ''} {name.rstrip(digits)}", get("role")]
    else:
        keep, add = _effect[tag, get("class"), get("role")]
    cues = cues & keep | add
    if tag in _CONTAINERS:
        if not cues & _TEMPLATE:
            paragraphs = [child.tag for child in element.iter()].count("p")
            if paragraphs >= 2:
                cues |= _IN_LONG_TEXT | _BELOW_TEXT if paragraphs >= 5 else _IN_TEXT
    elif tag in _LISTS:
        if cues & _MENU:
            return cues | IN_MENU
        return cues | _sibling_cues(element) | (_NESTED_LIST if cues & _IN_LIST else _IN_LIST)
    elif tag in _FOLLOWS_SIBLING:
        cues |= _sibling_cues(element)
    if own := element.text(False, "", True):
        cues |= _prose_cues(own)
    elif tag == "p":
        cues |= _prose_cues("".join([c.text() for c in element.iter() if c.tag != "a"]))
    return cues


def _prose_cues(text: str) -> Cues:
    letters = len(text.encode().translate(None, _NOT_LETTERS))
    for least, level in _PROSE_LEVELS:
        if letters >= least:
            return level
    return 0


def _sibling_cues(element: LexborNode) -> Cues:
    """What comes just before a block: a writer's lists and lines follow paragraphs and headings."""
    cues = 0
    sibling = element.prev
    for _ in range(6):
        if sibling is None:
            break
        tag = sibling.tag
        if tag == "p":
            text = sibling.text()
            if len(text) >= _LONG_PARAGRAPH:
                return cues | _AMONG_PARAGRAPHS | (0 if cues else _AFTER_PARAGRAPH)
            cues = cues or _AFTER_PARAGRAPH | heading_cues(text)
        elif not cues and (tag in _HEADING_TAGS or (tag == "div" and _is_heading(sibling))):
            cues = _AFTER_HEADING | heading_cues(sibling.text()[:60])
        sibling = sibling.prev
    return cues


def _is_heading(node: LexborNode) -> bool:
    child = node.first_child
    return child is not None and child.tag in _HEADING_TAGS


def regions(links: list[Cues]) -> list[str]:
    return [_region[cues & _OF_REGIONS] for cues in links]


@Memo
def _region(cues: Cues) -> str:
    return next((region for region, signs in _REGIONS if cues & signs), "body")
