"""An archive's decompressed bytes, as one stream that can return to a place or pass damage."""

from typing import IO

from dataset.sources.warc.compression import DECOMPRESSION_ERRORS, Compression

_BLOCK = 1 << 16
_OUTPUT = 1 << 18
_LONGEST_LINE = 1 << 20


class BrokenMember(Exception):
    """The current member cannot be decompressed to its end."""


class Stream:
    """Reads across members, since a record may take several and a member may hold many records.

    A place is the offset of a member in the file, and a count of decompressed bytes from there.
    warcio's own reader only prints a warning on damage, and cannot read zstd.
    """

    def __init__(self, file: IO[bytes], compression: Compression | None) -> None:
        self._file, self._compression = file, compression
        self._at = 0
        self._restart(0)

    def place(self) -> tuple[int, int]:
        """Where the next byte is."""
        skip = self._before + self._at
        return (self._offset, skip) if self._compression else (self._offset + skip, 0)

    def go_to(self, offset: int, skip: int) -> None:
        """Move to a place. Going forward within a member decompresses nothing twice."""
        if offset != self._offset or skip < self._before + self._at:
            self._restart(offset)
        self.discard(skip - self._before - self._at)

    def go_to_next_member(self) -> bool:
        """After ``BrokenMember``, move to the next bytes that may begin one, if there are any."""
        assert self._compression
        magic, start, tail = self._compression.magic, self._file.seek(self._offset + 1), b""
        while block := self._file.read(_BLOCK):
            if (found := (tail + block).find(magic)) >= 0:
                self._restart(start - len(tail) + found)
                return True
            start, tail = start + len(block), block[1 - len(magic) :]
        return False

    def has_more(self) -> bool:
        """Whether there is a next byte, in this member or a later one."""
        while not self._has_more_in_member():
            if not self._begin_member():
                return False
        return True

    def read(self, size: int) -> bytes:
        """Read ``size`` bytes, or fewer at the end."""
        pieces = []
        while size > 0 and self.has_more():
            pieces.append(self._take(size))
            size -= len(pieces[-1])
        return b"".join(pieces)

    def discard(self, size: int) -> bool:
        """Pass ``size`` bytes, and tell whether there were so many."""
        while size > 0 and self.has_more():
            size -= len(self._take(size))
        return size <= 0

    def readline(self) -> bytes:
        """Read a line, or the start of a very long one."""
        if end := self._data.find(b"\n", self._at) + 1:
            return self._take(end - self._at)
        line = b""
        while not line.endswith(b"\n") and len(line) < _LONGEST_LINE and self.has_more():
            line += self._take((self._data.find(b"\n", self._at) + 1 or _OUTPUT) - self._at)
        return line

    def end_record(self) -> bool:
        """Pass the line ends after a record, and tell whether it did end here.

        If the member ends too, this checks its checksum and leaves the next member untouched.
        """
        ended = False
        while self._has_more_in_member():
            if self._data[self._at] not in b"\r\n":
                return ended or self._data.startswith(b"WARC/", self._at)
            self._at, ended = self._at + 1, True
        return True

    def _take(self, size: int) -> bytes:
        piece = self._data[self._at : self._at + size]
        self._at += len(piece)
        return piece

    def _restart(self, offset: int) -> None:
        self._offset = self._file.seek(offset)
        self._decompressor = self._compression.decompressor() if self._compression else None
        self._input = self._data = b""
        self._before = self._at = 0

    def _begin_member(self) -> bool:
        if not (self._compression and self._decompressor):
            return False
        rest = self._decompressor.unused_data
        while not (rest := rest.lstrip(b"\0")):  # tapes and some writers pad with zeros
            if not (rest := self._file.read(_BLOCK)):
                return False
        self._offset, self._input = self._file.tell() - len(rest), rest
        self._decompressor = self._compression.decompressor()
        self._data, self._before, self._at = b"", 0, 0
        return True

    def _has_more_in_member(self) -> bool:
        if self._at == len(self._data):
            self._before, self._at = self._before + self._at, 0
            self._data = b""  # stays so if the next line raises
            self._data = self._decompress() if self._decompressor else self._file.read(_BLOCK)
        return bool(self._data)

    def _decompress(self) -> bytes:
        assert self._decompressor
        while not self._decompressor.eof:
            data, self._input = self._input, b""
            if self._decompressor.needs_input and not (data := data or self._file.read(_BLOCK)):
                raise BrokenMember
            try:
                output = self._decompressor.decompress(data, _OUTPUT)
            except DECOMPRESSION_ERRORS:
                raise BrokenMember from None
            if output:
                return output
        return b""
