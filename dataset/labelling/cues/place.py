"""Cues in a link's ancestors.

An element's place follows from its parent's, so each is worked out once however many links it
holds. The parts that names suggest count at three distances: ``wrapper:`` is the closest
ancestor with any name, ``nearest:`` the closest with a name that we know, ``within:`` any.
"""

from string import digits

from selectolax.lexbor import LexborNode

from dataset.labelling import slots
from dataset.labelling.cues import prose
from dataset.labelling.cues.parts import (
    LONGEST_NAMES,
    TEMPLATE_PARTS,
    Parts,
    any_part,
    cues_of_parts,
    parts_named,
)
from dataset.labelling.cues.registry import Cues, Memo, cue, union

Place = tuple[Cues, str, str]
"""What an element gives the links in it: cues, and their slot's area and block.
A plain tuple, since one is made for every ancestor of every link."""

_Effect = tuple[Cues, Cues, str, bool]
"""The cues that an element keeps and adds, its step in a slot, and whether it is a container."""

IN_MENU = cue("list:menu")

_LANDMARK_TAGS = "nav header footer aside main article form blockquote pre noscript"
_LANDMARKS = {tag: cue(f"landmark:{tag}") for tag in _LANDMARK_TAGS.split()}
_TAG_OF_ARIA_ROLE = {
    "navigation": "nav",
    "banner": "header",
    "contentinfo": "footer",
    "complementary": "aside",
    "main": "main",
}
_PART_OF_TAG = {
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
_BLOCKS = {
    "p": cue("block:paragraph"),
    "li": cue("block:list-item"),
    "dt": cue("block:term"),
    "dd": cue("block:definition"),
    **dict.fromkeys(["td", "th"], cue("block:cell")),
    **dict.fromkeys(prose.HEADING_TAGS, cue("block:heading")),
}
_CONTAINERS = frozenset(["div", "section", "article", "main", "td", "dd"])
# The ids of these are made from their own titles: #share-your-results is no sharing control.
_TITLED = prose.HEADING_TAGS | {"section", "dt"}
_LISTS = frozenset(["ul", "ol"])
_FOLLOWS_SIBLING = prose.HEADING_TAGS | {"p", "table", "dl", "blockquote", "figure"}

_wrapper, _nearest, _within = map(cues_of_parts, ("wrapper", "nearest", "within"))
_ANY_WRAPPER, _ANY_NEAREST = any_part("wrapper"), any_part("nearest")
_NAMED_PARENT, _NAMED_BLOCK = cue("parent:named"), cue("block:named")
_OTHER_BLOCK = cue("block:other")
_IN_LIST, _NESTED_LIST = cue("list:any"), cue("list:nested")
_OF_BLOCK = cue("block:*", "inline:*")
_OF_NEIGHBOURS = cue("sibling:*", "heading:*", "container:*")
_TEMPLATE = _wrapper[TEMPLATE_PARTS]
_MANY = 5
_FEW_PARAGRAPHS = cue("container:paragraphs")
_MANY_PARAGRAPHS = cue("container:many-paragraphs", "within:many-paragraphs")
_FAR_PARTS = TEMPLATE_PARTS - {"footer"} | {"pager", "index", "person", "api", "sidebar", "toggle"}
_FAR_TEMPLATE = _nearest[_FAR_PARTS] | _within[_FAR_PARTS]
_MENU = cue("landmark:nav", "wrapper:menu", "wrapper:footer")
_REGIONS = (
    ("nav", cue("landmark:nav", "nearest:menu", "nearest:pager")),
    ("comment", cue("within:comment")),
    ("main", cue("nearest:writing")),
    ("footer", cue("within:footer")),
    ("header", cue("landmark:header", "nearest:header")),
    ("sidebar", cue("landmark:aside", "nearest:sidebar")),
    ("main", cue("within:article", "within:writing")),
)
_OF_REGIONS = union(signs for _, signs in _REGIONS)


def descend(element: LexborNode, outer: Place, paragraphs: int, deep: bool) -> Place:
    """The place inside an element that has so many paragraphs as children.

    Unless ``deep``, no text nested in another element is read.
    """
    cues, area, block = outer
    tag = element.tag or ""
    if attributes := element.attributes:
        get = attributes.get
        name = get("itemprop") or get("id")
        effect = _effect[tag, get("class"), name and name.rstrip(digits), get("role")]
    else:
        effect = _effect_unnamed[tag]
    keep, add, step, is_container = effect
    cues = cues & keep | add
    if is_container:
        area, block = slots.enter_container[area, step], ""
    elif step:
        block = slots.enter_block[block, step]

    if tag in _CONTAINERS:
        if paragraphs > 1 and not cues & _TEMPLATE:
            cues = _among_paragraphs(cues, paragraphs) | add
    elif tag in _LISTS:
        if cues & _MENU:
            return cues | IN_MENU, area, block
        cues |= (_NESTED_LIST if cues & _IN_LIST else _IN_LIST) | prose.sibling_cues(element, deep)
    elif tag in _FOLLOWS_SIBLING:
        cues |= prose.sibling_cues(element, deep)
    return cues, area, block


def _among_paragraphs(cues: Cues, paragraphs: int) -> Cues:
    """A long text outweighs what the page's outer boxes are called."""
    if paragraphs < _MANY:
        return cues | _FEW_PARAGRAPHS
    return cues & ~_FAR_TEMPLATE | _MANY_PARAGRAPHS


def region_of(cues: Cues) -> str:
    """The coarse part of the page that a link is in."""
    return _region[cues & _OF_REGIONS]


@Memo
def _region(cues: Cues) -> str:
    return next((region for region, signs in _REGIONS if cues & signs), "body")


@Memo
def _effect(element: tuple[str, str | None, str | None, str | None]) -> _Effect:
    """What an element does to the place round it, given its tag, class, id and ARIA role."""
    tag, written, identifier, role = element
    names = classes = written[:LONGEST_NAMES].split() if written else []
    if identifier and tag not in _TITLED and "section" not in classes:
        identifier = identifier[:LONGEST_NAMES]
        names = [*classes, identifier]
    else:
        identifier = ""
    keep, add = _kept_and_added[tag, parts_named(names), bool(names), role]
    step = slots.step(tag[:LONGEST_NAMES], classes, identifier)
    if step in prose.INLINES:  # mere emphasis makes no other slot
        return keep, add, "", False
    return keep, add, step, slots.is_container(tag, step != tag)


@Memo
def _effect_unnamed(tag: str) -> _Effect:
    return _effect[tag, None, None, None]


@Memo
def _kept_and_added(element: tuple[str, Parts, bool, str | None]) -> tuple[Cues, Cues]:
    tag, parts, named, role = element
    if role:
        tag = _TAG_OF_ARIA_ROLE.get(role, tag)
        parts |= parts_named(role[:LONGEST_NAMES].split())
    if tag in _PART_OF_TAG:
        parts |= {_PART_OF_TAG[tag]}
    elif "-" in tag:
        parts |= parts_named([tag])
    dropped_by_name, added_by_name = _effect_of_name(parts, named)
    dropped_by_tag, added_by_tag = _effect_of_tag(tag, named)
    return ~(dropped_by_name | dropped_by_tag), added_by_name | added_by_tag


def _effect_of_name(parts: Parts, named: bool) -> tuple[Cues, Cues]:
    """A name replaces the wrapper, and a known name the nearest part too."""
    if parts:
        added = _wrapper[parts] | _nearest[parts] | _within[parts]
        return _ANY_WRAPPER | _ANY_NEAREST, added | _NAMED_PARENT
    return (_ANY_WRAPPER, _NAMED_PARENT) if named else (_NAMED_PARENT, 0)


def _effect_of_tag(tag: str, named: bool) -> tuple[Cues, Cues]:
    """A block replaces the block round it, and a named box also parts links from its neighbours."""
    if tag in prose.INLINES:
        return 0, prose.INLINES[tag]
    added = _LANDMARKS.get(tag, 0) | _BLOCKS.get(tag, _OTHER_BLOCK) | (_NAMED_BLOCK if named else 0)
    is_box = named and tag not in _BLOCKS
    return _OF_BLOCK | (_OF_NEIGHBOURS if is_box else 0), added
