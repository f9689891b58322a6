"""The bytes of a dump's tables, from XML files or from 7z archives, which are never unpacked."""

import bz2
import io
import lzma
import os
import threading
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any, NamedTuple

from dataset.sources.files import open_file

TABLES = {"posts": "Posts.xml", "comments": "Comments.xml", "postlinks": "PostLinks.xml"}
"""The tables that hold links, by the name of their root element. Users.xml is never read."""

_BLOCK = 1 << 18
_PACKED_BLOCK = 1 << 14  # damage costs at most this much of what precedes it
_MAGIC = b"7z\xbc\xaf\x27\x1c"
_FIRST_STREAM = 32
_LARGEST_DICTIONARY = 1 << 27  # of the sizes that 7-Zip picks for a level
_NO_INDEX = "?"


class BrokenTable(Exception):
    """The rest of a table cannot be read. The message says why."""


class Table(NamedTuple):
    """Where one table is."""

    name: str
    location: str
    member: str = ""
    """Its name in a 7z archive."""

    def __str__(self) -> str:
        return f"{self.location}, {TABLES[self.name]}" if self.member else self.location

    def blocks(self) -> Iterator[bytes]:
        """Yield the table's bytes, and raise ``BrokenTable`` where they break off."""
        with open_file(self.location) as file:
            if self.member == _NO_INDEX:
                yield from _salvaged(file, self.name)
            elif self.member:
                yield from _unpacked(file, self.member)
            else:
                yield from iter(partial(file.read, _BLOCK), b"")


def has_rows(table: Table) -> bool:
    """Whether an XML file starts as a dump's table does, in UTF-8 or UTF-16."""
    with open_file(table.location) as file:
        start = file.read(_PACKED_BLOCK).replace(b"\0", b"")
    return b"<row " in start


def tables_in_7z(location: str, wanted: Collection[str], *, salvage: bool) -> dict[str, Table]:
    """The wanted tables that an archive has. With ``salvage``, a damaged one may have any."""
    from py7zr import SevenZipFile  # slow to import

    with open_file(location) as file:
        if file.read(len(_MAGIC)) != _MAGIC:
            return {}
        file.seek(0)
        try:
            members = SevenZipFile(file).getnames()
        except Exception:  # py7zr meets a damaged index with errors of any type
            return {name: Table(name, location, _NO_INDEX) for name in wanted if salvage}
    by_name = {PurePosixPath(member).name.lower(): member for member in members}
    found = (name for name in wanted if f"{name}.xml" in by_name)
    return {name: Table(name, location, by_name[f"{name}.xml"]) for name in found}


def _unpacked(file: IO[bytes], member: str) -> Iterator[bytes]:
    """py7zr can only push what it unpacks, so it runs in a thread and writes to a pipe."""
    from py7zr import SevenZipFile

    failures: list[Exception] = []

    def unpack(sink: IO[bytes]) -> None:
        try:
            with sink:
                source: Any = _SmallReads(file)
                archive = SevenZipFile(source)
                source.limit = _PACKED_BLOCK
                factory: Any = _Sink(sink)
                archive.extract(targets=[member], factory=factory)
        except Exception as error:  # each method of compression has errors of its own
            failures.append(error)

    reading_end, writing_end = os.pipe()
    thread = threading.Thread(target=unpack, args=[os.fdopen(writing_end, "wb")], daemon=True)
    thread.start()
    try:
        with os.fdopen(reading_end, "rb") as pipe:
            yield from iter(partial(pipe.read, _BLOCK), b"")
    finally:
        thread.join()
    if failures:
        raise BrokenTable(f"it cannot be unpacked ({type(failures[0]).__name__}: {failures[0]})")


class _SmallReads(io.BufferedIOBase):
    """A file that gives little at a time. py7zr unpacks all that one read gives, up to 128 MB."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.limit = file, 1 << 30

    def read(self, size: int | None = -1) -> bytes:
        return self._file.read(min(-1 if size is None else size, self.limit))

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._file.seek(offset, whence)


class _Sink:
    """What py7zr asks of a factory of writers, and of the writers that it makes."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.write, self.flush = stream.write, stream.flush

    def create(self, name: str) -> "_Sink":
        return self

    def seek(self, offset: int, whence: int = 0) -> int:
        return 0

    def close(self) -> None:
        pass


def _salvaged(file: IO[bytes], name: str) -> Iterator[bytes]:
    """Read a table from an archive that lacks its index, as an unfinished download does.

    The index is at the end. The files stand one after another from the start, so a table is found
    by its root element.
    """
    start, end = f"<{name}>".encode(), f"</{name}>".encode()
    text, begun = b"", False
    for block in _first_stream(file):
        text += block
        if not begun and (begun := start in text):
            text = text[text.index(start) :]
        if begun and end in text:
            yield text[: text.index(end) + len(end)]
            raise BrokenTable(
                "the archive's index is damaged or missing, though this table is whole"
            )
        if begun:
            yield text[: -len(end)]
        text = text[-len(end) :]
    yield text * begun
    raise BrokenTable("the archive is cut short or damaged; download it again")


def _first_stream(file: IO[bytes]) -> Iterator[bytes]:
    """Decompress as far as possible, with the two methods that the dumps have used."""
    file.seek(_FIRST_STREAM)
    lzma2 = [{"id": lzma.FILTER_LZMA2, "dict_size": _LARGEST_DICTIONARY}]
    is_bzip2 = file.read(3) == b"BZh"
    decompressor = (
        bz2.BZ2Decompressor() if is_bzip2 else lzma.LZMADecompressor(lzma.FORMAT_RAW, filters=lzma2)
    )
    file.seek(_FIRST_STREAM)
    with suppress(lzma.LZMAError, OSError):
        while not decompressor.eof:
            data = file.read(_PACKED_BLOCK) if decompressor.needs_input else b""
            if decompressor.needs_input and not data:
                return
            yield decompressor.decompress(data, _BLOCK)
