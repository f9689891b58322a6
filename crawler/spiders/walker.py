"""``scrapy crawl walker``"""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from scrapy import Spider
from scrapy.exceptions import CloseSpider

from crawler.options import Options
from dataset.common import console
from dataset.common.errors import InputError


class WalkerSpider(Spider):
    """Biased random walks. ``python -m crawler --help`` lists the ``-a`` options."""

    name = "walker"

    def __init__(self, **given: Any) -> None:
        super().__init__()
        self._given = given  # checked once started: an error here would print a traceback

    async def start(self) -> AsyncIterator[Any]:
        try:
            await self.walk()
        except (InputError, OSError) as error:
            console.note(f"error: {error}")
            raise CloseSpider("refused", error=True) from None
        except asyncio.CancelledError:
            console.note("Stopped. Run the same command to resume.")
            raise
        return
        yield  # the walkers download through the engine, so no request is left to schedule

    async def walk(self) -> None:
        from crawler.session import crawl_with  # `scrapy list` need not load Arrow

        options = Options.parse(self._given)
        await crawl_with(self.crawler, options)
