"""The reference labels, their split, and the weights fitted to them.

``python -m benchmarks.reference`` refits the built-in weights to all the labels but the unseen.
"""

import csv
import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from benchmarks.harness import reference_data
from dataset import label_page
from dataset.labelling.corrections import Example
from dataset.labelling.fitting import fit
from dataset.labelling.weights import Weights, parse_rules
from dataset.pages.capture import Capture, is_page
from dataset.pages.links import Page
from dataset.sources.inputs import find_inputs
from dataset.tables.labels import match_page, read_labels
from dataset.urls import site_of

SETS = {
    "stackexchange": "pages/stackexchange.warc.gz",
    "web": "pages/web.warc.gz",
    "communities": "pages/communities.warc.gz",
    "sites": "sites",
    "pagination": "pages/web.warc.gz",
}
LABELLING = Path(__file__).parent.parent / "dataset" / "labelling"
LABELS = Path(__file__).parent / "labels"
# Both were chosen by cross-validation over the tuning sites.
STIFFNESS, EXAMPLE_WEIGHT = 4, 3
GIVEN_WEIGHT = 2  # most of our own labels are of borderline links, and so less sure

Row = tuple[str, str, int, str]


def digest(text: str) -> str:
    """A text's SHA-256, by which pages are named and sites set aside."""
    return hashlib.sha256(text.encode()).hexdigest()


def held_out(url: str, name: str) -> bool:
    """The third set aside before any tuning: by site, or for Stack Exchange by page."""
    return int(digest(url if name == "stackexchange" else site_of(url)), 16) % 3 == 0


def pages_in(*archives: Path) -> Iterator[Capture]:
    """The HTML pages of archives, each URL once."""
    seen = set()
    for page in filter(is_page, find_inputs(list(map(str, archives))).captures(print)):
        if page.url not in seen:
            seen.add(page.url)
            yield page


def given_labels(name: str, keep: Callable[[bool], bool]) -> list[Row]:
    """The labels of a set that come with the data, where ``keep`` accepts their ``held_out``."""
    labels = read_labels([reference_data() / "labels" / f"{name}.csv"])
    return [
        (url, *link, role)
        for url, roles in labels.items()
        if keep(held_out(url, name))
        for link, role in roles.items()
    ]


def own_labels(name: str) -> dict[str, list[dict[str, str]]]:
    """The rows of one of our files of model-labelled links, by the digest of their page's URL."""
    rows = defaultdict(list)
    with (LABELS / f"{name}.csv").open() as file:
        for row in csv.DictReader(file):
            rows[row["page"]].append(row)
    return dict(rows)


def page_key(url: str) -> str:
    """How our label files name a page."""
    return digest(url)[:10]


def labelled(page: Capture) -> Page:
    """A captured page's links, by the built-in labeller."""
    return label_page(page.body, page.url, page.content_type)


def written_examples() -> Iterator[Example]:
    """The links of pages of our own writing, which follow the conventions of widespread software.

    A comment with its URL starts each page, and ``data-role`` marks what is not navigation.
    """
    for path in sorted(LABELS.glob("examples/*.html")):
        _, *parts = re.split(r"<!-- (\S+) -->", path.read_text("utf-8"))
        for url, html in zip(parts[::2], parts[1::2], strict=True):
            links = LexborHTMLParser(html).css("a")
            roles = [link.attributes.get("data-role") or "navigation" for link in links]
            page = label_page(re.sub(r" data-role=\w+", "", html), url)
            yield from zip(page.cues, roles, strict=True)


def write_labels(path: Path, rows: Iterable[Row]) -> Path:
    """Write a label file."""
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("source", "href", "occurrence", "role"), *rows])
    return path


def refit(folder: Path, keep: Callable[[bool], bool]) -> Path:
    """Fit weights from the priors, to our labels and the given ones that ``keep`` lets through.

    The examples are single pages, so the rules that need a whole site keep their priors.
    """
    given: defaultdict[str, dict[tuple[str, int], str]] = defaultdict(dict)
    for name in SETS:
        for url, href, occurrence, role in given_labels(name, keep):
            given[url][href, occurrence] = role
    own = own_labels("extra")
    examples = Counter(list(written_examples()) * EXAMPLE_WEIGHT)
    for capture in pages_in(*sorted(reference_data().glob("[psu]*/*.warc.gz"))):
        if capture.url in given or page_key(capture.url) in own:
            page = labelled(capture)
            roles = {int(row["position"]): row["role"] for row in own.get(page_key(page.url), ())}
            theirs = match_page(given[page.url], list(page.href))
            for position, role in (roles | theirs).items():
                examples[page.cues[position], role] += GIVEN_WEIGHT if position in theirs else 1
    priors = parse_rules((LABELLING / "priors.csv").read_text("utf-8"), "priors.csv")
    fitted = fit(Weights(priors), examples, STIFFNESS)
    # A cue that earned next to no weight would only cost time.
    useful = {
        name: rule
        for name, rule in fitted.rules.items()
        if name in priors or max(abs(rule.suggestion), abs(rule.action)) >= 0.1
    }
    (weights := folder / "weights.csv").write_text(Weights(useful).dump(), "utf-8")
    return weights


if __name__ == "__main__":
    refit(LABELLING, lambda _: True)
