"""Puts the browser's DOM in place of a page that is a shell."""

from typing import TYPE_CHECKING, Self, cast

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from crawler.captures import capture_of
from crawler.failures import Refusal
from crawler.job import job_of
from crawler.middlewares.hosts import Hosts
from crawler.rendering.installation import find_browser
from crawler.rendering.resources import CHALLENGE, OTHER_METHOD
from crawler.rendering.shells import Shells, is_challenge
from dataset.common.errors import InputError
from dataset.pages.capture import Capture, is_page
from dataset.urls import page_key, site_of

if TYPE_CHECKING:
    from crawler.rendering.renderer import Renderer
    from crawler.spiders.walker import WalkerSpider


class RenderingMiddleware:
    """Stands before the guards, so that it sees only the final response to each request."""

    def __init__(self, crawler: Crawler, mode: str, browser: str) -> None:
        self._crawler, self._mode, self._browser = crawler, mode, browser
        self._shells = Shells()
        self._renderer: Renderer | None = None
        self._warned: set[str] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        """Build it for a live crawl. A browser that the user has asked for must be there."""
        options = job_of(crawler).options
        if options.archive and options.render == "always":
            raise InputError("An archive's pages are not rendered. Leave out render=always.")
        if options.archive:
            raise NotConfigured
        if options.render == "always" or options.browser:
            find_browser(options.browser)
        middleware = cls(crawler, options.render, options.browser)
        crawler.signals.connect(middleware.spider_closed, signals.spider_closed)
        return middleware

    async def process_response(self, request: Request, response: Response) -> Response:
        """Render one of the walk's pages if it needs that."""
        meta = request.meta
        if not meta.get("approved") or meta.get("list_sitemaps") or meta.get("probe"):
            return response
        capture = meta["capture"] = capture_of(request, response)
        if request.method != "GET" or not is_page(capture):
            return response
        has_route = "#" in capture.url and "#" in page_key(capture.url)
        if self._mode == "always" or self._shells.is_shell(capture):
            result = await self._render(capture, bool(meta.get("private")), has_route)
        elif has_route:  # on a plain page, a fragment changes nothing
            result = capture.refreshing_to(capture.url.partition("#")[0])
        else:
            return response
        meta["capture"] = result
        return response.replace(headers=result.headers(), body=result.body)

    async def spider_closed(self) -> None:
        """End the browser."""
        if self._renderer:
            await self._renderer.close()

    async def _render(self, shell: Capture, private: bool, has_route: bool) -> Capture:
        if is_challenge(shell):
            host = Hosts.of(self._crawler).at(shell.url)
            host.stop("it puts a challenge against bots before its pages")
            raise Refusal("host-stopped", host.stopped or "")
        try:
            rendered, refused = await self._started_renderer().render(shell, private)
        except InputError as lack:
            warning = f"Some pages need JavaScript to show their links. {lack}"
            self._fall_short("some pages are shells that were not rendered", warning)
            if has_route:
                raise Refusal("needs-rendering", "only its scripts can show it") from None
            return shell._replace(partial=True)  # so that a rerun reads it again
        self._crawler.stats.inc_value("rendering/pages")
        self._shells.learn(shell, rendered)
        if rendered.partial and not shell.partial:
            warning = f"Some pages, such as {shell.url}, did not settle and were cut off."
            self._fall_short("some pages were cut off while rendering", warning)
        for url, refusal in refused:
            warning = f"A page that needs JavaScript did not get {url}: {refusal}."
            is_own = site_of(url) == site_of(shell.url) and refusal.reason != CHALLENGE
            shows_nothing = self._mode == "auto" and not self._shells.is_scripted(shell.url)
            if shows_nothing or (is_own and refusal.reason != OTHER_METHOD):
                self._fall_short("some pages lacked their scripts or data", warning)
                return rendered._replace(partial=True)
            if is_own:  # most such requests only report a visit
                self._warn_once(OTHER_METHOD, warning)
        return rendered

    def _started_renderer(self) -> "Renderer":
        if self._mode == "never":
            raise InputError("To render them, leave out render=never.")
        if not self._renderer:
            path = find_browser(self._browser)
            from crawler.rendering.renderer import Renderer  # Playwright is optional

            self._renderer = Renderer(self._crawler, path)
        return self._renderer

    def _fall_short(self, reason: str, warning: str) -> None:
        cast("WalkerSpider", self._crawler.spider).fall_short(reason)
        self._warn_once(reason, warning)

    def _warn_once(self, kind: str, warning: str) -> None:
        if kind not in self._warned:
            self._warned.add(kind)
            cast("WalkerSpider", self._crawler.spider).warn(warning)
