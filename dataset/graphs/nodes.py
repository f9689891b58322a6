"""The pages of a graph: those that were fetched, and then those that are only linked to."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dataset.common.errors import InputError
from dataset.graphs.aliases import PAGE_COLUMNS, Aliases
from dataset.graphs.indexed import Numbers
from dataset.graphs.numbering import Numbering
from dataset.graphs.sites import sites
from dataset.graphs.status import is_broken, may_be_page
from dataset.storage.crawl import Crawl
from dataset.tables.writing import Write

NODES = pa.schema(
    [
        ("url", pa.string()),
        ("site", pa.string()),
        ("fetched", pa.bool_()),
        ("status", pa.int16()),
        ("broken", pa.bool_()),
    ]
)
COPY = -1
"""The number of a fetched URL whose page is in the graph under another URL."""


class Part(NamedTuple):
    """A part of a crawl, with the URLs that it fetched and their pages' numbers."""

    crawl: Crawl
    name: str
    urls: pa.Array
    numbers: Numbers


class Nodes:
    """Numbers the pages of some crawls as they are met, and writes a row for each."""

    def __init__(self, crawls: Sequence[Crawl], write: Write) -> None:
        self._write, self._numbering = write, Numbering()
        self._parts = [(crawl, name) for crawl in crawls for name in crawl.parts()]
        tables = [crawl.read_part("pages", name, PAGE_COLUMNS) for crawl, name in self._parts]
        self._part_sizes = [len(table) - table["links"].null_count for table in tables]
        if not any(self._part_sizes):
            raise InputError(f"{crawls[0].location} holds no page. Crawl or ingest some first.")
        pages = pa.concat_tables(tables)
        self.aliases = Aliases(crawls, pages)
        fetched = pages.filter(pages["links"].is_valid())
        self.links = pc.sum(fetched["links"]).as_py()
        """How many links the crawls have."""
        self._outcomes = self._outcomes_of(pages.filter(pages["links"].is_null()))

        self._urls = fetched["url"].combine_chunks()
        names = self.aliases.page_names(self._urls)
        originals = self._originals(names)
        self._numbers = np.full(len(names), COPY, np.int32)
        self._numbers[originals], self.fetched = self._numbering.add(names.take(originals))
        self.site = sites(self.fetched)
        """The site of each fetched page."""
        self.status = fetched["status"].combine_chunks().take(originals)
        """The status of each page so far."""
        self.unread = np.zeros(len(originals), dtype=bool)
        """Whether each may be a page of the crawled sites, and nothing is known of it."""
        self._write_rows(self.fetched, self.site, self.status, fetched=True)

    def __len__(self) -> int:
        return len(self._numbering)

    def parts(self) -> Iterator[Part]:
        """The crawls' parts, in the order of their pages' numbers."""
        start = 0
        for (crawl, name), size in zip(self._parts, self._part_sizes, strict=True):
            span = slice(start, start := start + size)
            yield Part(crawl, name, self._urls[span], self._numbers[span])

    def add(self, urls: pa.Array) -> tuple[Numbers, pa.Array]:
        """The number and the name of each URL's page."""
        names = self.aliases.page_names(urls)
        numbers, new = self._numbering.add(names)
        outcome = self._outcomes.take(pc.index_in(new, self._outcomes["name"]))
        site = sites(new)
        self._write_rows(new, site, outcome["status"], outcome["broken"])
        self.status = pa.concat_arrays([self.status, outcome["status"]])

        own = pc.is_in(site.dictionary, self.site.dictionary).take(site.indices)
        unread = np.array(pc.and_(own, outcome["name"].is_null()), dtype=bool)
        unread[unread] = may_be_page(new.filter(unread))
        self.unread = np.concatenate([self.unread, unread])
        return numbers, names

    def _originals(self, names: pa.Array) -> Numbers:
        """The fetched URL that gives each page its links: the closest to its name, or the first."""
        exact = np.array(pc.equal(self._urls, names))
        respelled = np.array(pc.equal(self.aliases.spelling(self._urls), names))
        preferred = np.lexsort((~exact, ~respelled)).astype(np.int32)
        page = pc.dictionary_encode(names).indices.to_numpy()
        return np.sort(preferred[np.unique(page[preferred], return_index=True)[1]])

    def _outcomes_of(self, unfetched: pa.Table) -> pa.RecordBatch:
        """What came of the URLs that were requested and gave neither a page nor a way to one."""
        urls, status, skipped = (
            unfetched[n].combine_chunks() for n in ("url", "status", "skipped")
        )
        broken = is_broken(status, skipped)
        known = pc.or_(status.is_valid(), broken)
        names = self.aliases.spelling(urls.filter(known))
        broken = pc.or_(broken.filter(known), pc.is_in(names, self.aliases.loops))
        rows = pa.record_batch({"name": names, "status": status.filter(known), "broken": broken})
        return rows.sort_by("broken")  # of several spellings, one that works is found first

    def _write_rows(
        self,
        urls: pa.Array,
        site: pa.DictionaryArray,
        status: pa.Array,
        broken: pa.Array | None = None,
        *,
        fetched: bool = False,
    ) -> None:
        broken = is_broken(status) if broken is None else broken.fill_null(False)
        columns = [urls, site.dictionary_decode(), pa.repeat(fetched, len(urls)), status, broken]
        self._write(pa.table(columns, schema=NODES))
