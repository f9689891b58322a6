"""``linkroles reproduce``, also ``python -m model.reproduce``."""

import shlex
from pathlib import Path
from typing import Any

import click

from dataset.commands import options, process
from dataset.common import console
from model.commands import options as model_options
from model.settings import Settings


@click.command(cls=options.Command)
@click.argument("graphs", type=options.LOCATION, nargs=-1, metavar="[GRAPH]...")
@click.option("--out", type=options.PATH, default="data/reproduction", metavar="DIR")
@click.option(
    "--seeds", type=options.COUNT, default=3, metavar="N", help="How many, counting from --seed."
)
@model_options.folds
@click.option("--workers", type=options.COUNT, metavar="N", help="By default, one for each core.")
@model_options.training
@options.layout
@options.force
@options.as_json
def command(
    graphs: tuple[str, ...],
    out: Path,
    seeds: int,
    fold_count: int,
    workers: int | None,
    device: str,
    columns: str | None,
    separator: str | None,
    force: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Run all the paper's experiments on each GRAPH; by default, on those in data/graphs."""
    base = Settings(**settings)

    from dataset.tables.edges import EdgeFile
    from model.commands.experiments import graph_paths, reproduce
    from model.reproduction import records, tables, write_up
    from model.reproduction.experiments import Protocol

    paths = graph_paths(graphs or ["data/graphs"])
    files = {name: EdgeFile(path, columns, separator) for name, path in paths.items()}
    protocol = Protocol(base, range(base.seed, base.seed + seeds), fold_count, device)
    results = reproduce(files, protocol, out, command=_command_line(), workers=workers, force=force)
    for note in write_up.notes(results):
        console.note(note)
    if as_json:
        console.print_json([row for result in results for row in records.model_rows(result)])
        return
    for table in (tables.models_table(results), *map(tables.findings_table, results)):
        console.print_table(table.caption, table.header, table.rows)
    print(f"All the tables and the chart: {out / write_up.REPORT}")


def _command_line() -> str:
    """This command with every value spelt out, so that a change of defaults cannot alter it."""
    context = click.get_current_context()
    words = ["linkroles", "reproduce", *context.params["graphs"]]
    for option in context.command.params:
        value = context.params[str(option.name)]
        if isinstance(option, click.Option) and not option.is_flag and value is not None:
            words += [option.opts[0], str(value)]
    return shlex.join(words)


if __name__ == "__main__":
    process.run(command)
