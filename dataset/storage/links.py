"""A crawl's ``links`` table: a row for every link of every page."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import pyarrow as pa

from dataset.labelling.cues.registry import encoded
from dataset.pages.links import Link
from dataset.pages.visits import Visit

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
        ("slot", pa.string()),
        ("command", pa.bool_()),
        # With these two, the site pass needs no markup.
        ("cues", pa.string()),
        ("sentence", pa.uint32()),
    ]
)


def links_table(visits: Sequence[Visit]) -> pa.Table:
    """The links of the visits that gave a page, in order."""
    pages = [visit.page for visit in visits if visit.page is not None]
    columns = {
        name: list(chain.from_iterable(getattr(page, name) or [None] * len(page) for page in pages))
        for name in (*Link._fields, "cues", "sentence")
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
        "cues": list(map(encoded.__getitem__, columns["cues"])),
    }
    return pa.table(columns | derived, schema=LINKS)
