"""``linkroles score``"""

from dataclasses import asdict, astuple

import click

from dataset.commands import options
from dataset.common import console
from dataset.labelling.corrections import Corrections
from dataset.labelling.scoring import agreement
from dataset.storage.crawl import Crawl


@click.command(cls=options.Command)
@click.argument("location", type=options.LOCATION, metavar="CRAWL")
@click.argument("labels", type=options.LOCATION, nargs=-1, metavar="LABELS...")
@click.option("--rules", type=options.LOCATION, metavar="FILE", help="Rules that give right roles.")
@options.as_json
def command(location: str, labels: tuple[str, ...], rules: str | None, as_json: bool) -> None:
    """Compare a crawl's roles with those of label files, and of your rules."""
    crawl = Crawl(location)
    crawl.manifest()
    found = agreement(crawl, Corrections.read(labels, rules))
    if found.unmatched:
        console.note(f"warning: {found.unmatched:,} labelled links are not in the crawl.")
    scores = found.scores
    if as_json:
        console.print_json(
            asdict(scores) | {k: v for k, v in asdict(found).items() if k != "scores"}
        )
        return
    console.print_table(
        f"Macro F1 {scores.macro.f1:.1f}, accuracy {scores.accuracy:.1f}",
        ["role", "precision", "recall", "F1", "links"],
        [(role, *astuple(one)) for role, one in (scores.classes | {"macro": scores.macro}).items()],
    )
    console.print_table(
        "Confusion matrix",
        ["label \\ given", *scores.confusion],
        [(role, *counts.values()) for role, counts in scores.confusion.items()],
    )
    for key, tallies in (("rule", found.rules), ("confidence", found.bands)):
        console.print_table(
            f"Accuracy by {key}",
            [key, "links", "right %", "expected %"],
            [(name, *astuple(tally)) for name, tally in tallies.items()],
        )
