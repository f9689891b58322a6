"""Whole crawls under nginx: two manuals with no delay, and 200 hosts at the default delay.

``python -m benchmarks.crawling [python] [postgresql] [hosts] [--passes N] [--no-stock]``
"""

import argparse
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.harness import Cost, measure, peer
from crawler.settings import DOWNLOAD_DELAY
from dataset.common import console

SITES = {
    "python": ("Python docs", "/usr/share/doc/python3.11/html", 400),
    "postgresql": ("PostgreSQL docs", "/usr/share/doc/postgresql-doc-15/html", 1_000),
}
HOSTS = 200
PAGES_PER_HOST = 40


@contextmanager
def nginx_hosts(root: object, folder: Path, count: int) -> Iterator[list[str]]:
    """Serve a folder on so many ports of loopback, each a host to the crawler."""
    with ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        ports = [probe.getsockname()[1] for probe in probes]
    listen = "".join(f"listen 127.0.0.1:{port};\n" for port in ports)
    (configuration := folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{ worker_connections 1000; }}"
        f"http {{ access_log off; include /etc/nginx/mime.types;"
        f"server {{ {listen} root {root}; }} }}"
    )
    with subprocess.Popen(["nginx", "-e", "/dev/null", "-c", configuration]) as server:
        time.sleep(0.3)
        try:
            yield [f"http://127.0.0.1:{port}/" for port in ports]
        finally:
            server.terminate()


@contextmanager
def nginx(root: object, folder: Path) -> Iterator[str]:
    """Serve a folder, and yield its address."""
    with nginx_hosts(root, folder, 1) as (seed,):
        yield seed


def crawl(seed: str, pages: int, out: Path, delay: float = 0) -> Cost:
    """Crawl into a new folder, with the default settings but for the delay."""
    arguments = [f"-a{option}" for option in (f"seed={seed}", f"pages={pages}", f"out={out}")]
    return measure("-m", "scrapy", "crawl", "walker", *arguments, f"-sDOWNLOAD_DELAY={delay}")


def against_peers(site: str, passes: int, peers: Sequence[str]) -> None:
    """Print the best of several passes for us and for each peer, taken in turn."""
    name, root, pages = SITES[site]
    with tempfile.TemporaryDirectory() as scratch, nginx(root, Path(scratch)) as seed:
        edges = Path(scratch, "edges.jsonl")
        seconds = [
            [
                crawl(seed, pages, Path(scratch, f"crawl-{number}")).seconds,
                *(peer(other, seed, pages, edges).seconds for other in peers),
            ]
            for number in range(passes)
        ]
    own, *others = map(min, zip(*seconds, strict=True))
    row = (pages, f"{own:.2f}", *(f"{other:.2f} ({other / own:.2f}×)" for other in others))
    console.print_table(f"{name}, seconds", ["pages", "linkroles", *peers], [row])


def many_hosts(hosts: int = HOSTS, pages_per_host: int = PAGES_PER_HOST) -> None:
    """Politeness allows a host its robots.txt at once, and then a page after each delay."""
    root, allowed = SITES["postgresql"][1], pages_per_host * DOWNLOAD_DELAY
    with tempfile.TemporaryDirectory() as scratch, nginx_hosts(root, Path(scratch), hosts) as seeds:
        cost = crawl(
            " ".join(seeds), hosts * pages_per_host, Path(scratch, "crawl"), DOWNLOAD_DELAY
        )
    row = (hosts, hosts * pages_per_host, allowed, cost.seconds, 100 * (cost.seconds / allowed - 1))
    header = ["hosts", "pages", "politeness allows", "linkroles", "% over"]
    console.print_table("Many hosts, seconds", header, [row])


def main(arguments: Sequence[str] = ()) -> None:
    """Run the parts that are named, or all."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=[*SITES, "hosts"])
    parser.add_argument("--passes", type=int, default=5)
    parser.add_argument("--no-stock", action="store_true", help="leave out the slow CrawlSpider")
    chosen = parser.parse_args(arguments)
    peers = ["crawlee_parsel", *["stock_scrapy"] * (not chosen.no_stock)]
    for part in chosen.parts:
        if part == "hosts":
            many_hosts()
        else:
            against_peers(part, chosen.passes, peers)


if __name__ == "__main__":
    main(sys.argv[1:])
