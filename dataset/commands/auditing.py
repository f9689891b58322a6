"""What ``audit``, ``report`` and ``review`` share: their first arguments, and opening the crawl."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from dataset.commands import options
from dataset.common import console
from dataset.common.errors import InputError
from dataset.queries.index import Progress
from dataset.review.corrections import CorrectionFiles
from dataset.storage.crawl import Crawl

crawl_and_corrections = options.together(
    click.argument("location", type=options.LOCATION, default="data/crawl", metavar="[CRAWL]"),
    click.option(
        "--corrections",
        type=options.PATH,
        metavar="DIR",
        help="The folder of your corrections. By default CRAWL-corrections, beside the crawl.",
    ),
)


def correction_files(crawl: Crawl, folder: Path | None, *, create: bool = False) -> CorrectionFiles:
    """The files in the folder that was named, or else in the default one."""
    files = CorrectionFiles(folder) if folder else CorrectionFiles.beside(crawl)
    if (files.folder.exists() or (folder and not create)) and not files.folder.is_dir():
        raise InputError(f"{files.folder} is not a folder. Give --corrections a folder.")
    return files


@contextmanager
def reading_links() -> Iterator[Progress]:
    """Show how far the index has come."""
    with console.progress("Reading links") as show:
        yield lambda done: show(done, "")
