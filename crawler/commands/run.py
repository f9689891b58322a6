"""``linkroles run``: from a URL or an archive to graphs, ranking, audit and report."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from crawler.commands.crawl import PARAMETERS
from dataset.commands import options
from dataset.common import console
from dataset.common.errors import InputError

_ALSO_FOR_INGEST = ("rules", "weights", "ray", "force")
_CRAWL_OPTIONS = [option for option in PARAMETERS if option.name not in ("seed", "seeds", "out")]


@click.command(cls=options.Command, params=list(_CRAWL_OPTIONS))
@click.argument("seeds", type=options.LOCATION, nargs=-1, required=True, metavar="SEED...")
@click.option("--out", type=options.PATH, default="data", metavar="DIR", help="For all the output.")
@click.option("--base", metavar="URL", help="The address of saved pages or of a dump.")
def command(seeds: tuple[str, ...], out: Path, base: str | None, **chosen: Any) -> None:
    """Crawl a URL or ingest an archive, then build, rank, audit and report.

    Run it again to resume, or to take up the corrections that you made in `linkroles review`.
    """
    from dataset.commands import ingest, results  # spares --help pyarrow and DuckDB

    location = str(out / "crawl")
    if all(seed.lower().startswith(("http://", "https://")) for seed in seeds):
        if base:
            raise InputError("--base is for saved pages and dumps, not for a URL to crawl.")
        from crawler.commands.crawling import crawl_site  # spares an ingest Scrapy

        crawl_site(seed=seeds, out=location, **chosen)
    else:
        _check_for_ingest(seeds)
        shared = {name: chosen[name] for name in _ALSO_FOR_INGEST}
        figures = results.figures_of(ingest.command, names=seeds, out=location, base=base, **shared)
        for what, count in figures["left_out"].items():
            console.note(f"Left out: {count:,} {what}")
    results.write_results(out, force=chosen["force"], as_json=chosen["json"])


def _check_for_ingest(seeds: tuple[str, ...]) -> None:
    for seed in seeds:
        if "://" not in seed and not Path(seed).exists():
            raise InputError(f"There is no file {seed}. To crawl a site, start it with https://.")
    context = click.get_current_context()
    for option in _CRAWL_OPTIONS:
        given = context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
        if given and option.name not in (*_ALSO_FOR_INGEST, "json", "delay"):
            raise InputError(
                f"{option.opts[-1]} is for crawling, and an archive is read whole. To walk it "
                "instead, give a page's URL as SEED and the file as --archive."
            )
