"""All that one run of the spider works from, checked before any request is sent."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, cast

from scrapy.crawler import Crawler
from scrapy.settings import Settings

from crawler.archives import WalkedArchive
from crawler.configuration import configure
from crawler.options import Options
from crawler.seeds import Seeds, read_seeds
from crawler.walk.fetches import Limits
from crawler.walk.graph import host_of
from crawler.walk.scope import Scope
from crawler.walk.walk import Walk
from dataset.common.errors import InputError
from dataset.labelling.labeller import Labeller
from dataset.storage.manifest import Manifest
from dataset.urls import site_of


def _ignore(*_: object) -> None:
    pass


@dataclass
class Job:
    """The options and settings of a run, and the files that they name."""

    options: Options
    settings: Settings
    labeller: Labeller
    part_prefix: str = ""
    """Set where several runs share a folder, whose lock and manifest are then the caller's."""
    cores: int = 1
    """How many processes may label pages at a time."""
    on_note: Callable[[str], None] = _ignore
    on_progress: Callable[[int, str], None] = _ignore
    seeds: Seeds = field(init=False)
    archive: WalkedArchive | None = field(init=False)

    def __post_init__(self) -> None:
        options = self.options
        configure(self.settings, options)
        self.seeds = read_seeds(options)
        is_file = options.archive and not options.replays
        self.archive = WalkedArchive(options.archive) if is_file else None

    @property
    def robots_ignored(self) -> list[str]:
        """The hosts on which robots.txt is not obeyed."""
        if self.settings.getbool("ROBOTSTXT_OBEY") or self.options.archive:
            return []
        return sorted(set(map(host_of, self.seeds.urls)))

    def manifest(self, **more: object) -> Manifest:
        """The record of the crawl, by which a later run knows whether it may resume it."""
        options, inputs = self.options, self.archive and self.archive.inputs
        seeds = json.dumps([sorted(self.seeds.urls), inputs and inputs.versions])
        identity = {
            "seeds": hashlib.sha256(seeds.encode()).hexdigest(),
            "scope": options.scope,
            "include": options.include and options.include.pattern,
            "exclude": options.exclude and options.exclude.pattern,
            "labeller": self.labeller.fingerprint,
            "replay": options.archive.rpartition("@")[2] if options.replays else None,
            "date": options.date and options.date.isoformat(),
        }
        return Manifest("crawl", identity | more, self.seeds.urls, inputs.named if inputs else [])

    def start_walk(self) -> Walk:
        """A walk that stands at the seeds."""
        scope = self._scope()
        walk = Walk(scope, self.options.policy, self._limits())
        starts = self.seeds.urls
        if self.archive and not starts:
            starts = [url for url in self.archive.pages if not scope.url_refusal(url)]
            if not starts:
                raise InputError(f"{self.options.archive} holds no HTML page in scope.")
        for url in starts:
            walk.add_seed(url)
        return walk

    def _scope(self) -> Scope:
        options = self.options
        unit = host_of if options.scope == "host" else site_of
        return Scope(
            sites=frozenset(map(unit, self.seeds.urls)),
            site_of=unit,
            whole_web=options.scope == "web" or not self.seeds.urls,
            include=options.include,
            exclude=options.exclude,
            allowed=self.labeller.fetch_patterns,
            longest_url=self.settings.getint("URLLENGTH_LIMIT"),
            check_files=options.check_files and not options.archive,
            live=not options.archive,
            archived=self.archive.holds if self.archive else None,
        )

    def _limits(self) -> Limits:
        options, settings = self.options, self.settings
        in_flight = settings.getint("CONCURRENT_REQUESTS") or options.pages
        return Limits(
            pages=options.pages,
            patience=options.patience,
            # With a delay, a second request would only wait, in a place that another host needs.
            per_host=1 if settings.getfloat("DOWNLOAD_DELAY") else options.walkers,
            in_flight=1 if options.archive else in_flight,  # so the same rng gives the same crawl
            depth=settings.getint("DEPTH_LIMIT"),
            redirects=settings.getint("REDIRECT_MAX_TIMES"),
            obey_nofollow=options.nofollow == "obey" and not options.archive,
        )


def job_of(crawler: Crawler) -> Job:
    """The job of a crawler's spider."""
    job: Job = cast(Any, crawler.spider).job
    return job
