"""``SEED PAGES OUT``: Crawlee's ParselCrawler with a seen-set, writing edges to JSON Lines."""

import asyncio
import json
import sys
from pathlib import Path
from urllib.parse import urljoin

from crawlee import ConcurrencySettings
from crawlee.crawlers import ParselCrawler
from crawlee.storage_clients import MemoryStorageClient


async def main(seed, pages, out):
    crawler = ParselCrawler(
        max_requests_per_crawl=int(pages),
        storage_client=MemoryStorageClient(),
        concurrency_settings=ConcurrencySettings(desired_concurrency=16, max_concurrency=16),
        configure_logging=False,
    )
    seen = {seed}

    @crawler.router.default_handler
    async def edges(context):
        url = context.request.url
        hrefs = context.selector.xpath("//a/@href").getall()
        targets = [urljoin(url, href).partition("#")[0] for href in hrefs]
        print(json.dumps({"source": url, "edges": targets}), file=out)
        new = [one for one in dict.fromkeys(targets) if one.startswith(seed) and one not in seen]
        seen.update(new)
        await context.add_requests(new)

    await crawler.run([seed])


with Path(sys.argv[3]).open("w") as file:
    asyncio.run(main(sys.argv[1], sys.argv[2], file))
