"""The links that the report lists, and the coverage of each rule over all of them."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dataset.storage.crawl import Crawl
from dataset.tables.labels import occurrences

LEAST_CERTAIN, AT_RANDOM = 10_000, 10_000
_BUDGET = 10 << 20  # bytes
_SHOWN = ["source", "position", "href", "target", "text", "role", "rule", "confidence"]
_TEXT, _TARGET = 200, 300  # characters shown

Row = dict[str, Any]


@dataclass(frozen=True)
class LinkSample:
    rows: list[Row]
    """Least certain first."""
    total: int
    rules: Counter[tuple[str, str]]
    """Links by rule and role."""


def sample_links(crawl: Crawl) -> LinkSample:
    parts, rng = crawl.parts(), np.random.default_rng(0)
    rules: Counter[tuple[str, str]] = Counter()
    kept = np.empty((0, 4))  # confidence, lot, part, row
    for number, links in enumerate(crawl.scan("links", ["rule", "role", "confidence"])):
        for group in links.group_by(["rule", "role"]).aggregate([([], "count_all")]).to_pylist():
            rules[group["rule"], group["role"]] += group["count_all"]
        size = len(links)
        new = [
            links["confidence"].to_numpy(),
            rng.random(size),
            np.full(size, number),
            np.arange(size),
        ]
        kept = np.concatenate([kept, np.column_stack(new)])
        if len(kept) > 10 * (LEAST_CERTAIN + AT_RANDOM):
            kept = _best(kept)
    kept, rows = _best(kept), list[Row]()
    for number in np.unique(kept[:, 2]).astype(int):
        chosen = np.sort(kept[kept[:, 2] == number, 3].astype(int))
        rows += link_rows(crawl.read_part("links", parts[number], _SHOWN), chosen.tolist())
    rows.sort(key=lambda row: row["confidence"])
    sizes = np.cumsum([len(str(list(row.values())).encode()) for row in rows])
    return LinkSample(rows[: sizes.searchsorted(_BUDGET)], rules.total(), rules)


def _best(kept: NDArray[np.float64]) -> NDArray[np.float64]:
    order = np.lexsort([kept[:, 1], kept[:, 0]])
    least, rest = order[:LEAST_CERTAIN], order[LEAST_CERTAIN:]
    return kept.take(np.concatenate([least, rest[kept[rest, 1].argsort()[:AT_RANDOM]]]), axis=0)


def link_rows(links: pa.Table, chosen: list[int]) -> list[Row]:
    """Rows of a table of whole pages, each with the occurrence by which a label file names it."""
    rows = links.select(_SHOWN).take(pa.array(chosen, pa.int64())).to_pylist()
    hrefs = links["href"].to_pylist()
    reach = {at - row["position"]: at + 1 for at, row in zip(chosen, rows, strict=True)}
    named = {start: list(occurrences(hrefs[start:end])) for start, end in reach.items()}
    for at, row in zip(chosen, rows, strict=True):
        row["occurrence"] = named[at - row["position"]][row["position"]][1]
        row["confidence"] = round(row["confidence"], 3)
        row["text"], row["target"] = row["text"][:_TEXT], row["target"][:_TARGET]
    return list(rows)
