"""A response's head and body, read from a stream of bytes by Chromium's rules."""

import re
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass

_LONGEST_HEAD = 256 << 10  # Chromium's limit
_LINE_END = re.compile(rb"\r?\n")
_HEAD_END = re.compile(rb"\n\r?\n")
_STATUS_LINE = re.compile(rb"(?is).{0,4}?HTTP/?(\d(?:\.\d)?)?\S*[ \t]*(\d{0,9})")
_FOLD = re.compile(rb"\r?\n[ \t]+")
_CHUNK_SIZE = re.compile(rb"[ \t]*([0-9a-fA-F]{1,15})[ \t]*(;.*)?")


class BadResponse(Exception):
    """The server's answer is not HTTP."""


class Truncated(Exception):
    """The answer ended, or its framing broke, before it was whole."""


class Reader:
    """A buffer over a function that gives the next bytes received, and none at the end."""

    def __init__(self, receive: Callable[[], Awaitable[bytes]]) -> None:
        self._receive = receive
        self.buffer = b""

    async def until(self, end: re.Pattern[bytes]) -> bytes:
        """Take all before ``end``, and pass over that."""
        while not (found := end.search(self.buffer)):
            if len(self.buffer) > _LONGEST_HEAD:
                raise BadResponse("its headers are too long")
            if not (more := await self._receive()):
                raise Truncated
            self.buffer += more
        taken, self.buffer = self.buffer[: found.start()], self.buffer[found.end() :]
        return taken

    async def pieces(self, size: int | None) -> AsyncIterator[bytes]:
        """Take ``size`` bytes, or all until the end, as they come."""
        while size is None or size > 0:
            data = self.buffer or await self._receive()
            if not data and size is None:
                return
            if not data:
                raise Truncated
            piece = data[:size]
            self.buffer = data[len(piece) :]
            size = None if size is None else size - len(piece)
            yield piece


@dataclass(frozen=True)
class Head:
    """A response's status line and headers."""

    version: str
    status: int
    headers: dict[bytes, list[bytes]]
    """By name, in lower case."""

    @property
    def chunked(self) -> bool:
        """Whether the body comes in chunks, which overrules any Content-Length."""
        return self.version != "1.0" and b"chunked" in self._tokens(b"transfer-encoding")

    @property
    def length(self) -> int | None:
        """The body's stated size. One that is no number counts as not stated."""
        lengths = set() if self.chunked else set(self._tokens(b"content-length"))
        if len(lengths) > 1:
            raise BadResponse("it states several lengths")
        return next((int(one) for one in lengths if one.isdigit() and len(one) < 19), None)

    @property
    def keeps_alive(self) -> bool:
        """Whether the server will take another request on the connection."""
        tokens = self._tokens(b"connection")
        return b"keep-alive" in tokens if self.version == "1.0" else b"close" not in tokens

    def _tokens(self, name: bytes) -> list[bytes]:
        values = self.headers.get(name, ())
        return [token.strip().lower() for value in values for token in value.split(b",")]


def parse_head(text: bytes) -> Head:
    """Parse a status line and headers. A line that is no header is passed over."""
    if not (start := _STATUS_LINE.match(text)):
        raise BadResponse("it has no status line")
    headers: dict[bytes, list[bytes]] = {}
    for line in _FOLD.sub(b" ", text[start.end() :]).split(b"\n")[1:]:
        name, colon, value = line.partition(b":")
        if colon and name.strip():
            headers.setdefault(name.strip().lower(), []).append(value.strip())
    return Head((start[1] or b"1.0").decode(), int(start[2] or 200), headers)


async def read_head(reader: Reader) -> Head:
    """Read the final response's head, past any interim ones such as 103 Early Hints."""
    while True:
        try:
            head = parse_head(await reader.until(_HEAD_END))
        except Truncated:
            if reader.buffer and not _STATUS_LINE.match(reader.buffer):
                raise BadResponse("it has no status line") from None
            raise
        if not 100 <= head.status < 200:
            return head


def read_body(reader: Reader, head: Head, method: str) -> AsyncIterator[bytes]:
    """The body, as it comes. Raises ``Truncated`` after what there is of an incomplete one."""
    if method == "HEAD" or head.status in (204, 304):
        return reader.pieces(0)
    return _chunks(reader) if head.chunked else reader.pieces(head.length)


async def _chunks(reader: Reader) -> AsyncIterator[bytes]:
    while True:
        if not (line := await reader.until(_LINE_END)):  # the end of the chunk before
            continue
        if not (stated := _CHUNK_SIZE.fullmatch(line)):
            raise Truncated
        if not (size := int(stated[1], 16)):
            break
        async for piece in reader.pieces(size):
            yield piece
    try:
        while await reader.until(_LINE_END):  # trailers
            pass
    except Truncated:
        return
