"""The labeller against model-labelled links that took no part in tuning or fitting it."""

import tempfile
from pathlib import Path
from typing import Any

from benchmarks.harness import figures, reference_data
from benchmarks.reference import SETS, given_labels, refit, write_labels
from dataset.common import console


def held_out_scores(folder: Path, weights: Path | None) -> dict[str, Any]:
    """What ``python -m dataset score`` says of each set's held-out third."""
    scores = {}
    for name, pages in SETS.items():
        crawl = folder / f"{Path(pages).stem}-{bool(weights)}"
        options = ["--weights", weights] if weights else []
        figures("-m", "dataset", "ingest", reference_data() / pages, "--out", crawl, *options)
        labels = write_labels(folder / f"held-{name}.csv", given_labels(name, lambda held: held))
        scores[name] = figures("-m", "dataset", "score", crawl, labels)
    return scores


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        scores = held_out_scores(folder, refit(folder, lambda held: not held))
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


if __name__ == "__main__":
    main()
