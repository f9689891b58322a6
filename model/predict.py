"""``linkroles predict``, also ``python -m model.predict``."""

import shlex
from collections import Counter
from pathlib import Path

import click

from dataset.commands import options, process
from dataset.common import console
from model import load_run
from model.commands import options as model_options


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
    """Give a role to every row of EDGES. Any roles that it has are not read."""
    import pyarrow.compute as pc

    from dataset.common.outputs import Origin, output_file
    from dataset.tables.edges import ENDS, EdgeFile
    from dataset.tables.writing import check_table_name, table_writer

    check_table_name(out)
    file = EdgeFile(edges, columns, separator)
    roles: Counter[str] = Counter()
    unseen = 0
    origin = Origin("predict", [folder, edges], {"edges": file.identity()})
    with output_file(out, origin, force=force) as draft:
        run = load_run(folder, device)
        with table_writer(draft, run.schema) as write, console.progress("Predicting") as show:
            for batch in run.stream(lambda: file.scan(ENDS)):
                write(batch)
                roles.update(
                    {n["values"]: n["counts"] for n in batch["role"].value_counts().to_pylist()}
                )
                unseen += pc.or_(batch["source_unseen"], batch["target_unseen"]).true_count
                show(roles.total(), "edges")
    if as_json:
        console.print_json({"edges": roles.total(), "unseen": unseen, "roles": dict(roles)})
        return
    console.print_table(
        f"{roles.total():,} edges, {unseen:,} with a page unseen in training",
        ["role", "edges", "%"],
        [(role, roles[role], 100 * roles[role] / roles.total()) for role in run.roles],
    )
    print(f"Next: linkroles rank {shlex.quote(str(out))}")


if __name__ == "__main__":
    process.run(command)
