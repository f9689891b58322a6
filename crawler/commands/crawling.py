"""Crawling, as the commands do it: with progress, warnings and a summary."""

import shlex
from dataclasses import asdict
from typing import Any

from scrapy.settings import Settings

from crawler.cluster import crawl_on_ray
from crawler.configuration import project_settings
from crawler.job import Job
from crawler.options import Options
from crawler.outcome import Outcome
from crawler.runner import at_full_speed, run_spider
from dataset.commands.summary import print_summary
from dataset.common import console, parallel
from dataset.common.errors import InputError
from dataset.labelling.labeller import Labeller

WHAT_WORKS = (
    "Give the `seed` option a site that you may crawl, give `archive` a file that you hold, "
    "or try `make demo`."
)
_WARNINGS_SHOWN = 10
_MOST_CORES = 4  # one process cannot fetch pages faster than these label them


def crawl_site(
    delay: float | None = None, ray: str | None = None, pairs: tuple[str, ...] = (), **chosen: Any
) -> Outcome:
    """Crawl or resume, given the values of ``crawler.commands.crawl.PARAMETERS``."""
    settings = project_settings()
    if delay is not None:
        settings.set("DOWNLOAD_DELAY", delay, "cmdline")
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"-s takes NAME=VALUE, not {pair!r}.")
        settings.set(name, value, "cmdline")
    return crawl(Options.of(chosen), settings, ray)


def crawl(options: Options, settings: Settings, ray: str | None = None) -> Outcome:
    """Crawl or resume. Progress and warnings go to stderr. A crawl without a page is an error."""
    labeller, cores = (
        Labeller.load(options.rules, options.weights),
        min(parallel.cores(), _MOST_CORES),
    )
    job = Job(options, settings, labeller, cores=cores, on_note=console.note)
    outcome = _on_ray(job, ray) if ray else _in_this_process(job)
    coverage, warnings = outcome.coverage, outcome.warnings
    if not outcome.summary.pages:
        raise InputError(f"{warnings[0] if warnings else 'No seed gave a page.'}\n{WHAT_WORKS}")
    for line in warnings[:_WARNINGS_SHOWN]:
        console.note(f"warning: {line}")
    if warnings[_WARNINGS_SHOWN:]:
        console.note(f"warning: {len(warnings) - _WARNINGS_SHOWN:,} more; pages/ has every reason.")
    if not coverage.complete:
        console.note(f"warning: {coverage.describe()}")
    return outcome


def print_outcome(outcome: Outcome, out: str, *, as_json: bool) -> None:
    """Print the counts, whether the crawl is complete, and the next command."""
    coverage = outcome.coverage
    if as_json:
        warnings = [*outcome.warnings, *([] if coverage.complete else [coverage.describe()])]
        console.print_json(asdict(outcome.summary) | asdict(coverage) | {"warnings": warnings})
        return
    print_summary(outcome.summary)
    print(console.printable(coverage.describe()))
    if coverage.robots_ignored:
        print(f"robots.txt was ignored on {', '.join(coverage.robots_ignored)}, as you asked.")
    where = "" if out == Options.out else f" CRAWL={shlex.quote(out)}"
    print(f"Next: make dataset{where}   (or: linkroles build {shlex.quote(out)})")


def _in_this_process(job: Job) -> Outcome:
    with at_full_speed(job) as workers, console.progress("Crawling", job.options.pages) as show:
        job.on_progress = show
        spider = run_spider(job, workers)
    assert spider.summary is not None
    assert spider.ending is not None
    return Outcome(spider.summary, spider.ending.coverage, spider.ending.warnings)


def _on_ray(job: Job, address: str) -> Outcome:
    with console.progress("Crawling") as show:
        job.on_progress = show
        return crawl_on_ray(address, job)
