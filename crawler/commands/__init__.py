"""This package's part of the ``linkroles`` command."""

COMMANDS = {"crawl": ("crawler.commands.crawl", "Walk a site at random and label its links.")}
