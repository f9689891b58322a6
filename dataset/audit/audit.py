"""Work out the audit's tables, in the index of a crawl."""

from dataclasses import dataclass

import pyarrow as pa

from dataset.audit.depth import click_depths
from dataset.audit.findings import count_depths, count_findings
from dataset.audit.ranks import rank_pages
from dataset.audit.redirects import follow, written_out
from dataset.graphs.status import is_broken
from dataset.queries.about import About, describe_crawl
from dataset.queries.corrections import SavedCorrections
from dataset.queries.database import Database
from dataset.queries.index import Progress, read_index
from dataset.storage.crawl import Crawl
from dataset.storage.summary import FAILED

_PARTIAL = "partial crawl: a page that was not read may link here"
_PASSING = "may be temporary"


@dataclass(frozen=True)
class Audit:
    """An audit in figures. Its rows are in the index, as ``audit_pages`` and so on."""

    counts: dict[str, int]
    depths: dict[int | None, int]
    starts: list[str]
    """The pages from which clicks are counted."""
    limits: dict[str, str]
    """For some findings, a sentence on what the crawl could not check."""


@dataclass(frozen=True)
class Audited:
    """A crawl's index, with the audit's tables in it."""

    index: Database
    about: About
    corrections: SavedCorrections
    audit: Audit


def open_audited(
    crawl: Crawl, corrections: SavedCorrections, on_progress: Progress | None = None
) -> Audited:
    """Read a crawl with the user's corrections, and audit it."""
    index = read_index(crawl, corrections, on_progress)
    about = describe_crawl(crawl, index)
    return Audited(index, about, corrections, run_audit(index, about))


def run_audit(index: Database, about: About) -> Audit:
    """Make the tables. Other connections see the old ones until all the new ones are there."""
    starts = _starts(index, about.seeds)
    with index.transaction():
        _store(index, "depths", _depths(index, starts["id"].to_pylist()))
        _store(index, "failures", _failures(index))
        _store(index, "chains", _chains(index))
        _store(index, "ranks", rank_pages(index))
        index.run("SET VARIABLE caveat = $text", text=None if about.coverage.complete else _PARTIAL)
        index.run_file(__package__, "tables.sql")
    urls = starts["url"].to_pylist()
    return Audit(count_findings(index), count_depths(index), urls, _limits(index))


def _store(index: Database, name: str, rows: pa.Table) -> None:
    index.run(f"CREATE OR REPLACE TEMP TABLE {name} AS FROM new", new=rows)
    pa.default_memory_pool().release_unused()  # or each step's peak would add to the next one's


def _starts(index: Database, seeds: list[str]) -> pa.Table:
    """The seeds. Without one that is a page, as for an archive, each host's shortest URL."""
    given = index.run(
        """SELECT pages.id, url FROM url_pages JOIN pages ON pages.id = page
           WHERE url_pages.id IN (SELECT id FROM urls WHERE value IN (SELECT url FROM seeds))
           AND main IN (SELECT id FROM pages WHERE links IS NOT NULL) ORDER BY pages.id""",
        seeds=pa.table({"url": pa.array(seeds, pa.string())}),
    )
    return given or index.run("""
        SELECT id, url FROM pages JOIN url_pages USING (id)
        WHERE main IN (SELECT id FROM pages WHERE links IS NOT NULL)
        QUALIFY row_number() OVER (
            PARTITION BY split_part(url, '/', 3)
            ORDER BY length(regexp_replace(url, '^https?:|index\\.\\w+$', '', 'g')), id
        ) = 1
        ORDER BY id""")


def _depths(index: Database, starts: list[int]) -> pa.Table:
    clicks = index.run("""
        SELECT source, page AS target FROM labelled_links JOIN url_pages ON url_pages.id = target
        WHERE page IS NOT NULL""")
    moves = index.run("""
        SELECT source, page AS target
        FROM (SELECT id AS source, unnest(concat(frames, [redirect, refresh])) AS url FROM pages)
        JOIN urls ON value = url JOIN url_pages USING (id) WHERE page IS NOT NULL""")
    size = index.value("SELECT count(*) FROM pages")  # the pages have the first ids
    ids = pa.array(range(size), pa.int32())
    return pa.table({"id": ids, "depth": click_depths(size, starts, clicks, moves)})


def _failures(index: Database) -> pa.Table:
    """The URLs that are known to be dead, and those whose request failed for any other cause."""
    pages = index.run("SELECT id, status, skipped FROM pages WHERE links IS NULL").combine_chunks()
    return index.run(
        """SELECT id, dead, coalesce(skipped, 'http-' || status) AS reason,
                  CASE WHEN NOT dead OR status >= 500 THEN $passing END AS caveat
           FROM tried WHERE dead OR list_contains($failed, skipped)""",
        tried=pages.append_column("dead", is_broken(pages["status"], pages["skipped"])),
        failed=sorted(FAILED),
        passing=_PASSING,
    )


def _chains(index: Database) -> pa.Table:
    moved = index.run("SELECT url, redirect FROM pages WHERE redirect IS NOT NULL").to_pydict()
    redirects = dict(zip(moved["url"], moved["redirect"], strict=True))
    rows = [
        chain._asdict() | {"chain": " > ".join(written_out(chain, redirects))}
        for chain in follow(redirects)
    ]
    text = pa.string()
    schema = pa.schema({"url": text, "hops": pa.int32(), "destination": text, "chain": text})
    return index.run(
        """SELECT pages.id, hops, destination, chain, nullif(page, pages.id) AS last
           FROM followed JOIN pages USING (url)
           LEFT JOIN urls ON value = destination LEFT JOIN url_pages ON url_pages.id = urls.id""",
        followed=pa.Table.from_pylist(rows, schema),
    )


def _limits(index: Database) -> dict[str, str]:
    [unchecked] = index.rows(
        """SELECT count(*) FILTER (internal) AS own, count(*) FILTER (NOT internal) AS other
           FROM url_pages LEFT JOIN pages ON pages.id = page
           WHERE status IS NULL AND web
           AND (page IS NULL OR page NOT IN (SELECT id FROM failures))
           AND url_pages.id IN (SELECT target FROM labelled_links)"""
    )
    limits = {}
    if any(unchecked.values()):
        limits["broken"] = limits["redirects"] = (
            f"Linked URLs that were not requested, and so not checked: {unchecked['own']:,} on the "
            f"crawled sites and {unchecked['other']:,} on others."
        )
    if not index.value("SELECT bool_or(in_sitemap) FROM pages"):
        limits["orphans"] = "The crawl read no sitemap, so it cannot find orphans."
    return limits
