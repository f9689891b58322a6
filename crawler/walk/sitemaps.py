"""Which sitemaps a crawl has been told of, and what they list."""

from dataclasses import dataclass, field

from crawler.walk.graph import LinkGraph
from dataset.urls import page_key, site_of

MAX_SITEMAPS = 1_000
"""Files that one run reads."""


@dataclass
class Listing:
    """What the sitemaps that were read say, for the ``in_sitemap`` column."""

    keys: set[str] = field(default_factory=set)
    sites: set[str] = field(default_factory=set)
    """The sites whose sitemaps were all read."""

    def holds(self, url: str) -> bool | None:
        """Whether a sitemap lists a URL; None if that is not known."""
        if page_key(url) in self.keys:
            return True
        return False if site_of(url) in self.sites else None


class Sitemaps:
    """Numbers the sitemaps, and the robots.txt files that name them, apart from the pages."""

    def __init__(self, graph: LinkGraph) -> None:
        self._graph = graph
        self._known: set[str] = set()
        self.files: set[int] = set()
        self.robots_files: set[int] = set()
        self.unread: set[int] = set()
        self.past_limit = False
        self._keys: set[str] = set()
        self._sites: set[str] = set()

    def add(self, url: str, *, robots: bool = False) -> int | None:
        """Number a file that is to be read. Returns None if it is known, or past the limit."""
        if url in self._known:
            return None
        if not robots and len(self.files) - len(self.robots_files) >= MAX_SITEMAPS:
            self.past_limit = True
            return None
        self._known.add(url)
        number = self._graph.add_unlinked(url)
        self.files.add(number)
        self.unread.add(number)
        if robots:
            self.robots_files.add(number)
        return number

    def add_listed(self, url: str) -> None:
        """Record that a sitemap lists a page."""
        self._keys.add(page_key(url))
        self._sites.add(site_of(url))

    def listing(self) -> Listing:
        """What is known now."""
        unread = {site_of(self._graph.urls[file]) for file in self.unread}
        return Listing(self._keys, set() if self.past_limit else self._sites - unread)
