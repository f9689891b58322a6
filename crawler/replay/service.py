"""A replay service's URLs, and what its answers mean. No I/O happens here."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

from crawler.failures import Refusal
from dataset.pages.capture import Capture
from dataset.pages.pointers import link_targets
from dataset.urls import page_url, resolve

Headers = Sequence[tuple[str, str]]

_TIMESTAMP = "%Y%m%d%H%M%S"
_REPLAY_PATH = re.compile(r"\d{1,14}(?:[a-z]{2}_)?/(?P<url>https?:.*)", re.DOTALL)
_SET_ASIDE = re.compile(r"x-archive-orig-(link|refresh|x-robots-tag)")
_SAYS_EXCLUDED = re.compile(rb"(?i)has been excluded|blocked site error")


@dataclass(frozen=True)
class Service:
    """The service at ``prefix``, showing the web of ``moment``, or its latest captures."""

    prefix: str
    moment: datetime | None
    tolerance: timedelta

    def replay_url(self, url: str) -> str:
        """Where the service has the capture nearest to the moment, unchanged (``id_``)."""
        return f"{self.prefix}{self.moment or datetime.now(UTC):{_TIMESTAMP}}id_/{url}"

    def original_url(self, replay_url: str) -> str | None:
        """The site's URL within one of the service's, or None for any other URL."""
        prefixes = (self.prefix, self.prefix.replace("http:", "https:", 1))
        for prefix in filter(replay_url.startswith, prefixes):
            if match := _REPLAY_PATH.fullmatch(replay_url, len(prefix)):
                return page_url(match["url"])
        return None

    def capture(
        self, replay_url: str, status: int, headers: Headers, body: bytes
    ) -> Capture | None:
        """What the site once answered, or None if the answer is the service's own."""
        headers = [(_renamed(name), value) for name, value in headers]
        if (when := _memento_datetime(headers)) is None:
            return None
        if self.moment and abs(when - self.moment) > self.tolerance:
            why = f"its nearest capture, of {when.date()}, is over {self.tolerance.days} days away"
            raise Refusal("not-archived", why)
        capture = Capture.of(self.original_url(replay_url) or "", status, headers, body)
        # Services ignore the scheme, "www." and more, so this may be another URL's capture.
        named = [page_url(url) for url in link_targets(capture.links, "original")]
        # The Wayback Machine points a Location at itself; pywb leaves it as the site wrote it.
        rewritten = resolve(capture.location, replay_url) if capture.location else None
        return capture._replace(
            url=(named and named[-1]) or capture.url,
            location=self.original_url(rewritten or "") or capture.location,
            captured=f"{when:%Y-%m-%dT%H:%M:%SZ}",
        )


def refusal_in(status: int, body: bytes) -> Refusal:
    """Name an answer of the service's own. It has told of an exclusion under status 200."""
    if status in (403, 451) or _SAYS_EXCLUDED.search(body):
        return Refusal("excluded-from-archive", "the replay service excludes it")
    if status in (404, 410):
        return Refusal("not-archived", "the replay service has no capture of it")
    why = f"the replay service answered HTTP {status} with no capture (no Memento-Datetime header)"
    return Refusal("replay-failed", why)


def _renamed(header: str) -> str:
    """The Wayback Machine gives most of the site's headers a prefix."""
    return _SET_ASIDE.sub(r"\1", header.lower())


def _memento_datetime(headers: Headers) -> datetime | None:
    try:
        when = parsedate_to_datetime(dict(headers).get("memento-datetime", ""))
    except ValueError:
        return None
    return when.astimezone(UTC) if when.tzinfo else when.replace(tzinfo=UTC)
