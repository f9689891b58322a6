import shlex
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from dataset.commands import options
from dataset.common import console
from dataset.roles import ROLES, parse_per_role


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("crawl", nargs="?", default="data/crawl", metavar="CRAWL")
    parser.add_argument("--out", type=Path, default=Path("data/graphs"), metavar="GRAPHS")
    parser.add_argument("--shares", default="1,1,1", metavar="N,S,A", help="of the balanced graph")
    parser.add_argument("--edges", type=console.positive, metavar="N", help="its largest size")
    parser.add_argument("--seed", type=console.whole, default=0, metavar="N", help="of sampling")
    parser.add_argument("--labels", nargs="+", default=[], metavar="FILE", help="corrected roles")
    options.add_force(parser)
    options.add_json(parser)


def run(args: Namespace) -> None:
    from dataset.common.outputs import claim_folder
    from dataset.graphs.build import Recipe, build
    from dataset.graphs.card import HEADER
    from dataset.storage.crawl import Crawl
    from dataset.tables.labels import read_labels

    recipe = Recipe(parse_per_role(args.shares, "--shares"), args.edges, args.seed)
    crawl = Crawl(args.crawl)
    made_from = ["build", crawl.manifest().identity]
    corrections = read_labels(args.labels)
    with claim_folder(args.out, made_from, force=args.force):
        built = build(crawl, args.out, recipe, corrections)
    if args.json:
        console.print_json(asdict(built))
        return
    console.print_table(f"Graphs in {args.out}", HEADER, built.rows())
    if built.dropped:
        dropped = [(reason, *counts.values()) for reason, counts in built.dropped.items()]
        console.print_table("Links that are no edge", ["reason", *ROLES], dropped)
    for note in built.notes:
        print(note)
    print(f"Next: python -m model.train {shlex.quote(str(args.out))}")
