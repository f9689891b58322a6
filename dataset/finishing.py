"""The step with which every crawl and every ingest ends."""

from dataset.common.parallel import Spread, in_order
from dataset.labelling.labeller import Labeller
from dataset.labelling.site.stored import run_site_pass
from dataset.storage.crawl import Crawl
from dataset.storage.repeats import drop_repeats


def finish(crawl: Crawl, labeller: Labeller, spread: Spread = in_order) -> None:
    """Leave each URL once, and label each link again in the light of its whole site.

    Safe to repeat. The caller holds the crawl's lock.
    """
    crawl.refresh()
    drop_repeats(crawl)
    run_site_pass(crawl, labeller, spread)
