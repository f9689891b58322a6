"""A crawl has each URL once, though archives may have captured it many times.

The capture kept is the first that gave a page, else the first redirect, else the first.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from dataset.pages.visits import Visit
from dataset.storage.crawl import Crawl


def _rank(read: bool, redirect: str | None) -> int:
    return 0 if read else 1 if redirect else 2


def preferred(visits: Sequence[Visit]) -> list[Visit]:
    """Drop the repeats within one part."""
    best: dict[str, Visit] = {}
    for visit in sorted(visits, key=lambda visit: _rank(visit.page is not None, visit.redirect)):
        best.setdefault(visit.url, visit)
    return [visit for visit in visits if best[visit.url] is visit]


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

    best: dict[str, tuple[int, str]] = {}
    for part in holders:
        for page in crawl.read_part("pages", part).to_pylist():
            if hash(page["url"]) in suspects:
                claim = (_rank(page["links"] is not None, page["redirect"]), part)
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
