"""A page's tags, with how long each element may stay open: what the parser's work depends on."""

import numpy as np

from dataset.pages.nesting import clean_pairs, nesting_tags
from dataset.pages.tags import Flags, NameSet, Positions, edited, find_tags

ELEMENT_SIZE = 16
"""What an element costs beside its attributes, in bytes of markup."""


class Outline:
    """``all_tags`` has every tag. ``tags`` has those that nest, and the other columns match it."""

    def __init__(self, markup: bytes) -> None:
        self.markup = markup
        self.all_tags = find_tags(markup)
        self.tags = nesting_tags(markup, self.all_tags)
        self.opening: Flags = ~self.tags.closing
        starts, ends = clean_pairs(self.tags)
        self.closed_by: Positions = np.full(len(self.opening), len(self.opening))
        """A start tag's end tag. Without a clean one, the element may last as long as the page."""
        self.closed_by[starts] = ends
        self.clean: Flags = np.zeros_like(self.opening)
        self.clean[starts] = self.clean[ends] = True

    def started(self, names: NameSet) -> Positions:
        """The start tags with one of these names."""
        return np.flatnonzero(names.find(self.tags.name) & self.opening)

    def tags_within(self, elements: Positions) -> Positions:
        """How many tags each element may hold."""
        return self.closed_by[elements] - elements - 1

    def bytes_within(self, elements: Positions) -> Positions:
        """How much markup each element may hold."""
        ends: Positions = np.append(self.tags.start, len(self.markup))[self.closed_by[elements]]
        return ends - self.tags.start[elements]

    def copied_bytes(self, elements: Positions) -> Positions:
        """The markup copied if each element were opened again after every tag in it."""
        sizes = self.tags.end[elements] - self.tags.start[elements] + ELEMENT_SIZE
        return sizes * self.tags_within(elements)

    def greatest_depth(self) -> int:
        """An upper bound, in which only clean end tags close anything."""
        change = self.opening.view(np.int8) - (self.clean & self.tags.closing)
        return int(np.cumsum(change, dtype=np.int32).max(initial=0))

    def closed_early(self, elements: Positions) -> bytes:
        """The markup with these elements closed before the next tag that nests."""
        names = self.tags.name[elements].astype("<u8").view("S8")  # a short name is its own code
        places = self.tags.start[elements + 1]
        return edited(self.markup, places, places, (b"</%b>" % name for name in names.tolist()))
