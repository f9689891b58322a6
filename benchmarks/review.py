"""Every view of ``review``, and ``audit`` and ``report``, on a small crawl and on a large one.

``python -m benchmarks.review [LINKS...]`` takes other sizes than 10,000 and 10,000,000 links.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from html import unescape
from pathlib import Path
from time import perf_counter, sleep
from urllib.request import ProxyHandler, Request, build_opener

from benchmarks.generated import write_crawl
from benchmarks.harness import measure
from dataset.common import console

SIZES = [10_000, 10_000_000]
PAGE = "https://site0.example/articles/3/a-page-about-something"  # in every menu of its site
VIEWS = {
    "slots": "/",
    "slots by doubt": "/?order=doubt",
    "all pages": "/pages",
    "find a page": "/pages?q=articles/42",
    "a page": f"/page?url={PAGE}",
    "a link's panel": "/link?id=305",
    "all links": "/links",
    "links by text": "/links?text=link+8",
    "links by target": "/links?target=something",
    "links by page": "/links?page=site0",
    "links by role": "/links?role=navigation",
    "links by rule": "/links?rule=template",
    "links by confidence": "/links?most=80",
    "corrected links": "/links?corrected=yes",
    "links by all of these": "/links?text=l&target=a&page=e&role=navigation&most=99&corrected=no",
    "links, last screen": f"/links?before={10**17}",
    "links to a page": f"/links?to={PAGE}",
    "corrections": "/corrections",
}
_open = build_opener(ProxyHandler({})).open


def fetch(url: str, change: object = None) -> str:
    body = json.dumps(change).encode() if change else None
    with _open(Request(url, body, {"Content-Type": "application/json"})) as response:
        return str(response.read().decode())


def seconds(action: Callable[[], object]) -> float:
    start = perf_counter()
    action()
    return perf_counter() - start


def time_views(url: str) -> dict[str, float]:
    """Each view's first answer, with a link and a slot corrected."""
    slot = unescape(re.findall(r'data-slot="([^"]*)"', fetch(url))[0])
    requests = {
        "audit view": partial(fetch, f"{url}/audit?finding=uncited"),
        "correct a link": partial(fetch, f"{url}/correct", {"link": 305, "role": "action"}),
        "correct a slot": partial(fetch, f"{url}/correct", {"slot": slot, "role": "action"}),
        **{name: partial(fetch, url + path) for name, path in VIEWS.items()},
        "audit view, after a correction": partial(fetch, f"{url}/audit"),
        "all links, while the audit is renewed": partial(fetch, f"{url}/links"),
    }

    def await_audit() -> None:
        while "data-pending" in fetch(f"{url}/audit"):
            sleep(0.1)

    requests["the rest of that renewal, in the background"] = await_audit
    return {f"{name}, s": seconds(request) for name, request in requests.items()}


def review(crawl: Path) -> dict[str, float]:
    start, command = perf_counter(), [sys.executable, "-m", "dataset", "review", crawl, "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[-1].removesuffix("/")
            costs = {"review, start-up, s": perf_counter() - start} | time_views(url)
            peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())
        finally:
            server.terminate()
    return costs | {"review, peak MB": int(peak[1]) / 1024}


def costs_at(links: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        crawl, costs = write_crawl(Path(scratch, "crawl"), links), {}
        for name, out in (("audit", "audit"), ("report", "report.html")):
            cost = measure("-m", "dataset", name, crawl, "--out", Path(scratch, out))
            costs |= {f"{name}, s": cost.seconds, f"{name}, peak MB": cost.megabytes}
        return costs | review(crawl)


def main() -> None:
    sizes = [int(size) for size in sys.argv[1:]] or SIZES
    columns = [costs_at(links) for links in sizes]
    rows = [
        (name, *(f"{column[name]:.{0 if name.endswith('MB') else 2}f}" for column in columns))
        for name in columns[0]
    ]
    console.print_table("Generated crawls", ["", *(f"{size:,} links" for size in sizes)], rows)


if __name__ == "__main__":
    main()
