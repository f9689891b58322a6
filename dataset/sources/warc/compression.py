"""How an archive may be compressed: in members, each of which can be decompressed alone."""

import bz2
import lzma
import sys
import zlib
from collections.abc import Callable
from functools import partial
from typing import IO, NamedTuple, Protocol

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ZstdDecompressor = zstd.ZstdDecompressor
DECOMPRESSION_ERRORS = (zlib.error, zstd.ZstdError, lzma.LZMAError, OSError)  # the last is bz2's

_ZSTD_FRAME = b"\x28\xb5\x2f\xfd"
_ZSTD_DICTIONARY = b"\x5d\x2a\x4d\x18"
_LARGEST_DICTIONARY = 1 << 27


class Decompressor(Protocol):
    """What the decompressors of ``bz2``, ``lzma`` and ``zstd`` have in common."""

    @property
    def eof(self) -> bool: ...
    @property
    def needs_input(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes, max_length: int, /) -> bytes: ...


class Inflater:
    """zlib's decompressor as a ``Decompressor``. By default it reads gzip."""

    def __init__(self, wbits: int = 31) -> None:
        self._zlib = zlib.decompressobj(wbits)
        self.eof, self.needs_input, self.unused_data = False, True, b""

    def decompress(self, data: bytes, max_length: int, /) -> bytes:
        """Return at most ``max_length`` bytes, and keep the input that is left."""
        output = self._zlib.decompress(self._zlib.unconsumed_tail + data, max_length)
        self.eof, self.unused_data = self._zlib.eof, self._zlib.unused_data
        self.needs_input = len(output) < max_length
        return output


class Compression(NamedTuple):
    """A compressed format."""

    magic: bytes
    """What a member starts with."""
    decompressor: Callable[[], Decompressor]


GZIP = Compression(b"\x1f\x8b\x08", Inflater)
_COMPRESSIONS = (
    GZIP,
    Compression(b"BZh", bz2.BZ2Decompressor),
    Compression(b"\xfd7zXZ\x00", lzma.LZMADecompressor),
)


def compression_of(file: IO[bytes]) -> Compression | None:
    """Tell a file's compression by its first bytes."""
    file.seek(0)
    start = file.read(8)
    if start.startswith(_ZSTD_DICTIONARY):
        dictionary = _dictionary(
            file.read(min(int.from_bytes(start[4:], "little"), _LARGEST_DICTIONARY))
        )
        return Compression(_ZSTD_FRAME, partial(ZstdDecompressor, dictionary))
    if start.startswith(_ZSTD_FRAME) or start[1:4] == _ZSTD_DICTIONARY[1:]:  # a skippable frame
        return Compression(_ZSTD_FRAME, ZstdDecompressor)
    return next((known for known in _COMPRESSIONS if start.startswith(known.magic)), None)


def _dictionary(stored: bytes) -> zstd.ZstdDict | None:
    """A .warc.zst may start with the dictionary of its other frames, itself compressed or not."""
    try:
        if stored.startswith(_ZSTD_FRAME):
            stored = ZstdDecompressor().decompress(stored, _LARGEST_DICTIONARY)
        ZstdDecompressor(dictionary := zstd.ZstdDict(stored))  # only this checks it
    except (zstd.ZstdError, ValueError):
        return None  # the frames that need it are then reported as damaged
    return dictionary
