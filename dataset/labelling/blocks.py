"""Blocks that repeat from page to page, whose anchors need reading only once.

A block is known by its markup and its place, which are all that its anchors' cues depend on. So
this cache saves time and changes no result.
"""

from selectolax.lexbor import LexborNode

from dataset.labelling.cues.place import Place
from dataset.labelling.cues.prose import INLINES
from dataset.labelling.cues.registry import Cues

Anchor = tuple[str | None, str, str, Cues, str, str, int]
"""An anchor's href, text, rel, cues, area, slot and sentence."""

_Key = tuple[Place, int, int]

_MAX_ANCHORS = 1 << 15
_MAX_DEPTH = 24  # a block's markup is written out once for each level that is tried
# Costs and savings, in characters of markup that could be written out in the same time.
_COST_OF_TRY, _SAVED_PER_ANCHOR, _ALLOWED_PER_PAGE = 600, 3_000, 150
_FREE_PAGES = 2  # on the first a block can only be kept, and on the second found
_READ_BESIDE = frozenset([*INLINES, "a"])  # cues come from the words beside these


class Blocks:
    """The blocks seen so far on one site."""

    def __init__(self) -> None:
        self.pages = 0
        self.deepest = 0
        """The depth of the innermost block whose anchors are still being read."""
        self._anchors: dict[_Key, list[Anchor]] = {}
        self._size = 0
        self._open: list[tuple[_Key, int]] = []
        self._tried: dict[tuple[str, str, int], tuple[int, int]] = {}
        """By place: the first page that tried it, and how much more that cost than it saved."""

    def recall(
        self, element: LexborNode, place: Place, depth: int, position: int
    ) -> list[Anchor] | None:
        """A block's anchors if it is known. Else those from ``position`` on are kept for it."""
        where = (place[1], place[2], depth)
        first_page, loss = self._tried.get(where) or (self.pages, 0)
        # Writing out markup costs time, so places whose blocks keep differing are seldom tried.
        if loss > self.pages * _ALLOWED_PER_PAGE and self.pages >= first_page + _FREE_PAGES:
            return None
        if depth > _MAX_DEPTH or element.tag in _READ_BESIDE:
            return None
        markup = element.html or ""
        key = (place, depth, hash(markup))
        loss += _COST_OF_TRY + len(markup)
        if anchors := self._anchors.get(key):
            loss -= _SAVED_PER_ANCHOR * len(anchors)
        else:
            self._open.append((key, position))
            self.deepest = depth
        self._tried[where] = (first_page, loss)
        return anchors

    def close(self, depth: int, anchors: list[Anchor]) -> None:
        """Keep the anchors of the open blocks below ``depth``, which reading has now left."""
        while self.deepest > depth:
            key, first = self._open.pop()
            self._anchors[key] = anchors[first:]
            self._size += len(anchors) - first
            self.deepest = self._open[-1][0][1] if self._open else 0

    def end_page(self, anchors: list[Anchor]) -> None:
        """Keep the page's last blocks, and forget everything once too much is kept."""
        self.close(0, anchors)
        self.pages += 1
        if self._size + len(self._tried) > _MAX_ANCHORS:
            self._anchors, self._tried, self._size = {}, {}, 0
