"""An ingested crawl's ``locations`` table: where in its input each page's markup is."""

from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import pyarrow as pa

from dataset.pages.capture import Capture

LOCATIONS = "locations"
_SCHEMA = pa.schema(
    [
        ("url", pa.string()),
        ("content_type", pa.string()),
        ("checksum", pa.uint32()),  # the CRC-32 of the body
        ("input", pa.string()),
        ("member", pa.string()),
        ("offset", pa.int64()),
        ("skip", pa.int64()),
    ]
)


class Place(NamedTuple):
    """Where a response starts."""

    input: str
    """The location of its source."""
    member: str = ""
    """The file inside that source, if it has several."""
    offset: int = 0
    skip: int = 0
    """How many decompressed bytes lie between ``offset`` and the response."""


def locations_table(pages: Sequence[tuple[Capture, Place | None]]) -> pa.Table:
    """A row for each page. The place is null for one that is in several pieces."""
    rows = [
        {"url": capture.url, "content_type": capture.content_type, "checksum": crc32(capture.body)}
        | (place._asdict() if place and _is_text(place.input) else {})
        for capture, place in pages
    ]
    return pa.Table.from_pylist(rows, _SCHEMA)


def _is_text(path: str) -> bool:
    """A file's name may hold bytes that are not UTF-8, which Parquet cannot store."""
    return path.encode(errors="replace").decode() == path
