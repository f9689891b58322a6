"""Hash routes (``#/...`` and ``#!...``), which are pages only where a script routes by them."""

import re
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode

from dataset.urls import origin_of, page_url, route_of, without_parameters

_SAMPLE = 8  # links; where routes are the most, one of them is among these
_has_no_page = re.compile(r"(?i)\s*(mailto|tel|javascript):").match


@dataclass(frozen=True, slots=True)
class Router:
    """How the links of the page at ``url`` name the routes of its site."""

    url: str
    is_docsify: bool
    """docsify writes a place on a page as ``#/page?id=heading``."""

    def with_route(self, href: str, target: str) -> str:
        """Give ``target``, which ``href`` resolves to, its route back."""
        href = href.strip()
        if not target.startswith(origin_of(self.url) + "/"):
            return target
        if not (route := route_of(href)):
            is_place_here = href.startswith("#") and target == self.url.partition("#")[0]
            return self.url if is_place_here else target
        if self.is_docsify:
            route = "#" + without_parameters(route[1:], "id".__eq__)
        return page_url(target + route) or target


def find_router(
    tree: LexborHTMLParser, anchors: list[LexborNode], url: str, *, rendered: bool
) -> Router | None:
    """The page's router, or None on an ordinary page, where ``#/x`` only drives a widget."""
    if rendered or route_of(url) or _navigates_by_routes(tree, anchors):
        return Router(url, is_docsify=tree.css_matches("section.content > .markdown-section"))
    return None


def _navigates_by_routes(tree: LexborHTMLParser, anchors: list[LexborNode]) -> bool:
    """Whether a page with scripts links to several routes, and to fewer plain pages."""
    sample = anchors[:: len(anchors) // _SAMPLE + 1]
    if not any(route_of(node.attrs.get("href") or "") for node in sample):
        return False
    hrefs = {node.attrs.get("href") or "" for node in anchors}
    routes = set(filter(None, map(route_of, hrefs)))
    plain = [href for href in hrefs if href and "#" not in href and not _has_no_page(href)]
    return len(routes) > max(1, len(plain)) and bool(tree.tags("script"))
