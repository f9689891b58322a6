"""``make demo``: serve the site, and run the real commands on it."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import click

from crawler.demo.site import pages, serve
from dataset.commands import options
from dataset.commands.process import run


def python(*arguments: object) -> None:
    command = ["-m", *map(str, arguments)]
    print(f"\n$ python {shlex.join(command)}", flush=True)
    environment = os.environ | {"SCRAPY_SETTINGS_MODULE": "crawler.settings", "no_proxy": "*"}
    if status := subprocess.run([sys.executable, *command], env=environment).returncode:
        sys.exit(status)


@click.command(cls=options.Command)
@click.option("--out", type=options.PATH, default="data/demo", metavar="DIR")
def command(out: Path) -> None:
    """Serve the demo site, and run the real commands on it."""
    crawl, graphs, runs, report = (
        out / name for name in ("crawl", "graphs", "runs", "report.html")
    )
    # The folder is the demo's own, and the port differs each time, so each step replaces the last.
    with serve(pages()) as seed:
        arguments = [
            f"-a{option}" for option in (f"seed={seed}", f"out={crawl}", "keep=1", "force=1")
        ]
        python("scrapy", "crawl", "walker", *arguments, "-sDOWNLOAD_DELAY=0")
    python("dataset", "build", crawl, "--out", graphs, "--force")
    python("model.train", graphs, "--out", runs, "--force")
    inputs = ["--graphs", graphs, "--run", runs / "full"]
    python("dataset", "report", crawl, *inputs, "--out", report, "--force")
    print(f"\nThe results are in {out}. They come from a generated site, so expect high scores.")


if __name__ == "__main__":
    run(command)
