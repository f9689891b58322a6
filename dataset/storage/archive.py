"""Captures as a standard WARC file."""

import io
from collections.abc import Iterable
from http.client import responses

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import BufferWARCWriter

from dataset.pages.capture import Capture


class _VerbatimHeaders(StatusAndHeaders):  # type: ignore[misc]
    """warcio would percent-encode what is outside ASCII, and so spoil a Link or Refresh header."""

    def compute_headers_buffer(self, header_filter: object = None) -> None:
        self.headers_buff = self.to_bytes()


def to_warc(captures: Iterable[Capture]) -> bytes:
    """Responses with decoded bodies, and only the headers that bear on links: no cookies."""
    writer = BufferWARCWriter(warc_version="1.1")
    for capture in captures:
        status_line = f"{capture.status} {responses.get(capture.status or 0, 'Unknown')}"
        headers = [(name, " ".join(value.splitlines())) for name, value in capture.headers()]
        headers.append(("Content-Length", str(len(capture.body))))
        fields = {"WARC-Date": capture.captured} if capture.captured else {}
        if capture.partial:
            fields["WARC-Truncated"] = "unspecified"
        record = writer.create_warc_record(
            capture.url,
            "response",
            io.BytesIO(capture.body),
            len(capture.body),
            warc_headers_dict=fields,
            http_headers=_VerbatimHeaders(status_line, headers, "HTTP/1.1"),
        )
        writer.write_record(record)
    return bytes(writer.get_contents())
