"""A crawl has each URL once, though archives may have captured it many times."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from dataset.pages.visits import Visit
from dataset.storage.crawl import Crawl
from dataset.storage.locations import LOCATIONS
from dataset.storage.parts import VISIT_TABLES
from dataset.storage.writing import rewriting

NOT_GET = "not-get"
"""Why the answer to a POST, or the like, is skipped: a link to its URL gives something else."""

Rank = tuple[int, int]
WHOLE_PAGE: Rank = (0, 0)
_RANKED_BY = ["links", "partial", "redirect", "status", "skipped"]
_MERGED = ("private", "in_sitemap")  # what any row of a URL may know of it
_Row = dict[str, Any]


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


def drop_repeats(crawl: Crawl) -> None:
    """Leave one row of ``pages`` for each URL, and its links. The caller holds the crawl's lock."""
    repeats = _repeats(crawl)
    is_live = crawl.manifest().command == "crawl"
    changes: defaultdict[str, dict[int, _Row | None]] = defaultdict(dict)
    for rows in repeats.values():
        # A live crawl asks again only for what it means to replace.
        best = rows[-1] if is_live else min(rows, key=_rank_of_row)
        for row in rows:
            changes[row["part"]][row["index"]] = None
        known = {
            name: row[name] for row in (*rows, best) for name in _MERGED if row[name] is not None
        }
        if any(best[name] != value for name, value in known.items()):
            changes[best["part"]][best["index"]] = known
        else:
            del changes[best["part"]][best["index"]]
    if not changes:
        return
    located = set(crawl.own_parts(LOCATIONS))
    with rewriting(crawl, [*VISIT_TABLES, LOCATIONS]) as draft:
        for part, changed in changes.items():
            if changed:
                draft.commit(part, _changed_tables(crawl, part, changed, part in located))


def _repeats(crawl: Crawl) -> dict[str, list[_Row]]:
    """The rows of each URL that has several, in order. Of other URLs only a hash is held."""
    parts = crawl.parts()
    hashes = [
        np.fromiter(map(hash, pages["url"].to_pylist()), np.int64)
        for pages in crawl.scan("pages", ["url"])
    ]
    ordered = np.sort(np.concatenate([np.empty(0, np.int64), *hashes]))
    suspects = set(ordered[1:][ordered[1:] == ordered[:-1]].tolist())
    rows = defaultdict(list)
    for part, own in zip(parts, hashes, strict=True) if suspects else ():
        if indices := [index for index, value in enumerate(own.tolist()) if value in suspects]:
            pages = crawl.read_part("pages", part, ["url", *_RANKED_BY, *_MERGED]).to_pylist()
            for index in indices:
                rows[pages[index]["url"]].append(pages[index] | {"part": part, "index": index})
    return {url: own for url, own in rows.items() if len(own) > 1}


def _rank_of_row(row: _Row) -> Rank:
    return rank(*(row[name] for name in _RANKED_BY))


def _changed_tables(
    crawl: Crawl, part: str, changed: dict[int, _Row | None], has_locations: bool
) -> dict[str, pa.Table]:
    """A part without the pages that ``changed`` maps to None, and with new values for others."""
    pages = crawl.read_part("pages", part)
    for name in _MERGED:
        values = pages[name].to_pylist()
        for index, row in changed.items():
            values[index] = (row or {}).get(name)
        pages = pages.set_column(pages.column_names.index(name), name, pa.array(values, pa.bool_()))
    kept = np.array([changed.get(index, {}) is not None for index in range(len(pages))])
    # The other tables hold their rows in the order of the pages.
    links = pages["links"].to_pylist()
    tables = {
        "pages": pages.filter(kept),
        "links": crawl.read_part("links", part).filter(
            kept.repeat([count or 0 for count in links])
        ),
    }
    if has_locations:
        is_page = np.array([count is not None for count in links])
        tables[LOCATIONS] = crawl.read_part(LOCATIONS, part).filter(kept[is_page])
    return tables
