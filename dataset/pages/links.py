"""What the labeller returns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Link(NamedTuple):
    href: str
    target: str
    text: str
    role: str
    rule: str
    confidence: float
    region: str
    rel: str


@dataclass(frozen=True, slots=True)
class Page:
    """A page's links in document order, held by column. Iterate over it for ``Link`` rows."""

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

    def __len__(self) -> int:
        return len(self.href)

    def __iter__(self) -> Iterator[Link]:
        return map(Link, *(getattr(self, column) for column in Link._fields))
