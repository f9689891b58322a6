from argparse import ArgumentParser, Namespace
from pathlib import Path

from dataset.commands import options
from dataset.common import console
from dataset.common.errors import InputError

_REASONS_SHOWN = 4


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("page", metavar="PAGE", help="a saved HTML file, or an archive with --url")
    parser.add_argument("--url", "--base", metavar="URL", help="default: the page's canonical one")
    options.add_labeller(parser)
    options.add_json(parser)


def run(args: Namespace) -> None:
    from dataset.labelling.labeller import Labeller
    from dataset.pages.capture import is_page
    from dataset.sources.inputs import find_inputs
    from dataset.sources.saved import checked_base, read_saved
    from dataset.sources.warc import ARCHIVE_SUFFIXES

    url = args.url and checked_base(args.url)
    if args.page.lower().endswith(ARCHIVE_SUFFIXES):
        pages = filter(is_page, find_inputs([args.page]).captures(console.note))
        capture = next((page for page in pages if url in (None, page.url)), None)
        if capture is None:
            raise InputError(f"{args.page} holds no page{f' at {url}' if url else ''}.")
    else:
        capture = read_saved(Path(args.page).resolve(), url)
        if capture.skipped:
            remedy = " Give its address with --url." if capture.status is None else ""
            raise InputError(f"{args.page} cannot be read: {capture.skipped}.{remedy}")
    labeller = Labeller.load(args.rules, args.weights)
    links = labeller.explain(capture.body, capture.url, capture.content_type)
    if args.json:
        console.print_json([link._asdict() | {"evidence": votes} for link, votes in links])
        return
    print(console.printable(f"{capture.url}: {len(links):,} links\n"))
    for position, (link, votes) in enumerate(links):
        said = ", ".join(f"{rule} {vote:+.1f}" for rule, vote in [*votes.items()][:_REASONS_SHOWN])
        print(
            console.printable(
                f"{position:>4}  {link.role:<10} {link.confidence:4.0%}  {link.text[:60]!r}  "
                f"{link.target[:100]}\n      {link.rule} ({said})"
            )
        )
