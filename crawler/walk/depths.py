"""Scrapy's ``DEPTH_LIMIT``, for a walk."""

import math
from collections import defaultdict, deque
from collections.abc import Iterable


class Depths:
    """Each URL's fewest clicks from a seed. A walker may find the long way to a page first."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._depths: dict[int, float] = {}
        self._edges: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)

    def allows(self, page: int) -> bool:
        """Whether the page is within the limit, by the shortest way known."""
        return self._depths.get(page, math.inf) <= self._limit

    def add_start(self, page: int) -> list[int]:
        """Give a page depth 0. Returns the pages that have come within the limit."""
        return self._shorten([(page, 0)])

    def add_edges(self, source: int, targets: Iterable[int], clicks: int) -> list[int]:
        """Add links (one click) or a redirect (none). Returns as ``add_start`` does."""
        edges = [(target, clicks) for target in dict.fromkeys(targets)]
        self._edges[source] += edges
        depth = self._depths.get(source, math.inf)
        return self._shorten((target, depth + clicks) for target, clicks in edges)

    def _shorten(self, ways: Iterable[tuple[int, float]]) -> list[int]:
        queue, admitted = deque(ways), []
        while queue:
            page, depth = queue.popleft()
            if depth <= self._limit and depth < self._depths.get(page, math.inf):
                if not self.allows(page):
                    admitted.append(page)
                self._depths[page] = depth
                queue += ((target, depth + more) for target, more in self._edges.get(page, ()))
        return admitted
