"""Keeping the parser's work in proportion to the page.

The HTML standard's algorithm is quadratic on several shapes of markup. Each step here bounds one
of them from the tags alone. Markup within the bound is left exactly as it is; other markup is
simplified in a way that keeps its links, or else refused. docs/pages.md lists the shapes.
"""

import re
from itertools import repeat
from typing import NamedTuple

import numpy as np

from dataset.common.errors import PageRefused
from dataset.pages.nesting import MAX_DEPTH, STYLES, TABLE_PARTS, depths
from dataset.pages.outline import ELEMENT_SIZE, Outline
from dataset.pages.tags import (
    ATTRIBUTE,
    ATTRIBUTE_NAME,
    ATTRIBUTE_VALUE,
    RAW_TEXT,
    TAG_NAME,
    Flags,
    Names,
    NameSet,
    Positions,
    count_brackets,
    edited,
    rough_tags,
)

MAX_ATTRIBUTES = 256
MAX_NAMES = 20_000
KEPT_DEPTH = 128

_SMALL_PAGE = 1 << 14  # bytes
_TINY_WORK = 4_000_000  # its tags times its bytes
_MODEST_PAGE = 1 << 18  # bytes
_MODEST_COPYING = 6_000_000  # bytes of markup in elements that are opened again
_MODEST_READING = 60_000_000  # bytes of text in nested links
_LONG_TAG = 1 << 12  # bytes
_FEW_ROOTS = 8
_MANY = 2_000  # tags of a kind that costs only in great numbers
_SHORT_ELEMENT = 2  # tags within it
_SAMPLE_STEP = 1 << 13  # bytes
_FEW_NAMES = 100
_PIECES_OF_A_NODE = 15

_LINK = NameSet("a")
_STYLES = NameSet(STYLES)
_ROOTS = NameSet("html body")
_TABLE = NameSet("table")
_IGNORED_OUTSIDE_TABLES = NameSet(f"{TABLE_PARTS} col frame head html body")
_LETS_LINKS_NEST = NameSet("applet marquee math object svg table")
_NEVER_FLATTENED = NameSet(f"a {RAW_TEXT}")

_FIRST_ATTRIBUTES = re.compile(rb"%b(?:%b){%d}" % (TAG_NAME, ATTRIBUTE, MAX_ATTRIBUTES))
_HREF = re.compile(rb"(?:%b)*?[\s/]*+(href(?=[\s=])%b)" % (ATTRIBUTE, ATTRIBUTE_VALUE), re.I)
_NAME = re.compile(rb"[\s/]*+(%b)%b" % (ATTRIBUTE_NAME, ATTRIBUTE_VALUE))
_BEFORE_TEXT_IN_TABLE = re.compile(
    rb"(<(?i:/t[dh]|/?(?:tr|tbody|thead|tfoot|col|form)|/caption|/script|input|!--)[^<>]*+>)"
    rb"(?=\s*+[^\s<])"
)


class Checked(NamedTuple):
    """Markup that is cheap to parse, and the names of its start tags if the check read them."""

    markup: bytes
    start_tags: Names | None


def within_limits(markup: bytes) -> Checked:
    """Return markup with the same links that is cheap to parse, or raise ``PageRefused``."""
    if len(markup) < _SMALL_PAGE and markup.count(b"<") * len(markup) < _TINY_WORK:
        return Checked(markup, None)
    if len(markup) <= _MODEST_PAGE and count_brackets(markup) <= MAX_DEPTH:
        start, name = rough_tags(markup)
        if _is_harmless(markup, start, name):
            return Checked(markup, name)
    page = Outline(markup)
    for step in (_cut_attributes, _drop_roots, _close_styles, _close_links, _flatten, _split_text):
        if (simplified := step(page)) is not None:
            page = Outline(simplified)
    _check_names(page)
    return Checked(page.markup, page.all_tags.name * ~page.all_tags.closing)


def _is_harmless(markup: bytes, start: Positions, name: Names) -> bool:
    """Whether a modest page costs little even if none of its elements is closed. Most do."""
    size = np.diff(start, append=len(markup))  # of a tag and the text after it
    copied = (size + ELEMENT_SIZE) * np.arange(len(start), 0, -1)
    links = np.flatnonzero(_LINK.find(name))
    holders = np.count_nonzero(_LETS_LINKS_NEST.find(name))
    return bool(
        copied[_STYLES.find(name)].sum() + copied[links].max(initial=0) < _MODEST_COPYING
        and (not holders or len(links) * len(markup) < _MODEST_READING)
        and np.count_nonzero(_ROOTS.find(name)) <= _FEW_ROOTS
        and not any(_FIRST_ATTRIBUTES.match(markup, at) for at in start[size > _LONG_TAG].tolist())
    )


def _copy_budget(page: Outline) -> int:
    """The bytes of markup that the parser may copy. Each can take 40 of memory."""
    return 1_000_000 + 4 * len(page.markup)


