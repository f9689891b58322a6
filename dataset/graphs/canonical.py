"""Whether a page is the same as the one that it names as canonical.

Sites often get this wrong: every page names the home page, or every page of a list its first. So
the two pages must also have much the same text and links.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dataset.pages.content import similarity
from dataset.storage.crawl import Crawl

_SIMILAR_AT_SAME_PATH, _SIMILAR_ELSEWHERE = 0.6, 0.75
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
    return {
        page: canonical
        for page, canonical in claims.items()
        if _alike(contents[page], contents[canonical], _path(page) == _path(canonical))
    }


def _alike(page: _Content, canonical: _Content, same_path: bool) -> bool:
    if page.sketch is None or canonical.sketch is None:
        return False
    needed = _SIMILAR_AT_SAME_PATH if same_path else _SIMILAR_ELSEWHERE
    own_links = len(np.setdiff1d(page.targets, canonical.targets, assume_unique=True))
    few_own = own_links <= max(_OWN_LINKS, _OWN_SHARE * len(page.targets))
    return few_own and similarity(page.sketch, canonical.sketch) >= needed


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
