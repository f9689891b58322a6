"""Captures as a standard WARC file."""

import io
from collections.abc import Iterable
from http.client import responses

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import BufferWARCWriter

from dataset.pages.capture import Capture


def to_warc(captures: Iterable[Capture]) -> bytes:
    """Responses with decoded bodies, and only the headers that bear on links: no cookies."""
    writer = BufferWARCWriter(warc_version="1.1")
    for url, status, content_type, body, location, robots, *_ in captures:
        headers = [("Content-Type", content_type), ("Location", location)]
        headers += [("Content-Length", str(len(body))), *(("X-Robots-Tag", one) for one in robots)]
        line = f"{status} {responses.get(status or 0, 'Unknown')}"
        http = StatusAndHeaders(line, [pair for pair in headers if pair[1]], "HTTP/1.1")
        writer.write_record(
            writer.create_warc_record(
                url, "response", io.BytesIO(body), len(body), http_headers=http
            )
        )
    return bytes(writer.get_contents())
