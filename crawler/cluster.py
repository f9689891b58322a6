"""A seed list over a Ray cluster: one task per site, so one worker keeps each site's delay."""

import hashlib
from dataclasses import dataclass, replace

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from crawler.options import Options
from crawler.seeds import written_seeds
from crawler.session import conclude, crawl_with, manifest_for
from crawler.spiders.walker import WalkerSpider
from dataset.common import console
from dataset.common.cluster import on_ray
from dataset.common.errors import InputError
from dataset.finishing import finish
from dataset.labelling.labeller import Labeller
from dataset.storage.crawl import Crawl
from dataset.storage.summary import summarise
from dataset.storage.writing import writing
from dataset.urls import page_url, site_of


@dataclass(frozen=True)
class _SiteCrawl:
    options: Options
    labeller: Labeller
    settings: Settings

    def __call__(self, job: tuple[str, list[str]]) -> list[str]:
        site, seeds = job
        options = replace(self.options, seed=" ".join(seeds), seeds="")
        prefix = hashlib.sha256(site.encode()).hexdigest()[:16] + "-"
        labeller, advice, failures = self.labeller, list[str](), list[Exception]()

        class SiteSpider(WalkerSpider):
            async def walk(self) -> None:
                try:
                    advice.extend(await crawl_with(self.crawler, options, labeller, prefix))
                except Exception as error:
                    failures.append(error)

        process = AsyncCrawlerProcess(self.settings, install_root_handler=False)
        process.crawl(SiteSpider)
        process.start(install_signal_handlers=False)
        if failures:
            raise failures[0]
        return advice


def crawl_on_ray(address: str, options: Options, settings: Settings) -> None:
    if options.scope != "site" or options.archive:
        raise InputError(
            "--ray gives each site to one worker, so it takes no archive or web scope."
        )
    labeller, crawl = Labeller.load(options.rules, options.weights), Crawl(options.out)
    manifest = manifest_for(options, labeller, by_site=True)
    sites: dict[str, list[str]] = {}
    for seed in written_seeds(options):
        sites.setdefault(site_of(page_url(seed) or ""), []).append(seed.replace(" ", "%20"))
    # A polite crawl mostly waits, so several share a core. Twisted's reactor runs only once, so
    # each task needs a new process.
    share = 0.25 if settings.getfloat("DOWNLOAD_DELAY") else 1
    advice = []
    with (
        writing(crawl, manifest, force=options.force) as crawl,
        on_ray(address, num_cpus=share, max_calls=1) as spread,
        console.progress("Crawling sites", len(sites)) as show,
    ):
        task = _SiteCrawl(replace(options, out=crawl.address), labeller, settings)
        for done, lines in enumerate(spread(task, sites.items()), 1):
            advice += lines
            show(done, "")
        finish(crawl, labeller)
        summary = summarise(crawl)
    conclude(options, summary, advice)
