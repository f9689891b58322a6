"""A seed list over a Ray cluster: one task per site, so one worker keeps each site's delay."""

import hashlib
from dataclasses import dataclass, replace

from scrapy.settings import Settings

from crawler.closing import finish_crawl
from crawler.ending import INTERRUPTED, Ending
from crawler.job import Job
from crawler.options import Options
from crawler.outcome import Outcome
from crawler.runner import run_spider
from crawler.seeds import written_seeds
from dataset.common.cluster import on_ray
from dataset.common.errors import InputError
from dataset.labelling.labeller import Labeller
from dataset.relabelling import relabel_stale_parts
from dataset.storage.crawl import Crawl
from dataset.storage.summary import Coverage, coverage_of, save_coverage, summarise
from dataset.storage.writing import writing
from dataset.urls import page_url, site_of


@dataclass(frozen=True)
class _SiteCrawl:
    """The task of one site, in a form that a worker can be sent."""

    options: Options
    settings: Settings
    labeller: Labeller

    def __call__(self, site_and_seeds: tuple[str, list[str]]) -> Ending:
        site, seeds = site_and_seeds
        options = replace(self.options, seed=tuple(seeds), seeds="")
        prefix = hashlib.sha256(site.encode()).hexdigest()[:16] + "-"
        job = Job(options, self.settings, self.labeller, prefix)
        ending = run_spider(job, on_signals=False).ending
        assert ending is not None
        return ending


def crawl_on_ray(address: str, job: Job) -> Outcome:
    """Crawl each of the seeds' sites as a task. ``job.on_progress`` is told the sites done."""
    options = job.options
    if options.scope == "web" or options.archive:
        raise InputError(
            "--ray gives each site to one worker, so it takes no archive or web scope."
        )
    sites: dict[str, list[str]] = {}
    for seed in written_seeds(options):
        sites.setdefault(site_of(page_url(seed) or ""), []).append(seed)
    # A polite crawl mostly waits, so several share a core. Twisted's reactor, which some settings
    # need, runs only once, so each task gets a new process.
    share = 0.25 if job.settings.getfloat("DOWNLOAD_DELAY") else 1
    with (
        writing(Crawl(options.out), job.manifest(by_site=True), force=options.force) as crawl,
        on_ray(address, num_cpus=share, max_calls=1) as spread,
    ):
        relabel_stale_parts(crawl, job.labeller, spread)
        ignored = sorted({*coverage_of(crawl).robots_ignored, *job.robots_ignored})
        save_coverage(crawl, Coverage(False, [INTERRUPTED], None, ignored))
        task = _SiteCrawl(replace(options, out=crawl.address), job.settings, job.labeller)
        endings = []
        for ending in spread(task, sites.items()):
            endings.append(ending)
            job.on_progress(len(endings), f"of {len(sites):,} sites")
        coverage = finish_crawl(crawl, job.labeller, endings, spread)
        warnings = [line for ending in endings for line in ending.warnings]
        return Outcome(summarise(crawl), coverage, warnings)
