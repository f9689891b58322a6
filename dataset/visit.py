"""The one function from a response to its part in a crawl, for live sites and archives alike."""

from contextlib import suppress
from dataclasses import replace

from w3lib.html import get_meta_refresh

from dataset.common.errors import PageRefused
from dataset.labelling.labeller import Labeller
from dataset.pages.capture import REDIRECTS, Capture, is_page
from dataset.pages.document import forbids_following, parse
from dataset.pages.visits import Visit
from dataset.urls import page_url, resolve

_HEAD = 4_096  # bytes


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
        page = labeller.label_document(parse(capture.body, url, capture.content_type))
    except PageRefused as refusal:
        return Visit(url, status, skipped=refusal.reason)
    if not (page or page.nofollow) and (target := _refresh(capture)):
        return Visit(url, status, target)
    if any(map(forbids_following, capture.robots)):
        page = replace(page, nofollow=True)
    return Visit(
        url,
        status,
        page=page,
        partial=capture.partial,
        captured=capture.captured,
        labeller=labeller.version,
    )


def _refresh(capture: Capture) -> str | None:
    """Where a page without links sends a browser."""
    with suppress(ValueError):
        target = get_meta_refresh(capture.body[:_HEAD].decode("utf-8", "replace"), capture.url)[1]
        return None if page_url(target or "") == capture.url else page_url(target or "")
    return None
