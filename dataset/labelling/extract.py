"""A document's links, each with its cues."""

from collections.abc import Iterable
from itertools import chain, compress
from operator import or_
from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode

from dataset.labelling.anchors import read_anchors
from dataset.labelling.blocks import Blocks
from dataset.labelling.cues.page import add_page_cues
from dataset.labelling.cues.registry import Cues
from dataset.labelling.destinations import Destinations
from dataset.pages.document import Document
from dataset.urls import site_of

_SITES_KEPT = 8

_blocks: dict[str, Blocks] = {}


class Found(NamedTuple):
    """Columns with an entry per link, in document order."""

    nodes: list[LexborNode]
    href: list[str]
    target: list[str]
    text: list[str]
    rel: list[str]
    cues: list[Cues]
    slot: list[str]
    sentence: list[int]


def extract(document: Document) -> Found:
    """Every anchor whose href resolves."""
    if not document.anchors:
        return Found([], [], [], [], [], [], [], [])
    site = site_of(document.url)
    # Taken out while in use, so that a refused page or another thread cannot leave it half done.
    blocks = _blocks.pop(site, None) or Blocks()
    anchors = read_anchors(document, site, blocks)
    hrefs, texts, rels, cues, areas, slots, sentences = columns_of(anchors, 7)
    _blocks[site] = blocks
    for oldest in list(_blocks)[:-_SITES_KEPT]:
        _blocks.pop(oldest, None)

    destinations = Destinations(document)
    site_wide, in_folder = destinations.site_wide.get, destinations.in_folder.get
    resolved = [site_wide(href) or in_folder(href) or destinations[href] for href in hrefs]
    targets, of_urls = columns_of(resolved, 2)
    cues = list(map(or_, cues, of_urls))
    add_page_cues(cues, document.url, targets, areas, slots)
    found = Found(document.anchors, hrefs, targets, texts, rels, cues, slots, sentences)
    if all(targets):
        return found
    columns: list[list[Any]] = list(found)
    return Found._make(list(compress(column, targets)) for column in columns)


def columns_of(rows: Iterable[tuple[Any, ...]], width: int) -> list[list[Any]]:
    """``zip(*rows)`` as lists. That would hold an iterator for each row, and wake the collector."""
    flat = list(chain.from_iterable(rows))
    return [flat[column::width] for column in range(width)]
