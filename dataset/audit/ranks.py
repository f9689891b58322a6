"""The default ranking, from the index. It is what ``rank`` gives on the crawl's full graph.

Building that graph would hold every edge's URLs, where this holds only numbers.
"""

import numpy as np
import pyarrow as pa

from dataset.graphs.indexed import Numbers
from dataset.graphs.pagerank import default_weights, pagerank, places, role_links
from dataset.graphs.pairs import Codes, Links, merge_pairs
from dataset.queries.database import Database

_CHUNK_LINKS = 1 << 18


def rank_pages(index: Database) -> pa.Table:
    """The ``rank`` and ``pagerank`` of each living page, by the id of its ``merged`` name."""
    size = index.value("SELECT count(*) FROM urls")
    source, target, role = _edges(index)
    living = np.zeros(size, dtype=bool)
    living[target] = True
    living[_ids(index, "main IN (SELECT id FROM pages WHERE links IS NOT NULL)")] = True
    living[_ids(index, "main IN (SELECT id FROM failures WHERE dead)")] = False
    living[_ids(index, "main IN (SELECT id FROM chains WHERE destination IS NULL)")] = False
    links = role_links(size, source, target, role, ~living)
    del source, target, role
    scores = pagerank(links, default_weights(links))[living]
    return pa.table({"merged": np.flatnonzero(living), "rank": places(scores), "pagerank": scores})


def _ids(index: Database, condition: str) -> Numbers:
    return np.asarray(index.run(f"SELECT merged FROM url_pages WHERE {condition}")["merged"])


def _edges(index: Database) -> tuple[Numbers, Numbers, Codes]:
    """Each linked pair of pages, and the role in which it passes rank."""
    capacity = index.value("SELECT count(*) FROM labelled_links")
    source, target = np.empty(capacity, np.int32), np.empty(capacity, np.int32)
    role = np.empty(capacity, np.int8)
    size = 0
    for first, last in _page_ranges(index):
        rows = index.run(
            """SELECT origin.merged AS source, reached.merged AS target,
                      enum_code(role)::TINYINT AS role, nofollow, true AS has_text
               FROM links
               JOIN url_pages origin ON origin.id = source
               JOIN url_pages reached ON reached.id = target
               WHERE source BETWEEN $first AND $last AND origin.id = origin.main AND reached.web""",
            first=first,
            last=last,
        )
        if not len(rows):
            continue
        links = Links._make(column.to_numpy() for column in rows.columns)
        pairs = merge_pairs(links)
        span = slice(size, size := size + len(pairs.link))
        source[span], target[span] = links.source[pairs.link], links.target[pairs.link]
        role[span] = pairs.followed_role
    return source[:size], target[:size], role[:size]


def _page_ranges(index: Database) -> list[tuple[int, int]]:
    """Runs of pages that have about ``_CHUNK_LINKS`` links together."""
    rows = index.rows(f"""
        SELECT min(id) AS first, max(id) AS last
        FROM (SELECT id, sum(links) OVER (ORDER BY id) AS so_far FROM pages WHERE links > 0)
        GROUP BY so_far // {_CHUNK_LINKS}""")
    return [(row["first"], row["last"]) for row in rows]
