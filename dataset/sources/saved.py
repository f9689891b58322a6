"""HTML files saved from a browser or a mirror, which have neither headers nor an address."""

import re
from pathlib import Path
from urllib.parse import quote

from dataset.common.errors import InputError, PageRefused
from dataset.pages.capture import Capture
from dataset.pages.document import MAX_BYTES, parse
from dataset.urls import page_url

HTML_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml")
NO_ADDRESS = "no-address"

_SAVED_FROM = re.compile(rb"<!-- saved from url=\(\d+\)(\S+)")


def address_under(base: str, relative: Path) -> str:
    """The address of a file in a folder that mirrors ``base``."""
    return base.removesuffix("/") + "/" + quote(relative.as_posix(), safe="/!$&'()*+,;=:@[]~")


def checked_base(base: str) -> str:
    if not (url := page_url(base)):
        raise InputError(f"--base takes an absolute http or https URL, not {base!r}.")
    return url


def read_saved(path: Path, url: str | None) -> Capture:
    """Read a file as the page at ``url``, or else at the address that it gives for itself."""
    from bs4 import UnicodeDammit

    if path.stat().st_size > MAX_BYTES:
        return Capture(url or path.as_uri(), skipped="too-large")
    body = path.read_bytes()
    # Editors and browsers save as UTF-8 and leave the old declaration in.
    charset = UnicodeDammit(body, is_html=True, user_encodings=["utf-8"]).original_encoding
    content_type = f"text/html; charset={charset}"
    try:
        url = url or _own_address(body, content_type)
    except PageRefused as refusal:
        return Capture(path.as_uri(), skipped=refusal.reason)
    if url is None:
        return Capture(path.as_uri(), None, skipped=NO_ADDRESS)
    return Capture(page_url(url) or url, 200, content_type, body)


def _own_address(body: bytes, content_type: str) -> str | None:
    tree = parse(body, "http://localhost/", content_type).tree
    claims = [node.attributes.get("href") for node in tree.css("link[rel~=canonical i]")]
    claims += [node.attributes.get("content") for node in tree.css("meta[property='og:url']")]
    claims += [url.decode("latin-1") for url in _SAVED_FROM.findall(body[:1000])]
    return next(filter(None, (page_url(claim or "") for claim in claims)), None)
