"""The rows that a crawl gathers between two commits."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from crawler.walk.walkers import Step
from dataset.pages.capture import Capture
from dataset.pages.visits import Visit
from dataset.roles import ROLES
from dataset.storage.archive import to_warc
from dataset.storage.crawl import Crawl
from dataset.storage.parts import visit_tables

STEPS = pa.schema(
    [
        ("walker", pa.int32()),
        ("source", pa.string()),
        ("target", pa.string()),
        ("role", pa.string()),
    ]
)
_STEP_ROLES = (*ROLES, "jump")
_FULL = 30_000  # links, counting a kept page's every 500 bytes as one


@dataclass
class Part:
    """Visits, the responses to keep and the walkers' steps."""

    visits: dict[str, Visit] = field(default_factory=dict)
    """By URL. A later one replaces an earlier."""
    captures: list[Capture] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    _size: int = 0

    @property
    def is_full(self) -> bool:
        """Whether it is time to commit, however little time has passed."""
        return self._size >= _FULL

    def add(self, visit: Visit, capture: Capture | None) -> None:
        """Add a visit, and its response if that is to be kept."""
        self.visits[visit.url] = visit
        self._size += len(visit.page or ()) + 1
        if capture:
            self.captures.append(capture)
            self._size += len(capture.body) // 500

    def commit(self, crawl: Crawl, name: str, urls: Sequence[str]) -> None:
        """Write the part. ``urls`` gives the URLs that the steps' numbers stand for."""
        walkers, sources, targets, roles = zip(*self.steps, strict=True) if self.steps else [()] * 4
        steps = [
            walkers,
            [urls[page] for page in sources],
            [urls[page] for page in targets],
            [_STEP_ROLES[role] for role in roles],
        ]
        tables = visit_tables(list(self.visits.values())) | {"steps": pa.table(steps, schema=STEPS)}
        crawl.commit(name, tables, to_warc(self.captures) if self.captures else b"")
