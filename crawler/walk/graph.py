"""The part of the web that a crawl knows: every URL seen, and the links of the pages read."""

from array import array
from collections.abc import Sequence
from itertools import accumulate, compress

from dataset.roles import ROLES
from dataset.urls import page_url

NOWHERE = 0
"""Stands for the URLs that came after ``MAX_UNREAD`` others, which are not remembered."""

MAX_UNREAD = 2_500_000


def host_of(url: str) -> str:
    """The host name of a URL in standard form, with its port."""
    return url.split("/", 3)[2]


class LinkGraph:
    """URLs are numbered, so that a page's links take four bytes each and a step takes no I/O."""

    def __init__(self) -> None:
        self.urls = [""]
        self.links: dict[int, tuple[array[int], tuple[int, ...]]] = {}
        """Each read page's targets, grouped by role, and the index at which each group ends."""
        self.redirects: dict[int, int] = {}
        """Also from a spelling of a URL to the one that was read."""
        self.overflowed = False
        self._numbers: dict[str, int] = {}

    def number(self, url: str) -> int:
        """The URL's number, which it gets when first seen. Credentials are dropped."""
        if "@" in url:
            url = page_url(url) or url
        if number := self._numbers.get(url):
            return number
        if len(self._numbers) - len(self.links) >= MAX_UNREAD:
            self.overflowed = True
            return NOWHERE
        number = self._numbers[url] = self.add_unlinked(url)
        return number

    def numbers(self, urls: Sequence[str]) -> list[int]:
        """The number of each URL."""
        known = self._numbers.get
        return [known(url) or self.number(url) for url in urls]

    def add_unlinked(self, url: str) -> int:
        """A new number for a URL, which no link will lead to."""
        self.urls.append(url)
        return len(self.urls) - 1

    def knows(self, url: str) -> bool:
        """Whether the URL has been seen."""
        return url in self._numbers

    def has_read(self, url: str) -> bool:
        """Whether the URL has given a page."""
        return self._numbers.get(url) in self.links

    def add_links(self, page: int, targets: Sequence[int], roles: Sequence[str]) -> None:
        """Record a page's links."""
        groups = [list(compress(targets, map(role.__eq__, roles))) for role in ROLES]
        ends = tuple(accumulate(map(len, groups)))
        self.links[page] = array("i", groups[0] + groups[1] + groups[2]), ends

    def destination(self, page: int) -> int:
        """Where a page's redirects end. ``Walk`` leaves out the hop that would close a loop."""
        while page in self.redirects:
            page = self.redirects[page]
        return page

    def host(self, page: int) -> str:
        """The page's host name, with its port."""
        return host_of(self.urls[page])
