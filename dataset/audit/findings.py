"""The audit's findings, as counts and as screens of rows."""

from typing import NamedTuple

from dataset.queries.database import Database, Row


class Finding(NamedTuple):
    """Some rows of one of the audit's tables."""

    title: str
    meaning: str
    table: str
    condition: str = "true"
    needs_whole_site: bool = False
    """Whether a page that was not read could disprove it."""


FINDINGS = {
    "ranking": Finding(
        "Ranked pages",
        "PageRank in which each role passes on a fixed share of a page's rank, and writers' "
        "links pass the most. Places count the pages of other sites too.",
        "pages",
        "rank IS NOT NULL AND status < 300",
        needs_whole_site=True,
    ),
    "uncited": Finding(
        "Uncited pages",
        "No writer links to these from another page: only menus and lists lead there.",
        "pages",
        "uncited",
        needs_whole_site=True,
    ),
    "orphans": Finding(
        "Orphans",
        "A sitemap names these, and no other page links to them.",
        "pages",
        "orphan",
        needs_whole_site=True,
    ),
    "broken": Finding(
        "Broken links",
        "Writers' links come first. A template's link is listed once, with its number of pages.",
        "broken",
    ),
    "redirects": Finding(
        "Redirects",
        "Those that writers link to come first, then loops and the longest chains.",
        "redirects",
    ),
}


def count_findings(index: Database) -> dict[str, int]:
    """How many rows each finding has."""
    return {
        name: index.value(f"SELECT count(*) FROM audit_{finding.table} WHERE {finding.condition}")
        for name, finding in FINDINGS.items()
    }


def list_finding(index: Database, name: str, start: int, size: int) -> list[Row]:
    """Some rows of a finding, in the order of its table."""
    finding = FINDINGS[name]
    return index.rows(
        f"""FROM audit_{finding.table} WHERE {finding.condition}
            ORDER BY rowid LIMIT $size OFFSET $start""",
        size=size,
        start=start,
    )


def count_depths(index: Database) -> dict[int | None, int]:
    """How many living pages lie at each click depth. No path leads to those at None."""
    rows = index.rows("""
        SELECT depth, count(*) AS pages FROM audit_pages
        WHERE status < 300 AND redirect IS NULL AND skipped IS NULL
        GROUP BY depth ORDER BY depth""")
    return {row["depth"]: row["pages"] for row in rows}


def audited_page(index: Database, url: str) -> Row | None:
    """A URL's row in the audit's table of pages."""
    return next(iter(index.rows("FROM audit_pages WHERE url = $url", url=url)), None)
