"""The two tables of a crawl, and how the URLs tried become their rows."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dataset.labelling.links import Link, Page
from dataset.roles import ROLES

LINKS = pa.schema(
    [
        ("source", pa.string()),
        ("position", pa.int32()),
        ("href", pa.string()),
        ("target", pa.string()),
        ("text", pa.string()),
        ("role", pa.string()),
        ("rule", pa.string()),
        ("confidence", pa.float32()),
        ("region", pa.string()),
        ("rel", pa.string()),
        ("nofollow", pa.bool_()),
    ]
)
PAGES = pa.schema(
    [
        ("url", pa.string()),
        ("status", pa.int16()),
        ("redirect", pa.string()),
        ("skipped", pa.string()),
        ("links", pa.int32()),  # null unless the page was read
        *((role, pa.int32()) for role in ROLES),
        ("title", pa.string()),
        ("nofollow", pa.bool_()),
        ("private", pa.bool_()),
    ]
)


class Visit(NamedTuple):
    """What came of trying one URL: a page, a redirect, or a reason for skipping it."""

    url: str
    status: int | None = None
    redirect: str | None = None
    skipped: str | None = None
    page: Page | None = None
    private: bool | None = None
    """In a live crawl, whether the answer came from a loopback or private address."""


def pages_table(visits: Sequence[Visit]) -> pa.Table:
    rows = [
        visit._asdict() | ({} if (page := visit.page) is None else _summary(page))
        for visit in visits
    ]
    return pa.Table.from_pylist(rows, PAGES)


def _summary(page: Page) -> dict[str, object]:
    by_role = {role: page.role.count(role) for role in ROLES}
    return {"links": len(page), **by_role, "title": page.title, "nofollow": page.nofollow}


def links_table(visits: Sequence[Visit]) -> pa.Table:
    pages = [visit.page for visit in visits if visit.page is not None]
    columns = {
        name: list(chain.from_iterable(getattr(page, name) for page in pages))
        for name in Link._fields
    }
    sizes = np.array([len(page) for page in pages], dtype=np.int32)
    unendorsed = {rel for rel in set(columns["rel"]) if "nofollow" in rel.split()}
    nofollow = np.repeat(np.array([page.nofollow for page in pages], dtype=bool), sizes)
    if unendorsed:
        nofollow |= np.fromiter(map(unendorsed.__contains__, columns["rel"]), dtype=bool)
    derived = {
        "source": list(chain.from_iterable([page.url] * len(page) for page in pages)),
        "position": np.arange(sizes.sum(), dtype=np.int32)
        - np.repeat(sizes.cumsum(dtype=np.int32) - sizes, sizes),
        "nofollow": nofollow,
    }
    return pa.table(columns | derived, schema=LINKS)
