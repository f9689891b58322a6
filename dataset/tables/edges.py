"""The one reader of edge lists: Parquet, CSV, TSV, workbooks, triples, SNAP and SEO exports."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields
from functools import cached_property, partial, reduce
from pathlib import Path
from typing import Any, Self, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import fs

from dataset.common.errors import InputError
from dataset.common.files import absolute, locate
from dataset.tables import columns, screaming_frog, values
from dataset.tables.columns import Columns
from dataset.tables.reading import InputTable, memory_table, open_parquet, open_tables
from dataset.tables.redirects import Redirects

EDGES = pa.schema(
    [
        ("source", pa.string()),
        ("target", pa.string()),
        ("role", pa.string()),
        ("text", pa.string()),
        ("count", pa.int32()),
        ("nofollow", pa.bool_()),
        ("confidence", pa.float32()),
        ("followed_as", pa.string()),
        ("status", pa.int16()),
        ("redirects_to", pa.string()),
    ]
)
"""Every column that an edge list can give."""
GRAPH = pa.schema(column for column in EDGES if column.name != "redirects_to")
"""The columns of the graphs that we build, in which redirects are merged away."""
ENDS = ("source", "target")
CARRIED = ("nofollow", "followed_as", "status", "redirects_to")
"""What a ranking needs besides roles, and predictions therefore keep."""

EdgeSource: TypeAlias = str | Path | pa.Table | Mapping[str, Any] | Iterable[Sequence[object]]
Batch = dict[str, pa.Array]

_CONVERSIONS: dict[str, Callable[[pa.Array], pa.Array]] = {
    "source": values.names,
    "target": values.names,
    "redirects_to": values.names,
    "role": values.roles,
    "followed_as": values.roles,
    **dict.fromkeys(("text", "alt", "type", "fold"), lambda column: column.cast(pa.string())),
    "count": partial(values.numbers, kind=pa.int32()),
    "confidence": partial(values.numbers, kind=pa.float32()),
    "status": values.statuses,
    "nofollow": values.nofollow,
    "follow": lambda column: values.says(column, False, "nofollow"),
    "rel": values.unendorsed,
    "ugc": lambda column: values.says(column, True),
    "sponsored": lambda column: values.says(column, True),
}
_NOFOLLOW = ("nofollow", "follow", "rel", "ugc", "sponsored")
"""The columns that tell, once converted, that a link passes no rank."""


@dataclass(frozen=True)
class EdgeFile:
    """A file of edges. ``columns`` and ``separator`` settle a layout that is ambiguous."""

    path: str | Path
    columns: str | None = None
    separator: str | None = None
    table: pa.Table | None = field(default=None, repr=False, compare=False)
    """Edges in memory, which are read in place of a file."""

    @classmethod
    def of(cls, edges: EdgeSource) -> Self:
        """The edges in a file, a table, a data frame, a mapping of columns, or rows."""
        if isinstance(edges, str | os.PathLike):
            return cls(Path(edges) if isinstance(edges, os.PathLike) else edges)
        try:
            if not (isinstance(edges, Mapping) or hasattr(edges, "__arrow_c_stream__")):
                cells = list(zip(*edges, strict=True)) or [(), ()]
                edges = dict(zip(EDGES.names[: min(len(cells), 4)], cells, strict=True))
            return cls("The table", table=pa.table(edges))
        except (ValueError, TypeError, NotImplementedError) as error:
            raise InputError(
                "Edges must be a path, a table, or rows that all have a source and a target, and "
                f"perhaps a role and a text ({error})."
            ) from None

    def provenance(self) -> dict[str, Any]:
        """How the file was made if it is one of our graphs, and otherwise nothing."""
        with suppress(InputError, KeyError, TypeError, ValueError):
            with open_parquet(str(self.path)) as file:
                metadata = file.schema_arrow.metadata
            return dict(json.loads(metadata[b"linkroles"]))
        return {}

    def identity(self) -> list[str]:
        """Names this input from any working directory, and the crawl if it is one of our graphs."""
        path, made = locate(self.path)[1], self.provenance()
        return [path, json.dumps(made["crawl"], sort_keys=True)] if "crawl" in made else [path]

    def settings(self) -> dict[str, object]:
        """What decides the edges, for the record of an output that is made from them."""
        return {"edges": self.identity(), "columns": self.columns, "separator": self.separator}

    def check_output(self, out: Path) -> None:
        """Refuse an output that the next reader of a folder of parts would take for one of them."""
        if out.suffix == ".parquet" and absolute(out.parent) == absolute(self.path):
            raise InputError(f"{out} would become a part of the input. Choose another --out.")

    def scan(self, wanted: tuple[str, ...] = (*ENDS, "role")) -> Iterator[pa.RecordBatch]:
        """Yield the rows in order, with those of the wanted columns that the file has.

        A wanted ``role`` is always there, null where it is unknown.
        """
        rows = 0
        for batch in self._hyperlinks(wanted) if self._is_export else self._batches(wanted):
            size = len(batch["source"])
            for end in ENDS:
                if batch[end].null_count:
                    number = rows + pc.index(batch[end].is_null(), True).as_py() + 1
                    raise InputError(f"{self.path}: edge {number:,} has no {end}.")
            batch.setdefault("role", pa.nulls(size, pa.string()))
            rows += size
            if size:
                yield pa.record_batch({name: batch[name] for name in wanted if name in batch})
        if not rows:
            raise InputError(f"{self.path} holds no edges.")

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the open tables, so that the file can be sent to another process."""
        return {one.name: getattr(self, one.name) for one in fields(self)}

    @cached_property
    def _tables(self) -> list[tuple[InputTable, Columns]]:
        if self.table is None:
            paths = _files(str(self.path))
            tables = [t for path in paths for t in open_tables(path, _names_ends, self.separator)]
        else:
            tables = [memory_table(str(self.path), self.table)]
        return [(t, _find_columns(t, self.columns)) for t in tables if t.sample or t.header]

    @property
    def _is_export(self) -> bool:
        return any("type" in found for _, found in self._tables)

    def _batches(self, wanted: tuple[str, ...]) -> Iterator[Batch]:
        """Yield every row. A column that only some parts of a folder have is null in the others."""
        wanted = (*ENDS, *wanted, *(_NOFOLLOW if "nofollow" in wanted else ()))
        names = [n for n in dict.fromkeys(wanted) if any(n in found for _, found in self._tables)]
        for table, found in self._tables:
            present = [name for name in names if name in found]
            for arrays in table.batches([found[name] for name in present]):
                written = dict.fromkeys(names, pa.nulls(len(arrays[0]), pa.string()))
                written |= zip(present, arrays, strict=True)
                batch = {name: _convert(table, name, cells) for name, cells in written.items()}
                if flags := [batch[name] for name in _NOFOLLOW if name in batch]:
                    batch["nofollow"] = reduce(pc.or_kleene, flags)
                yield batch

    def _hyperlinks(self, wanted: tuple[str, ...]) -> Iterator[Batch]:
        """Yield an export's hyperlinks, each with where its target redirects to."""
        types: Counter[str] = Counter()
        hyperlinks = 0
        for batch in self._batches((*wanted, "type", *(["alt"] if "text" in wanted else []))):
            keep = screaming_frog.is_hyperlink(batch["type"])
            if not (hyperlinks := hyperlinks + keep.true_count):
                types.update(batch["type"].drop_null().to_pylist())
            batch = {name: column.filter(keep) for name, column in batch.items()}
            if "alt" in batch and "text" in batch:  # a linked picture has only its alt text
                batch["text"] = pc.if_else(pc.equal(batch["text"], ""), batch["alt"], batch["text"])
            if "status" in wanted or "redirects_to" in wanted:
                batch |= self._redirects.follow(batch["target"], batch.get("status"))
            yield batch
        if not hyperlinks:
            raise InputError(
                f"{self.path} is an export of Screaming Frog, and none of its types "
                f"({', '.join(name for name, _ in types.most_common(6))}) is a hyperlink in a "
                "language that we know. Export All Inlinks with the interface in English."
            )

    @cached_property
    def _redirects(self) -> Redirects:
        rows = []
        for batch in self._batches(("type", "status")):
            status = batch.get("status", pa.nulls(len(batch["type"]), pa.int16()))
            hops = pa.table([batch["source"], batch["target"], status], [*ENDS, "status"])
            rows += hops.filter(screaming_frog.redirects(batch["type"])).to_pylist()
        return Redirects((row["source"], row["target"], row["status"]) for row in rows)


