"""``linkroles review``"""

import logging
import signal
import socket
from pathlib import Path

import click
from waitress.server import create_server

from dataset.commands import options
from dataset.commands.auditing import correction_files, crawl_and_corrections, reading_links
from dataset.common.errors import InputError
from dataset.review.app import create_app
from dataset.review.guard import HOST
from dataset.review.state import Review
from dataset.storage.crawl import Crawl

_USUAL_PORT = 8750


@click.command(cls=options.Command)
@crawl_and_corrections
@click.option(
    "--port",
    type=click.IntRange(0, 65_535),
    metavar="N",
    help=f"By default {_USUAL_PORT}, or a free one if that is taken.",
)
def command(location: str, corrections: Path | None, port: int | None) -> None:
    """Check and correct the roles of a crawl's links in the browser."""
    crawl = Crawl(location)
    crawl.manifest()
    files = correction_files(crawl, corrections, create=True)
    with _listen(port) as listener:
        with reading_links() as progress:
            app = create_app(Review(location, files, progress))
        print(f"Open http://{HOST}:{listener.getsockname()[1]}/")
        print(f"Corrections are saved in {files.folder} as you make them.")
        print("Stop with Ctrl-C.", flush=True)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # requests do wait their turn
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that temporary files go
        create_server(app, sockets=[listener]).run()


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((HOST, _USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        raise InputError(f"Port {port} cannot be used: {error.strerror}. Choose another.") from None
