"""This package's part of the ``linkroles`` command."""

COMMANDS = {
    "run": ("crawler.commands.run", "From a URL or an archive to graphs, ranks, audit and report."),
    "crawl": ("crawler.commands.crawl", "Walk a site at random and label its links."),
}
