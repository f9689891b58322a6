"""Delimited text as people and spreadsheets save it, read as columns of text."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv
from w3lib.encoding import html_encoding

from dataset.common.errors import InputError
from dataset.common.files import locate
from dataset.tables.writing import unguarded

WHITESPACE = " "
_SEPARATORS = ("\t", ",", ";", "|", WHITESPACE)
_NAMED_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": WHITESPACE}
_SAMPLE_BYTES = 1 << 20
_SAMPLE_ROWS = 2_000
_HEADER_ROWS = 30
_BLOCK = 1 << 21  # also the longest row
_WHOLE_LINE = "\x1f"
_QUOTED_CELL = re.compile(r'(?<![^\t\r\n])"(?:[^"]|"")*+"(?![^\t\r\n])')


class Row(NamedTuple):
    line: int
    """How many lines of the file come before this row's end."""
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    """A file's dialect, its header if it has one, and its first rows."""

    path: str
    encoding: str
    separator: str
    quoted: bool
    header: list[str] | None
    skip: int
    sample: list[list[str]]
    width: int

    def batches(self, wanted: Sequence[int]) -> Iterator[list[pa.Array]]:
        """Yield the wanted columns, in pieces, without the empty rows."""
        if not self.sample:
            return
        # Spaces typed after every separator are layout. Any other space is part of a name.
        padded = all(row[1].startswith(" ") for row in self.sample if row[1:] and row[1])
        padded |= any(cell != cell.strip() for cell in self.header or ())
        pieces = self._split_lines() if self.separator == WHITESPACE else self._read(self.width)
        for columns in pieces:
            blank = pc.equal(pc.utf8_trim_whitespace(columns[0]), "")
            for column in columns[1:] if blank.true_count else ():
                blank = pc.and_(blank, pc.equal(pc.utf8_trim_whitespace(column), ""))
            kept = [unguarded(columns[index]) for index in wanted]
            if blank.true_count:
                kept = [column.filter(pc.invert(blank)) for column in kept]
            yield [pc.utf8_trim(column, " ") for column in kept] if padded else kept

    def _split_lines(self) -> Iterator[list[pa.Array]]:
        for (lines,) in self._read(1):
            lines = pc.ascii_trim_whitespace(lines)
            lines = lines.filter(pc.invert(pc.match_substring_regex(lines, "^([#%]|$)")))
            cells = pc.ascii_split_whitespace(lines)
            if len(odd := lines.filter(pc.not_equal(pc.list_value_length(cells), self.width))):
                raise self._ragged(odd[0].as_py())
            yield [pc.list_element(cells, index) for index in range(self.width)]

    def _read(self, width: int) -> Iterator[list[pa.Array]]:
        separator = _WHOLE_LINE if self.separator == WHITESPACE else self.separator
        names = [str(index) for index in range(width)]
        done, ragged = 0, False

        def on_ragged(_: object) -> str:
            nonlocal ragged
            ragged = True
            return "error"

        try:
            with _open(self.path) as stream:
                for batch in arrow_csv.open_csv(
                    stream,
                    arrow_csv.ReadOptions(
                        use_threads=False,
                        block_size=_BLOCK,
                        skip_rows=self.skip,
                        column_names=names,
                        encoding=self.encoding,
                    ),
                    arrow_csv.ParseOptions(
                        delimiter=separator,
                        quote_char='"' if self.quoted else False,
                        newlines_in_values=self.quoted,
                        invalid_row_handler=on_ragged,
                    ),
                    arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
                ):
                    done += len(batch)
                    yield batch.columns
        except (pa.ArrowInvalid, UnicodeError, OSError) as error:
            if not ragged:
                raise self._unreadable(error) from None
            yield from self._read_ragged(done)

    def _read_ragged(self, done: int) -> Iterator[list[pa.Array]]:
        """Arrow cannot fill in the empty cells that some writers leave off a row's end."""
        quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        try:
            with io.TextIOWrapper(_open(self.path), self.encoding, newline="") as text:
                lines = islice(text, self.skip, None)
                reader = csv.reader(lines, delimiter=self.separator, quoting=quoting, strict=True)
                rows = islice(filter(None, reader), done, None)
                while block := [self._filled(row) for row in islice(rows, 1 << 15)]:
                    yield [pa.array(column, pa.string()) for column in zip(*block, strict=True)]
        except (csv.Error, UnicodeError, OSError) as error:
            raise self._unreadable(error) from None

    def _filled(self, cells: list[str]) -> list[str]:
        if cells[0].startswith("#") and len(cells) != self.width:
            cells = []
        if "".join(cells[self.width :]).strip() or (len(cells) == 1 and cells[0].strip()):
            raise self._ragged(self.separator.join(cells))
        return (cells + [""] * self.width)[: self.width]

    def _unreadable(self, error: Exception) -> InputError:
        return InputError(
            f"{self.path} cannot be read to its end as {self.encoding} text, with closed quotes "
            f"and rows under {_BLOCK >> 20} MiB ({error}). Mend it, or save it again as UTF-8."
        )

    def _ragged(self, text: str) -> InputError:
        return InputError(
            f"{self.path} has {self.width} columns, but not in the row {text[:200]!r}. "
            "Mend that row, or name the right separator with --separator."
        )


