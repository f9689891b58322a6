"""``python -m crawler``: the walker spider, from any folder."""

import sys

from crawler import settings as defaults
from crawler.options import OPTIONS, Options
from dataset.common import console


def main() -> None:
    parser = console.Parser(
        prog="python -m crawler", description="Walk a site at random and label its links."
    )
    for name, option in OPTIONS.items():
        if not option.metavar:
            parser.add_argument(f"--{name}", action="store_const", const="1", help=option.help)
            continue
        said = f"{option.help} (default: {option.default})" if option.default else option.help
        many = {"nargs": "+", "action": "extend"} if name == "seed" else {}
        parser.add_argument(f"--{name}", metavar=option.metavar, help=said, **many)  # type: ignore[arg-type]
    parser.add_argument(
        "--delay",
        type=float,
        default=defaults.DOWNLOAD_DELAY,
        metavar="S",
        help="seconds between requests to a host; 0 for a site of your own (default: %(default)s)",
    )
    parser.add_argument("--ray", metavar="ADDRESS", help="spread sites over Ray, or 'local'")
    parser.add_argument(
        "-s", "--set", action="append", default=[], metavar="NAME=VALUE", help="a Scrapy setting"
    )
    args = parser.parse_args()
    args.seed = args.seed and " ".join(args.seed)
    given = {name: value for name in OPTIONS if (value := getattr(args, name)) is not None}
    options = Options.parse(given)

    from scrapy.settings import Settings

    settings = Settings()
    settings.setmodule(defaults)
    settings.set("DOWNLOAD_DELAY", args.delay, "cmdline")
    settings.setdict(dict(pair.partition("=")[::2] for pair in args.set), "cmdline")
    if args.ray:
        from crawler.cluster import crawl_on_ray

        crawl_on_ray(args.ray, options, settings)
        return
    from scrapy.crawler import AsyncCrawlerProcess

    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler("walker")
    process.crawl(crawler, **given)
    process.start()
    reason = crawler.stats.get_value("finish_reason")
    sys.exit({"finished": 0, "shutdown": 130}.get(reason, 1))


if __name__ == "__main__":
    console.run(main)
