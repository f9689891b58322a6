"""One host's pace, and when to leave it alone."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from email.utils import mktime_tz, parsedate_tz

LONGEST_WAIT = 600
"""Seconds. A host that asks for more is left for a later run."""

_REFUSALS = frozenset([401, 403, 418, 429, 451, 503])
_RUN_OF_REFUSALS = 10
_LINKS_OF_A_PAGE = 10  # an article may have a challenge's title, but a challenge has no menu
_CHALLENGE_TITLE = re.compile(
    rb"<title>\s*(just a moment\.\.\.|attention required! \| cloudflare|ddos-guard|"
    rb"making sure you(&#39;|')re not a bot!|checking your browser[^<]{0,40}|human verification|"
    rb"vercel security checkpoint|pardon our interruption)\s*</title>",
    re.IGNORECASE,
)


class Host:
    def __init__(self, delay: float) -> None:
        self.delay = delay
        self.stopped: str | None = None
        """Why no more requests go to this host."""
        self._lock = asyncio.Lock()
        self._answered = self._paused_until = -float("inf")
        self._refusals = 0

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """With a delay, requests go one at a time, each that long after the last one's answer."""
        if not self.delay:
            await self._wait()
            yield
            return
        async with self._lock:
            await self._wait()
            try:
                yield
            finally:
                self._answered = time.monotonic()

    async def _wait(self) -> None:
        while not self.stopped:
            left = max(self._answered + self.delay, self._paused_until) - time.monotonic()
            if left <= 0:
                return
            await asyncio.sleep(left)

    def ask_for_delay(self, seconds: float) -> None:
        self._answered = max(self._answered, time.monotonic())
        self.delay = max(self.delay, seconds)
        if seconds > LONGEST_WAIT:
            self.stopped = f"its robots.txt asks for {seconds:,.0f} seconds between requests"

    def observe(self, status: int, headers: Mapping[str, str], body: bytes) -> bool:
        """Take note of an answer, and say whether to use it. ``headers`` has lower-case names."""
        self._refusals = self._refusals + 1 if status in _REFUSALS else 0
        if (
            headers.get("cf-mitigated") == "challenge"
            or "x-amzn-waf-action" in headers
            or (_CHALLENGE_TITLE.search(body, 0, 2048) and body.count(b"<a ") < _LINKS_OF_A_PAGE)
        ):
            self.stopped = f"it puts a challenge against bots before its pages (HTTP {status})"
            return False
        if self._refusals >= _RUN_OF_REFUSALS:
            self.stopped = f"it refused {self._refusals} requests in a row (HTTP {status})"
        elif status in (429, 503):
            pause = retry_after(headers.get("retry-after", ""), time.time())
            if pause is None:
                pause = min(2.0 ** (self._refusals - 1), 8)
            if pause > LONGEST_WAIT:
                self.stopped = f"it asks us to wait {pause:,.0f} seconds (HTTP {status})"
            self._paused_until = max(self._paused_until, time.monotonic() + pause)
        return True


def retry_after(header: str, now: float) -> float | None:
    """The seconds that a ``Retry-After`` header asks for, as a count or as a date."""
    if re.fullmatch(r"\s*\d+(\.\d+)?\s*", header):
        return float(header)
    date = parsedate_tz(header)
    return None if date is None or date[0] > 9999 else max(mktime_tz(date) - now, 0)
