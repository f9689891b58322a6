"""What ``audit``, ``report`` and ``review`` share: arguments, corrections and progress."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from dataset.commands import options
from dataset.common import console
from dataset.common.errors import InputError
from dataset.common.outputs import Origin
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


def origin_for(command: str, crawl: Crawl, **settings: object) -> Origin:
    """Output follows its crawl and the corrections to it, so new corrections need no --force."""
    return Origin(command, [crawl.location], {"crawl": crawl.manifest().id, **settings})


@contextmanager
def reading_links() -> Iterator[Progress]:
    """Show how far the index has come."""
    with console.progress("Reading links") as show:
        yield lambda done: show(done, "")
