"""A crawl folder, on any file system that pyarrow knows.

A crawl grows by parts. A part has one name and a file in each table's folder. Its file in
``pages/`` is written last and commits it, so a crash at any moment leaves whole parts only.
``dataset.storage.writing`` starts, resumes, replaces and rewrites crawls.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import fs

from dataset.common.errors import CrawlChanged, InputError
from dataset.common.files import absolute, atomic, locate
from dataset.storage.links import LINKS
from dataset.storage.manifest import FORMAT_VERSION, MANIFEST, PROGRESS, Manifest
from dataset.storage.pages import PAGES

SCHEMAS = {"links": LINKS, "pages": PAGES}
# Without Arrow's own schema, a dictionary-encoded column reads back as plain text.
_PARQUET = {
    "compression": "zstd",
    "write_statistics": False,
    "store_schema": False,
    "write_page_checksum": True,
}


class Crawl:
    """One consistent view of a crawl: it keeps to the parts that it first saw, until ``refresh``.

    If another command replaces those parts meanwhile, reading them raises ``CrawlChanged``.
    """

    def __init__(self, location: str | Path) -> None:
        self.location = str(location)
        self.address = absolute(location)
        self.filesystem, self.root = locate(location)
        self.local = isinstance(self.filesystem, fs.LocalFileSystem)
        self.refresh()

    def __reduce__(self) -> tuple[object, object]:
        return Crawl, (self.address,)

    def refresh(self) -> None:
        """See what other processes have written since."""
        self._manifest: Manifest | None = None
        self._parts: list[str] | None = None

    def exists(self) -> bool:
        """Whether the folder has a manifest, or another file of that name."""
        return bool(self.filesystem.get_file_info(f"{self.root}/{MANIFEST}").is_file)

    def manifest(self) -> Manifest:
        """Read the manifest, which also checks that this is a crawl."""
        self._manifest = self._manifest or self._read_manifest()
        return self._manifest

    def version(self) -> str:
        """Changes when the crawl is replaced, extended or relabelled."""
        manifest = self.manifest()
        keys = [f"{manifest.id} {manifest.table_keys.get('links', '')}"] * (manifest.format > 1)
        return ", ".join([manifest.created, f"{len(self.parts())} parts", *keys])

    def parts(self) -> list[str]:
        """The names of the committed parts, in order."""
        if self._parts is None:
            parts = self.own_parts("pages")
            self._check_current()
            self._parts = parts
        return list(self._parts)

    def own_parts(self, table: str) -> list[str]:
        """The parts, committed or not, that have a file in a table's folder."""
        manifest = self.manifest()
        return sorted(filter(None, (manifest.part_of(table, name) for name in self.names(table))))

    def path(self, table: str, part: str) -> str:
        """Where a part's file of a table is, on ``filesystem``."""
        return f"{self.root}/{table}/{self.manifest().file_name(table, part)}"

    def files(self, table: str) -> list[str]:
        """The committed files of a table, such as ``links`` or ``archive``, in order."""
        committed, parts = set(self.parts()), self.own_parts(table)
        self._check_current()
        return [self.path(table, part) for part in parts if part in committed]

    def scan(self, table: str, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """Yield a table one part at a time."""
        for part in self.parts():
            yield self.read_part(table, part, columns)

    def read(self, table: str, columns: Sequence[str] | None = None) -> pa.Table:
        """Read the whole of ``links`` or ``pages``."""
        empty = SCHEMAS[table].empty_table()
        return pa.concat_tables(
            [empty.select(columns or empty.column_names), *self.scan(table, columns)]
        )

    def read_part(self, table: str, part: str, columns: Sequence[str] | None = None) -> pa.Table:
        """Read one part of a table. A column that its format lacked is null."""
        path = self.path(table, part)
        try:
            with self.filesystem.open_input_file(path) as file:
                parquet = pq.ParquetFile(file, page_checksum_verification=True)
                rows = parquet.read(columns, use_threads=False)
            if schema := SCHEMAS.get(table):
                if schema.names[0] not in parquet.schema_arrow.names:
                    raise ValueError(f"it has no column {schema.names[0]}")
                rows = _with_columns(rows, [schema.field(name) for name in columns or schema.names])
        except (ValueError, TypeError, NotImplementedError, OSError) as error:  # and Arrow's
            self._check_current()
            raise InputError(
                f"{path} is damaged ({error}). Restore it, or make the crawl again with --force."
            ) from None
        return rows

    def commit(self, part: str, tables: Mapping[str, pa.Table], warc: bytes = b"") -> None:
        """Add a part. ``part`` has no dot; ``tables`` holds ``pages``, ``links`` and any more."""
        if warc:
            self.write_file(self.path("archive", part), warc)
        for table in sorted(tables, key=lambda table: table == "pages"):
            sink = pa.BufferOutputStream()
            pq.write_table(tables[table], sink, **_PARQUET)
            self.write_file(self.path(table, part), sink.getvalue())
        self._parts = None

    def progress(self, source: str) -> bytes:
        """What ``save_progress`` stored for a source, or nothing."""
        return self.read_file(self.path(PROGRESS, source))

    def save_progress(self, source: str, content: bytes) -> None:
        """Note, as JSON, that a source has been read."""
        self.write_file(self.path(PROGRESS, source), content)

    def save_facts(self, **facts: Any) -> None:
        """Add to the manifest's ``facts``."""
        self.save_manifest(replace(self.manifest(), facts=self.manifest().facts | facts))

    def save_manifest(self, manifest: Manifest) -> None:
        """Replace the manifest. Only the process that holds the crawl's lock may."""
        self.write_file(f"{self.root}/{MANIFEST}", manifest.dump())
        self.refresh()

    def subfolder(self, name: str) -> "Crawl":
        """A crawl in a folder inside this one, with the same options of its file system."""
        folder, mark, options = (
            (self.address, "", "") if self.local else self.address.partition("?")
        )
        return Crawl(f"{folder.removesuffix('/')}/{name}{mark}{options}")

    def names(self, folder: str = "") -> list[str]:
        """All that a folder of the crawl holds, ours or not."""
        path = f"{self.root}/{folder}".removesuffix("/")
        if self.filesystem.get_file_info(path).type != fs.FileType.Directory:
            return []
        listing = self.filesystem.get_file_info(fs.FileSelector(path, allow_not_found=True))
        return sorted(info.base_name for info in listing)

    def read_file(self, path: str) -> bytes:
        """Read one file, or nothing if it is absent."""
        if not self.filesystem.get_file_info(path).is_file:
            return b""
        with self.filesystem.open_input_stream(path, compression=None) as stream:
            return bytes(stream.read())

    def write_file(self, path: str, content: bytes) -> None:
        """Write one file, whole or not at all."""
        if self.local:
            with atomic(Path(path)) as draft:
                draft.write_bytes(content)
        else:  # object stores show a file only once it is complete
            with self.filesystem.open_output_stream(path, compression=None) as stream:
                stream.write(content)

    def _read_manifest(self) -> Manifest:
        try:
            manifest = Manifest.parse(self.read_file(f"{self.root}/{MANIFEST}"))
        except (ValueError, TypeError, RecursionError):
            raise InputError(
                f"{self.location} is not a crawl: it has no {MANIFEST} that linkroles wrote. "
                "`linkroles crawl` and `linkroles ingest` make one in a new folder."
            ) from None
        if manifest.format > FORMAT_VERSION:
            raise InputError(f"{self.location} is from a newer linkroles. Upgrade to read it.")
        if manifest.format == 1 and "unfinished" in self.names(PROGRESS):
            return replace(manifest, finished=False)
        return manifest

    def _check_current(self) -> None:
        """Old files are removed only after the manifest that names their successors is there."""
        ours, now = self.manifest(), self._read_manifest()
        if (ours.key, ours.table_keys) != (now.key, now.table_keys):
            raise CrawlChanged(f"{self.location} changed while it was read. Try again.")


def _with_columns(rows: pa.Table, fields: list[pa.Field]) -> pa.Table:
    present = set(rows.column_names)
    columns = [rows[f.name] if f.name in present else pa.nulls(len(rows), f.type) for f in fields]
    return pa.table(columns, schema=pa.schema(fields))
