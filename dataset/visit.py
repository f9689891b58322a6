"""The one function from a response to its part in a crawl, for live sites and archives alike."""

from dataclasses import replace

from dataset.common.errors import PageRefused
from dataset.labelling.labeller import Labeller
from dataset.pages.capture import REDIRECTS, Capture, is_page
from dataset.pages.content import fingerprint
from dataset.pages.directives import read_directives
from dataset.pages.document import parse
from dataset.pages.links import Page
from dataset.pages.pointers import Refresh, canonical_of, frames_of, refresh_of
from dataset.pages.sessions import carried_parameters
from dataset.pages.visits import Visit
from dataset.urls import page_url, resolve

_LONGEST_NOTICE = 10  # seconds for which a page says "we have moved"


def visit(capture: Capture, labeller: Labeller) -> Visit:
    """Label a page, follow up a redirect, or say why the response gives no links."""
    status = capture.status if capture.status in range(100, 1000) else None
    tried = Visit(capture.url, status, captured=capture.captured)
    if capture.skipped:
        return tried._replace(skipped=capture.skipped)
    if status is None:
        return tried._replace(skipped="bad-status")
    if status in REDIRECTS:
        target = capture.location and page_url(resolve(capture.location, capture.url) or "")
        return tried._replace(redirect=target or None, skipped=None if target else "bad-redirect")
    if not is_page(capture):
        return tried._replace(skipped="not-html" if status in (200, 203) else f"http-{status}")
    try:
        return _read_page(tried, capture, labeller)
    except PageRefused as refusal:
        return tried._replace(skipped=refusal.reason)
    except MemoryError:
        return tried._replace(skipped="out-of-memory")


def _read_page(tried: Visit, capture: Capture, labeller: Labeller) -> Visit:
    document = parse(capture.body, capture.url, capture.content_type, rendered=capture.rendered)
    page = labeller.label_document(document)
    in_headers = read_directives(capture.robots)
    if in_headers.nofollow:
        page = replace(page, nofollow=True)
    frames = frames_of(document)
    refresh = refresh_of(document, capture.refresh)
    if refresh and not frames and _only_redirects(page, refresh):
        return tried._replace(redirect=refresh.target)
    canonical = canonical_of(document, capture.links)
    digest, sketch = fingerprint(document)
    return tried._replace(
        page=page,
        canonical=canonical,
        noindex=in_headers.noindex or document.directives.noindex,
        partial=capture.partial,
        labeller=labeller.version,
        digest=digest,
        sketch=sketch,
        carried=carried_parameters(page.url, page.target),
        frames=frames,
        refresh=refresh.target if refresh else None,
        rendered=capture.rendered,
    )


def _only_redirects(page: Page, refresh: Refresh) -> bool:
    """Whether the page has no links, or is a short notice that links only to where it leads."""
    if page.nofollow or refresh.without_scripts:
        return False
    is_notice = refresh.seconds <= _LONGEST_NOTICE and set(page.target) == {refresh.target}
    return not page or is_notice
