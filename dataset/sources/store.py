"""The best capture of each URL in some inputs, to be read in any order."""

import re
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator

from dataset.labelling.labeller import Labeller
from dataset.pages.capture import Capture, is_page
from dataset.sources.inputs import Inputs
from dataset.storage.repeats import WHOLE_PAGE, Rank, rank_of
from dataset.visit import visit

_has_link = re.compile(rb"<a\s[^<>]*?href", re.IGNORECASE).search


class CaptureStore:
    """Reads the inputs once. Bodies wait in a temporary file, so they may exceed memory."""

    def __init__(
        self,
        inputs: Inputs,
        on_warning: Callable[[str], None],
        on_progress: Callable[[int], None] = lambda _: None,
        only: Collection[str] | None = None,
    ) -> None:
        """``on_progress`` is told the number of URLs so far. ``only`` keeps to some URLs."""
        self._bodies = tempfile.TemporaryFile()  # noqa: SIM115  (closed by ``close``)
        self._stored: dict[str, tuple[Capture, int, int]] = {}
        self._ranks: dict[str, Rank] = {}
        for capture in inputs.captures(on_warning):
            if (only is None or capture.url in only) and self._is_best(capture):
                start, size = self._bodies.seek(0, 2), self._bodies.write(capture.body)
                # The start of the body is what tells a page that has no Content-Type.
                head = b"" if capture.content_type else capture.body[:1024]
                self._stored[capture.url] = capture._replace(body=head), start, size
                on_progress(len(self._stored))

    @property
    def urls(self) -> Collection[str]:
        """Every URL that has a capture of any kind."""
        return self._stored.keys()

    @property
    def pages(self) -> list[str]:
        """The URLs whose best capture is an HTML page, in the order of the inputs."""
        return [url for url, (capture, _, _) in self._stored.items() if is_page(capture)]

    def get(self, url: str) -> Capture | None:
        """The capture of ``url`` that ``ingest`` would keep."""
        if url not in self._stored:
            return None
        capture, start, size = self._stored[url]
        self._bodies.seek(start)
        return capture._replace(body=self._bodies.read(size))

    def close(self) -> None:
        """Delete the temporary file."""
        self._bodies.close()

    def _is_best(self, capture: Capture) -> bool:
        """Captures are parsed here only when a URL repeats."""
        url = capture.url
        if (stored := self.get(url)) is None:
            return True
        if url not in self._ranks:
            self._ranks[url] = _rank(stored)
        if self._ranks[url] == WHOLE_PAGE or (rank := _rank(capture)) >= self._ranks[url]:
            return False
        self._ranks[url] = rank
        return True


def best_pages(captures: Iterable[Capture], urls: Collection[str]) -> Iterator[Capture]:
    """Yield the best page of each of ``urls``, and read no further once all are found whole."""
    wanted, lesser = set(urls), dict[str, Capture]()
    for capture in captures:
        if capture.url not in wanted or not is_page(capture):
            continue
        if not capture.partial and _has_link(capture.body):
            wanted.remove(capture.url)
            yield capture
        elif capture.url not in lesser or _rank(capture) < _rank(lesser[capture.url]):
            lesser[capture.url] = capture
        if not wanted:
            return
    yield from (capture for url, capture in lesser.items() if url in wanted)


def _rank(capture: Capture) -> Rank:
    return rank_of(visit(capture, Labeller.load()))
