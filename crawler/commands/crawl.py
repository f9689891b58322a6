"""``linkroles crawl``: the walker spider, from any folder."""

from typing import Any

import click

from crawler import settings as project
from crawler.options import OPTIONS
from dataset.commands.options import Command

SCRAPY_OPTIONS = [
    click.Option(
        ["--delay"],
        type=float,
        metavar="S",
        help="Seconds between requests to a host; 0 for a site of your own.  "
        f"[default: {project.DOWNLOAD_DELAY:g}]",
    ),
    click.Option(["--ray"], metavar="ADDRESS", help="Spread sites over Ray, or 'local'."),
    click.Option(
        ["-s", "--set", "pairs"], multiple=True, metavar="NAME=VALUE", help="A Scrapy setting."
    ),
]
PARAMETERS: list[click.Parameter] = [*OPTIONS.values(), *SCRAPY_OPTIONS]
"""All that ``crawl_site`` takes, for another command that crawls."""


@click.command(cls=Command, params=PARAMETERS)
def command(**chosen: Any) -> None:
    """Walk a site at random and label its links."""
    from crawler.commands.crawling import crawl_site, print_outcome  # spares --help Scrapy

    print_outcome(crawl_site(**chosen), chosen["out"], as_json=chosen["json"])
