"""Families of URLs that may have no end. A URL's looks only say whose yield to watch."""

import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import unquote

from crawler.walk.graph import host_of

CALENDAR, FACETS, PAGING = "trap-calendar", "trap-facets", "trap-paging"
HISTORY, SESSION, GROWING = "trap-history", "trap-session", "trap-repeating-path"
COUNTER = "trap-counter"

_DEEP_PATH = 7  # segments
_REVISION = re.compile(
    r"[?&;](oldid|diff|rev|rev2[^=&]{0,9}|revision|action=(history|diff)|do=(revisions|diff))(=|&|$)"
)
_DATE = re.compile(
    r"(?<![\d.])(1[6-9]|2[0-4])\d\d([-/_]?(0[1-9]|1[0-2])([-/_]?[0-3]\d)?|[-/]w\d\d?|[-/]\d\d?[-/]\d\d?)"
    r"/?(?=$|[?&]|\.\w{3,4}$)|"
    r"(?<=[?&;_-])(year|month|week|day|date|jahr|monat|[ym])=[-+\d]|"
    r"\b([ck]alend[ae]r|cal|agenda|booking|schedule)(\.\w{3,4})?(/[a-z]{3,9})?(/-?\d|/?\?[^#]{0,99}\d)|"
    r"/(1[6-9]|2[0-4])\d\d/(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}/?$|"
    r"/events?/(1[6-9]|2[0-4])\d\d(/\d\d?)?/?$",
    re.IGNORECASE,
)
_PAGING_KEYS = ("page", "paged", "start", "offset", "pg", "from", "pagenum", "seite", "skip")
_PAGE_NUMBER = re.compile(
    rf"(?<=[?&;])({'|'.join(_PAGING_KEYS)})=\d+|(?<=/)(page|seite)[-/:]?\d+(?=/?($|\?)|\.html?)"
)
_NARROWS_A_LIST = re.compile(
    r"sort|order|price|colou?r|size|filter|facet|brand|limit|^(min|max|f)[_\d]|^dir$"
).search
_TOKEN = re.compile(r"(?<==)(?=[a-zA-Z]{0,40}\d)[a-zA-Z\d.]{10,}")
_PATH_PARAMETER = re.compile(r"/([a-z]+)[:=]([^/]*)")
_NUMBER = re.compile(r"\d+")

Parameters = set[tuple[str, str]]


class Member(NamedTuple):
    """A URL's place in a family."""

    kind: str
    """The reason that ``pages/`` records if the family is cut off."""
    family: str
    branch: str = ""
    """A part of the family that may yield when the rest does not, such as one filter."""
    generated: bool = False
    """Whether only the family itself leads to the URL."""


def is_dated(url: str) -> bool:
    """Whether a URL names a day, week, month or year, and nothing after it."""
    return bool(_DATE.search(unquote(url), url.find("/", len("https://"))))


class Families:
    """Sorts URLs into families, learning which parameters and segments a site combines freely."""

    def __init__(self, is_known: Callable[[str], bool]) -> None:
        self._is_known = is_known
        self._lone_keys: set[tuple[str, str]] = set()  # (path, key), where it was the only one
        self._came_first: set[str] = set()  # "/shop/red", once "/shop/red/large" is seen
        self._came_second: set[str] = set()  # and "/shop/large"

    def member(self, url: str, source: str, parent: Member | None) -> Member | None:
        """The family of a URL found on the page ``source``, whose own family is ``parent``."""
        host = host_of(url)
        if "?" in url and _REVISION.search(url):
            return Member(HISTORY, host, generated=True)
        found = (
            self._calendar(url, host)
            or self._facets(url, host, source, parent)
            or self._growing_path(url, host, source, parent)
            or self._numbered(url, host)
        )
        if found and parent and found[:2] == parent[:2]:
            return found._replace(generated=True)
        return found

    def _calendar(self, url: str, host: str) -> Member | None:
        if _NUMBER.search(url, url.index(host) + len(host)) and is_dated(url):
            return Member(CALENDAR, host, _NUMBER.sub("", url.partition("?")[0]))
        return None

    def _facets(self, url: str, host: str, source: str, parent: Member | None) -> Member | None:
        """A list that is sorted or filtered, or whose filters pile up."""
        path, own = _parameters(url)
        if not own:
            return None
        keys = {key for key, _ in own}
        if len(keys) == 1:
            self._lone_keys.add((path, min(keys)))
        source_path, inherited = _parameters(source)
        inherited = inherited if source_path == path else set()
        changed = {key for key, _ in own - inherited}
        piles_up = (set() < inherited < own) and (
            len(inherited) > 1
            or len(keys) < len(own)
            or any((path, key) in self._lone_keys for key in changed)
        )
        piles_up |= (
            own == inherited and url.startswith(source + "&") and not _PAGE_NUMBER.search(url)
        )
        among_facets = (
            parent and parent.kind == FACETS and own & inherited and len(own) >= len(inherited)
        )
        if piles_up or among_facets or any(map(_NARROWS_A_LIST, changed)):
            return Member(FACETS, host, "&".join(sorted(changed)), generated=piles_up)
        return None

    def _growing_path(
        self, url: str, host: str, source: str, parent: Member | None
    ) -> Member | None:
        """A path that a relative link lengthens, or that strings a page's siblings together."""
        segments, before = _segments(url), _segments(source)
        inherits = bool(parent and parent.kind == GROWING and len(segments) >= len(before))
        if len(segments) < 2 or not (inherits or len(segments) > len(before)):
            return None
        is_pair, in_any_order = self._pairs_siblings(url, segments)
        names = [name for name in segments if not name.isdecimal()]
        if inherits or is_pair or len(set(names)) < len(names) or len(segments) >= _DEEP_PATH:
            return Member(GROWING, host, _NUMBER.sub("", segments[-1]), generated=in_any_order)
        return None

    def _pairs_siblings(self, url: str, segments: list[str]) -> tuple[bool, bool]:
        """Whether "/shop/red/large" joins two known pages, and whether those take either place.

        A language, as in "/fr/about", only ever comes first.
        """
        base = "/".join([*url.split("/", 3)[:3], *segments[:-2]])
        first, second = (f"{base}/{name}" for name in segments[-2:])
        known = all(self._is_known(one) or self._is_known(one + "/") for one in (second, first))
        if not known or segments[-1].isdecimal():
            return False, False
        self._came_first.add(first)
        self._came_second.add(second)
        return True, first in self._came_second or second in self._came_first

    def _numbered(self, url: str, host: str) -> Member | None:
        """A list's pages, a query with a random token, or a query with any other number."""
        if (listing := _PAGE_NUMBER.sub("", url)) != url:
            return Member(PAGING, listing)
        if "?" not in url:
            return None
        if (page := _TOKEN.sub("", url)) != url:
            return Member(SESSION, host, page)
        path, _, query = url.partition("?")
        if (shape := _NUMBER.sub("", query)) != query:
            return Member(COUNTER, f"{path}?{shape}")
        return None


def _parameters(url: str) -> tuple[str, Parameters]:
    """The path, and a (key, value) for each value in its query, in a list or in "/key:value"."""
    path, _, query = url.partition("?")
    pairs = _PATH_PARAMETER.findall(path)
    pairs += [pair.partition("=")[::2] for pair in re.split("[&;]", query) if pair]
    return _PATH_PARAMETER.sub("", path), {
        (key.lower(), value)
        for key, values in pairs
        if key not in _PAGING_KEYS
        for value in re.split("[,|]", unquote(values))
    }


def _segments(url: str) -> list[str]:
    return [name for name in url.partition("?")[0].split("/")[3:] if name]
