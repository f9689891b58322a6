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

_LINKROLES = [sys.executable, "-c", "from dataset.commands.main import main; main()"]


def linkroles(*arguments: object) -> None:
    """Show a command and run it. A failure ends the demo."""
    words = [*map(str, arguments), "--force"]  # the port differs each time, so the input does too
    print(f"\n$ linkroles {shlex.join(words)}", flush=True)
    if status := subprocess.call([*_LINKROLES, *words], env=os.environ | {"no_proxy": "*"}):
        sys.exit(status)


@click.command(cls=options.Command)
@click.option("--out", type=options.PATH, default="data/demo", metavar="DIR")
def command(out: Path) -> None:
    """Serve the demo site, and run the real commands on it."""
    crawl, graphs, runs = out / "crawl", out / "graphs", out / "runs"
    with serve(pages()) as seed:
        linkroles("crawl", "--seed", seed, "--out", crawl, "--delay", 0)
    linkroles("build", crawl, "--out", graphs)
    linkroles("train", graphs, "--out", runs)
    inputs = ["--graphs", graphs, "--run", runs / "full"]
    linkroles("report", crawl, *inputs, "--out", out / "report.html")
    print(f"\nThe results are in {out}. They come from a generated site, so expect high scores.")


if __name__ == "__main__":
    run(command)
