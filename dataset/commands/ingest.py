import shlex
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from dataset.commands import options
from dataset.common import console, parallel
from dataset.common.errors import InputError

_SOURCES_PER_WORKER = 4  # from here on, a worker reads whole archives, and no reader limits them


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="INPUT",
        help="WARC, ARC, WACZ or HTML files, folders of them, or a .paths list of archives",
    )
    parser.add_argument("--out", default="data/crawl", metavar="DIR", help="default: %(default)s")
    parser.add_argument("--base", metavar="URL", help="the address of a saved page or folder")
    parser.add_argument("--prefix", metavar="URI", help="where the lines of a .paths list start")
    parser.add_argument("--workers", type=console.positive, metavar="N", help="default: all cores")
    parser.add_argument("--ray", metavar="ADDRESS", help="run on a Ray cluster, or 'local'")
    options.add_labeller(parser)
    options.add_force(parser)
    options.add_json(parser)


def run(args: Namespace) -> None:
    from dataset.common.cluster import on_ray
    from dataset.ingest import Ingest
    from dataset.labelling.labeller import Labeller
    from dataset.sources.inputs import find_inputs
    from dataset.storage.crawl import Crawl
    from dataset.storage.summary import summarise

    inputs = find_inputs(args.inputs, args.base, args.prefix)
    crawl = Crawl(args.out)
    ingest = Ingest(crawl.address, Labeller.load(args.rules, args.weights))
    workers = args.workers or parallel.cores()
    by_source = bool(args.ray) or len(inputs.sources) >= _SOURCES_PER_WORKER * workers > 4
    local = crawl.local and not any("://" in name for name in [*inputs.named, *inputs.archives])
    engine = on_ray(args.ray) if args.ray else parallel.on_cores(workers, fork=local)
    unit, total = ("archives", len(inputs.sources)) if by_source else ("pages", None)
    with engine as spread, console.progress(f"Labelling {unit}", total) as show:
        done = 0

        def advance(count: int) -> None:
            nonlocal done
            done += count
            show(done, "")

        problems = ingest.run(
            inputs, spread, by_source=by_source, base=args.base, force=args.force, advance=advance
        )
    summary = summarise(crawl)
    if not summary.pages:
        skips = ", ".join(f"{count:,} {reason}" for reason, count in summary.skipped.items())
        raise InputError(
            problems[0]
            if problems
            else f"The input holds no HTML page ({skips or 'no responses'})."
        )
    for problem in problems:
        console.note(f"warning: {problem}")
    if args.json:
        console.print_json(asdict(summary) | {"problems": problems})
    else:
        summary.print()
        print(f"Next: python -m dataset build {shlex.quote(args.out)}")
