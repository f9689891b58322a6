"""What a walk asks to have fetched, and the bounds on how much it asks."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from crawler.walk.frontier import Queue


@dataclass(frozen=True)
class Limits:
    """How far and how widely a walk goes."""

    pages: int = 1_000
    patience: int = 30
    per_host: int = 8
    in_flight: int = 256
    depth: int = 0
    """0 for no limit."""
    redirects: int = 10
    obey_nofollow: bool = True


class Kind(Enum):
    """What a URL is expected to be."""

    PAGE = auto()
    SEED = auto()
    """A page or a sitemap."""
    FILE = auto()
    """Only its status is wanted."""
    SITEMAP = auto()
    ROBOTS = auto()
    """Only the sitemaps that it names are wanted."""


class Fetch(NamedTuple):
    """A URL to request."""

    page: int
    url: str
    kind: Kind
    trusted: bool
    """Whether it may be on a private address."""
    queue: Queue | None
    """Where it was deferred, if it was."""
