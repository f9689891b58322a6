"""Extraction with labelling against Scrapy's LinkExtractor, on one core.

Each pass runs in a fresh process and sees each page once, so no cache has met a page before.
"""

import multiprocessing
import time
from collections.abc import Callable

from benchmarks.harness import reference_data
from dataset.common import console
from dataset.pages.capture import Capture, is_page
from dataset.sources.inputs import find_inputs

ARCHIVES = ("pages/stackexchange", "pages/web", "sites/pydocs")
PASSES = 5
WARM_UP = Capture("http://example.org/", 200, "text/html", b"<p>caf\xe9 <a href=/a>a</a>")


def ours() -> Callable[[Capture], object]:
    from dataset import label_page

    return lambda page: label_page(page.body, page.url, page.content_type)


def scrapy() -> Callable[[Capture], object]:
    from scrapy.http import HtmlResponse
    from scrapy.linkextractors import LinkExtractor

    extractor = LinkExtractor(unique=False)
    return lambda page: extractor.extract_links(
        HtmlResponse(page.url, body=page.body, headers={"Content-Type": page.content_type})
    )


def pages_per_second(contestant: Callable[[], Callable[[Capture], object]], archive: str) -> float:
    pages = list(filter(is_page, find_inputs([archive]).captures(print)))
    read = contestant()
    read(WARM_UP)
    start = time.perf_counter()
    for page in pages:
        read(page)
    return len(pages) / (time.perf_counter() - start)


def main() -> None:
    rows = []
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for name in ARCHIVES:
            archive = str(reference_data() / f"{name}.warc.gz")
            passes = [
                [pool.apply(pages_per_second, (who, archive)) for who in (ours, scrapy)]
                for _ in range(PASSES)
            ]
            own, peer = map(max, zip(*passes, strict=True))
            rows.append((name, own, peer, f"{own / peer:.2f}"))
    console.print_table("Pages a second", ["pages", "linkroles", "LinkExtractor", "ratio"], rows)


if __name__ == "__main__":
    main()
