"""A headless browser with no network of its own: every request is answered by the crawler."""

import asyncio
import os
from contextlib import suppress
from importlib.resources import files
from typing import Self

from playwright import async_api as playwright

from crawler.failures import Refusal
from crawler.rendering.loading import Fetch, Loading, Rendering
from dataset.common.errors import InputError
from dataset.common.parallel import cores
from dataset.pages.capture import Capture

_OPEN_PAGES = min(4, cores())
_GRACE_SECONDS = 10  # to open a page, and to read it when its time is up
_ARGUMENTS = [
    "--host-resolver-rules=MAP * ^NOTFOUND",  # addresses too, so it can open no connection
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-gpu",
    "--js-flags=--max-old-space-size=512",
]


class Browser:
    """One browser process. Its tabs are used again, since a new one costs more than a page."""

    def __init__(
        self, driver: playwright.Playwright, browser: playwright.Browser, agent: str
    ) -> None:
        self._driver, self._browser = driver, browser
        self._agent = agent
        self._idle: list[playwright.Page] = []
        self._places = asyncio.Semaphore(_OPEN_PAGES)

    @classmethod
    async def launch(cls, path: str, agent: str) -> Self:
        """Start the browser at ``path``, with our user agent."""
        driver = await playwright.async_playwright().start()
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # then the sandbox cannot start
        try:
            browser = await driver.chromium.launch(
                executable_path=path,
                args=_ARGUMENTS,
                ignore_default_args=["--disable-popup-blocking"],
                chromium_sandbox=not is_root,
                handle_sigint=False,
            )
        except playwright.Error as error:
            await driver.stop()
            raise InputError(f"{path} did not start ({_first_line(error)}).") from error
        return cls(driver, browser, agent)

    @property
    def is_running(self) -> bool:
        """False once the process has died."""
        return self._browser.is_connected()

    async def close(self) -> None:
        """End the browser and Playwright's driver."""
        with suppress(playwright.Error):
            await self._browser.close()
        await self._driver.stop()

    async def render(self, shell: Capture, fetch: Fetch, seconds: float) -> Rendering:
        """Run the page's scripts until it settles, or for ``seconds``."""
        async with self._places:
            page = self._idle.pop() if self._idle else None
            try:
                page = page or await self._new_page()
                async with asyncio.timeout(seconds + _GRACE_SECONDS):
                    rendering = await Loading(page, shell, fetch).run(seconds)
            except (TimeoutError, playwright.Error) as error:
                if page:
                    with suppress(playwright.Error):
                        await page.context.close()
                why = _first_line(error) or "its scripts kept the browser busy"
                raise Refusal("render-failed", f"it could not be rendered: {why}") from error
            self._idle.append(page)
            return rendering

    async def _new_page(self) -> playwright.Page:
        context = await self._browser.new_context(
            user_agent=self._agent, service_workers="block", accept_downloads=False
        )
        await context.add_init_script(files(__package__).joinpath("page.js").read_text("utf-8"))
        return await context.new_page()


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
