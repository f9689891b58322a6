"""Which URLs a crawl may request, judged by the URL and by the link that leads to it."""

import mimetypes
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from crawler.walk.safety import changes_state, is_plain_address
from dataset.roles import ACTION, NAVIGATION, SUGGESTION
from dataset.urls import site_of

_NOT_A_PAGE = re.compile(
    r"(?i)/[^/:?]*\.(jpe?g|png|gif|webp|svg|ico|avif|pdf|docx?|xlsx?|pptx?|epub|zip|gz|tgz|bz2|xz|"
    r"7z|rar|exe|msi|dmg|deb|rpm|apk|iso|mp[34]|avi|mov|webm|ogg|wav|woff2?)$"
)


class Referral(NamedTuple):
    """How a URL was found: by a link, a frame, a refresh, a redirect or a sitemap."""

    source: int
    role: str = NAVIGATION
    command: bool = False
    """Whether the link's attributes or words say that following it does something."""
    nofollow: bool = False
    """Whether the link has ``rel="nofollow"``."""


@dataclass(frozen=True)
class Scope:
    """The user's bounds on a crawl, and the rules that keep it from changing anything."""

    sites: Collection[str]
    """The seeds' sites, or their hosts."""
    site_of: Callable[[str], str] = site_of
    whole_web: bool = False
    include: re.Pattern[str] | None = None
    exclude: re.Pattern[str] | None = None
    allowed: Sequence[re.Pattern[str]] = ()
    """The user's rules that overrule our judgement of actions, files and traps."""
    longest_url: int = 0
    """0 for no limit."""
    check_files: bool = False
    live: bool = True
    """False for an archive, where no request reaches the site."""
    archived: Callable[[str], bool] | None = None
    """Whether the archive holds a URL, where that is known beforehand."""

    def contains(self, url: str) -> bool:
        """Whether the crawl may go to a URL's site."""
        return self.whole_web or self.is_seeded(url)

    def is_seeded(self, url: str) -> bool:
        """Whether a URL is on one of the seeds' sites."""
        return self.site_of(url) in self.sites

    def url_refusal(self, url: str, *, seed: bool = False) -> str | None:
        """Why a URL is out of bounds. The patterns do not bind where a seed redirects to."""
        if not self.contains(url):
            return "off-site"
        if 0 < self.longest_url < len(url):
            return "trap-long-url"
        if self.include and not seed and not self.include.search(url):
            return "not-included"
        if self.exclude and not seed and self.exclude.search(url):
            return "excluded"
        if self.archived and not self.archived(url):
            return "not-in-archive"
        if not (self.archived or self.check_files or seed) and _is_surely_a_file(url):
            return None if self.is_allowed(url) else "not-html"
        return None

    def link_refusal(self, url: str, referral: Referral) -> str | None:
        """Why not to follow this link. Another link to the same URL may still be followed."""
        if self.is_allowed(url):
            return None
        if self.live and changes_state(url, cited=referral.role == SUGGESTION):
            return "may-change-state"
        if referral.command:
            return "action"
        if referral.role == ACTION and not self.is_checked_file(url):
            return "action" if referral.nofollow or not is_plain_address(url) else None
        return None

    def is_allowed(self, url: str) -> bool:
        """Whether a rule of the user's says to fetch a URL."""
        return any(pattern.search(url) for pattern in self.allowed)

    def is_checked_file(self, url: str) -> bool:
        """Whether to ask only for a URL's status, since it looks like a file's."""
        if not (self.check_files and self.live):
            return False
        path = url.partition("?")[0]
        kind = mimetypes.types_map.get(path[path.rfind(".") :].lower(), "html")
        return _is_surely_a_file(path) or not ("html" in kind or "php" in kind)


def _is_surely_a_file(url: str) -> bool:
    return "?" not in url and bool(_NOT_A_PAGE.match(url, url.rfind("/")))
