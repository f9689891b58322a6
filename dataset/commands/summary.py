"""The tables with which a crawl and an ingest end."""

from dataset.common import console
from dataset.storage.summary import Summary


def print_summary(summary: Summary) -> None:
    """Print the counts of links by role, and of skips by reason."""
    total = sum(summary.links.values())
    console.print_table(
        f"{summary.pages:,} pages, {total:,} links, {summary.redirects:,} redirects",
        ["role", "links", "%"],
        [(role, count, 100 * count / max(total, 1)) for role, count in summary.links.items()],
    )
    if summary.skipped:
        console.print_table("Skips and errors", ["reason", "URLs"], summary.skipped.items())
