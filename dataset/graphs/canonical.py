"""Whether a page is the same as the one that it names as canonical.

Sites often get this wrong: every page names the home page, or every page of a list its first. So
the page must also have few links that its canonical one lacks, and much the same text, unless
the claim was plainly made for this one page.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dataset.pages.content import similarity
from dataset.storage.crawl import Crawl

_SAME_TEXT_AT_SAME_PATH, _SAME_TEXT_ELSEWHERE, _RELATED_TEXT = 0.6, 0.75, 0.15
_OWN_LINKS, _OWN_SHARE = 2, 0.1  # that a copy may have besides: its breadcrumbs, its login link

Rename = Callable[[pa.Array], pa.Array]


class _Content(NamedTuple):
    sketch: bytes | None
    targets: NDArray[np.int64]
    """Hashes of where the page links to, other than its own path."""


def confirmed(claims: dict[str, str], crawls: Sequence[Crawl], rename: Rename) -> dict[str, str]:
    """Those claims, from a fetched page to its fetched canonical one, that the pages bear out."""
    if not claims:
        return {}
    contents: dict[str, _Content] = {}
    involved = {*claims, *claims.values()}
    for crawl in crawls:
        for part in crawl.parts():
            contents |= _contents(crawl, part, involved, rename)
    alike = {page: _similarity(contents[page], contents[to]) for page, to in claims.items()}
    doubted = {page for page, to in claims.items() if alike[page] < _same_text(page, to)}
    doubts = Counter(claims[page] for page in doubted)

    def is_plausible(page: str, canonical: str) -> bool:
        if _has_own_links(contents[page], contents[canonical]):
            return False
        if page not in doubted:
            return True
        # A template's mistake repeats, or points up the path. A print version is named alike.
        alone = doubts[canonical] == 1 and not _path(page).startswith(_path(canonical))
        return alone and alike[page] >= _RELATED_TEXT and bool(_words(page) & _words(canonical))

    return {page: to for page, to in claims.items() if is_plausible(page, to)}


def _similarity(page: _Content, canonical: _Content) -> float:
    return similarity(page.sketch, canonical.sketch) if page.sketch and canonical.sketch else 0


def _same_text(page: str, canonical: str) -> float:
    """The similarity from which two pages count as having the same text."""
    return _SAME_TEXT_AT_SAME_PATH if _path(page) == _path(canonical) else _SAME_TEXT_ELSEWHERE


def _has_own_links(page: _Content, canonical: _Content) -> bool:
    own = len(np.setdiff1d(page.targets, canonical.targets, assume_unique=True))
    return own > max(_OWN_LINKS, _OWN_SHARE * len(page.targets))


def _words(url: str) -> set[str]:
    """The words in the last segment of a URL's path, without its extension."""
    return set(re.findall(r"[^\W\d_]{4,}", _path(url).rpartition("/")[2].partition(".")[0].lower()))


def _contents(
    crawl: Crawl, part: str, involved: set[str], rename: Rename
) -> Iterator[tuple[str, _Content]]:
    pages = crawl.read_part("pages", part, ["url", "links", "sketch"])
    pages = pages.filter(pages["links"].is_valid())
    names = rename(pages["url"].combine_chunks()).to_pylist()
    rows = zip(pages["url"].to_pylist(), names, pages["sketch"].to_pylist(), strict=True)
    if not (wanted := {url: (name, sketch) for url, name, sketch in rows if name in involved}):
        return
    links = crawl.read_part("links", part, ["source", "target"])
    links = links.filter(pc.is_in(links["source"], pa.array(list(wanted))))
    targets: dict[str, set[str]] = {url: set() for url in wanted}
    renamed = rename(links["target"].combine_chunks()).to_pylist()
    for source, target in zip(links["source"].to_pylist(), renamed, strict=True):
        targets[source].add(target)
    for url, (name, sketch) in wanted.items():
        elsewhere = (hash(target) for target in targets[url] if _path(target) != _path(name))
        yield name, _Content(sketch, np.fromiter(elsewhere, np.int64))


def _path(url: str) -> str:
    """A URL without its query. Hash routes are paths."""
    address, _, route = url.partition("#")
    return address.partition("?")[0].removesuffix("/") + route
