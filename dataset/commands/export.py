"""``linkroles export``"""

from pathlib import Path

import click

from dataset.commands import options
from dataset.common import console
from dataset.common.errors import InputError
from dataset.common.outputs import Origin, output_file, output_folder
from dataset.graphs import export, triples, xml_formats
from dataset.graphs.indexed import load_graph
from dataset.tables.edges import EdgeFile
from dataset.tables.writing import check_table_name

_TABLES = ("csv", "tsv", "parquet")
_XML = {"graphml": xml_formats.write_graphml, "gexf": xml_formats.write_gexf}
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
    origin = Origin("export", [edges], {**file.settings(), "format": form, "seed": seed})
    notes: list[str] = []
    if form in _TRIPLES:
        with output_folder(out, origin, force=force) as draft:
            counts, notes = triples.write_triples(load_graph(file), draft, form, seed)
    elif form in _XML or (form in _TABLES and form == ending):
        if form in _TABLES:
            check_table_name(out)
            file.check_output(out)
        with output_file(out, origin, force=force) as draft:
            counts = {"edges": _XML.get(form, export.write_table)(file, draft)}
    else:
        raise InputError(
            f"--out must end in .{chosen or ', .'.join((*_TABLES, *_XML))}, or be a folder "
            f"for --format {', '.join(_TRIPLES)}."
        )
    for note in notes:
        console.note(note)
    if as_json:
        console.print_json(counts)
    else:
        print(f"Wrote {', '.join(f'{n:,} {name}' for name, n in counts.items())} to {out}.")
