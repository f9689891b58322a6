"""``linkroles report``"""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from dataset.audit.audit import open_audited
from dataset.commands import options
from dataset.commands.auditing import (
    correction_files,
    crawl_and_corrections,
    origin_for,
    reading_links,
)
from dataset.common.outputs import output_file
from dataset.report.graphs import GraphSection, given_graphs, graphs_beside, new_graphs
from dataset.report.render import render
from dataset.report.runs import run_figures
from dataset.storage.crawl import Crawl


@click.command(cls=options.Command)
@crawl_and_corrections
@click.option("--out", type=options.PATH, default="report.html", metavar="FILE.html")
@click.option("--graphs", type=options.PATH, metavar="DIR", help="By default, found or built.")
@click.option("--run", type=options.PATH, metavar="RUN", help="Also show this model.")
@options.force
def command(
    location: str,
    corrections: Path | None,
    out: Path,
    graphs: Path | None,
    run: Path | None,
    force: bool,
) -> None:
    """Write a report on a crawl, as one HTML file to send to someone."""
    crawl = Crawl(location)
    held = correction_files(crawl, corrections).read()
    origin = origin_for("report", crawl)
    with output_file(out, origin, force=force) as draft, ThreadPoolExecutor(1) as thread:
        model = run_figures(run) if run else None
        # Laying out the graph takes about as long as indexing a small crawl.
        stored = thread.submit(_stored_graphs, crawl, graphs, corrected=bool(held))
        with reading_links() as progress:
            audited = open_audited(crawl, held, progress)
        section = stored.result() or new_graphs(crawl, held.for_graphs(audited.index))
        draft.write_text(render(crawl, audited, section, model), "utf-8")
    print(f"Open {out.resolve().as_uri()}")


def _stored_graphs(crawl: Crawl, folder: Path | None, *, corrected: bool) -> GraphSection | None:
    if folder:
        return given_graphs(crawl, folder)
    return None if corrected else graphs_beside(crawl)
