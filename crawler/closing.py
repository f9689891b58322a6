"""The last step of a crawl, whether one run made it or one for each site."""

from collections.abc import Sequence

import pyarrow as pa

from crawler.ending import Ending
from crawler.walk.sitemaps import Listing
from dataset.common.parallel import Spread
from dataset.finishing import finish
from dataset.labelling.labeller import Labeller
from dataset.storage.crawl import Crawl
from dataset.storage.summary import Coverage, save_coverage
from dataset.storage.writing import rewriting


def finish_crawl(
    crawl: Crawl, labeller: Labeller, endings: Sequence[Ending], spread: Spread
) -> Coverage:
    """Finish the tables, and record and return the coverage. The caller holds the crawl's lock."""
    finish(crawl, labeller, spread)
    listing = Listing()
    for ending in endings:
        listing.keys |= ending.listing.keys
        listing.sites |= ending.listing.sites
    if listing.keys:
        _mark_listed(crawl, listing)
    coverage = Coverage.combined(ending.coverage for ending in endings)
    save_coverage(crawl, coverage)
    return coverage


def _mark_listed(crawl: Crawl, listing: Listing) -> None:
    """Sitemaps are read after the pages that links lead to, so ``in_sitemap`` is filled last."""
    with rewriting(crawl, ["pages"]) as draft:
        for part in crawl.parts():
            pages = crawl.read_part("pages", part)
            before = pages["in_sitemap"].to_pylist()
            now = map(listing.holds, pages["url"].to_pylist())
            listed = [old if new is None else new for old, new in zip(before, now, strict=True)]
            if listed != before:
                at, column = pages.column_names.index("in_sitemap"), pa.array(listed, pa.bool_())
                draft.commit(part, {"pages": pages.set_column(at, "in_sitemap", column)})
