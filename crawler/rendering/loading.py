"""Loading one page in the browser: answering its requests, and waiting for it to settle."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple

from playwright import async_api as playwright

from crawler.rendering.resources import Resource, Wanted
from dataset.pages.capture import Capture
from dataset.pages.document import MAX_BYTES

MAX_REQUESTS = 200

_POLL_SECONDS = 0.05
_QUIET_POLLS = 3
_FETCHED = ("script", "xhr", "fetch")

Fetch = Callable[[Wanted], Awaitable[Resource | None]]
"""Answers one of a page's requests, or refuses it with None."""


class Rendering(NamedTuple):
    """What a page became."""

    url: str
    """Where it ended up, by its router or by leaving for another page."""
    html: str
    shown: str
    """Its title, visible text and hrefs."""
    settled: bool


class Loading:
    """One page's time in a tab, and the answers to its requests."""

    def __init__(self, page: playwright.Page, shell: Capture, fetch: Fetch) -> None:
        self._page, self._shell, self._fetch = page, shell, fetch
        self._opened = False
        self._left_for: str | None = None
        self._requests = self._answered = 0

    async def run(self, seconds: float) -> Rendering:
        """Load the page and read it, and leave the tab blank for the next."""
        context = self._page.context
        await context.route("**", self._answer)
        rendering = await self._load(seconds)
        await self._page.goto("about:blank", timeout=0)
        await context.unroute_all(behavior="ignoreErrors")
        await context.clear_cookies()
        return rendering

    async def _load(self, seconds: float) -> Rendering:
        """Wait until no request or timer is pending and the links stay as they are."""
        await self._page.goto(self._shell.url, wait_until="commit", timeout=0)
        deadline, quiet, before = time.monotonic() + seconds, 0, None
        while quiet < _QUIET_POLLS and not self._left_for and time.monotonic() < deadline:
            await asyncio.sleep(_POLL_SECONDS)
            state = await self._page.evaluate("linkroles.state()")
            now = (state["links"], self._requests)
            busy = state["busy"] or self._answered < self._requests
            quiet, before = 0 if busy or now != before else quiet + 1, now
        if self._left_for:
            return Rendering(self._left_for, "", "", settled=True)
        content = await self._page.evaluate(f"linkroles.content({MAX_BYTES + 1})")
        settled = quiet == _QUIET_POLLS and self._requests <= MAX_REQUESTS
        return Rendering(content["url"], content["html"], content["shown"], settled)

    async def _answer(self, route: playwright.Route) -> None:
        """Pass scripts and data on to the crawler. Pictures, fonts, media and frames get none."""
        request = route.request
        with suppress(playwright.Error):  # the page may be closed by now
            if request.is_navigation_request():
                await self._navigate(route)
            elif request.resource_type == "stylesheet":  # apps wait for theirs to load
                await route.fulfill(content_type="text/css", body="")
            elif request.resource_type in _FETCHED and (resource := await self._resource(request)):
                await route.fulfill(
                    status=resource.status, headers=resource.headers, body=resource.body
                )
            else:
                await route.abort()

    async def _navigate(self, route: playwright.Route) -> None:
        """Serve the page once. Where it goes next is for the walk to judge."""
        request, shell = route.request, self._shell
        if not self._opened:
            self._opened = True
            await route.fulfill(content_type=shell.content_type or "text/html", body=shell.body)
            return
        is_reload = request.url == shell.url.partition("#")[0]
        if request.method == "GET" and not is_reload and request.frame == self._page.main_frame:
            self._left_for = request.url
        await route.fulfill(status=204)  # the browser stays where it is

    async def _resource(self, request: playwright.Request) -> Resource | None:
        self._requests += 1
        try:
            if self._requests > MAX_REQUESTS:
                return None
            is_script = request.resource_type == "script"
            return await self._fetch(
                Wanted(request.url, request.method, request.headers, is_script)
            )
        finally:
            self._answered += 1
