"""Every command and the Python API as a whole process, on a small and a large input."""

import os
import sys
import tempfile
from pathlib import Path

from benchmarks.generated import write_crawl, write_edges
from benchmarks.harness import PEERS, Cost, figures, measure, peer, reference_data
from dataset.common import console
from dataset.pages.capture import is_page
from dataset.sources.inputs import find_inputs
from dataset.storage.archive import to_warc

PASSES = int(os.environ.get("PASSES", 2))
LINKROLES = Path(sys.executable).with_name("linkroles")
API = {
    "label_page": "import dataset; dataset.label_page(open({page!r}, 'rb').read(), 'http://a.test')",
    "read_edges": "import dataset; dataset.read_edges({edges!r})",
    "to_networkx": "import dataset; dataset.to_networkx({edges!r})",
    "load_run, predict": "import model; model.load_run({run!r}).predict({edges!r})",
}


def best(*arguments: object) -> Cost:
    return min(measure(*arguments) for _ in range(PASSES))


def web_archive(path: Path, copies: int) -> Path:
    """The reference pages of the open web, each copy under other addresses."""
    named = [str(reference_data() / "pages" / "web.warc.gz")]
    pages = list(filter(is_page, find_inputs(named).captures(print)))
    with path.open("wb") as file:
        for copy in range(copies):
            moved = (p._replace(url=p.url.replace("//", f"//c{copy}.", 1)) for p in pages)
            file.write(to_warc(moved))
    return path


def costs(folder: Path, copies: int, size: int) -> dict[str, tuple[Cost, Cost | None]]:
    """For so many copies of the web pages, and generated links and edges."""
    archive, out = web_archive(folder / "web.warc.gz", copies), folder / "out"
    crawl, edges = write_crawl(folder / "crawl", size), write_edges(folder / "edges.parquet", size)
    labels, run, page = folder / "labels.csv", folder / "run", folder / "page.html"
    given = (reference_data() / "labels" / "web.csv").read_text("utf-8").splitlines()
    labels.write_text("\n".join(line.replace("//", "//c0.", 1) for line in given), "utf-8")
    page.write_text("".join(f"<p>See <a href=/{n}>page {n}</a>." for n in range(size // 100)))
    writing = {
        "ingest --workers 1": [archive, "--out", out / "web"],
        "ingest": [archive, "--out", out / "web"],
        "crawl --pages 9999 --archive": [archive, "--out", out / "walk"],
        "refit": [archive, labels, "--out", out / "weights.csv"],
        "build": [crawl, "--out", folder / "graphs"],
        "rank": [edges, "--out", out / "ranks.parquet"],
        "export --format csv": [edges, "--out", out / "edges.csv"],
        "export --format graphml": [edges, "--out", out / "edges.graphml"],
        "export --format pykeen": [edges, "--out", out / "triples"],
        "train --model transh": [edges, "--out", run],
        "train": [edges, "--out", run],
        "predict": [run, edges, "--out", out / "roles.parquet"],
        "predict pretrained": [edges, "--out", out / "pretrained.parquet"],
        "vectors": [run, "--out", out / "vectors.parquet"],
        "audit": [crawl, "--out", out / "audit"],
        "run": [archive, "--out", out / "run"],
        "report": [crawl, "--run", run, "--out", out / "report.html"],
    }
    commands = {name: [*arguments, "--force"] for name, arguments in writing.items()} | {
        "score": [out / "web", labels],
        "explain": [page, "--url", "http://a.test/"],
        "evaluate --folds 2": [edges],
        "train --help": [],
    }
    own = {name: best(LINKROLES, *name.split(), *arguments) for name, arguments in commands.items()}
    for name, code in API.items():
        own[name] = best("-c", code.format(page=str(page), edges=str(edges), run=str(run)))
    peers = {
        "ingest": peer("warc_links", archive, out / "links.jsonl"),
        "rank": min(peer("networkx_rank", edges, out / "nx.parquet") for _ in range(PASSES)),
    }
    written = figures("-m", "dataset", "export", edges, "--format", "pykeen", "--out", out / "kg")
    if figures("-m", "benchmarks.peers.pykeen_load", out / "kg", python=PEERS) != written:
        sys.exit("PyKEEN did not load every exported triple.")
    print(f"The report on {size:,} links is {(out / 'report.html').stat().st_size / 1e6:.1f} MB.")
    return {name: (cost, peers.get(name)) for name, cost in own.items()}


def cell(own: Cost, other: Cost | None) -> str:
    beside = other and f" (peer {other.seconds:.1f}, {other.seconds / own.seconds:.1f}×)"
    return f"{own.seconds:.2f}{beside or ''}"


def main() -> None:
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        small, large = costs(Path(first), 1, 10_000), costs(Path(second), 10, 1_000_000)
    console.print_table(
        "Small: 335 pages or 10,000 links. Large: 3,350 pages or 1,000,000 links.",
        ["command", "small, s", "MB", "large, s", "MB"],
        [
            (
                name,
                *(x for own in (small, large) for x in (cell(*own[name]), own[name][0].megabytes)),
            )
            for name in small
        ],
    )


if __name__ == "__main__":
    main()
