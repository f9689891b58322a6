"""Which URLs a crawl may ask for."""

import re
from collections.abc import Collection, Container
from dataclasses import dataclass, field

from crawler.walk.safety import changes_state
from crawler.walk.traps import Traps
from dataset.urls import site_of

_NOT_A_PAGE = re.compile(
    r"(?i)/[^/:?]*\.(jpe?g|png|gif|webp|svg|ico|avif|pdf|docx?|xlsx?|pptx?|epub|zip|gz|tgz|bz2|xz|"
    r"7z|rar|exe|msi|dmg|deb|rpm|apk|iso|mp[34]|avi|mov|webm|ogg|wav|woff2?)$"
)


@dataclass(frozen=True)
class Scope:
    sites: Collection[str] | None
    """None for the whole web."""
    include: re.Pattern[str] | None = None
    exclude: re.Pattern[str] | None = None
    archived: Container[str] | None = None
    """What the archive holds, when walking one. No request is sent, and it has an end."""
    traps: Traps = field(default_factory=Traps)

    def refusal(self, url: str, found_on: str, seed: bool = False) -> str | None:
        """Why not to fetch a URL, if there is a reason. Ask once for each.

        The patterns do not bind where a seed redirects to.
        """
        if self.sites is not None and site_of(url) not in self.sites:
            return "off-site"
        if self.include and not seed and not self.include.search(url):
            return "not-included"
        if self.exclude and not seed and self.exclude.search(url):
            return "excluded"
        if self.archived is not None:
            return None if url in self.archived else "not-in-archive"
        if changes_state(url):
            return "may-change-state"
        if "?" not in url and _NOT_A_PAGE.match(url, url.rfind("/")):
            return "not-html"
        return self.traps.check(url, found_on)
