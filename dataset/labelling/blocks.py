"""Blocks that repeat from page to page, whose anchors need reading only once.

A block is known by its markup and its place, which are all that its anchors' cues depend on. So
this cache saves time and changes no result.
"""

from selectolax.lexbor import LexborNode

from dataset.labelling.cues.place import Place
from dataset.labelling.cues.prose import INLINES
from dataset.labelling.cues.registry import Cues

Anchor = tuple[str | None, str, str, Cues, str, int]
"""An anchor's href, text, rel, cues, slot and sentence."""

_Key = tuple[Place, int, int]

_MAX_ANCHORS = 1 << 15
_MAX_DEPTH = 24  # a block's markup is written out once for each level that is tried
_FIRST_TRIES, _TRIES_PER_HIT, _PAGES_PER_TRY = 2, 3, 16


class Blocks:
    """The blocks seen so far on one site."""

    def __init__(self) -> None:
        self.pages = 0
        self.deepest = 0
        """The depth of the innermost block whose anchors are still being read."""
        self._anchors: dict[_Key, list[Anchor]] = {}
        self._size = 0
        self._open: list[tuple[_Key, int]] = []
        self._misses: dict[tuple[str, str, int], int] = {}

    def recall(
        self, element: LexborNode, place: Place, depth: int, position: int
    ) -> list[Anchor] | None:
        """A block's anchors if it is known. Else those from ``position`` on are kept for it."""
        where = (place[1], place[2], depth)
        misses = self._misses.get(where, 0)
        # Writing out markup costs time, so places whose blocks keep differing are seldom tried.
        if misses > _FIRST_TRIES + self.pages // _PAGES_PER_TRY or depth > _MAX_DEPTH:
            return None
        if element.tag in INLINES or element.tag == "a":  # cues come from the words beside these
            return None
        key = (place, depth, hash(element.html))
        if anchors := self._anchors.get(key):
            self._misses[where] = misses - _TRIES_PER_HIT
        else:
            self._misses[where] = misses + 1
            self._open.append((key, position))
            self.deepest = depth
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
        if self._size + len(self._misses) > _MAX_ANCHORS:
            self._anchors, self._misses, self._size = {}, {}, 0