def sniff(path: str, is_header: Callable[[list[str]], bool], separator: str | None = None) -> Sheet:
    """Find the separator, and the header below any title; failing that, the first row of data."""
    encoding, text = _head(path)
    if separator is not None:
        separator = _NAMED_SEPARATORS.get(separator, separator)
        if len(separator) != 1 or not separator.isascii():
            raise InputError(f"--separator takes one character, tab or space, not {separator!r}.")
    readings = {mark: _rows(text, mark) for mark in separator or _SEPARATORS}
    for mark, (quoted, rows) in readings.items():
        for index, (line, cells) in enumerate(rows[:_HEADER_ROWS]):
            if is_header(cells):
                body = [row.cells for row in rows[index + 1 :]]
                # A comment such as SNAP's may name the columns with a separator of its own.
                if not body or _usual_width(body) > 1:
                    return Sheet(path, encoding, mark, quoted, cells, line, body, len(cells))

    def fit(mark: str) -> float:
        widths = [len(row.cells) for row in readings[mark][1] if not _is_comment(row.cells)]
        ((width, count),) = Counter(widths).most_common(1) or [(0, 0)]
        return count / len(widths) if width > 1 else 0

    mark = max(readings, key=fit)
    quoted, rows = readings[mark]
    data = [row for row in rows if not _is_comment(row.cells)]
    width = _usual_width([row.cells for row in data])
    while width > 1 and data and _is_title(data[0].cells, width, mark):
        del data[0]
    skip = data[0].line - 1 if data else 0
    return Sheet(path, encoding, mark, quoted, None, skip, [row.cells for row in data], width)


def _open(path: str) -> pa.NativeFile:
    filesystem, name = locate(path)
    with filesystem.open_input_stream(name, compression=None) as stream:
        gzipped = stream.read(2) == b"\x1f\x8b"
    return filesystem.open_input_stream(name, compression="gzip" if gzipped else None)


def _head(path: str) -> tuple[str, str]:
    """The file's encoding and first lines."""
    try:
        with _open(path) as stream:
            head = stream.read(_SAMPLE_BYTES)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error}.") from None
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{path} is a workbook or a zip file. Save its sheet as CSV.")
    whole = len(head) < _SAMPLE_BYTES
    # Without "<", markup in a cell cannot pass for a declaration of the charset.
    encoding = html_encoding(
        None, (head if whole else head.rpartition(b"\n")[0]).replace(b"<", b"")
    )
    text = codecs.decode(head, encoding, "replace").removeprefix("\ufeff")
    if "\0" in text:
        raise InputError(f"{path} is not text in a known encoding. Save it as CSV in UTF-8.")
    return encoding, text if whole else text.rpartition("\n")[0]


def _rows(text: str, separator: str) -> tuple[bool, list[Row]]:
    """Whether quotes enclose cells, and the first rows that are not empty."""
    lines = list(islice(io.StringIO(text, newline=""), _SAMPLE_ROWS))
    plain = [
        line.rstrip("\r\n").split(None if separator == WHITESPACE else separator) for line in lines
    ]
    # Tab-separated files quote only if a spreadsheet wrote them; in others a quote is a character.
    quoted = separator != WHITESPACE and (
        separator != "\t" or bool(_QUOTED_CELL.search("".join(lines)))
    )
    if quoted:
        csv.field_size_limit(_BLOCK)
        reader = csv.reader(lines, delimiter=separator)
        rows = [Row(reader.line_num, cells) for cells in reader]
    else:
        rows = [Row(number, cells) for number, cells in enumerate(plain, 1)]
    return quoted, [row for row in rows if "".join(row.cells).strip()]


def _usual_width(rows: list[list[str]]) -> int:
    return Counter(map(len, reversed(rows))).most_common(1)[0][0] if rows else 0


def _is_comment(cells: list[str]) -> bool:
    return cells[0] in ("#", "%") or cells[0].startswith(("# ", "% ", "%%"))


def _is_title(cells: list[str], width: int, separator: str) -> bool:
    if separator == WHITESPACE:
        return len(cells) != width
    return sum(map(bool, map(str.strip, cells))) == 1 or cells[0] == "sep="
