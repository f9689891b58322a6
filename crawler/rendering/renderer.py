"""From a shell to the capture that a reader would see. Importing this loads Playwright."""

import asyncio

from scrapy.crawler import Crawler

from crawler.failures import Refusal
from crawler.middlewares.hosts import Hosts
from crawler.rendering.browser import Browser
from crawler.rendering.loading import Rendering
from crawler.rendering.resources import Resource, Resources, Wanted
from dataset.pages.capture import Capture
from dataset.urls import page_key, page_url

_PACED_REQUESTS = 10  # that a page has time for, beside RENDER_TIMEOUT


class Renderer:
    """Starts the browser when the first shell comes, and again if it dies."""

    def __init__(self, crawler: Crawler, browser_path: str) -> None:
        self._browser_path = browser_path
        self._hosts, self._resources = Hosts.of(crawler), Resources(crawler)
        self._agent = crawler.settings["USER_AGENT"]
        self._timeout = crawler.settings.getfloat("RENDER_TIMEOUT")
        self._browser: Browser | None = None
        self._starting = asyncio.Lock()
        self._shown: dict[str, int] = {}  # a hash of what each address shows without a route

    async def render(
        self, shell: Capture, private: bool
    ) -> tuple[Capture, list[tuple[str, Refusal]]]:
        """The rendered page or a redirect, and the page's requests that were refused."""
        refused = []

        async def fetch(wanted: Wanted) -> Resource | None:
            answer = await self._resources.get(wanted, private)
            if isinstance(answer, Refusal):
                refused.append((wanted.url, answer))
                return None
            if answer.is_passing_failure or (wanted.is_script and answer.status >= 400):
                why = f"it answered HTTP {answer.status}"
                refused.append((wanted.url, Refusal(f"http-{answer.status}", why)))
            return answer

        host = self._hosts.at(shell.url)
        seconds = self._timeout + _PACED_REQUESTS * max(host.delay, host.crawl_delay)
        browser = await self._running_browser()
        rendering = await browser.render(shell, fetch, seconds)
        if target := self._other_page(shell.url, rendering):
            return shell._replace(rendered=True).refreshing_to(target), refused
        rendered = shell._replace(
            content_type="text/html; charset=utf-8",
            body=f"<!doctype html>{rendering.html}".encode("utf-8", "replace"),
            partial=shell.partial or not rendering.settled,
            rendered=True,
        )
        return rendered, refused

    async def close(self) -> None:
        """End the browser, if it was started."""
        if self._browser:
            await self._browser.close()

    async def _running_browser(self) -> Browser:
        async with self._starting:
            if not (self._browser and self._browser.is_running):
                await self.close()
                self._browser = None
                self._browser = await Browser.launch(self._browser_path, self._agent)
            return self._browser

    def _other_page(self, url: str, rendering: Rendering) -> str | None:
        """The page that this one turned out to be, by a script's redirect or by what it shows."""
        ended_at = page_url(rendering.url)
        if ended_at and (not rendering.html or _path(ended_at) != _path(url)):
            return ended_at
        address, _, route = page_key(url).partition("#")
        if not route:
            self._shown[address] = hash(rendering.shown)
        elif rendering.settled and self._shown.get(address) == hash(rendering.shown):
            return address  # the fragment drives a widget, or is a second name for the start
        return None


def _path(url: str) -> tuple[str, str]:
    """The paths of a URL and of its route. Apps note their state in the queries."""
    address, _, route = page_key(url).partition("#")
    return address.partition("?")[0], route.partition("?")[0].strip("!/")
