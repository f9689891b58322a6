"""The reference labels, their split, and the weights fitted to them.

``python -m benchmarks.reference`` refits the built-in weights to all the labels.
"""

import csv
import hashlib
import re
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from benchmarks.harness import measure, reference_data
from dataset import label_page
from dataset.pages.capture import Capture, is_page
from dataset.sources.inputs import find_inputs
from dataset.storage.archive import to_warc
from dataset.tables.labels import occurrences, read_labels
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
STIFFNESS, EXAMPLE_WEIGHT = 8, 3

Row = tuple[str, str, int, str]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def held_out(url: str, name: str) -> bool:
    """The third set aside before any tuning: by site, or for Stack Exchange by page."""
    return int(digest(url if name == "stackexchange" else site_of(url)), 16) % 3 == 0


def given_labels(name: str, keep: Callable[[bool], bool]) -> list[Row]:
    labels = read_labels([reference_data() / "labels" / f"{name}.csv"])
    return [
        (url, *link, role)
        for url, roles in labels.items()
        if keep(held_out(url, name))
        for link, role in roles.items()
    ]


def extra_labels(archives: list[Path]) -> list[Row]:
    """Our own model-labelled links, all on tuning pages. They name a page by its URL's digest."""
    roles: dict[str, dict[int, str]] = {}
    with (LABELS / "extra.csv").open() as file:
        for row in csv.DictReader(file):
            roles.setdefault(row["page"], {})[int(row["position"])] = row["role"]
    rows = []
    for page in filter(is_page, find_inputs(list(map(str, archives))).captures(print)):
        if own := roles.pop(digest(page.url)[:10], None):
            links = list(occurrences(label_page(page.body, page.url, page.content_type).href))
            rows += [(page.url, *links[position], role) for position, role in own.items()]
    return rows


def examples() -> dict[str, tuple[bytes, list[Row]]]:
    """Pages of our own writing that follow the conventions of widespread software.

    A comment with its URL starts each page, and ``data-role`` marks what is not navigation.
    """
    pages = {}
    for path in sorted(LABELS.glob("examples/*.html")):
        _, *parts = re.split(r"<!-- (\S+) -->", path.read_text("utf-8"))
        for url, html in zip(parts[::2], parts[1::2], strict=True):
            links = [node.attributes for node in LexborHTMLParser(html).css("a")]
            named = zip(occurrences(link["href"] for link in links), links, strict=True)
            rows = [(url, *name, link.get("data-role", "navigation")) for name, link in named]
            pages[url] = re.sub(r" data-role=\w+", "", html).encode(), rows
    return pages


def write_labels(path: Path, rows: Iterable[Row]) -> Path:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("source", "href", "occurrence", "role"), *rows])
    return path


def refit(folder: Path, keep: Callable[[bool], bool]) -> Path:
    """Fit weights from the priors, to our labels and the given ones that ``keep`` lets through."""
    archives = sorted(reference_data().glob("[ps]*/*.warc.gz"))
    own, written = extra_labels(archives), []
    for url, (html, rows) in examples().items():
        for copy in (f"{url}{'&' if '?' in url else '?'}copy={n}" for n in range(EXAMPLE_WEIGHT)):
            written.append(Capture(copy, 200, "text/html; charset=utf-8", html))
            own += [(copy, *row[1:]) for row in rows]
    archives.append(folder / "examples.warc.gz")
    archives[-1].write_bytes(to_warc(written))
    listed = folder / "archives.paths"
    listed.write_text("\n".join(str(archive.resolve()) for archive in archives))
    files = [write_labels(folder / "own.csv", own)]
    files += [write_labels(folder / f"fit-{name}.csv", given_labels(name, keep)) for name in SETS]
    weights = folder / "weights.csv"
    options = ["--start", LABELLING / "priors.csv", "--stiffness", STIFFNESS, "--out", weights]
    measure("-m", "dataset", "refit", listed, *files, *options)
    return weights


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        (LABELLING / "weights.csv").write_text(refit(Path(scratch), lambda _: True).read_text())
