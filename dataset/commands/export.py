"""``linkroles export``"""

from functools import partial
from pathlib import Path

import click

from dataset.commands import options
from dataset.common import console
from dataset.common.errors import InputError
from dataset.common.outputs import Origin, output_file, output_folder
from dataset.graphs import export
from dataset.graphs.indexed import load_graph
from dataset.tables.edges import EdgeFile
from dataset.tables.writing import check_table_name

_TABLES = ("csv", "tsv", "parquet")
_XML = ("graphml", "gexf")
_TRIPLES = ("pykeen", "openke", "kb2e")


@click.command(cls=options.Command)
@click.argument("edges", type=options.LOCATION)
@click.option("--out", type=options.PATH, required=True, help="A file, or for triples a folder.")
@click.option(
    "--format",
    "chosen",
    type=click.Choice([*_TABLES, *_XML, *_TRIPLES]),
    help="By default, the ending of --out.",
)
@click.option("--seed", type=options.WHOLE, default=0, metavar="N", help="Of the triples' split.")
@options.layout
@options.force
@options.as_json
def command(
    edges: str,
    out: Path,
    chosen: str | None,
    seed: int,
    columns: str | None,
    separator: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Write EDGES (a graph, predictions or any edge list) for another tool."""
    file = EdgeFile(edges, columns, separator)
    ending = Path(out.name.lower().removesuffix(".gz")).suffix[1:]
    form = chosen or ending
    origin = Origin("export", [edges], {"edges": file.identity(), "format": form, "seed": seed})
    if form in _TRIPLES:
        graph = load_graph(file)
        with output_folder(out, origin, force=force) as draft:
            counts = export.write_triples(graph, draft, form, seed)
    elif form in _XML or (form in _TABLES and form == ending):
        if form in _TABLES:
            check_table_name(out)
        write = partial(export.write_xml, form=form) if form in _XML else export.write_table
        with output_file(out, origin, force=force) as draft:
            counts = {"edges": write(file, draft)}
    else:
        raise InputError(
            f"--out must end in .{chosen or ', .'.join((*_TABLES, *_XML))}, or be a folder "
            f"for --format {', '.join(_TRIPLES)}."
        )
    if as_json:
        console.print_json(counts)
    else:
        print(f"Wrote {', '.join(f'{n:,} {name}' for name, n in counts.items())} to {out}.")
