"""One HTTP response, live or archived, and what it contributes to a crawl."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from w3lib.html import get_meta_refresh

from dataset.errors import PageRefused
from dataset.labelling.document import forbids_following
from dataset.labelling.labeller import Labeller
from dataset.tables.visits import Visit
from dataset.urls import page_url, resolve

REDIRECTS = frozenset([301, 302, 303, 307, 308])
_HEAD = 4_096  # bytes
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


def may_be_html(content_type: str) -> bool:
    return not content_type or content_type.lstrip().lower().startswith(_HTML_TYPES)


def is_page(capture: Capture) -> bool:
    if capture.skipped or capture.status not in (200, 203):
        return False
    if capture.content_type:
        return may_be_html(capture.content_type)
    return capture.body[:512].lstrip(b"\xef\xbb\xbf \t\r\n").lower().startswith(_HTML_STARTS)


def visit(capture: Capture, labeller: Labeller) -> Visit:
    """Label a page, follow up a redirect, or say why the response gives no links."""
    url, status = capture.url, capture.status
    if capture.skipped:
        return Visit(url, status, skipped=capture.skipped)
    if status in REDIRECTS:
        target = capture.location and page_url(resolve(capture.location, url) or "")
        return Visit(url, status, target or None, None if target else "bad-redirect")
    if not is_page(capture):
        return Visit(url, status, skipped="not-html" if status in (200, 203) else f"http-{status}")
    try:
        page = labeller.label(capture.body, url, capture.content_type)
    except PageRefused as refusal:
        return Visit(url, status, skipped=refusal.reason)
    if not (page or page.nofollow) and (target := _refresh(capture)):
        return Visit(url, status, target)
    if any(map(forbids_following, capture.robots)):
        page = replace(page, nofollow=True)
    return Visit(url, status, page=page)


def _refresh(capture: Capture) -> str | None:
    """Where a page without links sends a browser."""
    with suppress(ValueError):
        target = get_meta_refresh(capture.body[:_HEAD].decode("utf-8", "replace"), capture.url)[1]
        return None if page_url(target or "") == capture.url else page_url(target or "")
    return None
