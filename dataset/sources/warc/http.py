"""An HTTP response as an archive stores it: its head, and its body free of codings."""

import io
import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import brotli  # type: ignore[import-untyped]
from warcio.statusandheaders import StatusAndHeadersParser

from dataset.common.errors import PageRefused
from dataset.pages.document import MAX_BYTES, too_large
from dataset.sources.warc.compression import (
    DECOMPRESSION_ERRORS,
    Decompressor,
    Inflater,
    ZstdDecompressor,
)

_STATUS_LINE = re.compile(rb"\s*HTTP/[\d.]+[ \t]+(\d{3})(?!\d)", re.IGNORECASE)
_END_OF_HEAD = re.compile(rb"\n\r?\n|\Z")
_CHUNK_SIZE = re.compile(rb"([0-9a-fA-F]{1,16})[ \t]*(?:;[^\n]*)?\r?\n")
_LINE_END = re.compile(rb"\r?\n|\r?\Z")
_RANGE = re.compile(r"bytes\s+0-(\d{1,18})/(\d{1,18}|\*)", re.IGNORECASE)
_CONTROLS = re.compile(rb"[\0-\x08\x0e-\x1a]")
_HEADERS = StatusAndHeadersParser([], verify=False)
_LARGEST_HEAD = 1 << 20
_MOST_CODINGS = 5
_STEP = 1 << 12  # input at a time, so that what precedes damage is kept


class Message(NamedTuple):
    """A final response."""

    status: int
    headers: list[tuple[str, str]]
    payload: bytes

    def header(self, name: str) -> str:
        """All the values of a header, by its lower-case name."""
        return ",".join(value for key, value in self.headers if key.lower() == name)


def parse_response(block: bytes) -> Message | None:
    """Read the final response, after any 1xx ones. None if ``block`` has no status line."""
    message, start = None, 0
    while (line := _STATUS_LINE.match(block, start)) and start < _LARGEST_HEAD:
        blank = _END_OF_HEAD.search(block, line.end(), _LARGEST_HEAD)
        start = blank.end() if blank else _LARGEST_HEAD
        headers = _HEADERS.parse(io.BytesIO(block[line.start(1) : start])).headers
        message = Message(int(line[1]), headers, b"")
        if not 100 <= message.status < 200:
            break
    return message and message._replace(payload=block[start:])


def starts_at_zero(message: Message) -> bool:
    """Whether a 206 response holds the start of its page."""
    return bool(_RANGE.match(message.header("content-range")))


def decoded_body(message: Message) -> tuple[bytes, bool]:
    """The body, and whether it is whole. Raises ``PageRefused`` if it is too large or unreadable.

    Many writers store a body decoded and leave its headers as they were, so a coding that the
    bytes do not show is passed over.
    """
    declared = f"{message.header('content-encoding')},{message.header('transfer-encoding')}"
    codings = declared.lower().replace(",", " ").split()
    body, whole = message.payload, _has_declared_length(message)
    for coding in reversed(codings[-_MOST_CODINGS:]):
        if decoded := dechunked(body) if coding == "chunked" else _decompressed(body, coding):
            body, whole = decoded
        elif coding != "chunked" and not _is_text(body):
            raise PageRefused("bad-encoding", f"The body is not in {coding}.")
    if len(body) > MAX_BYTES:
        raise too_large()
    if message.status == 206 and (part := _RANGE.match(message.header("content-range"))):
        whole = whole and str(int(part[1]) + 1) == part[2]
    return body, whole or body[-64:].rstrip().lower().endswith(b"</html>")


def _has_declared_length(message: Message) -> bool:
    length = message.header("content-length").partition(",")[0].strip()
    if message.header("transfer-encoding") or not (length.isdecimal() and len(length) < 19):
        return True
    return len(message.payload) >= int(length)


def _is_text(body: bytes) -> bool:
    return body.startswith((b"\xff\xfe", b"\xfe\xff")) or not _CONTROLS.search(body, 0, 256)


def dechunked(body: bytes) -> tuple[bytes, bool] | None:
    """Join the chunks, and tell whether the last was there. None if ``body`` is not chunked."""
    joined, start = bytearray(), 0
    while line := _CHUNK_SIZE.match(body, start):
        if not (size := int(line[1], 16)):
            return bytes(joined), True
        stop = min(line.end() + size, len(body))
        end = _LINE_END.match(body, stop)
        if not (end or start):
            return None
        joined += body[line.end() : stop]
        start = end.end() if end else stop
    return (bytes(joined), False) if start else None


class _Unbrotli:
    """brotli's decompressor as a ``Decompressor``."""

    def __init__(self) -> None:
        self._brotli = brotli.Decompressor()
        self.eof, self.needs_input, self.unused_data = False, True, b""

    def decompress(self, data: bytes, max_length: int, /) -> bytes:
        output: bytes = self._brotli.process(data, output_buffer_limit=max_length)
        self.eof = self._brotli.is_finished()
        return output


_CODINGS: dict[str, tuple[Callable[[], Decompressor], ...]] = {
    "gzip": (Inflater,),
    "x-gzip": (Inflater,),
    "deflate": (partial(Inflater, 47), partial(Inflater, -15)),  # with any header, or with none
    "br": (_Unbrotli,),
    "zstd": (ZstdDecompressor,),
}


def _decompressed(body: bytes, coding: str) -> tuple[bytes, bool] | None:
    """Decompress up to the limit of a page. None if ``body`` is not in this coding."""
    for make in _CODINGS.get(coding, ()):
        decompressor, output = make(), bytearray()
        for start in range(0, len(body), _STEP):
            try:
                output += decompressor.decompress(body[start : start + _STEP], MAX_BYTES + 1)
            except (*DECOMPRESSION_ERRORS, brotli.error):
                break
            if len(output) > MAX_BYTES:
                raise too_large()
            if decompressor.eof:
                return bytes(output), True
        if output and not _is_text(body):
            return bytes(output), False
    return None
