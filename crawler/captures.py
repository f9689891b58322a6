"""From Scrapy's responses to the captures that ``dataset`` reads."""

import re
from urllib.parse import quote_from_bytes

from scrapy import Request
from scrapy.http import Headers, Response

from dataset.pages.capture import Capture
from dataset.pages.document import parse

_CLOSING_TAG = re.compile(rb"(?i)</(html|body)\s*>\s*$")
_ASCII = bytes(range(128))


def capture_of(request: Request, response: Response) -> Capture:
    """The capture of a response, or the one that an archive's middleware has put in its meta."""
    if isinstance(archived := request.meta.get("capture"), Capture):
        return archived
    capture = Capture.of(request.url, response.status, header_pairs(response), response.body)
    return capture._replace(partial=is_cut_short(response))


def header_pairs(response: Response) -> list[tuple[str, str]]:
    """All of a response's headers, as text."""
    return [
        (name.decode("latin-1"), _text(value))
        for name, values in dict.items(response.headers)
        for value in values
    ]


def prose_of(capture: Capture) -> str:
    """A page's text outside its links, with a line for each run of text."""
    tree = parse(capture.body, capture.url, capture.content_type).tree
    tree.strip_tags(["a", "script", "style", "select"])
    return tree.body.text(separator="\n") if tree.body else ""


def header(headers: Headers, name: str) -> str:
    """The last value of a header, or nothing."""
    return _text(headers.get(name) or b"")


def is_cut_short(response: Response) -> bool:
    """Whether a body broke off, and not merely its framing."""
    return "dataloss" in response.flags and not ends_whole(response.body)


def ends_whole(body: bytes) -> bool:
    """Whether a body ends as a page does."""
    return bool(_CLOSING_TAG.search(body[-64:]))


def _text(value: bytes) -> str:
    """Browsers read a header as UTF-8, and send other bytes in a Location back as they came."""
    try:
        return value.decode()
    except UnicodeDecodeError:
        return quote_from_bytes(value, _ASCII)
