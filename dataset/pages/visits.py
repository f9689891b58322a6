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
    """The URL that the page's ``Link`` header or ``<link>`` names as canonical; maybe its own."""
    noindex: bool | None = None
    in_sitemap: bool | None = None
    partial: bool | None = None
    """Whether the page was cut short, or lacks what its scripts would have added."""
    captured: str | None = None
    """When an archive captured it, in ISO 8601."""
    labeller: str | None = None
    """The version of the labeller that read the page."""
    digest: int | None = None
    """Equal for pages whose title and own text are equal."""
    sketch: bytes | None = None
    """A sample of the page's own text, for ``dataset.pages.content.similarity``."""
    carried: tuple[str, ...] | None = None
    """The query parameters that keep one value across the page's links, as a session id does."""
    frames: tuple[str, ...] | None = None
    """What the page's frames and iframes show."""
    refresh: str | None = None
    """Where a refresh sends the reader of a page that is more than a redirect."""
    rendered: bool | None = None
    """Whether a browser ran the page's scripts before it was read."""
