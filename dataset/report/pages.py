"""A sample of the pages themselves, stripped to inert markup with each link numbered."""

from dataclasses import dataclass
from random import Random

import pyarrow as pa
import pyarrow.compute as pc
from bs4 import BeautifulSoup
from bs4.element import NavigableString, Tag

from dataset.common.errors import InputError
from dataset.labelling.extract import extract
from dataset.pages.capture import Capture
from dataset.pages.document import parse
from dataset.report.links import Row, link_rows
from dataset.sources.kept import kept_pages
from dataset.storage.crawl import Crawl

PAGES = 10
_CANDIDATES = 300  # the first pages, so that a large archive is not read to its end
_MOST_LINKS = 1_500
_LARGEST = 400_000  # bytes of markup left

_STRUCTURAL = """
    article aside b blockquote br caption cite code dd div dl dt em figcaption figure footer h1 h2
    h3 h4 h5 h6 header hr i kbd li main nav ol p pre q s section small span strong sub sup table
    tbody td tfoot th thead tr tt u ul"""
_KEPT_TAGS = frozenset(_STRUCTURAL.split())
_DROPPED_TAGS = "script style head template svg math iframe object select textarea noembed noframes"
_MARK = "data-link"


@dataclass(frozen=True)
class PageView:
    url: str
    title: str
    html: str
    links: list[Row]


def sample_pages(crawl: Crawl) -> tuple[list[PageView], str | None]:
    """The pages, and what kept us from showing any."""
    parts: dict[str, str] = {}
    rich = []
    for part in crawl.parts():
        for page in crawl.read_part("pages", part).to_pylist():
            if 0 < (page["links"] or 0) <= _MOST_LINKS and len(parts) < _CANDIDATES:
                parts[page["url"]] = part
                rich += [page["url"]] * bool(page["suggestion"] and page["action"])
        if len(parts) >= _CANDIDATES:
            break
    drawn = Random(0).sample(list(parts), len(parts))
    chosen = sorted(drawn, key=lambda url: url not in rich)[:PAGES]  # all three roles first
    views = []
    try:
        for capture in kept_pages(crawl.location, chosen):
            links = crawl.read_part("links", parts[capture.url])
            views.append(_view(capture, links.filter(pc.equal(links["source"], capture.url))))
    except (InputError, OSError) as error:
        return [], f"The pages cannot be shown: {error}"
    shown = sorted(filter(None, views), key=lambda view: chosen.index(view.url))
    return shown, None if shown else "To see the pages themselves here, crawl with --keep."


def _view(capture: Capture, links: pa.Table) -> PageView | None:
    document = parse(capture.body, capture.url, capture.content_type)
    found = extract(document)
    if found.href != links["href"].to_pylist():  # the archive has changed since
        return None
    for node in document.tree.css(f"[{_MARK}]"):
        del node.attrs[_MARK]
    for position, node in enumerate(found.nodes):
        node.attrs[_MARK] = str(position)
    document.tree.strip_tags(_DROPPED_TAGS.split(), recursive=True)
    if len(markup := document.tree.html or "") > 5 * _LARGEST:
        return None
    html = inert(markup, found.text)
    rows = link_rows(links, list(range(len(links))))
    return PageView(document.url, document.title, html, rows) if len(html) <= _LARGEST else None


def inert(markup: str, texts: list[str]) -> str:
    """Keep only text and structural tags, with no attribute but each link's number."""
    soup = BeautifulSoup(markup, "html.parser")
    for node in list(soup.descendants):
        if not isinstance(node, Tag):
            if type(node) is not NavigableString:  # comments, declarations and raw text
                node.extract()
            continue
        position = node.get(_MARK)
        node.attrs = {}
        if isinstance(position, str):
            node.name, node.attrs = "a", {_MARK: position, "tabindex": "0"}
            node.can_be_empty_element = False
            if not node.get_text(strip=True):
                node.append(f"[{texts[int(position)][:60] or 'no text'}]")
        elif node.name not in _KEPT_TAGS:
            node.name = "span"
            node.can_be_empty_element = False
    return soup.decode()
