"""The one reader of edge lists: Parquet, CSV, TSV, triples, SNAP and Screaming Frog."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyarrow import fs

from dataset.common.errors import InputError
from dataset.common.files import locate
from dataset.tables import columns
from dataset.tables.delimited import sniff

GRAPH = pa.schema(
    [
        ("source", pa.string()),
        ("target", pa.string()),
        ("role", pa.string()),
        ("text", pa.string()),
        ("count", pa.int32()),
        ("nofollow", pa.bool_()),
        ("confidence", pa.float32()),
    ]
)
ENDS = ("source", "target")
_BATCH_ROWS = 1 << 16
_HYPERLINKS = ("hyperlink", "href", "ahref")

Piece = dict[str, pa.Array]


@dataclass(frozen=True)
class EdgeFile:
    """A file of edges. ``columns`` and ``separator`` settle a layout that is ambiguous."""

    path: str | Path
    columns: str | None = None
    separator: str | None = None

    def identity(self) -> list[str]:
        """Names this input from any working directory, and the crawl if it is one of our graphs."""
        filesystem, path = locate(self.path)
        try:
            made = json.loads(pq.read_schema(path, filesystem=filesystem).metadata[b"linkroles"])
        except (OSError, pa.ArrowException, KeyError, TypeError):
            return [path]
        return [path, json.dumps(made["crawl"], sort_keys=True)]

    def scan(self, wanted: tuple[str, ...] = (*ENDS, "role")) -> Iterator[pa.RecordBatch]:
        """Yield the rows in order. A wanted ``role`` is always there, null where it is unknown."""
        rows = 0
        for piece in self._pieces(wanted):
            size = len(piece["source"])
            for end in ENDS:
                piece[end] = self._names(piece[end], end, rows)
            if "role" in wanted:
                piece["role"] = columns.clean_roles(piece.get("role", pa.nulls(size)))
            rows += size
            if size:
                yield pa.record_batch(
                    {name: self._typed(piece, name) for name in wanted if name in piece}
                )
        if not rows:
            raise InputError(f"{self.path} holds no edges.")

    def _pieces(self, wanted: tuple[str, ...]) -> Iterator[Piece]:
        filesystem, root = locate(self.path)
        info = filesystem.get_file_info(root)
        if info.type == fs.FileType.NotFound:
            raise InputError(f"{self.path} does not exist.")
        if info.is_file:
            with filesystem.open_input_file(root) as file:
                parquet = file.read(4) == b"PAR1"
            return self._parquet(filesystem, [root], wanted) if parquet else self._text(wanted)
        names = sorted(part.base_name for part in filesystem.get_file_info(fs.FileSelector(root)))
        if "full.parquet" in names:
            raise InputError(f"{self.path} holds several graphs. Name one, such as full.parquet.")
        if "crawl.json" in names:
            raise InputError(f"{self.path} is a crawl. Make its graphs: python -m dataset build.")
        parts = [name for name in names if name.endswith(".parquet") and name[0] not in "._"]
        return self._parquet(filesystem, [f"{root}/{name}" for name in parts], wanted)

    def _parquet(
        self, filesystem: fs.FileSystem, paths: list[str], wanted: tuple[str, ...]
    ) -> Iterator[Piece]:
        for path in paths:
            try:
                with filesystem.open_input_file(path) as file:
                    reader = pq.ParquetFile(file, pre_buffer=False)
                    header = reader.schema_arrow.names
                    found = self._columns(header, len(header))
                    chosen = {
                        name: header[found[name]] for name in (*wanted, "type") if name in found
                    }
                    for batch in reader.iter_batches(_BATCH_ROWS, columns=list(chosen.values())):
                        yield _hyperlinks(
                            {name: batch[own] for name, own in chosen.items()}, header
                        )
            except pa.ArrowInvalid as error:
                raise InputError(f"{path} is a damaged Parquet file: {error}") from None

    def _text(self, wanted: tuple[str, ...]) -> Iterator[Piece]:
        sheet = sniff(str(self.path), _names_both_ends, self.separator)
        if not sheet.sample:
            return
        if sheet.header or self.columns:
            found = self._columns(sheet.header or [], sheet.width)
        else:
            found = columns.guessed(sheet)
        if not sheet.header and columns.is_unknown_header(sheet, found["source"], found["target"]):
            if not self.columns:
                raise InputError(
                    f"{self.path} starts with a header that we do not know, {sheet.sample[0]}. "
                    "Say what the columns hold with --columns, as in source,target,role."
                )
            sheet = sniff(sheet.path, sheet.sample[0].__eq__, sheet.separator)
        names = [name for name in (*wanted, "type") if name in found]
        for arrays in sheet.batches([found[name] for name in names]):
            yield _hyperlinks(dict(zip(names, arrays, strict=True)), sheet.header or [])

    def _columns(self, header: list[str], width: int) -> dict[str, int]:
        if self.columns:
            return columns.stated(self.columns, width, str(self.path))
        if not _names_both_ends(header):
            raise InputError(
                f"{self.path} has the columns {', '.join(header)}, and none for a source or a "
                "target. Say what they hold with --columns, as in source,target,role."
            )
        found = columns.named(header)
        columns.refuse_twins(header, found, str(self.path))
        return found

    def _names(self, column: pa.Array, end: str, rows_before: int) -> pa.Array:
        column = column.cast(pa.string()).fill_null("")
        trimmed = pc.ascii_trim_whitespace(column)
        if (empty := pc.index(trimmed, "").as_py()) >= 0:
            raise InputError(f"{self.path}: edge {rows_before + empty + 1:,} has no {end}.")
        if not trimmed.equals(column):  # spaces round a URL are no part of it
            return pc.if_else(pc.match_substring_regex(trimmed, "^https?://"), trimmed, column)
        return column

    def _typed(self, piece: Piece, name: str) -> pa.Array:
        column, kind = piece[name], GRAPH.field(name).type
        if column.type == pa.string() != kind:
            column = pc.replace_substring(pc.utf8_trim_whitespace(column), ",", ".")
            column = pc.if_else(pc.equal(column, ""), None, column)
        try:
            return (column.cast(pa.float64()) if name == "count" else column).cast(kind)  # or 3.0
        except pa.ArrowException as error:
            raise InputError(f"{self.path}, column {name}: {error}.") from None


def read_edges(
    path: str | Path, columns: str | None = None, separator: str | None = None
) -> pa.Table:
    """Read any edge list as ``source``, ``target``, ``role`` and the other graph columns it has."""
    return pa.Table.from_batches(EdgeFile(path, columns, separator).scan(tuple(GRAPH.names)))


def _names_both_ends(header: list[str]) -> bool:
    return {*ENDS} <= columns.named(header).keys()


def _hyperlinks(piece: Piece, header: list[str]) -> Piece:
    """Screaming Frog lists pictures, scripts and redirects among a site's links."""
    kind = piece.pop("type", None)
    if kind is None or not {"destination", "anchor"} <= {name.strip().lower() for name in header}:
        return piece
    keep = pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(kind)), pa.array(_HYPERLINKS))
    return {name: column.filter(keep) for name, column in piece.items()}
