"""``linkroles explain``"""

from contextlib import closing

import click

from dataset.commands import options
from dataset.common import console
from dataset.common.errors import InputError
from dataset.labelling.descriptions import describe
from dataset.labelling.explaining import Explanation, explain_stored
from dataset.labelling.labeller import Labeller
from dataset.pages.capture import Capture, is_page
from dataset.sources.inputs import find_inputs
from dataset.sources.store import CaptureStore
from dataset.storage.crawl import Crawl
from dataset.urls import page_url

_VOTES_SHOWN = 4


@click.command(cls=options.Command)
@click.argument("location", type=options.LOCATION, metavar="PAGE")
@click.option("--url", "--base", metavar="URL", help="Which page, or a saved page's address.")
@options.labeller
@options.as_json
def command(
    location: str, url: str | None, rules: str | None, weights: str | None, as_json: bool
) -> None:
    """Say why each link of a page has its role.

    PAGE is a saved HTML file, or else a crawl or an archive in which --url names the page. Only a
    crawl has the evidence of the whole site.
    """
    if url and not page_url(url):
        raise InputError(f"--url takes an absolute http or https URL, not {url!r}.")
    url = url and page_url(url)
    labeller, crawl = Labeller.load(rules, weights), Crawl(location)
    if crawl.exists():
        if crawl.manifest().identity.get("labeller", "") != labeller.fingerprint:
            console.note(
                f"warning: {location} was labelled with other --rules or --weights. The roles "
                "shown are the crawl's; give the same files for the votes to match."
            )
        url, explanations = explain_stored(crawl, url, labeller)
    else:
        capture = _capture(location, url)
        explained = labeller.explain(capture.body, capture.url, capture.content_type)
        url, explanations = capture.url, [Explanation(*link, []) for link in explained]
    if as_json:
        console.print_json(list(map(_as_json, explanations)))
        return
    print(console.printable(f"{url}: {len(explanations):,} links"))
    for position, explanation in enumerate(explanations):
        print("\n" + "\n      ".join(map(console.printable, _lines(position, explanation))))


def _capture(location: str, url: str | None) -> Capture:
    inputs = find_inputs([location], url)
    if url:
        with closing(CaptureStore(inputs, console.note, only=[url])) as store:
            captures = iter(list(filter(None, [store.get(url)])))
    else:
        captures = inputs.captures(console.note)
    skipped = ""
    for capture in captures:
        if is_page(capture):
            return capture
        skipped = f" ({capture.skipped})" if capture.skipped else ""
    if url:
        raise InputError(f"{location} holds no page at {url}{skipped}.")
    raise InputError(f"{location} holds no page{skipped}. Give a saved page's address with --url.")


def _as_json(explanation: Explanation) -> dict[str, object]:
    link, evidence, site = explanation
    return link._asdict() | {"reason": describe(link.rule), "evidence": evidence, "site": site}


def _lines(position: int, explanation: Explanation) -> list[str]:
    link, evidence, site = explanation
    votes = [f"{rule} {vote:+.1f}" for rule, vote in evidence.items()][:_VOTES_SHOWN]
    lines = [
        f"{position:>4}  {link.role} {link.confidence:.0%}  {link.text[:60]!r}  {link.target:.99}",
        describe(link.rule),
        site and f"site:  {' '.join(site)}",
        link.slot and f"slot:  {link.slot}",
        f"rule:  {link.rule}" + (f" (votes: {', '.join(votes)})" if votes else ""),
    ]
    return [line for line in lines if line]
