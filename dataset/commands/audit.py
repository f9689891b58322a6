"""``linkroles audit``"""

import shlex
from pathlib import Path
from typing import Any

import click

from dataset.audit.audit import open_audited
from dataset.audit.findings import FINDINGS
from dataset.audit.writing import write_audit
from dataset.commands import options
from dataset.commands.auditing import (
    correction_files,
    crawl_and_corrections,
    origin_for,
    reading_links,
)
from dataset.common import console
from dataset.common.outputs import output_folder
from dataset.storage.crawl import Crawl


@click.command(cls=options.Command)
@crawl_and_corrections
@click.option("--out", type=options.PATH, default="data/audit", metavar="DIR")
@options.force
@options.as_json
def command(location: str, corrections: Path | None, out: Path, force: bool, as_json: bool) -> None:
    """Write tables of a site's pages, broken links and redirects."""
    crawl = Crawl(location)
    files = correction_files(crawl, corrections)
    origin = origin_for("audit", crawl)
    with output_folder(out, origin, force=force) as draft, reading_links() as progress:
        figures = write_audit(open_audited(crawl, files.read(), progress), draft)
    if as_json:
        console.print_json(figures)
        return
    print_findings(figures, out)
    print(f"Next: linkroles review {shlex.quote(location)}")


def print_findings(figures: dict[str, Any], out: Path) -> None:
    """Print what ``write_audit`` returned."""
    rows = [
        (
            finding.title + " (provisional)" * (name in figures["provisional"]),
            figures["findings"][name],
            f"{finding.table}.csv",
        )
        for name, finding in FINDINGS.items()
    ]
    console.print_table(f"Audit in {out}", ["finding", "rows", "file"], rows)
    for note in figures["notes"]:
        print(console.printable(note))
