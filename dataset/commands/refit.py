from argparse import ArgumentParser, Namespace
from pathlib import Path

from dataset.commands import options
from dataset.common import console
from dataset.common.errors import InputError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("pages", metavar="CRAWL", help="a crawl that has its pages, or archives")
    parser.add_argument("labels", nargs="+", metavar="LABELS", help="label files")
    parser.add_argument("--out", type=Path, default=Path("weights.csv"), metavar="FILE")
    parser.add_argument("--start", metavar="FILE", help="default: the built-in weights")
    parser.add_argument(
        "--stiffness",
        type=float,
        default=1.0,
        metavar="S",
        help="how hard weights are held to their start (default: %(default)s)",
    )
    options.add_force(parser)
    options.add_json(parser)


def run(args: Namespace) -> None:
    from dataset.common.outputs import claim_file
    from dataset.labelling.extract import extract
    from dataset.labelling.fitting import fit
    from dataset.labelling.labeller import Labeller
    from dataset.pages.document import parse
    from dataset.sources.kept import kept_pages
    from dataset.tables.labels import count_labels, match_page, read_labels

    if not 0 < args.stiffness < float("inf"):
        raise InputError(f"--stiffness must be above 0, not {args.stiffness}.")
    labels = read_labels(args.labels)
    start = Labeller.load(weights=args.start).weights
    made_from = ["refit", *(str(Path(name).resolve()) for name in (args.pages, *args.labels))]
    with claim_file(args.out, made_from, force=args.force) as draft:
        links, roles = [], []
        for page in kept_pages(args.pages, labels.keys()):
            found = extract(parse(page.body, page.url, page.content_type))
            for position, role in match_page(labels[page.url], found.href).items():
                links.append(found.cues[position])
                roles.append(role)
        if not links:
            raise InputError(
                f"{args.pages} holds none of the labelled pages. Refitting needs their markup: "
                "give an archive, or a crawl made with --keep (for scrapy, -a keep=1)."
            )
        fitted = fit(start, links, roles, args.stiffness)
        draft.write_text(fitted.dump())
    before, after = (
        sum(map(str.__eq__, weights.decide(links).role, roles)) for weights in (start, fitted)
    )
    unmatched = count_labels(labels) - len(links)
    if args.json:
        figures = {"links": len(links), "right_before": before, "right_after": after}
        console.print_json(figures | {"unmatched": unmatched})
        return
    if unmatched:
        console.note(f"warning: {unmatched:,} labelled links are not in {args.pages}.")
    print(f"Of {len(links):,} labelled links, {before:,} were right and {after:,} now are.")
    print(f"Next: give --weights {args.out} to ingest, explain or the crawler.")
