"""What came of trying one URL."""

from typing import NamedTuple

from dataset.pages.links import Page


class Visit(NamedTuple):
    """What came of trying one URL: a page, a redirect, or a reason for skipping it."""

    url: str
    status: int | None = None
    redirect: str | None = None
    skipped: str | None = None
    page: Page | None = None
    private: bool | None = None
    """In a live crawl, whether the answer came from a loopback or private address."""
    canonical: str | None = None
    noindex: bool | None = None
    in_sitemap: bool | None = None
    partial: bool | None = None
    """Whether only the start of the page was there."""
    captured: str | None = None
    """When an archive captured it, in ISO 8601."""
    labeller: str | None = None
    """The version of the labeller that read the page."""
