"""What the head of every view says of a crawl: its name, its size, and how far to trust it."""

from dataclasses import dataclass

from dataset.graphs.status import inferred_coverage, may_be_page
from dataset.queries.database import Database
from dataset.sources.dump.notice import dump_notices
from dataset.storage.crawl import Crawl
from dataset.storage.summary import Coverage, coverage_of


@dataclass(frozen=True)
class About:
    """A crawl in a few facts."""

    name: str
    origin: str | None
    """The scheme and host that has over half of the pages, if one has."""
    seeds: list[str]
    date: str
    pages: int
    links: int
    coverage: Coverage
    notices: list[str]
    """What else a reader must know, such as that a data dump's links are reconstructed."""


def describe_crawl(crawl: Crawl, index: Database) -> About:
    """Gather the facts."""
    manifest = crawl.manifest()
    origins = index.rows("""
        SELECT regexp_extract(url, '^[^/]*//[^/]*') AS origin, count(*) AS pages
        FROM pages WHERE links IS NOT NULL GROUP BY origin ORDER BY pages DESC, origin""")
    main, pages = origins[0], sum(origin["pages"] for origin in origins)
    host = main["origin"].partition("//")[2]
    return About(
        f"{host} and {len(origins) - 1:,} more" if origins[1:] else host,
        main["origin"] if main["pages"] > pages / 2 else None,
        manifest.seeds,
        manifest.created[:10],
        pages,
        index.value("SELECT count(*) FROM labelled_links"),
        _coverage(crawl, index),
        dump_notices(manifest),
    )


def _coverage(crawl: Crawl, index: Database) -> Coverage:
    """Where no crawler recorded it, the links show whether pages are missing."""
    recorded = coverage_of(crawl)
    if recorded.complete is not None:
        return recorded
    unread = index.run("""
        SELECT value FROM urls WHERE id IN (
            SELECT merged FROM url_pages WHERE page IS NULL AND internal
            AND id IN (SELECT target FROM labelled_links WHERE role != 'action')
        )""")
    return inferred_coverage(int(may_be_page(unread["value"].combine_chunks()).sum()))
