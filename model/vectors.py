"""``linkroles vectors``, also ``python -m model.vectors``."""

from pathlib import Path

import click

from dataset.commands import options, process
from dataset.common.errors import InputError
from model import load_run

_ROWS = 1 << 16


@click.command(cls=options.Command)
@click.argument("folder", type=options.PATH, metavar="RUN")
@click.option("--out", type=options.PATH, default="vectors.parquet", metavar="FILE")
@options.force
def command(folder: Path, out: Path, force: bool) -> None:
    """Write a run's page vectors to Parquet."""
    if out.suffix != ".parquet":
        raise InputError(f"{out} must end in .parquet.")

    import numpy as np

    from dataset.common.outputs import Origin, output_file
    from dataset.tables.writing import table_writer

    run = load_run(folder, "cpu")
    pages = np.arange(len(run.model.graph.names), dtype=np.int32)
    with (
        output_file(out, Origin("vectors", [folder]), force=force) as draft,
        table_writer(draft, run.vectors(pages[:1]).schema) as write,
    ):
        for start in range(0, len(pages), _ROWS):
            write(run.vectors(pages[start : start + _ROWS]))
    print(f"Wrote the vectors of {len(pages):,} pages to {out}.")


if __name__ == "__main__":
    process.run(command)
