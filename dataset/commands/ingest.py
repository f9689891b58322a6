"""``linkroles ingest``"""

import ctypes
import shlex
import sys
from dataclasses import asdict
from datetime import datetime

import click
import pyarrow as pa

from dataset.commands import options
from dataset.commands.summary import print_summary
from dataset.common import console, parallel
from dataset.common.cluster import on_ray
from dataset.common.errors import InputError
from dataset.ingest import Ingested, ingest
from dataset.labelling.labeller import Labeller
from dataset.relabelling import relabel
from dataset.sources.inputs import Inputs, find_inputs
from dataset.storage.crawl import Crawl
from dataset.storage.summary import summarise

_SOURCES_PER_WORKER = 4  # from here on, a worker reads whole archives, and no reader limits them
_WARNINGS_SHOWN = 50
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h


@click.command(cls=options.Command)
@click.argument("names", type=options.LOCATION, nargs=-1, required=True, metavar="INPUT...")
@click.option("--out", type=options.LOCATION, default="data/crawl", metavar="DIR")
@click.option("--base", metavar="URL", help="The address of a saved page, a folder or a dump.")
@click.option("--prefix", metavar="URI", help="Where the lines of a .paths list start.")
@click.option(
    "--until",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="YYYY-MM-DD",
    help="Leave out what a dump says was created after this day.",
)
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
    until: datetime | None,
    workers: int | None,
    ray: str | None,
    rules: str | None,
    weights: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Label the links of web archives, mirrors, saved pages or Stack Exchange's data dump.

    INPUT is a WARC, ARC, WACZ or HTML file, a dump's .7z, a folder of any of them, or a .paths
    list of archives. Given a crawl's own archive and that crawl as --out, it relabels the crawl
    in place.
    """
    inputs = find_inputs(names, base, prefix, until.date().isoformat() if until else None)
    crawl, labeller = Crawl(out), Labeller.load(rules, weights)
    _check_options(inputs, labeller)
    if not all(source.has_markup for source in inputs.sources):
        _reuse_freed_memory()
    workers = workers or parallel.cores()
    by_source = bool(ray) or len(inputs.sources) >= _SOURCES_PER_WORKER * workers > 4
    locations = [*inputs.named, *(archive.location for archive in inputs.archives)]
    local = crawl.local and not any("://" in location for location in locations)
    engine = on_ray(ray) if ray else parallel.on_cores(workers, fork=local)
    unit, total = ("archives", len(inputs.sources)) if by_source else ("pages", None)
    with engine as spread, console.progress(f"Labelling {unit}", total) as show:
        done = 0

        def advance(count: int) -> None:
            nonlocal done
            done += count
            show(done, "")

        if _is_own_archive(inputs, crawl):
            relabel(crawl, labeller, spread, force=force)
            result = Ingested(summarise(crawl), _warn_of_added_files(inputs, crawl), {})
        else:
            result = ingest(
                inputs,
                crawl,
                labeller,
                spread,
                by_source=by_source,
                force=force,
                on_progress=advance,
            )
    _print(result, out, as_json)


def _check_options(inputs: Inputs, labeller: Labeller) -> None:
    """Refuse the options that would do nothing."""
    with_markup = [source for source in inputs.sources if source.has_markup]
    if inputs.options.until and with_markup:
        raise InputError(f"--until is for data dumps, and {with_markup[0].location} is not one.")
    if labeller.fingerprint and not with_markup:
        raise InputError(
            "A dump's roles are known, so --rules and --weights do not apply. "
            "To change some roles, give `linkroles build` --labels."
        )


def _reuse_freed_memory() -> None:
    """A dump passes through many large buffers, and taking each anew costs a third of its time."""
    pa.set_memory_pool(pa.system_memory_pool())
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "mallopt"):
        libc.mallopt(_M_TRIM_THRESHOLD, 64 << 20)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)


def _warn_of_added_files(inputs: Inputs, crawl: Crawl) -> list[str]:
    """Relabelling reads only the files that the crawl wrote."""
    own = {crawl.manifest().file_name("archive", part) for part in crawl.own_parts("archive")}
    added = [file for file in inputs.files if file.name.rpartition("/")[2] not in own]
    if not added:
        return []
    return [
        f"The crawl did not write {len(added):,} of these files, such as {added[0].name}, so they "
        "were passed over. To ingest them too, choose another --out."
    ]


def _is_own_archive(inputs: Inputs, crawl: Crawl) -> bool:
    own = ([crawl.address], [crawl.subfolder("archive").address])
    return crawl.exists() and inputs.named in own and bool(crawl.files("archive"))


def _print(result: Ingested, out: str, as_json: bool) -> None:
    summary, problems, left_out = result
    if not summary.pages:
        counts = (summary.skipped | left_out).items()
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in counts)
        empty = f"The input holds no HTML page ({reasons or 'no responses'})."
        raise InputError(
            problems[0] if problems and not reasons else " ".join([empty, *problems[:1]])
        )
    for problem in problems[:_WARNINGS_SHOWN]:
        console.note(f"warning: {problem}")
    if problems[_WARNINGS_SHOWN:]:
        console.note(f"warning: {len(problems) - _WARNINGS_SHOWN:,} more; --json lists them all.")
    if as_json:
        console.print_json(asdict(summary) | {"problems": problems, "left_out": left_out})
        return
    print_summary(summary)
    if left_out:
        console.print_table("Left out", ["what", "count"], left_out.items())
    print(f"Next: linkroles build {shlex.quote(out)}")
