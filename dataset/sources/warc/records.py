"""The records of a WARC or ARC file, read past any damage in it."""

import io
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from warcio.recordloader import ARC2WARCHeadersParser
from warcio.statusandheaders import StatusAndHeadersParser, StatusAndHeadersParserException

from dataset.pages.document import MAX_BYTES
from dataset.sources.warc.stream import BrokenMember, Stream
from dataset.storage.locations import Place

MAX_BLOCK = 2 * MAX_BYTES
"""Chunk sizes and headers may add this much to the largest page."""

_HEAD = 1 << 16  # what is kept of a larger block
_MOST_FIELDS = 1_000
_CHEAP_REWIND = 1 << 20
_WARC_START = re.compile(rb"WARC/[01]\.\d+\r?\n")
_ARC_START = re.compile(rb"[a-z]++:[^\n]{1,8000}? \S++ \d{12,16} [^\n]{1,200} \d++\r?\n")
_WARC_FIELDS = StatusAndHeadersParser(["WARC/"])


class Record(NamedTuple):
    """One record. Those of an ARC file are given WARC's fields."""

    fields: dict[str, str]
    """By lower-case name, without ``warc-``."""
    block: bytes
    size: int
    """Of the block as stored. Past ``MAX_BLOCK``, only its start is in ``block``."""
    place: Place


class _Malformed(Exception):
    pass


def read_records(
    stream: Stream, archive: Place, on_damage: Callable[[int], None]
) -> Iterator[Record]:
    """Yield each record from here on, and tell ``on_damage`` the offset of each unreadable run."""
    recovering = False
    while True:
        start = None
        try:
            if not stream.has_more():
                return
            start = stream.place()
            record, ended = _read_record(stream, Place(archive.input, archive.member, *start))
        except (_Malformed, BrokenMember) as error:
            if not recovering:
                on_damage((start or stream.place())[0])
            recovering = True
            if not _recover(stream, None if isinstance(error, BrokenMember) else start):
                return
            continue
        if record:
            if not ended:
                on_damage(record.place.offset)
            recovering = not ended
            yield record


def _read_record(stream: Stream, place: Place) -> tuple[Record | None, bool]:
    """The record that starts here, unless this is an empty line, and whether it ended rightly."""
    line = stream.readline()
    if not line.strip(b"\0\r\n\t "):
        return None, True
    fields, size = _read_fields(stream, line)
    block = stream.read(size if size <= MAX_BLOCK else _HEAD)
    if not stream.discard(size - len(block)):
        raise _Malformed
    if not (ended := stream.end_record()):
        if _WARC_START.search(block):  # it was cut short, and its length runs into later records
            raise _Malformed
        fields.setdefault("truncated", "unspecified")
    return Record(fields, block, size, place), ended


def _read_fields(stream: Stream, line: bytes) -> tuple[dict[str, str], int]:
    try:
        if _WARC_START.fullmatch(line):
            header, read_ahead = _WARC_FIELDS.parse(_header_lines(stream), line), 0
        elif _ARC_START.fullmatch(line):
            header = ARC2WARCHeadersParser().parse(stream, line)
            read_ahead = header.total_len
        else:
            raise _Malformed
        fields = {name.lower().removeprefix("warc-"): value for name, value in header.headers}
        size = int(fields["content-length"]) - read_ahead
    except (StatusAndHeadersParserException, KeyError, ValueError):
        raise _Malformed from None
    if size < 0 or "type" not in fields:
        raise _Malformed
    return fields, size


def _header_lines(stream: Stream) -> io.BytesIO:
    """The lines up to an empty one, which warcio would look for without limit."""
    lines, size = [], 0
    while (line := stream.readline()).strip():
        lines.append(line)
        size += len(line)
        if len(lines) > _MOST_FIELDS or size > MAX_BYTES or _WARC_START.fullmatch(line[-10:]):
            raise _Malformed
    return io.BytesIO(b"".join(lines))


def _recover(stream: Stream, malformed: tuple[int, int] | None) -> bool:
    """Move to where a record may start: after a ``malformed`` one, or else in the next member."""
    if malformed is None:
        return stream.go_to_next_member()
    offset, skip = malformed
    try:
        if stream.place()[0] == offset and skip > _CHEAP_REWIND:
            return True  # deep in a file that was compressed whole, going back costs too much
        stream.go_to(offset, skip)
        line = stream.readline()
        # A record that follows one cut short starts in the middle of a line.
        if (found := line.find(b"WARC/", 1)) > 0:
            stream.go_to(offset, skip + found)
    except BrokenMember:
        return stream.go_to_next_member()
    return True
