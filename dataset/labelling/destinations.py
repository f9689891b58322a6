"""Where a page's hrefs lead, and the cues of their addresses."""

import re
from functools import lru_cache

from dataset.labelling.cues import url
from dataset.labelling.cues.registry import Cues
from dataset.pages.document import Document
from dataset.urls import WEB_SCHEMES, is_plain, origin_of, resolve, route_of, site_of

Destination = tuple[str, Cues]
"""An href's target, or ``""`` if it has none, and the cues of both."""

_MAX_SHARED = 1 << 13
# A path replaces the page's own name, so it leads to one place from all the pages of a folder.
_is_path = re.compile(r"[\w./][^:]*").fullmatch


class Destinations(dict[str | None, Destination]):
    """The destinations of one page, by href. Each is worked out when first asked for.

    Those that mean the same on other pages go to ``site_wide`` or ``in_folder``, which pages share.
    """

    def __init__(self, document: Document) -> None:
        self[None] = ("", 0)
        self.document, base = document, document.base
        self.origin = origin_of(document.url) + "/"
        self.host = self.origin.split("/")[2]
        self.root = origin_of(base) if base.startswith(WEB_SCHEMES) else ""
        self.site = "." + site_of(document.url)
        self.site_wide = _shared(self.origin, self.root)
        folder = base.partition("?")[0].rpartition("/")[0]
        can_share = self.root and not document.router
        self.in_folder = _shared(self.origin, f"{folder}/ {document.encoding}") if can_share else {}
        for shared in (self.site_wide, self.in_folder):
            if len(shared) > _MAX_SHARED:
                shared.clear()

    def __missing__(self, href: str) -> Destination:
        if "#" in href:
            destination = self._with_fragment(href)
        elif self.root and is_plain(href):
            target = self.root + href if href[0] == "/" else href
            destination = self.site_wide[href] = (target, self._cues(href, target))
            return destination
        else:
            target = resolve(href, self.document.base, self.document.encoding) or ""
            destination = (target, self._cues(href, target))
        (self.in_folder if _is_path(href) else self)[href] = destination
        return destination

    def _with_fragment(self, href: str) -> Destination:
        address, _, fragment = href.partition("#")
        if self.document.router and route_of(target := self.document.resolve(href) or ""):
            if route := route_of(href.strip()):  # a page of a scripted site
                return target, url.address_cues("/" + route.lstrip("#!/"))
            return target, url.hash_cues("", fragment.strip())
        target, cues = self.site_wide.get(address) or self.in_folder.get(address) or self[address]
        if address[-1:] <= " " and address:  # the space would be trimmed without the #
            target = self.document.resolve(href) or ""
        return target, cues & ~url.EMPTY | url.hash_cues(address.strip(), fragment.strip())

    def _cues(self, href: str, target: str) -> Cues:
        if target.startswith(self.origin):
            return url.address_cues(href)
        if target.startswith(WEB_SCHEMES):
            sister = f".{target.split('/', 3)[2]}".endswith(self.site)
            if sister:
                return url.address_cues(href) | url.OTHER_HOST
            return url.address_cues(href) | url.OTHER_SITE | url.sharing_cues(href, self.host)
        return url.scheme_cues(target)


@lru_cache(maxsize=32)
def _shared(origin: str, scope: str) -> dict[str | None, Destination]:
    """The destinations that some of a site's pages share. They repeat most of their hrefs."""
    return {}
