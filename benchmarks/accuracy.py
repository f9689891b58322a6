"""The labeller against links that took no part in tuning or fitting it.

``python -m benchmarks.accuracy [held-out] [shares] [sites] [FOLDER...]`` runs some of the parts.
A FOLDER has more whole sites, as ``python -m benchmarks.sites`` makes them.
"""

import csv
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from sklearn.metrics import f1_score

from benchmarks import reference
from benchmarks.harness import figures, reference_data
from dataset import label_site
from dataset.common import console
from dataset.pages.links import Page
from dataset.roles import ROLES, SUGGESTION
from dataset.tables.labels import occurrences


def held_out_scores(folder: Path, weights: Path | None) -> dict[str, Any]:
    """What ``linkroles score`` says of each set's held-out third."""
    scores = {}
    for name, pages in reference.SETS.items():
        crawl = folder / f"{Path(pages).stem}-{bool(weights)}"
        options = ["--weights", weights] if weights else []
        figures("-m", "dataset", "ingest", reference_data() / pages, "--out", crawl, *options)
        labels = reference.given_labels(name, lambda held: held)
        file = reference.write_labels(folder / f"held-{name}.csv", labels)
        scores[name] = figures("-m", "dataset", "score", crawl, file)
    return scores


def real_share_scores() -> list[float]:
    """The F1 of each role on single pages of unseen sites.

    The sample holds more of the rare and the doubtful links, and its weights undo that.
    """
    rows, truths, given, weights = reference.own_labels("unseen"), [], [], []
    for capture in reference.pages_in(reference_data() / "unlabelled" / "web.warc.gz"):
        if own := rows.get(reference.page_key(capture.url)):
            roles = reference.labelled(capture).role
            truths += [row["role"] for row in own]
            given += [roles[int(row["position"])] for row in own]
            weights += [float(row["weight"]) for row in own]
    return list(100 * f1_score(truths, given, labels=ROLES, average=None, sample_weight=weights))


def site_scores(known: Path) -> tuple[float, float]:
    """The F1 of suggestion on a site with known writers' links: page by page, then as a whole."""
    with known.open() as file:
        written = {(r["source"], r["href"], int(r["occurrence"])) for r in csv.DictReader(file)}
    captures = list(reference.pages_in(known.with_suffix(".warc.gz")))

    def f1(pages: list[Page]) -> float:
        found = {
            (page.url, *link)
            for page in pages
            for link, role in zip(occurrences(page.href), page.role, strict=True)
            if role == SUGGESTION
        }
        return 200 * len(found & written) / (len(found) + len(written))

    whole = label_site((page.body, page.url, page.content_type) for page in captures)
    return f1(list(map(reference.labelled, captures))), f1(whole)


def _print_held_out() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        scores = held_out_scores(folder, reference.refit(folder, lambda held: not held))
    rows = []
    bands: dict[str, list[float]] = {}
    for name, score in scores.items():
        classes = [f"{one['f1']:.1f} ({one['size']})" for one in score["classes"].values()]
        rows.append((name, score["macro"]["f1"], score["accuracy"], " / ".join(classes)))
        for band, tally in score["bands"].items():
            sums = bands.setdefault(band, [0, 0.0, 0.0])
            for index, share in enumerate((1, tally["accuracy"], tally["confidence"])):
                sums[index] += share * tally["links"]
    console.print_table("Held out", ["labels", "macro F1", "accuracy", "F1 (links) by role"], rows)
    console.print_table(
        "By confidence",
        ["band", "links", "right %", "expected %"],
        [(band, n, right / n, sure / n) for band, (n, right, sure) in sorted(bands.items())],
    )


def _print_real_shares() -> None:
    scores = real_share_scores()
    rows = [(statistics.mean(scores), *scores)]
    console.print_table("Single pages of unseen sites, at real shares", ["macro F1", *ROLES], rows)


def _print_sites(folder: Path) -> None:
    scores = {known.stem: site_scores(known) for known in sorted(folder.glob("*.csv"))}
    columns = list(zip(*scores.values(), strict=True))
    scores |= {"mean": tuple(map(statistics.mean, columns)), "worst": tuple(map(min, columns))}
    rows = [(name, *own) for name, own in scores.items()]
    console.print_table(f"F1 of suggestion in {folder}", ["site", "page by page", "whole"], rows)


def main() -> None:
    """Run the parts that are named, or all."""
    for part in sys.argv[1:] or ["held-out", "shares", "sites"]:
        if part == "held-out":
            _print_held_out()
        elif part == "shares":
            _print_real_shares()
        else:
            _print_sites(reference_data() / "known" if part == "sites" else Path(part))


if __name__ == "__main__":
    main()
