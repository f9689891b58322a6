"""The markup behind a crawl: the pages that it kept, or the archives that it was read from."""

from collections.abc import Collection, Iterator

from dataset.pages.capture import Capture, is_page
from dataset.sources.inputs import find_inputs
from dataset.storage.crawl import Crawl


def kept_pages(location: str, urls: Collection[str]) -> Iterator[Capture]:
    """Yield those of the pages at ``urls`` that a crawl, an archive or a folder of them has."""
    crawl = Crawl(location)
    names, base = [location], None
    if crawl.exists():
        manifest = crawl.manifest()
        names = crawl.files("archive") or manifest.archives
        base = manifest.identity.get("base")
    wanted = set(urls)
    for capture in find_inputs(names, base).captures(lambda _: None):
        if capture.url in wanted and is_page(capture):
            wanted.remove(capture.url)
            yield capture
        if not wanted:
            return


class KeptPages:
    """The markup of a crawl's pages, one at a time. Open it once, then ask for any page."""

    def __init__(self, location: str) -> None:
        self._location = location

    def get(self, url: str) -> Capture | None:
        """The capture that the crawl's rows for ``url`` came from, if it is still there."""
        return next(kept_pages(self._location, [url]), None)
