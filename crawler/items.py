"""What the spider yields."""

from collections.abc import Iterator
from dataclasses import InitVar, dataclass, field

from dataset.pages.capture import Capture
from dataset.pages.links import Page
from dataset.pages.visits import Visit


@dataclass
class PageItem:
    """One URL that was requested. A pipeline that drops it keeps it out of the crawl.

    The crawl is written from ``visit``, which has the links, and ``capture``, the response to keep.
    The fields are copies, for logs and feeds.
    """

    result: InitVar[Visit]
    response: InitVar[Capture | None]
    url: str = field(init=False)
    status: int | None = field(init=False)
    redirect: str | None = field(init=False)
    skipped: str | None = field(init=False)
    title: str | None = field(init=False)
    links: int | None = field(init=False)

    def __post_init__(self, result: Visit, response: Capture | None) -> None:
        self.visit, self.capture = result, response
        self.url, self.status = result.url, result.status
        self.redirect, self.skipped = result.redirect, result.skipped
        page = result.page
        self.title, self.links = (None, None) if page is None else (page.title, len(page))


@dataclass(slots=True)
class LinkItem:
    """One link, for a feed such as ``-O links.csv``. Without a feed, none is made."""

    source: str
    position: int
    href: str
    target: str
    text: str
    role: str
    rule: str
    confidence: float
    region: str
    rel: str


def link_items(page: Page) -> Iterator[LinkItem]:
    """An item for each of a page's links."""
    for position, link in enumerate(page):
        yield LinkItem(
            source=page.url,
            position=position,
            href=link.href,
            target=link.target,
            text=link.text,
            role=link.role,
            rule=link.rule,
            confidence=round(float(link.confidence), 4),
            region=link.region,
            rel=link.rel,
        )
