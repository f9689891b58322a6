"""An archive file, as a walk sees it."""

from collections.abc import Callable

from dataset.pages.capture import Capture, is_page
from dataset.urls import page_key


class WalkedArchive:
    """Gives the best capture of a URL, under whichever spelling the archive holds it."""

    def __init__(self, location: str) -> None:
        # A live crawl need not load the readers of archives.
        from dataset.sources.inputs import find_inputs

        self.inputs = find_inputs([location])
        self.files = {file.location for file in self.inputs.files}
        """What replacing a crawl must not remove, since it may be that crawl's own archive."""
        self.files |= {source.location for source in self.inputs.sources}
        self.pages: list[str] = []
        """The URLs of its HTML pages, once it is open."""
        self._spellings: dict[str, str] = {}

    def open(self, on_warning: Callable[[str], None]) -> None:
        """Read the archive."""
        from dataset.sources.store import CaptureStore

        self._store = CaptureStore(self.inputs, on_warning)
        for line in self.inputs.warnings():
            on_warning(line)
        self.pages = self._store.pages
        for url in [*self.pages, *self._store.urls]:
            self._spellings.setdefault(page_key(url), url)

    def holds(self, url: str) -> bool:
        """Whether it has a capture of any spelling of the URL."""
        return page_key(url) in self._spellings

    def get(self, url: str) -> Capture | None:
        """The capture of this very URL, unless only another spelling of it gave a page."""
        exact = self._store.get(url)
        if exact and (is_page(exact) or exact.location):
            return exact
        return self._store.get(self._spellings.get(page_key(url), url))

    def close(self) -> None:
        """Delete what ``open`` put aside."""
        self._store.close()
