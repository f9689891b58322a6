"""Of the URLs that spell one page, only one is read. A spelling that fails decides nothing."""

from collections import defaultdict

from crawler.walk.graph import LinkGraph
from dataset.pages.sessions import Sessions
from dataset.pages.visits import Visit


class Spellings:
    """Which spelling of each page has been read, or is being fetched."""

    def __init__(self, graph: LinkGraph) -> None:
        self._graph = graph
        self._sessions = Sessions()
        self._read: dict[str, int] = {}
        self._fetching: dict[str, int] = {}
        self._keys: dict[int, str] = {}  # as they were when each fetch began
        self._alternatives: defaultdict[int, list[int]] = defaultdict(list)

    def key(self, page: int) -> str:
        """The name that all spellings of a page share, by the evidence so far."""
        return self._sessions.key(self._graph.urls[page])

    def read_as(self, page: int) -> int | None:
        """The spelling under which a page has been read."""
        return self._read.get(self.key(page))

    def claim(self, page: int) -> bool:
        """Whether to fetch this spelling now. If not, ``settle`` hands it back later."""
        key = self.key(page)
        if (other := self._fetching.setdefault(key, page)) != page:
            self._alternatives[other].append(page)
            return False
        self._keys[page] = key
        return True

    def settle(self, page: int, visit: Visit | None) -> list[int]:
        """Learn from a fetch. Returns the other spellings that were waiting for it."""
        if page in self._keys:
            del self._fetching[self._keys.pop(page)]
        if visit and visit.page is not None:
            if self._sessions.observe(visit.url, visit.digest, visit.carried):
                self._read = {self.key(read): read for read in self._graph.links}
            self._read.setdefault(self.key(page), page)
        return self._alternatives.pop(page, [])
