"""``make demo``: serve the site, and run the real commands on it."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from crawler.demo.site import pages, serve
from dataset.common import console
from dataset.common.outputs import claim_folder


def python(*arguments: object) -> None:
    command = ["-m", *map(str, arguments)]
    print(f"\n$ python {shlex.join(command)}", flush=True)
    environment = os.environ | {"SCRAPY_SETTINGS_MODULE": "crawler.settings", "no_proxy": "*"}
    if status := subprocess.run([sys.executable, *command], env=environment).returncode:
        sys.exit(status)


def main() -> None:
    parser = console.Parser(prog="python -m crawler.demo", description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("data/demo"), metavar="DIR")
    out = parser.parse_args().out
    crawl, graphs, runs, report = (
        out / name for name in ("crawl", "graphs", "runs", "report.html")
    )
    # The folder is the demo's own, and the port differs each time, so each step replaces the last.
    with claim_folder(out, "demo"):
        with serve(pages()) as seed:
            options = [
                f"-a{option}" for option in (f"seed={seed}", f"out={crawl}", "keep=1", "force=1")
            ]
            python("scrapy", "crawl", "walker", *options, "-sDOWNLOAD_DELAY=0")
        python("dataset", "build", crawl, "--out", graphs, "--force")
        python("model.train", graphs, "--out", runs, "--force")
        inputs = ["--graphs", graphs, "--run", runs / "full"]
        python("dataset", "report", crawl, *inputs, "--out", report, "--force")
    print(f"\nThe results are in {out}. They come from a generated site, so expect high scores.")


if __name__ == "__main__":
    console.run(main)
