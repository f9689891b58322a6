"""A crawl has each URL once, though archives may have captured it many times."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from dataset.pages.visits import Visit
from dataset.storage.crawl import Crawl

NOT_GET = "not-get"
"""Why the answer to a POST, or the like, is skipped: a link to its URL gives something else."""

Rank = tuple[int, int]
WHOLE_PAGE: Rank = (0, 0)
_RANKED_BY = ["links", "partial", "redirect", "status", "skipped"]


def rank(
    links: int | None,
    partial: bool | None,
    redirect: str | None,
    status: int | None,
    skipped: str | None,
) -> Rank:
    """Order the captures of one URL, best first. Among equals, the first that was read is kept."""
    if links:
        return (1, -links) if partial else WHOLE_PAGE
    if links == 0:
        return (2, bool(partial))
    if redirect:
        return (3, 0)
    if status is None or skipped == NOT_GET:
        return (5, 0)
    return (4, 5 if status in (304, 429) else status // 100)  # a lasting answer before an outage


def rank_of(visit: Visit) -> Rank:
    """The ``rank`` of a visit."""
    links = None if visit.page is None else len(visit.page)
    return rank(links, visit.partial, visit.redirect, visit.status, visit.skipped)


def best_visits(visits: Sequence[Visit]) -> list[int]:
    """The index of each URL's best visit, in order."""
    best: dict[str, int] = {}
    for index in sorted(range(len(visits)), key=lambda index: rank_of(visits[index])):
        best.setdefault(visits[index].url, index)
    return sorted(best.values())


def preferred(visits: Sequence[Visit]) -> list[Visit]:
    """Drop the repeats within one part."""
    return [visits[index] for index in best_visits(visits)]


def drop_repeats(crawl: Crawl) -> None:
    """Drop the repeats across parts, rewriting only the parts that hold one."""
    parts = crawl.parts()
    if len(parts) < 2:
        return
    hashes = [
        np.array([hash(url) for url in pages["url"].to_pylist()], dtype=np.int64)
        for pages in crawl.scan("pages", ["url"])
    ]
    ordered = np.sort(np.concatenate(hashes))
    suspects = set(ordered[1:][ordered[1:] == ordered[:-1]].tolist())
    holders = [
        part for part, own in zip(parts, hashes, strict=True) if suspects & set(own.tolist())
    ]

    best: dict[str, tuple[Rank, str]] = {}
    for part in holders:
        for page in crawl.read_part("pages", part).to_pylist():
            if hash(page["url"]) in suspects:
                claim = (rank(*(page[name] for name in _RANKED_BY)), part)
                best[page["url"]] = min(best.get(page["url"], claim), claim)
    for part in holders:
        pages = crawl.read_part("pages", part)
        lost = [url for url in pages["url"].to_pylist() if url in best and best[url][1] != part]
        if lost:
            links = _without(crawl.read_part("links", part), "source", lost)
            crawl.commit(part, {"links": links, "pages": _without(pages, "url", lost)})


def _without(table: pa.Table, column: str, urls: list[str]) -> pa.Table:
    import pyarrow.compute as pc  # slow to import, and most archives have no repeats

    return table.filter(pc.invert(pc.is_in(table[column], pa.array(urls))))
