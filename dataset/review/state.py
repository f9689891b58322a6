"""What the app holds while it runs: the index, kept in step with the correction files."""

import hashlib
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing

from dataset.audit.audit import Audit, open_audited, run_audit
from dataset.common.errors import InputError
from dataset.queries.corrections import SavedCorrections, change_corrections
from dataset.queries.database import Database
from dataset.queries.index import Progress
from dataset.report.markup import PageStore
from dataset.review.corrections import CorrectionFiles
from dataset.storage.crawl import Crawl

_AUDIT_WAIT = 0.5  # seconds that a view waits for a fresh audit before it shows the last one

_AuditOf = tuple[Audit, SavedCorrections]
"""An audit, and the corrections that it was made with."""


class Review:
    """One crawl under review. Use it from one thread at a time."""

    def __init__(
        self, location: str, files: CorrectionFiles, on_progress: Progress | None = None
    ) -> None:
        self.location, self.files = location, files
        self._worker = ThreadPoolExecutor(1)
        self._running: Future[_AuditOf] | None = None
        self._open(on_progress)

    def _open(self, on_progress: Progress | None = None) -> None:
        crawl, stamp, corrections = Crawl(self.location), self.files.stamp(), self.files.read()
        audited = open_audited(crawl, corrections, on_progress)
        self.index, self.about, self._audit = audited.index, audited.about, audited.audit
        self.corrections = corrections
        self.pages, self._stamp, self._audited = PageStore(crawl), stamp, corrections
        self._crawl_version = crawl.version()
        self.version = hashlib.sha256(self._crawl_version.encode()).hexdigest()[:16]
        """Links' ids mean the same for as long as this does, even after a restart."""

    def reopen(self) -> None:
        """Read the crawl again. If that fails, the old index stays."""
        if self._running:
            wait([self._running])
            self._running = None
        old = self.index
        self._open()
        old.close()

    def outdated(self) -> bool:
        """Whether the crawl on disk is no longer the one that was read."""
        try:
            return Crawl(self.location).version() != self._crawl_version
        except InputError:
            return True

    def sync(self) -> None:
        """Take up what the files hold, whether we, an editor or another server changed them."""
        if (stamp := self.files.stamp()) == self._stamp:
            return
        corrections = self.files.read()
        if corrections.other_rules != self.corrections.other_rules:
            self.reopen()
            return
        change_corrections(self.index, self.corrections, corrections)
        self.corrections, self._stamp = corrections, stamp

    def audit(self) -> tuple[Audit, bool]:
        """The latest audit, and whether one with newer corrections is still being made."""
        if not self._running and self._audited != self.corrections:
            index = self.index.for_thread()
            self._running = self._worker.submit(self._run_audit, index, self.corrections)
        if self._running and wait([self._running], _AUDIT_WAIT).done:
            finished, self._running = self._running, None
            self._audit, self._audited = finished.result()
        return self._audit, bool(self._running) or self._audited != self.corrections

    def _run_audit(self, index: Database, corrections: SavedCorrections) -> _AuditOf:
        with closing(index):
            return run_audit(index, self.about), corrections
