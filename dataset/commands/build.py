"""``linkroles build``"""

import shlex
from dataclasses import asdict
from pathlib import Path

import click

from dataset.commands import options
from dataset.common import console
from dataset.common.outputs import Origin, output_folder
from dataset.graphs.build import Recipe, build
from dataset.graphs.card import HEADER, Built
from dataset.graphs.corrections import Corrections, read_rules
from dataset.roles import ROLES, parse_per_role
from dataset.storage.crawl import Crawl
from dataset.tables.labels import read_labels


@click.command(cls=options.Command)
@click.argument("locations", type=options.LOCATION, nargs=-1, metavar="[CRAWL]...")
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
@click.option("--rules", type=options.LOCATION, metavar="FILE", help="Roles by slot, URL or text.")
@options.force
@options.as_json
def command(
    locations: tuple[str, ...],
    out: Path,
    shares: str,
    edges: int | None,
    seed: int,
    labels: tuple[str, ...],
    rules: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Turn a crawl, or several, into graphs. The default is data/crawl."""
    recipe = Recipe(parse_per_role(shares, "--shares"), edges, seed)
    named = [Crawl(location) for location in locations or ["data/crawl"]]
    crawls = list({crawl.address: crawl for crawl in named}.values())
    settings = {"crawl": " ".join(crawl.manifest().id for crawl in crawls), **asdict(recipe)}
    origin = Origin("build", [*(crawl.location for crawl in crawls), *labels, rules], settings)
    corrections = Corrections(
        read_labels(labels, allow_empty=True), read_rules(rules) if rules else None
    )
    with output_folder(out, origin, force=force) as draft:
        built = build(crawls, draft, recipe, corrections)
    if as_json:
        console.print_json(asdict(built))
    else:
        _print(built, out)


def _print(built: Built, out: Path) -> None:
    console.print_table(f"Graphs in {out}", HEADER, built.rows())
    if built.merged:
        console.print_table(
            "URLs merged into another page", ["reason", "URLs"], built.merged.items()
        )
    if built.dropped:
        console.print_table("Links that are no edge", ["reason", *ROLES], built.dropped_rows())
    if built.changed_by_rules:
        print(f"The rules changed the role of {built.changed_by_rules:,} links.")
    for note in (*built.notes, built.coverage.describe()):
        print(console.printable(note))
    print(f"Next: linkroles train {shlex.quote(str(out))}")
