"""The steps of ``linkroles run`` that follow the crawl. Each writes what its own command would."""

import io
import json
import shlex
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from dataset.audit.audit import Audited, open_audited
from dataset.audit.writing import write_audit
from dataset.commands import rank
from dataset.commands.audit import print_findings
from dataset.commands.auditing import correction_files, origin_for, reading_links
from dataset.commands.summary import print_summary
from dataset.common import console
from dataset.common.errors import InputError
from dataset.common.outputs import output_file, output_folder
from dataset.graphs.build import NoEdges, Recipe, build
from dataset.report.graphs import given_graphs
from dataset.report.render import render
from dataset.storage.crawl import Crawl
from dataset.storage.summary import summarise


def figures_of(command: click.Command, **arguments: object) -> Any:
    """Run another command, and return what it prints with ``--json``."""
    with redirect_stdout(io.StringIO()) as printed:
        click.get_current_context().invoke(command, as_json=True, **arguments)
    return json.loads(printed.getvalue())


def write_results(out: Path, *, force: bool, as_json: bool) -> None:
    """Write the graphs, the ranking, the audit and the report beside ``out/crawl``, and say so."""
    crawl = Crawl(out / "crawl")
    with reading_links() as progress:
        audited = open_audited(crawl, correction_files(crawl, None).read(), progress)
    try:
        graphs = _build_and_rank(crawl, audited, out, force)
        with output_folder(out / "audit", origin_for("audit", crawl), force=force) as draft:
            findings = write_audit(audited, draft)
        with output_file(out / "report.html", origin_for("report", crawl), force=force) as draft:
            section = given_graphs(crawl, graphs) if graphs else None
            draft.write_text(render(crawl, audited, section, None), "utf-8")
    except InputError as error:
        if "--force" not in str(error) or force:
            raise
        advice = "With `run`, --force also makes the crawl anew. To keep it, move that output away."
        raise InputError(f"{error}\n{advice}") from None

    summary = summarise(crawl)
    if as_json:
        console.print_json({"crawl": asdict(summary), "audit": findings})
        return
    print_summary(summary)
    print_findings(findings, out / "audit")
    if graphs:
        print(f"The graphs are in {graphs}, and the ranking is {out / 'ranks.csv'}.")
    print(f"Open {(out / 'report.html').resolve().as_uri()}")
    print(f"Next: linkroles review {shlex.quote(crawl.location)}")


def _build_and_rank(crawl: Crawl, audited: Audited, out: Path, force: bool) -> Path | None:
    graphs, recipe = out / "graphs", Recipe()
    origin = origin_for("build", crawl, **asdict(recipe))
    try:
        with output_folder(graphs, origin, force=force) as draft:
            build([crawl], draft, recipe, audited.corrections.for_graphs(audited.index))
    except NoEdges as error:
        console.note(f"warning: {error} There are no graphs and no ranking.")
        return None
    figures_of(rank.command, edges=str(graphs / "full.parquet"), out=out / "ranks.csv", force=force)
    return graphs
