"""A crawl folder, on any file system that pyarrow knows.

A crawl grows by parts. A part has one name and a file in each table's folder. Its file in
``pages/`` is written last and commits it, so a crash at any moment leaves whole parts only.
"""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import fs

from dataset.common.errors import InputError
from dataset.common.files import locate
from dataset.storage.links import LINKS
from dataset.storage.pages import PAGES

FORMAT_VERSION = 1
UNFINISHED = "inputs/unfinished"
_MANIFEST = "crawl.json"
_LOCK = ".lock"
_PART_FOLDERS = ("links", "pages", "steps", "archive", "inputs")


@dataclass(frozen=True)
class Manifest:
    """How a crawl was made."""

    command: str
    """``crawl`` or ``ingest``."""
    identity: dict[str, Any]
    """The input and options that a later run must share in order to add to this crawl."""
    seeds: list[str] = field(default_factory=list)
    archives: list[str] = field(default_factory=list)
    """The archives or saved pages that it was read from, as absolute paths or URIs."""
    created: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    format: int = FORMAT_VERSION


class Crawl:
    def __init__(self, location: str | Path) -> None:
        self.location = str(location)
        self.filesystem, self.root = locate(location)
        self.local = isinstance(self.filesystem, fs.LocalFileSystem)
        self.address = self.root if self.local else self.location
        """The same folder, as a process in another working directory would name it."""

    def manifest(self) -> Manifest:
        """Read the manifest, which also checks that this is a crawl."""
        try:
            fields = json.loads(self.get(_MANIFEST))
            if fields["format"] > FORMAT_VERSION:
                raise InputError(f"{self.location} is from a newer linkroles. Upgrade to read it.")
            return Manifest(**fields)
        except (ValueError, KeyError, TypeError):
            raise InputError(
                f"{self.location} is not a crawl: it has no readable {_MANIFEST}. Make one with "
                "`scrapy crawl walker -a seed=URL` or `python -m dataset ingest`."
            ) from None

    def version(self) -> str:
        """Changes when the crawl is replaced or extended."""
        return f"{self.manifest().created}, {len(self.parts())} parts"

    def parts(self) -> list[str]:
        """The names of the committed parts, in order."""
        return [name.removesuffix(".parquet") for name in self.names("pages") if _is_part(name)]

    def files(self, table: str) -> list[str]:
        """The committed files of ``links``, ``pages``, ``steps`` or ``archive``, in order."""
        committed = set(self.parts())
        return [
            f"{self.root}/{table}/{name}"
            for name in self.names(table)
            if name.partition(".")[0] in committed
        ]

    def scan(self, table: str, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """Yield a table one part at a time."""
        for part in self.parts():
            yield self.read_part(table, part, columns)

    def read(self, table: str, columns: Sequence[str] | None = None) -> pa.Table:
        """Read the whole of ``links`` or ``pages``."""
        empty = {"links": LINKS, "pages": PAGES}[table].empty_table()
        return pa.concat_tables(
            [empty.select(columns or empty.column_names), *self.scan(table, columns)]
        )

    def read_part(self, table: str, part: str, columns: Sequence[str] | None = None) -> pa.Table:
        path = f"{self.root}/{table}/{part}.parquet"
        try:
            with self.filesystem.open_input_file(path) as file:
                stored = pq.ParquetFile(file).read(columns, use_threads=False)
                if schema := {"links": LINKS, "pages": PAGES}.get(table):
                    stored = pa.concat_tables(
                        [schema.empty_table(), stored], promote_options="default"
                    )
                return stored.select(columns or stored.column_names)
        except pa.ArrowInvalid as error:
            raise InputError(f"{path} is damaged ({error}). Restore it, or crawl anew.") from None

    @contextmanager
    def writing(self, manifest: Manifest, *, force: bool = False) -> Iterator[None]:
        """Lock the folder, then start this crawl in it or clear up after an interrupted run."""
        if self.filesystem.get_file_info(self.root).is_file:
            raise InputError(f"{self.location} is a file. A crawl needs a folder.")
        names = set(self.names("")) - {_LOCK, f".{_MANIFEST}"}
        if names and _MANIFEST not in names:
            raise InputError(
                f"{self.location} holds files and is not a crawl. Choose another folder."
            )
        self.filesystem.create_dir(self.root)
        with self._locked():
            if not force and self._holds_a_page():
                held = self.manifest()
                identity = json.loads(json.dumps(manifest.identity))
                if (held.command, held.identity) != (manifest.command, identity):
                    keys = [key for key in identity if held.identity.get(key) != identity[key]]
                    raise InputError(
                        f"{self.location} holds a crawl that differs in: {', '.join(keys)}. Give "
                        "the same as before to add to it, choose another folder, or replace it "
                        "with --force (for scrapy, -a force=1)."
                    )
                self._sweep()
            else:
                for folder in set(_PART_FOLDERS) & names:
                    self.filesystem.delete_dir(f"{self.root}/{folder}")
                self.put(_MANIFEST, json.dumps(asdict(manifest), indent=2).encode())
            yield

    def commit(self, part: str, tables: Mapping[str, pa.Table], warc: bytes = b"") -> None:
        """Add a part. ``part`` has no dot; ``tables`` holds ``pages``, ``links`` and any more."""
        if warc:
            self.put(f"archive/{part}.warc.gz", warc)
        for name in sorted(tables, key=lambda name: name == "pages"):
            sink = pa.BufferOutputStream()
            pq.write_table(tables[name], sink, compression="zstd", write_statistics=False)
            self.put(f"{name}/{part}.parquet", sink.getvalue())

    def get(self, name: str) -> bytes:
        """Read one file, or nothing if it is absent."""
        path = f"{self.root}/{name}"
        if not self.filesystem.get_file_info(path).is_file:
            return b""
        with self.filesystem.open_input_stream(path, compression=None) as stream:
            return bytes(stream.read())

    def put(self, name: str, content: bytes) -> None:
        """Write one file, whole or not at all."""
        path = f"{self.root}/{name}"
        if not self.local:  # object stores show a file only once it is complete
            with self.filesystem.open_output_stream(path, compression=None) as stream:
                stream.write(content)
            return
        final = Path(path)
        final.parent.mkdir(exist_ok=True)
        draft = final.with_name(f".{final.name.partition('.parquet')[0]}")
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(final)

    def names(self, folder: str) -> list[str]:
        selector = fs.FileSelector(f"{self.root}/{folder}".rstrip("/"), allow_not_found=True)
        return sorted(info.base_name for info in self.filesystem.get_file_info(selector))

    def _holds_a_page(self) -> bool:
        return any(len(pages.drop_null()) for pages in self.scan("pages", ["links"]))

    def _sweep(self) -> None:
        """Remove what a crash left of parts that it never committed."""
        for folder in ("links", "pages", "steps", "archive"):
            paths = {f"{self.root}/{folder}/{name}" for name in self.names(folder)}
            for path in paths - set(self.files(folder)):
                self.filesystem.delete_file(path)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        if not self.local:  # object stores have no locks
            yield
            return
        from filelock import FileLock, Timeout

        lock = FileLock(f"{self.root}/{_LOCK}", blocking=False, thread_local=False)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(
                f"Another crawl is writing to {self.location}. Wait, or choose another folder."
            ) from None
        try:
            yield
        finally:
            lock.release()


def _is_part(name: str) -> bool:
    return name.endswith(".parquet") and not name.startswith(".")
