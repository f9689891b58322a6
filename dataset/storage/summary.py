"""What a crawl holds, in a few counts, and whether that is the whole of its sites."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Self

from dataset.roles import ROLES
from dataset.storage.crawl import Crawl

BROKEN = frozenset(["no-such-host", "redirect-loop", "too-many-redirects", "bad-redirect"])
"""The reasons in ``pages/``, besides an HTTP error, that show a URL to lead nowhere."""

FAILED = BROKEN | {
    "unreachable",
    "timeout",
    "certificate",
    "tls",
    "bad-response",
    "bad-status",
    "bad-encoding",
}
"""The reasons that mean "requested, and no usable answer came". Some of them may pass."""


@dataclass(frozen=True)
class Summary:
    """A crawl's pages and redirects, its links by role, and its skipped URLs by reason."""

    pages: int
    redirects: int
    links: dict[str, int]
    skipped: dict[str, int]


def summarise(crawl: Crawl) -> Summary:
    """Count what the crawl's ``pages`` table holds."""
    pages = redirects = 0
    skipped: Counter[str] = Counter()
    links = dict.fromkeys(ROLES, 0)
    for table in crawl.scan("pages", ["redirect", "skipped", *ROLES]):
        pages += len(table) - table[ROLES[0]].null_count
        redirects += len(table) - table["redirect"].null_count
        skipped.update(filter(None, table["skipped"].to_pylist()))
        for role in ROLES:
            links[role] += sum(filter(None, table[role].to_pylist()))
    return Summary(pages, redirects, links, dict(skipped.most_common()))


@dataclass(frozen=True)
class Coverage:
    """Whether a crawl read every page that it could reach and was allowed to read."""

    complete: bool | None
    """None where that was not recorded: for an ingest, and for a crawl of format 1."""
    reasons: list[str] = field(default_factory=list)
    """Why it is not complete, as clauses such as "it stopped at its budget of 100 pages"."""
    left: int | None = None
    """How many known URLs are still to be read."""
    robots_ignored: list[str] = field(default_factory=list)
    """The hosts whose robots.txt the user had some run of the crawl ignore."""

    @classmethod
    def combined(cls, coverages: Iterable[Self]) -> Self:
        """The coverage of a crawl whose sites were crawled apart."""
        parts = list(coverages)
        return cls(
            all(part.complete for part in parts),
            list(dict.fromkeys(reason for part in parts for reason in part.reasons)),
            sum(part.left or 0 for part in parts),
            sorted({host for part in parts for host in part.robots_ignored}),
        )

    def describe(self) -> str:
        """One sentence for the user."""
        if self.complete is None:
            return "Whether the crawl holds the whole of its sites was not recorded."
        if self.complete:
            return "The crawl is complete: no known URL is left."
        sentence = f"The crawl is partial, not complete: {'; '.join(self.reasons)}."
        if self.left is None:
            return sentence
        return f"{sentence} {self.left:,} known URL{' is' if self.left == 1 else 's are'} left."


def coverage_of(crawl: Crawl) -> Coverage:
    """Read the crawl's record of its coverage. This reads no table."""
    manifest = crawl.manifest()
    if "coverage" in manifest.facts:
        return Coverage(**manifest.facts["coverage"])
    return Coverage(None) if manifest.finished else Coverage(False, ["it did not run to its end"])


def save_coverage(crawl: Crawl, coverage: Coverage) -> None:
    """Record the coverage in the manifest. The caller holds the crawl's lock."""
    crawl.save_facts(coverage=asdict(coverage))
