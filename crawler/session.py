"""From options to a finished crawl and its summary."""

import hashlib
import json
import math
import shlex
from contextlib import ExitStack, suppress
from dataclasses import asdict, replace

from scrapy.crawler import Crawler

from crawler.fetching import Fetcher, Network, Replay
from crawler.journey import Journey, Plan
from crawler.options import Options
from crawler.seeds import read_seeds
from crawler.walk.scope import Scope
from dataset.commands.summary import print_summary
from dataset.common import console, parallel
from dataset.common.errors import InputError
from dataset.finishing import finish
from dataset.labelling.labeller import Labeller
from dataset.relabelling import relabel_stale_parts
from dataset.sources.inputs import Inputs, find_inputs
from dataset.storage.crawl import Crawl
from dataset.storage.manifest import Manifest
from dataset.storage.summary import Summary, summarise
from dataset.storage.writing import writing
from dataset.urls import site_of

WHAT_WORKS = (
    "Give the `seed` option a site that you may crawl, give `archive` a file that you hold, "
    "or try `make demo`."
)
_NOTES_SHOWN = 10
_HELPERS = 4


def manifest_for(
    options: Options, labeller: Labeller, archive: Inputs | None = None, **more: object
) -> Manifest:
    seeds = read_seeds(options).urls
    identity = {
        "seeds": hashlib.sha256(
            json.dumps([sorted(seeds), archive and archive.versions]).encode()
        ).hexdigest(),
        "scope": options.scope,
        "include": options.include and options.include.pattern,
        "exclude": options.exclude and options.exclude.pattern,
        "keep": options.keep,
        "labeller": labeller.fingerprint,
    }
    return Manifest("crawl", identity | more, seeds, archive.named if archive else [])


async def crawl_with(
    crawler: Crawler, options: Options, labeller: Labeller | None = None, prefix: str = ""
) -> list[str]:
    """Crawl, and return advice for the user. With a ``prefix``, the caller owns the folder."""
    delay, seeds = _delay(crawler), read_seeds(options)
    labeller = labeller or Labeller.load(options.rules, options.weights)
    archive = find_inputs([options.archive]) if options.archive else None
    crawl = Crawl(options.out)
    sites = {site_of(url) for url in seeds.urls} if options.scope == "site" else None
    scope = Scope(sites or None, options.include, options.exclude)
    with ExitStack() as stack:
        helpers = None
        # Only at full speed is labelling the bottleneck. A replay must keep its pages in order.
        if not (delay or archive or prefix) and (workers := min(parallel.cores(), _HELPERS)) > 1:
            helpers = stack.enter_context(parallel.worker_pool(workers, fork=True))
        if not prefix:
            manifest = manifest_for(options, labeller, archive)
            read = archive.archives if archive else []
            crawl = stack.enter_context(writing(crawl, manifest, force=options.force, inputs=read))
            relabel_stale_parts(crawl, labeller)
        homes = seeds.urls
        fetcher: Fetcher = Network(crawler, seeds.authorization)
        if archive:
            fetcher = replay = Replay(archive)
            scope = replace(scope, archived=replay.urls)
            homes = homes or [url for url in replay.pages if not scope.refusal(url, url)]
            if not homes:
                raise InputError(f"{options.archive} holds no HTML page in scope.")
        concurrency = crawler.settings.getint("CONCURRENT_REQUESTS")
        plan = Plan(options, homes, scope, labeller, concurrency, helpers, prefix)
        journey = Journey(plan, crawl, fetcher)
        if journey.pages:
            console.note(f"Resuming after {journey.pages:,} pages.")
        await journey.run(stack.enter_context(console.progress("Crawling", options.pages)))
        if not prefix:
            finish(crawl, labeller)
            summary = summarise(crawl)
    if not prefix:
        conclude(options, summary, journey.advice())
    return journey.advice()


def _delay(crawler: Crawler) -> float:
    with suppress(ValueError):
        if 0 <= (delay := crawler.settings.getfloat("DOWNLOAD_DELAY")) < math.inf:
            return delay
    raise InputError("The delay takes a number of seconds, 0 or more.")


def conclude(options: Options, summary: Summary, advice: list[str]) -> None:
    if not summary.pages:
        raise InputError(f"{advice[0] if advice else 'No seed gave a page.'}\n{WHAT_WORKS}")
    for line in advice[:_NOTES_SHOWN]:
        console.note(f"warning: {line}")
    if advice[_NOTES_SHOWN:]:
        console.note(f"warning: {len(advice) - _NOTES_SHOWN:,} more; pages/ has every reason.")
    if options.json:
        console.print_json(asdict(summary) | {"warnings": advice})
        return
    print_summary(summary)
    where = "" if options.out == "data/crawl" else f" CRAWL={shlex.quote(options.out)}"
    print(f"Next: make dataset{where}   (or: linkroles build {shlex.quote(options.out)})")
