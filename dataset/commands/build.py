"""``linkroles build``"""

import shlex
from dataclasses import asdict
from pathlib import Path

import click

from dataset.commands import options
from dataset.common import console
from dataset.common.outputs import Origin, output_folder
from dataset.graphs.build import Recipe, build
from dataset.graphs.card import HEADER
from dataset.roles import ROLES, parse_per_role
from dataset.storage.crawl import Crawl
from dataset.tables.labels import read_labels


@click.command(cls=options.Command)
@click.argument("location", type=options.LOCATION, default="data/crawl", metavar="[CRAWL]")
@click.option("--out", type=options.PATH, default="data/graphs", metavar="GRAPHS")
@click.option("--shares", default="1,1,1", metavar="N,S,A", help="Of the balanced graph.")
@click.option("--edges", type=options.COUNT, metavar="N", help="Its largest size.")
@click.option("--seed", type=options.WHOLE, default=0, metavar="N", help="Of the sampling.")
@click.option(
    "--labels",
    cls=options.ListOption,
    type=options.LOCATION,
    metavar="FILE...",
    help="Corrected roles.",
)
@options.force
@options.as_json
def command(
    location: str,
    out: Path,
    shares: str,
    edges: int | None,
    seed: int,
    labels: tuple[str, ...],
    force: bool,
    as_json: bool,
) -> None:
    """Turn a crawl into graphs."""
    recipe = Recipe(parse_per_role(shares, "--shares"), edges, seed)
    crawl = Crawl(location)
    origin = Origin("build", [location, *labels], {"crawl": crawl.manifest().id, **asdict(recipe)})
    corrections = read_labels(labels)
    with output_folder(out, origin, force=force) as draft:
        built = build(crawl, draft, recipe, corrections)
    if as_json:
        console.print_json(asdict(built))
        return
    console.print_table(f"Graphs in {out}", HEADER, built.rows())
    if built.dropped:
        dropped = [(reason, *counts.values()) for reason, counts in built.dropped.items()]
        console.print_table("Links that are no edge", ["reason", *ROLES], dropped)
    for note in built.notes:
        print(note)
    print(f"Next: linkroles train {shlex.quote(str(out))}")
