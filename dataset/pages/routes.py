"""Hash routes (``#/...`` and ``#!...``), which are pages only where a script routes by them."""

import re
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser

from dataset.urls import origin_of, page_url, route_of, without_parameters

_may_hold_routes = re.compile(rb"#[/!]").search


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
    tree: LexborHTMLParser, markup: bytes, url: str, *, rendered: bool
) -> Router | None:
    """The page's router, or None on an ordinary page, where ``#/x`` only drives a widget."""
    if route_of(url) or (_may_hold_routes(markup) and (rendered or _navigates_by_routes(tree))):
        return Router(url, b"docsify" in markup and tree.css_matches(".markdown-section"))
    return None


def _navigates_by_routes(tree: LexborHTMLParser) -> bool:
    """Whether a page with scripts links to several routes, and to fewer plain pages of its site."""
    hrefs = {node.attrs.get("href") or "" for node in tree.css('a[href*="#/"], a[href*="#!"]')}
    routes = set(filter(None, map(route_of, hrefs)))
    if len(routes) < 2 or not tree.tags("script"):
        return False
    plain = tree.css('a[href]:not([href*="#"], [href^="mailto:"], [href^="javascript:"])')
    return len({node.attrs.get("href") for node in plain}) < len(routes)
