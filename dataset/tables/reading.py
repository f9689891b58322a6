"""A user's table, whatever its format: text, a workbook, or Parquet."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dataset.common.errors import InputError
from dataset.common.files import locate
from dataset.tables.delimited import DelimitedFile
from dataset.tables.dialect import COMMENT
from dataset.tables.headers import Row, Start, find_start, is_comment, usual_width
from dataset.tables.text import first_bytes
from dataset.tables.workbook import SIGNATURES, Worksheet, read_worksheets
from dataset.tables.writing import unguarded

_PARQUET_SIGNATURE = b"PAR1"
_BATCH_ROWS = 1 << 16
_TYPED_SAMPLE_ROWS = 200


@dataclass(frozen=True)
class InputTable:
    """A table's header, if it has one, its first rows as text, and a way to read it all."""

    path: str
    header: Row | None
    sample: list[Row]
    """Each row has ``width`` cells."""
    width: int
    batches: Callable[[Sequence[int]], Iterator[list[pa.Array]]]
    """Yields the columns with the given indices, a batch of rows at a time."""
    doubtful_header: bool = False
    """Whether the first row of data could as well be a header."""


def open_tables(
    path: str, names_columns: Callable[[Row], bool], separator: str | None = None
) -> list[InputTable]:
    """Open a file's table, or a workbook's tables. ``names_columns`` knows the usual headers."""
    signature = first_bytes(path, 4)
    if signature == _PARQUET_SIGNATURE:
        return [_parquet_table(path)]
    files: Sequence[DelimitedFile | Worksheet]
    if signature in SIGNATURES:
        files = read_worksheets(path)
    else:
        files = [DelimitedFile(path, separator, names_columns)]
    tables = [
        _text_table(path, file, start)
        for file in files
        if (start := find_start(file.sample, names_columns))
    ]
    return _chosen_sheets(path, tables, names_columns) if len(tables) > 1 else tables


def _chosen_sheets(
    path: str, tables: list[InputTable], names_columns: Callable[[Row], bool]
) -> list[InputTable]:
    """The sheets that hold the table. One that is too long for a sheet goes on in the next."""
    headed = [table for table in tables if table.header]
    chosen = [table for table in headed if names_columns(table.header or [])] or headed
    if not chosen or any(table.header != chosen[0].header for table in chosen):
        raise InputError(f"{path} has several sheets that could be meant. Save one on its own.")
    return chosen


def _text_table(path: str, file: DelimitedFile | Worksheet, start: Start) -> InputTable:
    rows = file.sample[start.row + start.header_is_row :]
    width = len(start.header) if start.header else usual_width(rows)
    sample = [(row + [""] * width)[:width] for row in rows if not is_comment(row)]
    # Spaces typed after every separator are layout. Any other space is part of a name.
    padded = all(row[1].startswith(" ") for row in sample if row[1:] and row[1])
    padded |= any(cell != cell.strip() for cell in start.header or ())

    def batches(wanted: Sequence[int]) -> Iterator[list[pa.Array]]:
        for index, columns in enumerate(file.columns(start.row, width)):
            if start.header_is_row and index == 0:
                columns = [column[1:] for column in columns]
            unwanted = _rows_without_data(columns, start)
            kept = [unguarded(columns[at]) for at in wanted]
            if unwanted.true_count:
                kept = [column.filter(pc.invert(unwanted)) for column in kept]
            yield [pc.utf8_trim(column, " ") for column in kept] if padded else kept

    return InputTable(path, start.header, sample, width, batches, start.doubtful)


def _rows_without_data(columns: list[pa.Array], start: Start) -> pa.BooleanArray:
    """Empty rows; comments in a file without header; the header again, where files were joined."""
    unwanted = _rows_equal_to(columns, [""] * len(columns))
    if start.header_is_row and start.header:
        return pc.or_(unwanted, _rows_equal_to(columns, start.header))
    return pc.or_(unwanted, pc.match_substring_regex(columns[0], COMMENT))


def _rows_equal_to(columns: list[pa.Array], cells: Row) -> pa.BooleanArray:
    equal = pa.repeat(True, len(columns[0]))
    for column, cell in zip(columns, cells, strict=True):
        if not equal.true_count:
            break
        equal = pc.and_(equal, pc.equal(pc.utf8_trim(column, " \t\xa0\ufeff"), cell.strip()))
    return equal


def memory_table(name: str, table: pa.Table) -> InputTable:
    """A table that the user holds in memory. ``name`` stands for it in messages."""

    def batches(wanted: Sequence[int]) -> Iterator[list[pa.Array]]:
        return (batch.columns for batch in table.select(wanted).to_batches(_BATCH_ROWS))

    sample = _as_text(table.slice(0, _TYPED_SAMPLE_ROWS).columns)
    return InputTable(name, table.column_names, sample, table.num_columns, batches)


def _parquet_table(path: str) -> InputTable:
    with open_parquet(path) as file:
        header = file.schema_arrow.names
        first = next(file.iter_batches(_TYPED_SAMPLE_ROWS, use_threads=False), None)
        sample = _as_text(first.columns) if first else []
    return InputTable(path, header, sample, len(header), partial(_parquet_batches, path))


def _as_text(columns: list[pa.Array]) -> list[Row]:
    return [list(row) for row in zip(*map(_cells, columns), strict=True)]


def _cells(column: pa.Array) -> list[str]:
    try:
        return list(column.cast(pa.string()).fill_null("").to_pylist())
    except pa.ArrowException:  # lists and the like, which no edge has
        return [""] * len(column)


def _parquet_batches(path: str, wanted: Sequence[int]) -> Iterator[list[pa.Array]]:
    with open_parquet(path) as file:
        header = file.schema_arrow.names
        names = [header[index] for index in wanted]
        if twice := [name for name in names if header.count(name) > 1]:
            raise InputError(f"{path} has two columns named {twice[0]!r}. Rename one.")
        for batch in file.iter_batches(_BATCH_ROWS, columns=list(dict.fromkeys(names))):
            yield [batch[name] for name in names]


@contextmanager
def open_parquet(path: str) -> Iterator[pq.ParquetFile]:
    """Open a Parquet file, and turn damage that is met while reading it into an ``InputError``."""
    filesystem, name = locate(path)
    try:
        with filesystem.open_input_file(name) as file:
            yield pq.ParquetFile(file, pre_buffer=False, page_checksum_verification=True)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        if isinstance(error, MemoryError):
            raise
        raise InputError(f"{path} cannot be read as Parquet: {error}") from None