def _cut_attributes(page: Outline) -> bytes | None:
    """Each attribute is compared with the tag's earlier ones. Keep the first ones, and any href."""
    tags, cuts = page.all_tags, []
    long = np.flatnonzero(tags.end - tags.start > 4 * MAX_ATTRIBUTES)
    for start, end in zip(tags.start[long].tolist(), tags.end[long].tolist(), strict=True):
        if first := _FIRST_ATTRIBUTES.match(page.markup, start, end):
            href = _HREF.match(page.markup, first.end(), end)
            cuts.append((first.end(), end, b" %b>" % (href[1] if href else b"")))
    if not cuts:
        return None
    starts, ends, texts = zip(*cuts, strict=True)
    return edited(page.markup, np.array(starts), np.array(ends), texts)


def _drop_roots(page: Outline) -> bytes | None:
    """Every ``<html>`` and ``<body>`` adds its attributes to those of the first."""
    tags = page.all_tags
    roots = np.flatnonzero(_ROOTS.find(tags.name))
    later = roots[np.cumsum(tags.end[roots] - tags.start[roots]) > _SMALL_PAGE][2:]
    if not len(later):
        return None
    return edited(page.markup, tags.start[later], tags.end[later], repeat(b"<!---->"))


def _close_styles(page: Outline) -> bytes | None:
    """Each open ``<font>``, ``<b>`` and the like is copied into every block that follows."""
    styles = page.started(_STYLES)
    if page.copied_bytes(styles).sum() <= _copy_budget(page):
        return None
    return page.closed_early(styles[page.tags_within(styles) > _SHORT_ELEMENT])


def _close_links(page: Outline) -> bytes | None:
    """An open link is copied likewise, and text in nested links is read once for each of them."""
    links = page.started(_LINK)
    copied, read = page.copied_bytes(links), page.bytes_within(links)
    replaced = ~page.clean[links]
    if replaced.any():
        replaced &= _end_at_the_next_link(page, links)
    read[replaced] = 0
    all_copied = copied[~replaced].sum() + copied[replaced].max(initial=0)
    if all_copied <= _copy_budget(page) and read.sum() <= 8 * _copy_budget(page):
        return None
    costly = ~replaced | (copied > _copy_budget(page) // 2)
    return page.closed_early(links[costly & (page.tags_within(links) > _SHORT_ELEMENT)])


def _end_at_the_next_link(page: Outline, links: Positions) -> Flags:
    """An unclosed link does, unless it is in SVG or a table or the like comes between."""
    holders = page.started(_LETS_LINKS_NEST)
    before = holders.searchsorted(np.append(links, len(page.opening)))
    no_holder_between: Flags = np.diff(before) == 0
    return no_holder_between & ~page.tags.foreign[links]


def _flatten(page: Outline) -> bytes | None:
    """Most tags make the parser search the open elements. Browsers too stop nesting somewhere."""
    tags, count = page.tags, len(page.all_tags.start)
    budget = 20_000_000 + 100 * count  # open elements passed in all searches
    if count <= MAX_DEPTH or page.greatest_depth() <= min(MAX_DEPTH, budget // count):
        return None
    depth = depths(tags)
    tags_at_that_depth = np.diff(page.all_tags.start.searchsorted(tags.start), append=count)
    if depth @ tags_at_that_depth <= budget:
        return None
    deep = (depth > KEPT_DEPTH) & (tags.foreign | ~_NEVER_FLATTENED.find(tags.name))
    return edited(page.markup, tags.start[deep], tags.end[deep], repeat(b" "))


def _split_text(page: Outline) -> bytes | None:
    """Text round ignored tags, or between cells, joins one node, which is copied as it grows."""
    tags, markup = page.all_tags, page.markup
    ignored = page.tags.start[~page.clean & page.tags.closing]
    parts = np.flatnonzero(_IGNORED_OUTSIDE_TABLES.find(tags.name))
    if len(parts) > _MANY:
        open_tables = np.cumsum(_TABLE.find(tags.name) * (1 - 2 * tags.closing.view(np.int8)))
        ignored = np.sort(np.append(ignored, tags.start[parts[open_tables[parts] <= 0]]))
    if len(ignored) > _MANY:
        places = ignored[::_PIECES_OF_A_NODE]
        markup = edited(markup, places, places, repeat(b"<!---->"))
    if len(parts) > _MANY:
        split, pieces = _BEFORE_TEXT_IN_TABLE.subn(rb"\1<wbr>", markup)
        markup = split if pieces > _MANY // 10 else markup
    return None if markup is page.markup else markup


def _check_names(page: Outline) -> None:
    """The parser's tables of names do not grow, so each new name slows all later ones."""
    starts = page.all_tags.start
    if len(page.markup) <= _MODEST_PAGE or not len(starts):
        return
    covering = starts.searchsorted(np.arange(starts[0], len(page.markup), _SAMPLE_STEP), "right")
    sample = list(set((covering - 1).tolist()))
    if _has_more_names(page, sample, _FEW_NAMES) and _has_more_names(page, slice(None), MAX_NAMES):
        message = f"The page has more than {MAX_NAMES:,} different names of tags and attributes."
        raise PageRefused("too-many-names", message)


def _has_more_names(page: Outline, which: list[int] | slice, limit: int) -> bool:
    tags, names = page.all_tags, set()
    for start, end in zip(tags.start[which].tolist(), tags.end[which].tolist(), strict=True):
        names.update(_NAME.findall(page.markup, start + 1, end))
        if len(names) > limit:
            return True
    return False
