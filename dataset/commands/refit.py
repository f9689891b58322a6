"""``linkroles refit``"""

from pathlib import Path

import click

from dataset.commands import options
from dataset.common import console
from dataset.common.errors import InputError
from dataset.common.outputs import Origin, output_file
from dataset.labelling.extract import extract
from dataset.labelling.fitting import fit
from dataset.labelling.labeller import Labeller
from dataset.pages.document import parse
from dataset.sources.kept import kept_pages
from dataset.tables.labels import count_labels, match_page, read_labels


@click.command(cls=options.Command)
@click.argument("pages", type=options.LOCATION, metavar="CRAWL")
@click.argument("label_files", type=options.LOCATION, nargs=-1, required=True, metavar="LABELS...")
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
    out: Path,
    start_file: str | None,
    stiffness: float,
    force: bool,
    as_json: bool,
) -> None:
    """Fit the labeller's weights to LABELS, on the pages of a crawl or an archive."""
    labels = read_labels(label_files)
    start = Labeller.load(weights=start_file).weights
    origin = Origin("refit", [pages, *label_files, start_file], {"stiffness": stiffness})
    with output_file(out, origin, force=force) as draft:
        links, roles = [], []
        for page in kept_pages(pages, labels.keys()):
            found = extract(parse(page.body, page.url, page.content_type))
            for position, role in match_page(labels[page.url], found.href).items():
                links.append(found.cues[position])
                roles.append(role)
        if not links:
            raise InputError(
                f"{pages} holds none of the labelled pages. Refitting needs their markup: "
                "give an archive, or a crawl made with --keep (for scrapy, -a keep=1)."
            )
        fitted = fit(start, links, roles, stiffness)
        draft.write_text(fitted.dump())
    before, after = (
        sum(map(str.__eq__, weights.decide(links).role, roles)) for weights in (start, fitted)
    )
    unmatched = count_labels(labels) - len(links)
    if as_json:
        figures = {"links": len(links), "right_before": before, "right_after": after}
        console.print_json(figures | {"unmatched": unmatched})
        return
    if unmatched:
        console.note(f"warning: {unmatched:,} labelled links are not in {pages}.")
    print(f"Of {len(links):,} labelled links, {before:,} were right and {after:,} now are.")
    print(f"Next: give --weights {out} to ingest, explain or the crawler.")
