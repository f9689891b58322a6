"""Finding elements by name. Each search of a tree costs a tenth as much as parsing it."""

from dataclasses import dataclass

import numpy as np
from selectolax.lexbor import LexborHTMLParser, LexborNode

from dataset.pages.tags import Names, code

_USUALLY_IN_THE_HEAD = frozenset(["base", "link", "meta", "script", "style"])


@dataclass(frozen=True, slots=True)
class Elements:
    """A tree, and the names of its markup's start tags if those are known."""

    tree: LexborHTMLParser
    start_tags: Names | None

    def named(self, name: str) -> list[LexborNode]:
        """``tree.tags(name)``, without a search where the tags show it to be needless."""
        if self.start_tags is not None:
            if not (written := np.count_nonzero(self.start_tags == code(name))):
                return []
            head = self.tree.head
            if head and name in _USUALLY_IN_THE_HEAD and len(found := head.css(name)) == written:
                return found
        return self.tree.tags(name)
