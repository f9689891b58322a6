"""How a page's elements nest, told from its tags without building a tree."""

from collections import defaultdict
from functools import lru_cache

import numpy as np

from dataset.common.errors import PageRefused
from dataset.pages.tags import NameSet, Positions, Tags

MAX_DEPTH = 4_000

_VOID_EVEN_IN_SVG = "br embed hr img meta"
VOID_ELEMENTS = (
    f"{_VOID_EVEN_IN_SVG} area base basefont bgsound col frame input keygen link param source "
    "track wbr"
)
STYLES = "b big code em font i nobr s small strike strong tt u"
"""Like a link, these are opened again after something else has closed them."""

_HEADINGS = "h1 h2 h3 h4 h5 h6"
TABLE_PARTS = "caption colgroup tbody td tfoot th thead tr"
_SCOPES = "applet caption marquee object table td template th foreignobject desc mi mo mn ms mtext"
_SECTIONS = (
    f"{_HEADINGS} article aside blockquote center dd details dir dl dt fieldset figcaption "
    "figure footer form header hgroup li listing main menu nav ol pre search section summary ul"
)
_BLOCKS = f"{_SECTIONS} address div p"
_SPECIAL_BUT_BLOCKS = f"{_SCOPES} {TABLE_PARTS} button frameset noscript select"

_NEVER_OPENED = NameSet(f"{_VOID_EVEN_IN_SVG} html head body")
_VOID = NameSet(VOID_ELEMENTS)
_NEVER_FOREIGN = NameSet(f"{STYLES} {_BLOCKS} span sub sup table var ruby")
_TABLE_PARTS = NameSet(TABLE_PARTS)

# A tag closes an element unless one of these lies between them.
_SCOPE = NameSet(_SCOPES)
_TABLE_SCOPE = NameSet("table template")
_ITEM_SCOPE = NameSet(f"{_SPECIAL_BUT_BLOCKS} {_SECTIONS}")
_SPECIAL = NameSet(f"{_SPECIAL_BUT_BLOCKS} {_BLOCKS}")
_BUTTON_SCOPE = NameSet(f"{_SCOPES} button")
_LIST_SCOPE = NameSet(f"{_SCOPES} ol ul")
_BARRIERS = (_SCOPE, _TABLE_SCOPE, _ITEM_SCOPE, _SPECIAL, _BUTTON_SCOPE, _LIST_SCOPE)

_Rule = tuple[NameSet, NameSet | None]
"""What a tag closes, and the barrier that stops it. With None, any element does."""

_START_TAG_RULES: list[tuple[NameSet, _Rule]] = [
    (NameSet("li"), (NameSet("li"), _ITEM_SCOPE)),
    (NameSet("dd dt"), (NameSet("dd dt"), _ITEM_SCOPE)),
    (NameSet(_BLOCKS.replace(" form ", " ")), (NameSet("p"), _BUTTON_SCOPE)),
    (NameSet("td th tr"), (NameSet("td th"), _TABLE_SCOPE)),
    (NameSet("tr"), (NameSet("tr"), _TABLE_SCOPE)),
    *(
        (names, (names, barrier))
        for names, barrier in [
            (NameSet("tbody tfoot thead"), _TABLE_SCOPE),
            (NameSet("table"), _SCOPE),
            (NameSet("button"), _SCOPE),
            (NameSet("a"), _SPECIAL),
            (NameSet("nobr"), _SPECIAL),
            (NameSet(_HEADINGS), None),
            (NameSet("option"), None),
            (NameSet("form"), None),
        ]
    ),
]
_END_TAG_BARRIERS: list[tuple[NameSet, NameSet | None]] = [
    (NameSet(f"table {TABLE_PARTS}"), _TABLE_SCOPE),
    (NameSet("p"), _BUTTON_SCOPE),
    (NameSet("li"), _LIST_SCOPE),
    (NameSet("form"), None),
    (NameSet("noscript"), _SPECIAL),
    (_SPECIAL, _SCOPE),
]


