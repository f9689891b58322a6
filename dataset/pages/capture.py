"""One HTTP response, live or archived."""

from collections.abc import Iterable
from typing import NamedTuple, Self

REDIRECTS = frozenset([301, 302, 303, 307, 308])
RENDERED_HEADER = "Linkroles-Rendered"
"""Marks a body that is a browser's DOM, not what the server sent."""

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_HTML_STARTS = (b"<!doctype html", b"<html", b"<head", b"<body", b"<a ", b"<p", b"<div", b"<!--")


class Capture(NamedTuple):
    """A response's body, and those of its headers that bear on links."""

    url: str
    status: int | None = 200
    content_type: str = ""
    body: bytes = b""
    """Free of transfer and content encodings."""
    location: str = ""
    robots: tuple[str, ...] = ()
    """The ``X-Robots-Tag`` headers."""
    skipped: str | None = None
    """Why the body is not here."""
    partial: bool = False
    """Whether the body was cut short."""
    captured: str | None = None
    """When an archive captured it, in ISO 8601."""
    links: tuple[str, ...] = ()
    """The ``Link`` headers."""
    refresh: str = ""
    rendered: bool = False

    @classmethod
    def of(
        cls, url: str, status: int | None, headers: Iterable[tuple[str, str]], body: bytes = b""
    ) -> Self:
        """Pick what is needed from all of a response's headers, given as (name, value) pairs."""
        values: dict[str, list[str]] = {}
        for name, value in headers:
            values.setdefault(name.lower(), []).append(value.strip())
        return cls(
            url,
            status,
            values.get("content-type", [""])[-1],  # of several, browsers take the last
            body,
            values.get("location", [""])[0],
            tuple(values.get("x-robots-tag", ())),
            links=tuple(values.get("link", ())),
            refresh=values.get("refresh", [""])[0],
            rendered=RENDERED_HEADER.lower() in values,
        )

    def refreshing_to(self, url: str) -> Self:
        """A page at this address that only sends the browser on, as its script does."""
        return self._replace(body=b"", content_type="text/html", robots=(), refresh=f"0; url={url}")

    def headers(self) -> list[tuple[str, str]]:
        """The headers from which ``Capture.of`` gives this capture again."""
        headers = [
            ("Content-Type", self.content_type),
            ("Location", self.location),
            *(("X-Robots-Tag", value) for value in self.robots),
            *(("Link", value) for value in self.links),
            ("Refresh", self.refresh),
            (RENDERED_HEADER, "1" if self.rendered else ""),
        ]
        return [(name, value) for name, value in headers if value]


def may_be_html(content_type: str) -> bool:
    """Whether a body of this type is worth reading. Without a type, only the body can tell."""
    return not content_type or content_type.lstrip().lower().startswith(_HTML_TYPES)


def is_page(capture: Capture) -> bool:
    """Whether the capture is a successful response that holds HTML."""
    if capture.skipped or capture.status not in (200, 203):
        return False
    if capture.content_type:
        return may_be_html(capture.content_type)
    return capture.body[:512].lstrip(b"\xef\xbb\xbf \t\r\n").lower().startswith(_HTML_STARTS)
