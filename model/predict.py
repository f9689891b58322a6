"""``linkroles predict``, also ``python -m model.predict``."""

import shlex
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dataset.commands import options, process
from dataset.common import console
from model import load_run
from model.commands import options as model_options

if TYPE_CHECKING:
    import pyarrow as pa

    from dataset.tables.edges import EdgeFile
    from model.run import Run


@click.command(cls=options.Command)
@click.argument("folder", type=options.PATH, metavar="RUN")
@click.argument("edges", type=options.LOCATION)
@click.option("--out", type=options.PATH, default="roles.csv", metavar="FILE")
@model_options.device
@options.layout
@options.force
@options.as_json
def command(
    folder: Path,
    edges: str,
    out: Path,
    device: str,
    columns: str | None,
    separator: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Give a role to every row of EDGES. Any roles that it has are not read.

    RUN is a folder that train wrote, or pretrained for the model that ships with linkroles.
    """
    from dataset.common.outputs import Origin, output_file
    from dataset.tables.edges import EdgeFile
    from dataset.tables.writing import check_table_name, table_writer

    check_table_name(out)
    file, tally = EdgeFile(edges, columns, separator), _Tally()
    file.check_output(out)
    with output_file(
        out, Origin("predict", [folder, edges], file.settings()), force=force
    ) as draft:
        run = load_run(folder, device)
        with console.progress("Predicting") as show:
            batches = run.stream_file(file)
            first = next(batches)
            with table_writer(draft, first.schema) as write:
                for batch in chain([first], batches):
                    write(batch)
                    tally.add(batch)
                    show(tally.roles.total(), "edges")
    inputs = _inputs(run, file)
    if as_json:
        console.print_json({"edges": tally.roles.total(), "inputs": inputs, **vars(tally)})
        return
    _print_summary(run, tally, inputs)
    print(f"Next: linkroles rank {shlex.quote(str(out))}")


@dataclass
class _Tally:
    """Counts of the edges so far."""

    unseen: int = 0
    new_site: int = 0
    roles: Counter[str] = field(default_factory=Counter)

    def add(self, batch: "pa.RecordBatch") -> None:
        source, target = (batch[f"{end}_unseen"].to_numpy(False) for end in ("source", "target"))
        self.unseen += int((source | target).sum())
        self.new_site += batch["site_unseen"].true_count
        self.roles += {n["values"]: n["counts"] for n in batch["role"].value_counts().to_pylist()}


def _inputs(run: "Run", file: "EdgeFile") -> str:
    """What the run read of this file, whose first rows tell whether it has text."""
    first, settings = next(file.scan(("source", "text"))), run.model.settings
    has_text = "text" in first.column_names and any(first["text"].unique().to_pylist())
    return run.model.inputs(replace(settings, text=settings.text and has_text))


def _print_summary(run: "Run", tally: _Tally, inputs: str) -> None:
    edges, has_own_pages = tally.roles.total(), len(run.model.graph.names) > 0
    title = f"{edges:,} edges, read by {inputs}"
    if has_own_pages:
        title += f"; {tally.unseen:,} with a page unseen in training"
    rows = [(role, tally.roles[role], 100 * tally.roles[role] / edges) for role in run.roles]
    console.print_table(title, ["role", "edges", "%"], rows)
    if not (tally.new_site and has_own_pages):
        return
    new_sites = f"{tally.new_site:,} edges are on sites that this run never saw."
    if run.model.fallback():
        console.note(f"{new_sites} The pretrained model gave their roles.")
    else:
        console.note(f"warning: {new_sites} For those, use: linkroles predict pretrained")


if __name__ == "__main__":
    process.run(command)
