"""The markup behind a crawl: the pages that it kept, or the inputs that it was read from."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby
from typing import Any
from zlib import crc32

import pyarrow as pa
import pyarrow.compute as pc

from dataset.pages.capture import Capture, is_page
from dataset.sources.inputs import Inputs, find_inputs
from dataset.sources.store import CaptureStore, best_pages
from dataset.sources.warc.archive import Archive
from dataset.storage.crawl import Crawl
from dataset.storage.locations import LOCATIONS, Place


def kept_pages(location: str, urls: Collection[str]) -> Iterator[Capture]:
    """Yield those of the pages at ``urls`` that a crawl, an archive or a folder of them has."""
    if Crawl(location).exists():
        return KeptPages(location, only=urls).get_all(urls)
    return best_pages(find_inputs([location]).captures(_ignore), urls)


class KeptPages:
    """The markup of a crawl's pages. Open it once, then ask for any page.

    Raises ``InputError`` if the crawl was read from inputs that are no longer there.
    """

    def __init__(self, location: str, only: Collection[str] | None = None) -> None:
        """With ``only``, just those pages can be asked for, and opening costs less."""
        self._crawl = Crawl(location)
        self._kept = self._parts_with("archive")
        self._inputs = None if self._kept else _inputs_of(self._crawl)
        sources = self._inputs.sources if self._inputs else []
        self._sources = {source.location: source for source in sources}
        tables = list(_only(self._index_parts(), only))
        self._index = pa.concat_tables(tables).combine_chunks() if tables else None
        self._store: CaptureStore | None = None
        if only is None and self._inputs and self._index is None:
            # A walk of an archive, or a crawl of format 1, has no locations.
            self._store = CaptureStore(self._inputs, _ignore)
        elif only is None:
            for source in sources:
                source.prepare()

    def get(self, url: str) -> Capture | None:
        """The capture that the crawl's rows for ``url`` came from, if it is still there."""
        if self._store:
            capture = self._store.get(url)
            return capture if capture and is_page(capture) else None
        return next(self.get_all([url]), None)

    def get_all(self, urls: Collection[str]) -> Iterator[Capture]:
        """Yield those of the pages that are there, in any order."""
        if self._index is None:
            unplaced = list(urls)
        else:
            wanted = pc.is_in(self._index["url"], pa.array(list(urls), pa.string()))
            rows = self._index.filter(wanted).to_pylist()
            yield from self._from_kept(rows) if self._kept else self._from_inputs(rows)
            unplaced = [row["url"] for row in rows if row["input"] is None]
        if self._inputs and unplaced:
            yield from best_pages(self._inputs.captures(_ignore), unplaced)

    def _parts_with(self, table: str) -> list[str]:
        return sorted({*self._crawl.own_parts(table)} & {*self._crawl.parts()})

    def _index_parts(self) -> Iterator[pa.Table]:
        """For each part, its pages' URLs and their inputs: for a kept page, that is its part."""
        for part in self._kept:
            urls = self._crawl.read_part("pages", part, ["url", "links"]).drop_null()["url"]
            yield pa.table({"url": urls, "input": pa.repeat(part, len(urls))})
        for part in self._parts_with(LOCATIONS) if self._inputs else ():
            yield self._crawl.read_part(LOCATIONS, part)

    def _from_kept(self, rows: list[dict[str, Any]]) -> Iterator[Capture]:
        for part, own in groupby(rows, lambda row: row["input"]):
            name = self._crawl.manifest().file_name("archive", part)
            responses = Archive(self._crawl.subfolder(f"archive/{name}").address, []).responses
            captures = (response.capture for response in responses(_ignore))
            yield from best_pages(captures, [row["url"] for row in own])

    def _from_inputs(self, rows: list[dict[str, Any]]) -> Iterator[Capture]:
        """Several pages have one place if revisits refer to it."""
        pages = defaultdict(list)
        for row in rows:
            if row["input"] in self._sources:
                pages[Place._make(row[name] for name in Place._fields)].append(row)
        for location, places in groupby(sorted(pages), lambda place: place.input):
            for capture, place, _ in self._sources[location].fetch(list(places)):
                for row in pages[place] if place and not capture.skipped else ():
                    if crc32(capture.body) == row["checksum"]:  # or else the input has changed
                        yield capture._replace(
                            url=row["url"], status=200, content_type=row["content_type"]
                        )


def _inputs_of(crawl: Crawl) -> Inputs | None:
    """The inputs that hold a crawl's markup, found as when it was made."""
    manifest = crawl.manifest()
    if not manifest.archives or manifest.facts.get("without_markup"):
        return None
    return find_inputs(
        manifest.archives, manifest.identity.get("base"), manifest.facts.get("prefix")
    )


def _only(tables: Iterable[pa.Table], urls: Collection[str] | None) -> Iterator[pa.Table]:
    """Keep to the rows of some URLs, and stop when all have been seen."""
    if urls is None:
        yield from tables
        return
    wanted, missing = pa.array(list(urls), pa.string()), len(set(urls))
    for table in tables:
        yield (rows := table.filter(pc.is_in(table["url"], wanted)))
        if (missing := missing - len(rows)) <= 0:
            return


def _ignore(warning: str) -> None:
    """The ingest has already given the warnings of its input."""
