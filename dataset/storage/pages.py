"""A crawl's ``pages`` table: a row for every URL tried or passed over."""

from collections.abc import Sequence

import pyarrow as pa

from dataset.pages.links import Page
from dataset.pages.visits import Visit
from dataset.roles import ROLES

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
        ("canonical", pa.string()),
        ("noindex", pa.bool_()),
        ("in_sitemap", pa.bool_()),
        ("partial", pa.bool_()),
        ("captured", pa.string()),
        ("labeller", pa.string()),
        ("digest", pa.int64()),
        ("sketch", pa.binary()),
        ("carried", pa.list_(pa.string())),
        ("frames", pa.list_(pa.string())),
        ("refresh", pa.string()),
        ("rendered", pa.bool_()),
    ]
)


def pages_table(visits: Sequence[Visit]) -> pa.Table:
    """A row for each visit, with its page's links counted by role."""
    rows = [
        visit._asdict() | ({} if (page := visit.page) is None else _summary(page))
        for visit in visits
    ]
    return pa.Table.from_pylist(rows, PAGES)


def _summary(page: Page) -> dict[str, object]:
    by_role = {role: page.role.count(role) for role in ROLES}
    return {"links": len(page), **by_role, "title": page.title, "nofollow": page.nofollow}
