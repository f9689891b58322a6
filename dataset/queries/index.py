"""Read a crawl's Parquet files into the tables of ``schema.sql``.

The index is a snapshot: its answers agree with one another, whatever then happens to the crawl.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dataset.common.errors import InputError
from dataset.graphs.aliases import find_aliases
from dataset.graphs.numbering import Numbering
from dataset.graphs.pairs import passes_no_rank
from dataset.graphs.sites import sites
from dataset.labelling.overrides import apply_overrides
from dataset.queries.corrections import SavedCorrections, change_corrections
from dataset.queries.database import Database
from dataset.queries.links import STRING_TABLES
from dataset.roles import ROLES
from dataset.storage.crawl import Crawl

_CHUNK = 1 << 18  # rows
_LINK_COLUMNS = [*STRING_TABLES, "position", "role", "confidence", "nofollow", "rel"]

Progress = Callable[[int], None]
"""Takes the number of links read so far."""


def read_index(
    crawl: Crawl, corrections: SavedCorrections, on_progress: Progress | None = None
) -> Database:
    """Index a crawl, with the user's corrections."""
    pages = crawl.read("pages")
    if pages["links"].null_count == len(pages):
        raise InputError(f"{crawl.location} holds no page. Crawl or ingest some first.")
    index = Database(pc.sum(pages["links"]).as_py())
    index.run_file(__package__, "schema.sql")
    strings = _Strings(index)
    numbered = pages.append_column("id", strings.number("urls", pages["url"]))
    index.run(
        "CREATE TABLE pages AS FROM numbered "
        "QUALIFY row_number() OVER (PARTITION BY id ORDER BY links IS NULL, status IS NULL) = 1",
        numbered=numbered,
    )
    done = 0
    for links in _chunks(crawl):
        if not _is_whole(links):
            raise _damaged(crawl)
        _add_links(index, strings, apply_overrides(corrections.other_rules, links), done)
        done += len(links)
        if on_progress:
            on_progress(done)
    if index.value("SELECT max(source) >= (SELECT count(*) FROM pages) FROM labelled_links"):
        raise _damaged(crawl)
    _add_aliases(index, strings, crawl, pages)
    index.run_file(__package__, "summaries.sql")
    change_corrections(index, SavedCorrections(), corrections)
    return index


class _Strings:
    """Numbers strings, and adds the new ones to their table."""

    def __init__(self, index: Database) -> None:
        self._index = index
        self.numberings: dict[str, Numbering] = defaultdict(Numbering)

    def number(self, table: str, strings: pa.ChunkedArray) -> pa.Array:
        """Each string's number, and null for null."""
        encoded = pc.dictionary_encode(strings).combine_chunks()
        numbering = self.numberings[table]
        first = len(numbering)
        numbers, new = numbering.add(encoded.dictionary)
        added = pa.table({"id": np.arange(first, len(numbering)), "value": new})
        self._index.run(f"INSERT INTO {table} FROM added", added=added)
        return pa.array(numbers).take(encoded.indices)


def _chunks(crawl: Crawl) -> Iterator[pa.Table]:
    """The links, several small parts at a time."""
    parts: list[pa.Table] = []
    size = 0
    for part in crawl.scan("links", _LINK_COLUMNS):
        parts.append(part)
        size += len(part)
        if size >= _CHUNK:
            yield pa.concat_tables(parts)
            parts, size = [], 0
    if size:
        yield pa.concat_tables(parts)


def _is_whole(links: pa.Table) -> bool:
    has_gaps = any(links[name].null_count for name in ("source", "position", "target"))
    return not has_gaps and {*links["role"].unique().to_pylist()} <= {*ROLES}


def _damaged(crawl: Crawl) -> InputError:
    return InputError(
        f"{crawl.location} has links without a page, a target or a role. Restore it, or crawl anew."
    )


def _add_links(index: Database, strings: _Strings, links: pa.Table, first_id: int) -> None:
    columns = {name: links[name] for name in ("position", "role")}
    columns["nofollow"] = passes_no_rank(links)
    named = {name: links[name] for name in STRING_TABLES}
    named |= {name: links[name].fill_null("") for name in ("text", "rule")}
    named["href"] = _unless_equal(links["href"], links["target"])
    columns |= {name: strings.number(table, named[name]) for name, table in STRING_TABLES.items()}
    columns["id"] = np.arange(first_id, first_id + len(links))
    # As a float32, 0.9 is a little less than 0.9.
    percent = 100 * links["confidence"].fill_null(0).to_numpy() + 1e-4
    columns["confidence"] = percent.astype(np.uint8)
    index.run("INSERT INTO labelled_links BY NAME FROM chunk", chunk=pa.table(columns))
    index.run("CHECKPOINT")  # compresses the new rows


def _add_aliases(index: Database, strings: _Strings, crawl: Crawl, pages: pa.Table) -> None:
    """Give each URL its merged page, whose name may be a new URL that needs one in turn."""
    aliases = find_aliases([crawl])
    read = pages.filter(pages["links"].is_valid())["url"].combine_chunks()
    crawled_sites = sites(read).dictionary
    strings.number("urls", pages["redirect"].drop_null())
    done = 0
    while done < len(strings.numberings["urls"]):
        urls = index.run(f"FROM urls WHERE id >= $done AND id < $done + {_CHUNK}", done=done)
        names = urls["value"].combine_chunks()
        columns = {
            "id": urls["id"],
            "web": pc.match_substring_regex(names, "^https?:"),
            "internal": pc.is_in(sites(names), crawled_sites),
        }
        for column, rename in (("spelled", aliases.spelling), ("merged", aliases.page_names)):
            others = _unless_equal(pa.chunked_array([rename(names)]), names)
            columns[column] = pc.coalesce(strings.number("urls", others), urls["id"])
        index.run("INSERT INTO aliases BY NAME FROM chunk", chunk=pa.table(columns))
        done += len(urls)


def _unless_equal(strings: pa.ChunkedArray, usual: pa.Array | pa.ChunkedArray) -> pa.ChunkedArray:
    """Null where a string is the usual one, which spares numbering it."""
    return pc.if_else(pc.equal(strings, usual), None, strings)
