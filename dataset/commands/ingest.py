"""``linkroles ingest``"""

import shlex
from dataclasses import asdict

import click

from dataset.commands import options
from dataset.commands.summary import print_summary
from dataset.common import console, parallel
from dataset.common.cluster import on_ray
from dataset.common.errors import InputError
from dataset.ingest import Ingest
from dataset.labelling.labeller import Labeller
from dataset.relabelling import relabel
from dataset.sources.inputs import find_inputs
from dataset.storage.crawl import Crawl
from dataset.storage.summary import summarise

_SOURCES_PER_WORKER = 4  # from here on, a worker reads whole archives, and no reader limits them


@click.command(cls=options.Command)
@click.argument("names", type=options.LOCATION, nargs=-1, required=True, metavar="INPUT...")
@click.option("--out", type=options.LOCATION, default="data/crawl", metavar="DIR")
@click.option("--base", metavar="URL", help="The address of a saved page or folder.")
@click.option("--prefix", metavar="URI", help="Where the lines of a .paths list start.")
@click.option("--workers", type=options.COUNT, metavar="N", help="By default, one for each core.")
@click.option("--ray", metavar="ADDRESS", help="Run on a Ray cluster, or 'local'.")
@options.labeller
@options.force
@options.as_json
def command(
    names: tuple[str, ...],
    out: str,
    base: str | None,
    prefix: str | None,
    workers: int | None,
    ray: str | None,
    rules: str | None,
    weights: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Label the links of WARC, ARC, WACZ or HTML files, folders of them, or .paths lists.

    Given a crawl's own archive and that crawl as --out, it relabels the crawl in place.
    """
    inputs = find_inputs(names, base, prefix)
    crawl = Crawl(out)
    ingest = Ingest(crawl, Labeller.load(rules, weights))
    workers = workers or parallel.cores()
    by_source = bool(ray) or len(inputs.sources) >= _SOURCES_PER_WORKER * workers > 4
    local = crawl.local and not any("://" in name for name in [*inputs.named, *inputs.archives])
    engine = on_ray(ray) if ray else parallel.on_cores(workers, fork=local)
    unit, total = ("archives", len(inputs.sources)) if by_source else ("pages", None)
    with engine as spread, console.progress(f"Labelling {unit}", total) as show:
        done = 0

        def advance(count: int) -> None:
            nonlocal done
            done += count
            show(done, "")

        if (
            crawl.exists()
            and inputs.named in ([crawl.address], [crawl.subfolder("archive").address])
            and crawl.files("archive")
        ):
            relabel(crawl, ingest.labeller, spread, force=force)
            summary, problems = summarise(crawl), list[str]()
        else:
            summary, problems = ingest.run(
                inputs, spread, by_source=by_source, base=base, force=force, advance=advance
            )
    if not summary.pages:
        skips = ", ".join(f"{count:,} {reason}" for reason, count in summary.skipped.items())
        raise InputError(
            problems[0]
            if problems
            else f"The input holds no HTML page ({skips or 'no responses'})."
        )
    for problem in problems:
        console.note(f"warning: {problem}")
    if as_json:
        console.print_json(asdict(summary) | {"problems": problems})
    else:
        print_summary(summary)
        print(f"Next: linkroles build {shlex.quote(out)}")
