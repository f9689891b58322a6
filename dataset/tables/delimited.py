"""Delimited text, read as columns of text."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from dataset.common.errors import InputError
from dataset.tables.dialect import COMMENT, WHITESPACE, find_dialect
from dataset.tables.text import open_bytes, read_head

SAMPLE_ROWS = 1_000
_BLOCK_BYTES = 1 << 21  # also the longest row
_BLOCK_ROWS = 1 << 15
_MARKUP = re.compile(r'(?i)\s*(<(!doctype|html|\?xml)|\{\s*("|$)|\[\s*([{[]|$))')
_NO_SEPARATOR = "\x1f"
_NETWORKX_ROLE = r"[{ ]'role': '(?P<role>[^']*)'"


class _NotForArrow(Exception):
    """Arrow's reader cannot go on, as at a row with too few cells. Python's can."""


class DelimitedFile:
    """A CSV, TSV or space-separated file. ``sample`` has its first rows that are not empty."""

    def __init__(
        self, path: str, separator: str | None, is_header: Callable[[list[str]], bool]
    ) -> None:
        self.path = path
        self._encoding, lines = read_head(path)
        if lines and _MARKUP.match(lines[0]):
            raise InputError(f"{path} is HTML, XML or JSON. Give a table: CSV, .xlsx or Parquet.")
        self._dialect = find_dialect(lines, separator, is_header)
        rows = self._dialect.sample(lines, SAMPLE_ROWS)
        self._lines_before = [before for before, _ in rows]
        self.sample = [cells for _, cells in rows]
        if self._dialect.networkx:
            self.sample = [[*cells[:2], _role_in("".join(cells[2:]))] for cells in self.sample]
        if not rows and any('"' in line for line in lines):
            raise self._unreadable("its first row")

    def columns(self, first_row: int, width: int) -> Iterator[list[pa.Array]]:
        """Yield ``width`` columns in batches, starting at row ``first_row`` of the sample."""
        skip, done = self._lines_before[first_row], 0
        try:
            try:
                for columns in self._read_with_arrow(skip, width):
                    done += len(columns[0])
                    yield columns
            except _NotForArrow:
                yield from self._read_with_python(skip, width, done)
        except (pa.ArrowInvalid, csv.Error, UnicodeError, OSError) as error:
            raise self._unreadable(str(error)) from None

    def _read_with_arrow(self, skip: int, width: int) -> Iterator[list[pa.Array]]:
        """The fast form of ``_read_with_python``, as far as every row has ``width`` cells."""
        dialect = self._dialect
        if dialect.space_before_quote:
            raise _NotForArrow
        if dialect.quoted or (dialect.separator != WHITESPACE and not dialect.networkx):
            yield from self._arrow_batches(skip, width, dialect.separator)
            return
        splits = 2 if dialect.networkx else None
        for (lines,) in self._arrow_batches(skip, 1, _NO_SEPARATOR):
            if dialect.separator == WHITESPACE:
                cells = pc.ascii_split_whitespace(
                    pc.ascii_trim_whitespace(lines), max_splits=splits
                )
            else:
                cells = pc.split_pattern(lines, dialect.separator, max_splits=splits)
            if pc.not_equal(pc.list_value_length(cells), width).true_count:
                raise _NotForArrow
            columns = [pc.list_element(cells, index) for index in range(width)]
            if dialect.networkx:
                roles = pc.struct_field(pc.extract_regex(columns[2], _NETWORKX_ROLE), 0)
                columns[2] = roles.fill_null("")
            yield columns

    def _arrow_batches(self, skip: int, width: int, separator: str) -> Iterator[list[pa.Array]]:
        names = [str(index) for index in range(width)]
        uneven = False

        def on_uneven(_: object) -> str:
            nonlocal uneven
            uneven = True
            return "error"

        reading = arrow_csv.ReadOptions(
            use_threads=False,
            block_size=_BLOCK_BYTES,
            skip_rows=skip,
            column_names=names,
            encoding=self._encoding,
        )
        parsing = arrow_csv.ParseOptions(
            delimiter=separator,
            quote_char='"' if self._dialect.quoted else False,
            newlines_in_values=self._dialect.quoted,
            invalid_row_handler=on_uneven,
        )
        as_text = arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()))
        try:
            with open_bytes(self.path) as stream:
                for batch in arrow_csv.open_csv(stream, reading, parsing, as_text):
                    # Arrow takes the end of the file for a closing quote, and Python does not.
                    if len(batch) and batch.columns[-1][-1].as_py().endswith("\n"):
                        raise _NotForArrow
                    yield batch.columns
        except pa.ArrowInvalid:
            if uneven:
                raise _NotForArrow from None
            raise

    def _read_with_python(self, skip: int, width: int, done: int) -> Iterator[list[pa.Array]]:
        """Read on after ``done`` rows, and fill in the empty cells that some writers leave off."""
        with io.TextIOWrapper(open_bytes(self.path), self._encoding, newline="") as text:
            lines = (line.removeprefix("\ufeff") for line in islice(text, skip, None))
            rows = (cells for _, cells in self._dialect.rows(lines) if cells not in ([], [""]))
            rows = (self._to_width(cells, width) for cells in islice(rows, done, None))
            while block := list(islice(rows, _BLOCK_ROWS)):
                yield [pa.array(column, pa.string()) for column in zip(*block, strict=True)]

    def _to_width(self, cells: list[str], width: int) -> list[str]:
        if len(cells) == width:
            return [*cells[:2], _role_in(cells[2])] if self._dialect.networkx else cells
        is_prose = len(cells) == 1 or self._dialect.separator == WHITESPACE
        is_comment = re.match("[#%]" if is_prose else COMMENT, cells[0]) if cells else None
        if is_comment or not "".join(cells).strip():
            return [""] * width
        if len(cells) == 1 or "".join(cells[width:]).strip():
            text = self._dialect.separator.join(cells)[:200]
            raise InputError(
                f"{self.path} has {width} columns, but not in the row {text!r}. Mend that row, "
                "start it with # if it is a comment, or name the separator with --separator."
            )
        return (cells + [""] * width)[:width]

    def _unreadable(self, cause: str) -> InputError:
        return InputError(
            f"{self.path} cannot be read to its end as {self._encoding} text, with closed quotes "
            f"and rows under {_BLOCK_BYTES >> 20} MiB ({cause}). Mend it, or save it as UTF-8."
        )


def _role_in(dictionary: str) -> str:
    found = re.search(_NETWORKX_ROLE, dictionary)
    return found["role"] if found else ""