def read_edges(
    path: str | Path, columns: str | None = None, separator: str | None = None
) -> pa.Table:
    """Read any edge list as ``source``, ``target``, ``role`` and the other graph columns it has."""
    return pa.Table.from_batches(EdgeFile(path, columns, separator).scan(tuple(EDGES.names)))


def _files(path: str) -> list[str]:
    """The file itself, or the Parquet parts of a folder."""
    filesystem, root = locate(path)
    if filesystem.get_file_info(root).type != fs.FileType.Directory:
        return [path]
    names = sorted(part.base_name for part in filesystem.get_file_info(fs.FileSelector(root)))
    if "full.parquet" in names:
        raise InputError(f"{path} holds several graphs. Name one, such as full.parquet.")
    if "crawl.json" in names:
        raise InputError(f"{path} is a crawl. Make its graphs with `linkroles build`.")
    parts = [name for name in names if name.endswith(".parquet") and name[0] not in "._"]
    folder, mark, query = path.partition("?") if "://" in path else (path, "", "")
    return [f"{folder.rstrip('/')}/{name}{mark}{query}" for name in parts]


def _names_ends(header: list[str]) -> bool:
    return {*ENDS} <= columns.named(header).keys()


def _find_columns(table: InputTable, option: str | None) -> Columns:
    stated = columns.stated(option, table.width, table.path) if option else None
    if found := screaming_frog.export_columns(table, stated) or stated:
        return found
    if table.header and _names_ends(table.header):
        found = columns.named(table.header)
        columns.refuse_twins(table.header, found, table.path)
        return found
    if table.header:
        raise InputError(
            f"{table.path} has the columns {', '.join(table.header)[:300]}, and none for a source "
            "or a target. Say what they hold with --columns, as in source,target,role."
        )
    if table.doubtful_header:
        raise InputError(
            f"The first row of {table.path}, {table.sample[0]}, may be a header or an edge. If it "
            "is an edge, give --columns; if it is a header, call the columns source and target."
        )
    return columns.guessed(table.sample, table.path)


def _convert(table: InputTable, name: str, cells: pa.Array) -> pa.Array:
    try:
        if pa.types.is_nested(cells.type):
            raise ValueError(f"it holds {cells.type}, where each row needs one value")
        return _CONVERSIONS[name](cells)
    except (ValueError, TypeError, NotImplementedError) as error:  # Arrow's derive from these
        raise InputError(f"{table.path}, column {name}: {error}.") from None
