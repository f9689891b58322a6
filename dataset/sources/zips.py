"""What ``zipfile`` does not give: a member's local header, and quick seeks within a member."""

import io
import lzma
import struct
import zipfile
import zlib
from typing import IO, Any

ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    struct.error,
    EOFError,
    OverflowError,
    RuntimeError,  # a password, or an unknown method
    ValueError,
)
"""All that ``zipfile`` raises for a file that it cannot read."""

_LOCAL_HEADER = struct.Struct("<4s22xHH")


def local_header(file: IO[bytes], member: zipfile.ZipInfo) -> tuple[bytes, bytes]:
    """A member's name and extra field as stored. Leaves ``file`` at the member's data."""
    if member.header_offset < 0:
        raise zipfile.BadZipFile("its directory is wrong")
    file.seek(member.header_offset)
    signature, name_size, extra_size = _LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size))
    if signature != b"PK\x03\x04":
        raise zipfile.BadZipFile("a member's header is missing")
    return file.read(name_size), file.read(extra_size)


def open_member(file: IO[bytes], package: zipfile.ZipFile, name: str) -> IO[bytes]:
    """Open a member of the ``package`` that was read from ``file``."""
    member = package.getinfo(name)
    local_header(file, member)
    if member.compress_type != zipfile.ZIP_STORED or member.flag_bits & 1:
        return package.open(member)
    return io.BufferedReader(_Window(file, file.tell(), member.file_size))


class _Window(io.RawIOBase):
    """A range of a file, as a file. ``zipfile`` would read all that a seek passes."""

    def __init__(self, file: IO[bytes], start: int, size: int) -> None:
        self._file, self._start, self._size, self._position = file, start, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._size)[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        self._file.seek(self._start + self._position)
        data = self._file.read(max(0, min(len(buffer), self._size - self._position)))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
