"""``scrapy crawl walker``, with the progress, summary and exit status of ``linkroles crawl``."""

import argparse

import click
from scrapy.commands import crawl
from scrapy.exceptions import UsageError

from crawler.options import Options
from dataset.commands.process import run


class Command(crawl.Command):
    """Scrapy's own command, which here ends in the function that ``linkroles crawl`` calls."""

    requires_crawler_process = False  # the settings decide which kind, once they are checked

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        """Crawl, with the ``-a`` options and the settings that Scrapy has gathered."""
        if args != ["walker"]:
            raise UsageError("The spider is called walker: scrapy crawl walker", print_help=False)

        @click.command()
        def walk() -> None:
            from crawler.commands import crawling  # other `scrapy` commands need not load Arrow

            assert self.settings is not None
            options = Options.parse(opts.spargs)
            outcome = crawling.crawl(options, self.settings)
            crawling.print_outcome(outcome, options.out, as_json=options.json)

        run(walk, [])
