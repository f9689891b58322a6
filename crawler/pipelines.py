"""The output pipeline: what the walkers bring is committed to the crawl every few seconds."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import pyarrow as pa

from crawler.walk.walkers import Step
from dataset.common.errors import InputError
from dataset.pages.capture import Capture
from dataset.pages.visits import Visit
from dataset.roles import ROLES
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
_PART_SIZE = 30_000  # links, counting a kept page's every 500 bytes as one


class Pipeline:
    """Parts are written on a thread of their own, one at a time and in order."""

    def __init__(self, crawl: Crawl, prefix: str) -> None:
        self._crawl, self._prefix = crawl, prefix
        self.parts = [part for part in crawl.parts() if part.startswith(prefix)]
        self._visits: list[Visit] = []
        self._captures: list[Capture] = []
        self._size = 0
        self._thread = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None

    @property
    def full(self) -> bool:
        return self._size >= _PART_SIZE

    def add(self, visit: Visit, kept: Capture | None = None) -> None:
        self._visits.append(visit)
        self._size += len(visit.page or ()) + 1
        if kept:
            self._captures.append(kept)
            self._size += len(kept.body) // 500

    def flush(self, steps: Sequence[Step], urls: Sequence[str]) -> None:
        self.wait()
        if self._visits or steps:
            self.parts.append(f"{self._prefix}{len(self.parts):07}")
            rows = (self.parts[-1], self._visits, self._captures, steps, urls)
            self._writing = self._thread.submit(self._write, *rows)
            self._visits, self._captures, self._size = [], [], 0

    def wait(self) -> None:
        """Wait for the last part. After a failure, no later part is ever written."""
        try:
            if self._writing:
                self._writing.result()
        except OSError as error:
            raise InputError(
                f"Cannot write to {self._crawl.location}: {error.strerror or error}. What was "
                "written is whole; make room, and run the same command to resume."
            ) from None

    def _write(
        self,
        part: str,
        visits: list[Visit],
        captures: list[Capture],
        steps: Sequence[Step],
        urls: Sequence[str],
    ) -> None:
        walkers, sources, targets, roles = zip(*steps, strict=True) if steps else ((),) * 4
        columns = [
            walkers,
            [urls[page] for page in sources],
            [urls[page] for page in targets],
            [_STEP_ROLES[role] for role in roles],
        ]
        tables = visit_tables(visits) | {"steps": pa.table(columns, schema=STEPS)}
        warc = b""
        if captures:
            from dataset.storage.archive import to_warc  # most crawls need not load warcio

            warc = to_warc(captures)
        self._crawl.commit(part, tables, warc)
