from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from dataset.commands import options
from dataset.common import console
from dataset.common.errors import InputError

_TABLES = ("csv", "tsv", "parquet")
_XML = ("graphml", "gexf")
_TRIPLES = ("pykeen", "openke", "kb2e")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("edges", metavar="EDGES", help="a graph, predictions or any edge list")
    parser.add_argument("--out", type=Path, required=True, help="a file, or for triples a folder")
    parser.add_argument(
        "--format", choices=(*_TABLES, *_XML, *_TRIPLES), help="default: by the ending of --out"
    )
    parser.add_argument("--seed", type=console.whole, default=0, help="of the triples' split")
    options.add_layout(parser)
    options.add_force(parser)
    options.add_json(parser)


def run(args: Namespace) -> None:
    from dataset.common.outputs import claim_file, claim_folder
    from dataset.graphs import export
    from dataset.graphs.indexed import load_graph
    from dataset.tables.edges import EdgeFile
    from dataset.tables.writing import check_table_name

    file = EdgeFile(args.edges, args.columns, args.separator)
    ending = Path(args.out.name.lower().removesuffix(".gz")).suffix[1:]
    form = args.format or ending
    made_from = ["export", form, file.identity()]
    if form in _TRIPLES:
        graph = load_graph(file)
        with claim_folder(args.out, made_from, force=args.force):
            counts = export.write_triples(graph, args.out, form, args.seed)
    elif form in _XML or (form in _TABLES and form == ending):
        if form in _TABLES:
            check_table_name(args.out)
        write = partial(export.write_xml, form=form) if form in _XML else export.write_table
        with claim_file(args.out, made_from, force=args.force) as draft:
            counts = {"edges": write(file, draft)}
    else:
        raise InputError(
            f"--out must end in .{args.format or ', .'.join((*_TABLES, *_XML))}, or be a folder "
            f"for --format {', '.join(_TRIPLES)}."
        )
    if args.json:
        console.print_json(counts)
    else:
        print(f"Wrote {', '.join(f'{n:,} {name}' for name, n in counts.items())} to {args.out}.")
