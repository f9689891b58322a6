"""One HTTP response, live or archived."""

from typing import NamedTuple

REDIRECTS = frozenset([301, 302, 303, 307, 308])
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_HTML_STARTS = (b"<!doctype html", b"<html", b"<head", b"<body", b"<a ", b"<p", b"<div", b"<!--")


class Capture(NamedTuple):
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


def may_be_html(content_type: str) -> bool:
    return not content_type or content_type.lstrip().lower().startswith(_HTML_TYPES)


def is_page(capture: Capture) -> bool:
    if capture.skipped or capture.status not in (200, 203):
        return False
    if capture.content_type:
        return may_be_html(capture.content_type)
    return capture.body[:512].lstrip(b"\xef\xbb\xbf \t\r\n").lower().startswith(_HTML_STARTS)
