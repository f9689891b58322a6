"""Time and peak memory at a tenth of the largest size that we aim for, and at the whole.

``python -m benchmarks.scale [crawl] [build] [rank] [train]``
"""

import sys
import tempfile
from pathlib import Path
from random import Random

from benchmarks.crawling import crawl, nginx
from benchmarks.generated import LINKS_PER_PAGE, write_crawl, write_edges
from benchmarks.harness import Cost, measure
from dataset.common import console


def crawling(folder: Path, pages: int) -> Cost:
    rng, site = Random(0), folder / "site"
    site.mkdir()
    for name in ("index", *range(pages)):
        targets = rng.sample(range(pages), LINKS_PER_PAGE)
        links = "".join(f'<li><a href="/{n}.html">Page {n}</a>' for n in targets)
        (site / f"{name}.html").write_text(f"<title>{name}</title><ul>{links}</ul>")
    with nginx(site, folder) as seed:
        return crawl(seed, pages, folder / "crawl")


def building(folder: Path, links: int) -> Cost:
    source = write_crawl(folder / "crawl", links)
    return measure("-m", "dataset", "build", source, "--out", folder / "graphs")


def ranking(folder: Path, edges: int) -> Cost:
    graph = write_edges(folder / "edges.parquet", edges)
    return measure("-m", "dataset", "rank", graph, "--out", folder / "ranks.parquet")


def training(folder: Path, edges: int, model: str = "composed") -> Cost:
    graph = write_edges(folder / "edges.parquet", edges)
    return measure("-m", "model.train", graph, "--model", model, "--out", folder / "run")


JOBS = {
    "crawl, pages": (crawling, 100_000),
    "build, links": (building, 50_000_000),
    "rank, edges": (ranking, 10_000_000),
    "train composed, edges": (training, 10_000_000),
    "train TransH, edges": (lambda folder, edges: training(folder, edges, "transh"), 10_000_000),
}


def main() -> None:
    rows = []
    for name, (job, size) in JOBS.items():
        if sys.argv[1:] and not name.startswith(tuple(sys.argv[1:])):
            continue
        with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
            tenth, whole = job(Path(first), size // 10), job(Path(second), size)
        rows.append((name, size, *tenth, *whole, whole.seconds / tenth.seconds))
        console.note(str(rows[-1]))
    header = ["job", "size", "a tenth, s", "MB", "the whole, s", "MB", "growth in time"]
    console.print_table("Generated inputs", header, rows)


if __name__ == "__main__":
    main()
