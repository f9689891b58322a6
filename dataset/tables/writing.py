"""Write a table in the format that its file name asks for."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyarrow import csv

from dataset.common.errors import InputError

Write = Callable[[pa.Table | pa.RecordBatch], None]

_FORMULA = r"^('*(?:\s*[=+\-@]|[\t\r]))"
_NUMBER = r"^[-+]?\d+(\.\d+)?$"
_SEPARATORS = {".csv": ",", ".tsv": "\t"}


def check_table_name(path: Path) -> None:
    """Refuse a name that gives no format, before any work is done."""
    if path.suffix.lower() != ".parquet" and _text_suffix(path) not in _SEPARATORS:
        raise InputError(f"{path} must end in .parquet, .csv or .tsv; text may also end in .gz.")


def _text_suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def table_writer(path: Path, schema: pa.Schema, *, bom: bool = False) -> Iterator[Write]:
    """Yield a function that appends rows. In text formats, no cell can run as a formula."""
    if path.suffix.lower() == ".parquet":
        with pq.ParquetWriter(
            path, schema, compression="zstd", write_statistics=False, write_page_checksum=True
        ) as writer:
            yield writer.write
        return
    plain_header = all(re.fullmatch(r"\w+", name) for name in schema.names)
    options = csv.WriteOptions(
        delimiter=_SEPARATORS[_text_suffix(path)],
        quoting_header="none" if plain_header else "all_valid",
    )
    with pa.output_stream(path, "gzip" if path.suffix.lower() == ".gz" else None) as stream:
        if bom:  # Excel needs one to read UTF-8
            stream.write("\ufeff".encode())
        with csv.CSVWriter(stream, schema, write_options=options) as writer:
            yield lambda rows: writer.write(
                pa.table(list(map(_guarded, rows.columns)), schema=schema)
            )


def _guarded(column: pa.Array) -> pa.Array:
    """Put an apostrophe before text that a spreadsheet would run."""
    if column.type not in (pa.string(), pa.large_string()):
        return column
    if not pc.any(pc.less(column, "A")).as_py():  # every sign of a formula sorts before letters
        return column
    risky = pc.match_substring_regex(column, _FORMULA)
    if not pc.any(risky).as_py():
        return column
    risky = pc.and_not(risky, pc.match_substring_regex(column, _NUMBER))
    return pc.if_else(risky, pc.utf8_replace_slice(column, 0, 0, "'"), column)


def unguarded(column: pa.Array) -> pa.Array:
    """Text as it was before ``_guarded``, or the report, put an apostrophe before it."""
    if not pc.starts_with(column, "'").true_count:
        return column
    return pc.replace_substring_regex(column, f"^'{_FORMULA[1:]}", r"\1")
