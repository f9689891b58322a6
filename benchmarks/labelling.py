"""Extraction with labelling against Scrapy's LinkExtractor, on one core.

Each pass runs in a fresh process and sees each page once, so no cache has met a page before.
``python -m benchmarks.labelling [PASSES]``
"""

import gc
import multiprocessing
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks.harness import reference_data
from benchmarks.reference import pages_in
from dataset import label_page, label_site
from dataset.common import console
from dataset.pages.capture import Capture

WHOLE_SITES = ("known/*.warc.gz", "sites/*.warc.gz", "pages/stackexchange.warc.gz")
SINGLE_PAGES = "pages/web.warc.gz"
WARM_UP = Capture("http://example.org/", 200, "text/html", b"<p>caf\xe9 <a href=/a>a</a>")

Reader = Callable[[Sequence[Capture]], object]


def whole_site() -> Reader:
    """Our labeller, with the site pass."""
    return lambda pages: label_site((page.body, page.url, page.content_type) for page in pages)


def page_by_page() -> Reader:
    """Our labeller, without the site pass."""
    return lambda pages: [label_page(page.body, page.url, page.content_type) for page in pages]


def scrapy() -> Reader:
    """Scrapy's extractor, which labels nothing."""
    from scrapy.http import HtmlResponse
    from scrapy.linkextractors import LinkExtractor

    extract = LinkExtractor(unique=False).extract_links
    return lambda pages: [
        extract(HtmlResponse(page.url, body=page.body, headers={"Content-Type": page.content_type}))
        for page in pages
    ]


def seconds(contestant: Callable[[], Reader], archive: Path) -> float:
    """How long a contestant takes over an archive's pages, once they are in memory."""
    pages = list(pages_in(archive))
    read = contestant()
    read([WARM_UP])
    gc.collect()  # so that neither contestant pays for the imports
    start = time.perf_counter()
    read(pages)
    return time.perf_counter() - start


def main() -> None:
    """Let the contestants take turns, and count the best pass of each."""
    passes = int(sys.argv[1]) if sys.argv[1:] else 5
    sites = [
        archive for pattern in WHOLE_SITES for archive in sorted(reference_data().glob(pattern))
    ]
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:

        def best(ours: Callable[[], Reader], archive: Path) -> tuple[float, ...]:
            turns = [
                [pool.apply(seconds, (who, archive)) for who in (ours, scrapy)]
                for _ in range(passes)
            ]
            return tuple(map(min, zip(*turns, strict=True)))

        times = {archive.name.partition(".")[0]: best(whole_site, archive) for archive in sites}
        times["all whole sites"] = tuple(map(sum, zip(*times.values(), strict=True)))
        times["single pages"] = best(page_by_page, reference_data() / SINGLE_PAGES)
    rows = [
        (name, f"{own:.3f}", f"{peer:.3f}", f"{peer / own:.2f}")
        for name, (own, peer) in times.items()
    ]
    console.print_table("Seconds", ["pages", "linkroles", "LinkExtractor", "ratio"], rows)


if __name__ == "__main__":
    main()
