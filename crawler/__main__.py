"""``python -m crawler``, which is ``linkroles crawl``."""

from crawler.commands.crawl import command
from dataset.commands.process import run

if __name__ == "__main__":
    run(command)
