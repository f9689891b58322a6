"""Whole crawls of Debian's python3.11-doc and postgresql-doc-15 under nginx, with no delay."""

import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness import Cost, measure, peer
from dataset.common import console

SITES = {
    "Python docs": ("/usr/share/doc/python3.11/html", 400),
    "PostgreSQL docs": ("/usr/share/doc/postgresql-doc-15/html", 1_000),
}
PASSES = 5


@contextmanager
def nginx(root: object, folder: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (configuration := folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ access_log off;"
        f"include /etc/nginx/mime.types; server {{ listen 127.0.0.1:{port}; root {root}; }} }}"
    )
    with subprocess.Popen(["nginx", "-e", "/dev/null", "-c", configuration]) as server:
        time.sleep(0.3)
        try:
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.terminate()


def crawl(seed: str, pages: int, out: Path) -> Cost:
    options = (f"seed={seed}", f"pages={pages}", f"out={out}", "force=1")
    arguments = [f"-a{option}" for option in options]
    return measure("-m", "scrapy", "crawl", "walker", *arguments, "-sDOWNLOAD_DELAY=0")


def main() -> None:
    rows = []
    for name, (root, pages) in SITES.items():
        with tempfile.TemporaryDirectory() as scratch, nginx(root, Path(scratch)) as seed:
            edges = Path(scratch, "edges.jsonl")
            passes = [
                [
                    crawl(seed, pages, Path(scratch, "crawl"))[0],
                    peer("stock_scrapy", seed, pages, edges).seconds,
                    peer("crawlee_parsel", seed, pages, edges).seconds,
                ]
                for _ in range(PASSES)
            ]
        own, *others = map(min, zip(*passes, strict=True))
        rows.append((name, pages, f"{own:.2f}", *(f"{s:.2f} ({s / own:.2f}×)" for s in others)))
    console.print_table("Seconds", ["site", "pages", "linkroles", "CrawlSpider", "Crawlee"], rows)


if __name__ == "__main__":
    main()
