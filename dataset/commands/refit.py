"""``linkroles refit``"""

from collections import Counter
from pathlib import Path

import click

from dataset.commands import options
from dataset.common import console
from dataset.common.errors import InputError
from dataset.common.outputs import Origin, output_file
from dataset.labelling.corrections import Corrections, Example
from dataset.labelling.fitting import fit
from dataset.labelling.labeller import Labeller
from dataset.labelling.weights import Weights


@click.command(cls=options.Command)
@click.argument("pages", type=options.LOCATION, metavar="CRAWL")
@click.argument("label_files", type=options.LOCATION, nargs=-1, metavar="LABELS...")
@click.option("--rules", type=options.LOCATION, metavar="FILE", help="Rules that give right roles.")
@click.option("--out", type=options.PATH, default="weights.csv", metavar="FILE")
@click.option(
    "--start",
    "start_file",
    type=options.LOCATION,
    metavar="FILE",
    help="Weights to start from, if not the built-in ones.",
)
@click.option(
    "--stiffness",
    type=options.ABOVE_ZERO,
    default=1.0,
    metavar="S",
    help="How hard weights are held to their start.",
)
@options.force
@options.as_json
def command(
    pages: str,
    label_files: tuple[str, ...],
    rules: str | None,
    out: Path,
    start_file: str | None,
    stiffness: float,
    force: bool,
    as_json: bool,
) -> None:
    """Fit the labeller's weights to LABELS and rules, on the links of a crawl or an archive."""
    corrections = Corrections.read(label_files, rules)
    start = Labeller.load(weights=start_file)
    origin = Origin("refit", [pages, *label_files, rules, start_file], {"stiffness": stiffness})
    with output_file(out, origin, force=force) as draft:
        examples = corrections.examples(pages, start)
        if not examples:
            raise InputError(
                f"{pages} holds none of the labelled links. If an earlier version of linkroles "
                "made it, give the archive that it was read from, or crawl again."
            )
        fitted = fit(start.weights, examples, stiffness)
        draft.write_text(fitted.dump(), "utf-8")
    links, unmatched = examples.total(), corrections.unmatched
    before, after = _right(start.weights, examples), _right(fitted, examples)
    if as_json:
        figures = {"links": links, "right_before": before, "right_after": after}
        console.print_json(figures | {"unmatched": unmatched})
        return
    if unmatched:
        console.note(f"warning: {unmatched:,} labelled links are not in {pages}.")
    print(f"Of {links:,} labelled links, {before:,} were right and {after:,} now are.")
    print(f"Next: give --weights {out} to `linkroles ingest`, `crawl` or `explain`.")


def _right(weights: Weights, examples: Counter[Example]) -> int:
    given = weights.decide([cues for cues, _ in examples]).role
    return sum(
        count
        for role, ((_, right), count) in zip(given, examples.items(), strict=True)
        if role == right
    )
