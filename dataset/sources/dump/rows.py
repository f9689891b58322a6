"""A table's XML, cut into chunks that workers parse on their own, past any damage in them."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import pyarrow as pa

from dataset.sources.dump.attributes import Columns, parse, split
from dataset.sources.dump.tables import BrokenTable, Table
from dataset.sources.reader import OnWarning

_CHUNK_BYTES = 2 << 20
_LONGEST_ROW = 16 << 20
_ROW = b"<row "  # XML escapes "<" in a value, so this is only ever the start of a row
_PROLOGUE = re.compile(rb"(?:\xef\xbb\xbf|\s|<\?[^>]*>|<!--.*?-->)*+(?:<\w+\s*(/?)>)?", re.DOTALL)
_EPILOGUE = re.compile(rb"</(?!row)\w+\s*>(?:\s|<!--[^>]*-->)*\Z")
_WHOLE_ROW = re.compile(rb"""<row (?:[^"'<>]|"[^"<]*+"|'[^'<]*+')*+>""")


class Chunk(NamedTuple):
    """Some whole rows."""

    xml: bytes
    offset: int
    """Of its first byte in the table."""
    line: int


class Damage(NamedTuple):
    """Where a row could not be read."""

    line: int
    offset: int


def chunks_of(table: Table, on_warning: OnWarning) -> Iterator[Chunk]:
    """Yield a table's rows, and warn if it does not reach its end."""
    pending, offset, line = bytearray(), 0, 1
    reason = None
    try:
        for block in _as_utf8(table.blocks()):
            pending += block
            if len(pending) < _CHUNK_BYTES:
                continue
            end = pending.rfind(_ROW)
            if end > 0 or len(pending) > _LONGEST_ROW:
                xml = bytes(pending[: end if end > 0 else None])
                del pending[: len(xml)]
                yield _without_prologue(Chunk(xml, offset, line))
                offset, line = offset + len(xml), line + xml.count(b"\n")
    except BrokenTable as error:
        reason = str(error)
    xml = bytes(pending)
    prologue = _PROLOGUE.fullmatch(xml.rstrip())
    if epilogue := _EPILOGUE.search(xml, max(0, len(xml) - 1000)):
        xml = xml[: epilogue.start()]
    elif prologue and prologue[1]:  # an empty table, as <comments/>
        xml = b""
    else:
        reason = reason or "it is cut short"
        last = max(xml.rfind(_ROW), 0)
        row = _WHOLE_ROW.match(xml, last)
        xml = xml[: row.end() if row else last]
    yield _without_prologue(Chunk(xml, offset, line))
    if reason:
        line, offset = line + xml.count(b"\n"), offset + len(xml)
        on_warning(
            f"{table} is damaged at line {line:,} (byte {offset:,}): {reason}. "
            "The rows before it were kept."
        )


def _as_utf8(blocks: Iterator[bytes]) -> Iterable[bytes]:
    first = next(blocks, b"")
    if not first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return chain([first], blocks)
    return map(str.encode, codecs.iterdecode(chain([first], blocks), "utf-16", "replace"))


def _without_prologue(chunk: Chunk) -> Chunk:
    """The parser never sees a document type, so no entity can be defined."""
    prologue = _PROLOGUE.match(chunk.xml) if chunk.offset == 0 else None
    return _rest(chunk, prologue.end()) if prologue else chunk


def _rest(chunk: Chunk, start: int) -> Chunk:
    line = chunk.line + chunk.xml.count(b"\n", 0, start)
    return Chunk(chunk.xml[start:], chunk.offset + start, line)


def read_rows(chunk: Chunk, columns: Columns) -> tuple[pa.Table, list[Damage]]:
    """The readable rows of a chunk, and where the others are."""
    damage: list[Damage] = []
    tables = [parse(b"", columns), *_readable(chunk, columns, damage)]
    return pa.concat_tables(tables).combine_chunks(), damage


def _readable(chunk: Chunk, columns: Columns, damage: list[Damage]) -> Iterator[pa.Table]:
    """Halve a chunk that fails, until the damaged rows stand alone."""
    if (table := split(chunk.xml, columns)) is None:
        table = parse(chunk.xml, columns)
    if table is not None:
        yield table
        return
    half = len(chunk.xml) // 2
    middle = max(chunk.xml.rfind(_ROW, 1, half + len(_ROW)), 0) or chunk.xml.find(_ROW, 1)
    if middle < 0 and (row := _WHOLE_ROW.match(chunk.xml)) and chunk.xml[row.end() :].strip():
        middle = row.end()  # a good row may be followed by the remains of a damaged one
    if middle > 0:
        yield from _readable(chunk._replace(xml=chunk.xml[:middle]), columns, damage)
        yield from _readable(_rest(chunk, middle), columns, damage)
    else:
        _, offset, line = _rest(chunk, len(chunk.xml) - len(chunk.xml.lstrip()))
        damage.append(Damage(line, offset))
