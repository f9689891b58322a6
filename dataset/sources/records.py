"""The records of a WARC or ARC file, read past any damage in it."""

import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr
from typing import IO, TypeVar

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord

_Read = TypeVar("_Read")
_GZIP = b"\x1f\x8b\x08"
_BLOCK = 1 << 16
# warcio meets a mangled header with whichever of these comes first.
_DAMAGE = (ArchiveLoadFailed, zlib.error, AttributeError, ValueError)


def read_records(
    file: IO[bytes], read: Callable[[ArcWarcRecord], _Read], damaged: Callable[[int], None]
) -> Iterator[_Read]:
    """Yield ``read(record)`` for each whole record, and tell ``damaged`` where others start."""
    compressed = file.read(len(_GZIP)) == _GZIP
    file.seek(0)
    member = _Member(file)
    start: int | None = 0
    recovering = False
    while start is not None:
        offset = start
        try:
            if compressed and not member.begin():
                return
            records = ArchiveIterator(member if compressed else file, block_size=_BLOCK)
            for record in records:
                result = read(record)
                # Reading on to the record's end is what checks its length and gzip checksum.
                with redirect_stderr(io.StringIO()):
                    records.read_to_end()
                if record.length is None or record.raw_stream.limit:
                    raise ArchiveLoadFailed("cut short")
                offset, recovering = start if compressed else records.offset, False
                yield result
            start = member.end() if compressed else None
        except _DAMAGE:
            if not recovering:
                damaged(offset)
            recovering = True
            start = _find(file, _GZIP if compressed else b"WARC/", offset + 1)
            member = _Member(file)


class _Member:
    """One gzip member after another, as a stream that raises on damage; warcio's only prints."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.pending = b""

    def begin(self) -> bool:
        self.inflater = zlib.decompressobj(wbits=31)
        self.pending = self.pending or self.file.read(_BLOCK)
        return bool(self.pending)

    def end(self) -> int:
        return self.file.tell() - len(self.pending)

    def read(self, size: int) -> bytes:
        inflater = self.inflater
        while not inflater.eof:
            source = self.pending or self.file.read(_BLOCK)
            data = inflater.decompress(source, size)
            self.pending = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
            if data:
                return data
            if not source:
                raise zlib.error("cut short")
        return b""


def _find(file: IO[bytes], marker: bytes, start: int) -> int | None:
    """Move to the next place where a record may begin."""
    file.seek(start)
    tail = b""
    while block := file.read(_BLOCK):
        if (at := (tail + block).find(marker)) >= 0:
            return file.seek(start - len(tail) + at)
        start, tail = start + len(block), block[1 - len(marker) :]
    return None
