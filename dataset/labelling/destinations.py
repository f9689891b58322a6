"""Where a page's hrefs lead, and the cues of their addresses."""

from functools import lru_cache

from dataset.labelling.cues import url
from dataset.labelling.cues.registry import Cues
from dataset.pages.document import Document
from dataset.urls import WEB_SCHEMES, is_plain, origin_of, resolve, route_of, site_of

Destination = tuple[str, Cues]
"""An href's target, or ``""`` if it has none, and the cues of both."""

_MAX_SHARED = 1 << 14


class Destinations(dict[str | None, Destination]):
    """The destinations of one page, by href. Each is worked out when first asked for."""

    def __init__(self, document: Document) -> None:
        self[None] = ("", 0)
        self.document = document
        self.origin = origin_of(document.url) + "/"
        self.host = self.origin.split("/")[2]
        self.root = (
            (resolve("/", document.base) or "")[:-1] if document.base.startswith("http") else ""
        )
        self.site = "." + site_of(document.url)
        self.site_wide = _shared(self.origin, self.root)
        if len(self.site_wide) > _MAX_SHARED:
            self.site_wide.clear()

    def __missing__(self, href: str) -> Destination:
        if "#" in href:
            destination = self[href] = self._with_fragment(href)
        elif self.root and is_plain(href):
            target = self.root + href if href[0] == "/" else href
            destination = self.site_wide[href] = (target, self._cues(href, target))
        else:
            target = resolve(href, self.document.base, self.document.encoding) or ""
            destination = self[href] = (target, self._cues(href, target))
        return destination

    def _with_fragment(self, href: str) -> Destination:
        address, _, fragment = href.partition("#")
        if self.document.router and route_of(target := self.document.resolve(href) or ""):
            if route := route_of(href.strip()):  # a page of a scripted site
                return target, url.address_cues("/" + route.lstrip("#!/"))
            return target, url.hash_cues("", fragment.strip())
        target, cues = self.site_wide.get(address) or self[address]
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


@lru_cache(maxsize=16)
def _shared(origin: str, root: str) -> dict[str | None, Destination]:
    """The hrefs that mean the same on all of a site's pages, which repeat most of them."""
    return {}
