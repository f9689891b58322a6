"""``SEED PAGES OUT``: a stock CrawlSpider that writes each page's edges to JSON Lines."""

import sys
from urllib.parse import urlsplit

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

seed, pages, out = sys.argv[1:]


class Stock(CrawlSpider):
    name = "stock"
    start_urls = (seed,)
    allowed_domains = (urlsplit(seed).hostname,)
    rules = (Rule(LinkExtractor(), callback="edges", follow=True),)
    extractor = LinkExtractor()

    def edges(self, response):
        links = self.extractor.extract_links(response)
        yield {"source": response.url, "edges": [[link.url, link.text] for link in links]}


settings = {
    "CLOSESPIDER_PAGECOUNT": int(pages),
    "FEEDS": {out: {"format": "jsonlines", "overwrite": True}},
    "LOG_LEVEL": "ERROR",
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
}
process = AsyncCrawlerProcess(settings)
process.crawl(Stock)
process.start()
