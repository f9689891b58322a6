"""``linkroles report``"""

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
from dataset.report.render import graph_section, render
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
    with output_file(out, origin, force=force) as draft:
        model = run_figures(run) if run else None
        with reading_links() as progress:
            audited = open_audited(crawl, held, progress)
        section = graph_section(crawl, audited, graphs)
        draft.write_text(render(crawl, audited, section, model), "utf-8")
    print(f"Open {out.resolve().as_uri()}")
