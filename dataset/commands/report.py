from argparse import ArgumentParser, Namespace
from pathlib import Path

from dataset.commands import options


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("crawl", nargs="?", default="data/crawl", metavar="CRAWL")
    parser.add_argument("--out", type=Path, default=Path("report.html"), metavar="FILE.html")
    parser.add_argument("--graphs", type=Path, metavar="DIR", help="default: found or built")
    parser.add_argument("--run", type=Path, metavar="RUN", help="also show this model")
    options.add_force(parser)


def run(args: Namespace) -> None:
    from dataset.common.outputs import claim_file
    from dataset.report.render import render
    from dataset.storage.crawl import Crawl

    crawl = Crawl(args.crawl)
    with claim_file(args.out, ["report", crawl.manifest().identity], force=args.force) as draft:
        draft.write_text(render(crawl, args.graphs, args.run), "utf-8")
    print(f"Open {args.out.resolve().as_uri()}")
