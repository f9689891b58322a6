"""The URLs that a page names other than by its links: canonical, frames and refresh."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from dataset.pages.document import MAX_POINTERS, Document
from dataset.urls import page_url, resolve

# RFC 8288: <target>; name=value; name="quoted, value"
_LINK_VALUE = re.compile(r'<([^<>]*+)>((?:[^,"<]|"[^"]*+")*+)')
_LINK_PARAMETER = re.compile(r';\s*+([^\s=;]++)\s*+(?:=\s*+(?:"([^"]*+)"|([^\s;]*+)))?')

# The HTML standard's "shared declarative refresh steps".
_REFRESH = re.compile(
    r"\s*+(?=[\d.])(?P<seconds>\d*+)[\d.]*+"
    r"(?:\Z|(?=[;,\s])\s*+[;,]?\s*+(?:url\s*+=\s*+)?"
    r"""(?:"(?P<double>[^"]*+).*|'(?P<single>[^']*+).*|(?P<bare>.*)))""",
    re.ASCII | re.IGNORECASE | re.DOTALL,
)


class Refresh(NamedTuple):
    """A browser goes to ``target`` after ``seconds``."""

    target: str
    seconds: float
    without_scripts: bool
    """Whether it does so only with scripts turned off."""


def canonical_of(document: Document, link_headers: Iterable[str]) -> str | None:
    """The canonical URL that the page names. Claims that contradict each other name none."""
    claims = {resolve(href, document.url) for href in link_targets(link_headers, "canonical")}
    nodes = filter(_is_canonical_link, document.elements.named("link"))
    claims |= {document.resolve(node.attrs["href"] or "") for node in islice(nodes, MAX_POINTERS)}
    urls = set(filter(None, (page_url(claim or "") for claim in claims)))
    return urls.pop() if len(urls) == 1 else None


def _is_canonical_link(node: LexborNode) -> bool:
    if "canonical" not in (node.attrs.get("rel") or "").lower().split() or "href" not in node.attrs:
        return False
    # Markup deep in the body may be a visitor's, but a stray <img> ends the head early.
    return node.parent is not None and node.parent.tag in ("head", "body")


def link_targets(headers: Iterable[str], relation: str) -> Iterator[str]:
    """The targets, as written, that ``Link`` headers give this relation to the response."""
    for header in headers:
        for target, text in _LINK_VALUE.findall(header):
            pairs = reversed(_LINK_PARAMETER.findall(text))  # the first of a name counts
            given = {name.lower(): quoted or bare for name, quoted, bare in pairs}
            if relation in given.get("rel", "").lower().split() and "anchor" not in given:
                yield target


def frames_of(document: Document) -> tuple[str, ...]:
    """The web pages that the first ``MAX_POINTERS`` frames and iframes show."""
    nodes = document.elements.named("iframe" if document.tree.body else "frame")
    sources = [node.attrs.get("src") for node in nodes[:MAX_POINTERS] if "srcdoc" not in node.attrs]
    urls = (page_url(document.resolve(source) or "") for source in sources if source)
    return tuple(dict.fromkeys(url for url in urls if url and url != document.url))


def refresh_of(document: Document, header: str) -> Refresh | None:
    """The first well-formed refresh, of the header and the meta tags, if it leads elsewhere."""
    declared = [(False, header, document.url)]
    for node in document.elements.named("meta"):
        if (node.attrs.get("http-equiv") or "").lower() == "refresh":
            declared.append((_in_noscript(node), node.attrs.get("content") or "", document.base))
    for without_scripts, content, base in sorted(declared, key=lambda entry: entry[0])[
        :MAX_POINTERS
    ]:
        if not (match := _REFRESH.fullmatch(content)):
            continue
        if not (href := match["double"] or match["single"] or match["bare"]):
            return None  # the page reloads itself
        if target := resolve(href, base, document.encoding):
            url = page_url(document.router.with_route(href, target) if document.router else target)
            if url is None or url == document.url:
                return None
            return Refresh(url, float(match["seconds"] or 0), without_scripts)
    return None


def _in_noscript(node: LexborNode) -> bool:
    return node.parent is not None and node.parent.tag == "noscript"
