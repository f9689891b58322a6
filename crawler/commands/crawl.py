"""``linkroles crawl``: the walker spider, from any folder."""

import sys
from typing import Any

import click

from crawler import settings as defaults
from crawler.options import OPTIONS, Options
from dataset.commands.options import Command, ListOption, together

_SPIDER_OPTIONS = [
    click.option(
        f"--{name}",
        cls=ListOption if name == "seed" else None,
        metavar=option.metavar,
        help=option.help,
    )
    if option.metavar
    else click.option(f"--{name}", is_flag=True, help=option.help)
    for name, option in OPTIONS.items()
]


@click.command(cls=Command)
@together(*_SPIDER_OPTIONS)
@click.option(
    "--delay",
    type=float,
    default=defaults.DOWNLOAD_DELAY,
    metavar="S",
    help="Seconds between requests to a host; 0 for a site of your own.",
)
@click.option("--ray", metavar="ADDRESS", help="Spread sites over Ray, or 'local'.")
@click.option("-s", "--set", "pairs", multiple=True, metavar="NAME=VALUE", help="A Scrapy setting.")
def command(delay: float, ray: str | None, pairs: tuple[str, ...], **chosen: Any) -> None:
    """Walk a site at random and label its links."""
    chosen["seed"] = " ".join(chosen["seed"]) if chosen["seed"] else None
    given = {name: value for name, value in chosen.items() if value is not None}
    options = Options.parse(given)

    from scrapy.settings import Settings

    settings = Settings()
    settings.setmodule(defaults)
    settings.set("DOWNLOAD_DELAY", delay, "cmdline")
    settings.setdict(dict(pair.partition("=")[::2] for pair in pairs), "cmdline")
    if ray:
        from crawler.cluster import crawl_on_ray

        crawl_on_ray(ray, options, settings)
        return
    from scrapy.crawler import AsyncCrawlerProcess

    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler("walker")
    process.crawl(crawler, **given)
    process.start()
    reason = crawler.stats.get_value("finish_reason")
    sys.exit({"finished": 0, "shutdown": 130}.get(reason, 1))
