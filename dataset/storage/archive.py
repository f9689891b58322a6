"""Captures as a standard WARC file.

Every crawled page comes through here, and warcio's writer costs half as much as labelling the
page. So the records are written directly, and the tests read them with warcio.
"""

import uuid
from collections.abc import Iterable
from datetime import UTC, datetime
from http.client import responses

from isal import igzip

from dataset.pages.capture import Capture


def to_warc(captures: Iterable[Capture]) -> bytes:
    """Responses with decoded bodies, and only the headers that bear on links: no cookies.

    Each is a gzip member of its own, so the results of several calls can be joined.
    """
    return b"".join(igzip.compress(_record(capture), compresslevel=1) for capture in captures)


def _record(capture: Capture) -> bytes:
    status_line = f"HTTP/1.1 {capture.status} {responses.get(capture.status or 0, 'Unknown')}"
    http = _header_block(status_line, [*capture.headers(), ("Content-Length", len(capture.body))])
    fields = [
        ("WARC-Type", "response"),
        ("WARC-Record-ID", f"<{uuid.uuid4().urn}>"),
        ("WARC-Target-URI", capture.url),
        ("WARC-Date", capture.captured or f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"),
        *([("WARC-Truncated", "unspecified")] if capture.partial else []),
        ("Content-Type", "application/http; msgtype=response"),
        ("Content-Length", len(http) + len(capture.body)),
    ]
    return b"".join([_header_block("WARC/1.1", fields), http, capture.body, b"\r\n\r\n"])


def _header_block(first_line: str, fields: Iterable[tuple[str, object]]) -> bytes:
    lines = (f"{name}: {value}".replace("\r", " ").replace("\n", " ") for name, value in fields)
    return "\r\n".join([first_line, *lines, "", ""]).encode("utf-8", "replace")