def too_deep() -> PageRefused:
    """The refusal of a page past ``MAX_DEPTH``."""
    return PageRefused("too-deep", f"The page nests elements more than {MAX_DEPTH:,} deep.")


def nesting_tags(markup: bytes, tags: Tags) -> Tags:
    """Leave out the tags that neither open nor close an element, such as ``<br>``."""
    empty = _VOID.find(tags.name)
    if tags.foreign.any():
        self_closed = np.frombuffer(markup, np.uint8)[tags.end - 2] == ord("/")
        empty = np.where(tags.foreign, self_closed & ~_NEVER_FOREIGN.find(tags.name), empty)
    return tags.select(~(empty | _NEVER_OPENED.find(tags.name)))


def clean_pairs(tags: Tags) -> tuple[Positions, Positions]:
    """The start and end tags, by index, of the elements in which all tags pair up in order.

    Whatever else the parser does, such an element is closed after its end tag.
    """
    level = np.cumsum(1 - 2 * tags.closing.view(np.int8), dtype=np.int16) + tags.closing
    by_level = np.argsort(level, kind="stable")  # a start tag is now followed by its end tag
    closing, name = tags.closing.take(by_level), tags.name.take(by_level)
    pairs = np.flatnonzero((closing[:-1] < closing[1:]) & (name[:-1] == name[1:]))
    starts, ends = by_level.take(pairs), by_level.take(pairs + 1)
    unpaired = np.ones(len(level), np.int32)
    unpaired[starts] = unpaired[ends] = 0
    unpaired_so_far = np.cumsum(unpaired, dtype=np.int32)
    clean = (unpaired_so_far.take(starts) == unpaired_so_far.take(ends)) & (starts < ends)
    return starts[clean], ends[clean]


def depths(tags: Tags) -> Positions:
    """How deep each tag's element lies, or ``PageRefused`` past ``MAX_DEPTH``.

    This follows the HTML standard's stack of open elements, as far as it bears on depth.
    """
    stack, found = _OpenElements(), []
    columns = (column.tolist() for column in (tags.name, tags.closing, tags.foreign))
    for name, closing, foreign in zip(*columns, strict=True):
        if closing:
            stack.end_tag(name)
        found.append(len(stack.names) + 1)
        if not closing:
            stack.start_tag(name, foreign and name not in _NEVER_FOREIGN)
        if len(stack.names) > MAX_DEPTH:
            raise too_deep()
    return np.array(found)


class _OpenElements:
    """A stack that finds the innermost element of a name, or of a barrier, without a search."""

    def __init__(self) -> None:
        self.names: list[int] = []
        self._places: dict[int | NameSet, list[int]] = defaultdict(list)

    def start_tag(self, name: int, foreign: bool) -> None:
        if not foreign:
            if name in _TABLE_PARTS and self._innermost(_TABLE_SCOPE) < 0:
                return  # ignored outside a table
            for closed, barrier in _start_tag_rules(name):
                self._close(max(map(self._innermost, closed)), barrier)
        for key in _keys(name):
            self._places[key].append(len(self.names))
        self.names.append(name)

    def end_tag(self, name: int) -> None:
        self._close(self._innermost(name), _end_tag_barrier(name))

    def _innermost(self, key: int | NameSet) -> int:
        places = self._places.get(key)
        return places[-1] if places else -1

    def _close(self, place: int, barrier: NameSet | None) -> None:
        if place >= max(0, self._innermost(barrier) if barrier else len(self.names) - 1):
            while len(self.names) > place:
                for key in _keys(self.names.pop()):
                    self._places[key].pop()


@lru_cache(maxsize=1 << 10)
def _keys(name: int) -> list[int | NameSet]:
    return [name, *(barrier for barrier in _BARRIERS if name in barrier)]


@lru_cache(maxsize=1 << 10)
def _start_tag_rules(name: int) -> list[_Rule]:
    return [rule for names, rule in _START_TAG_RULES if name in names]


@lru_cache(maxsize=1 << 10)
def _end_tag_barrier(name: int) -> NameSet | None:
    return next((barrier for names, barrier in _END_TAG_BARRIERS if name in names), _SPECIAL)
