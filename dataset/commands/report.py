"""``linkroles report``"""

from pathlib import Path

import click

from dataset.commands import options
from dataset.common.outputs import Origin, output_file
from dataset.report.render import render
from dataset.storage.crawl import Crawl


@click.command(cls=options.Command)
@click.argument("location", type=options.LOCATION, default="data/crawl", metavar="[CRAWL]")
@click.option("--out", type=options.PATH, default="report.html", metavar="FILE.html")
@click.option("--graphs", type=options.PATH, metavar="DIR", help="By default, found or built.")
@click.option("--run", type=options.PATH, metavar="RUN", help="Also show this model.")
@options.force
def command(location: str, out: Path, graphs: Path | None, run: Path | None, force: bool) -> None:
    """Write a report on a crawl, as one HTML file."""
    crawl = Crawl(location)
    origin = Origin("report", [location], {"crawl": crawl.manifest().id})
    with output_file(out, origin, force=force) as draft:
        draft.write_text(render(crawl, graphs, run), "utf-8")
    print(f"Open {out.resolve().as_uri()}")
