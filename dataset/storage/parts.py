"""The tables that some visits give to a part of a crawl."""

from collections.abc import Sequence

import pyarrow as pa

from dataset.pages.visits import Visit
from dataset.storage.links import links_table
from dataset.storage.pages import pages_table

VISIT_TABLES = ("links", "pages")


def visit_tables(visits: Sequence[Visit]) -> dict[str, pa.Table]:
    """A table for each of ``VISIT_TABLES``."""
    return {"links": links_table(visits), "pages": pages_table(visits)}
