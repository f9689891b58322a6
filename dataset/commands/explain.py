"""``linkroles explain``"""

from pathlib import Path

import click

from dataset.commands import options
from dataset.common import console
from dataset.common.errors import InputError
from dataset.labelling.labeller import Labeller
from dataset.pages.capture import is_page
from dataset.sources.inputs import find_inputs
from dataset.sources.saved import checked_base, read_saved
from dataset.sources.warc import ARCHIVE_SUFFIXES

_REASONS_SHOWN = 4


@click.command(cls=options.Command)
@click.argument("page", type=options.LOCATION)
@click.option(
    "--url", "--base", metavar="URL", help="The page's address, if not its canonical one."
)
@options.labeller
@options.as_json
def command(
    page: str, url: str | None, rules: str | None, weights: str | None, as_json: bool
) -> None:
    """Say why each link of PAGE has its role: a saved HTML file, or an archive with --url."""
    url = url and checked_base(url)
    if page.lower().endswith(ARCHIVE_SUFFIXES):
        pages = filter(is_page, find_inputs([page]).captures(console.note))
        capture = next((one for one in pages if url in (None, one.url)), None)
        if capture is None:
            raise InputError(f"{page} holds no page{f' at {url}' if url else ''}.")
    else:
        capture = read_saved(Path(page).resolve(), url)
        if capture.skipped:
            remedy = " Give its address with --url." if capture.status is None else ""
            raise InputError(f"{page} cannot be read: {capture.skipped}.{remedy}")
    labeller = Labeller.load(rules, weights)
    links = labeller.explain(capture.body, capture.url, capture.content_type)
    if as_json:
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
