"""What the labeller returns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple


class Link(NamedTuple):
    """One link of a page, with its role and the rule that did most to decide it."""

    href: str
    target: str
    text: str
    role: str
    rule: str
    confidence: float
    region: str
    rel: str
    slot: str | None = None
    """Its place in the site's template."""
    command: bool | None = None
    """Whether following it may itself do something, or opens an editor or a login."""


@dataclass(frozen=True, slots=True)
class Page:
    """A page's links in document order, held by column. Iterate over it for ``Link`` rows.

    The columns from ``slot`` on are empty where the roles come from elsewhere than the markup.
    """

    url: str
    title: str
    nofollow: bool
    """Whether the page asks robots not to follow any of its links."""
    href: Sequence[str]
    target: Sequence[str]
    text: Sequence[str]
    role: Sequence[str]
    rule: Sequence[str]
    confidence: Sequence[float]
    region: Sequence[str]
    rel: Sequence[str]
    slot: Sequence[str] = ()
    command: Sequence[bool] = ()
    cues: Sequence[int] = ()
    """What the page alone says of each link."""
    sentence: Sequence[int] = ()
    """A checksum of the words round each link, or 0."""

    def __len__(self) -> int:
        return len(self.href)

    def __iter__(self) -> Iterator[Link]:
        columns = (getattr(self, name) or repeat(None, len(self)) for name in Link._fields)
        return map(Link, *columns)
