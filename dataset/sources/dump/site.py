"""The URL scheme of a Stack Exchange site."""

import re
import string
from dataclasses import dataclass
from functools import cached_property
from unicodedata import normalize
from urllib.parse import quote, unquote

from dataset.urls import WEB_SCHEMES, is_plain, resolve

_SLUG_LENGTH = 80  # characters of the title
_SEPARATORS = b" ,./\\-_="
_TO_SLUG = bytes.maketrans(
    string.ascii_uppercase.encode() + _SEPARATORS,
    string.ascii_lowercase.encode() + b" " * len(_SEPARATORS),
)
_NOT_IN_SLUG = bytes(c for c in range(128) if not chr(c).isalnum() and c not in _SEPARATORS)
_is_plain_tag = re.compile(r"[a-z0-9.-]+").fullmatch
_POST = re.compile(r"(q|questions|a|answers)/(\d{1,18})(?:[/?.,;)]|\Z)", re.IGNORECASE)
_USER = re.compile(r"(?:u|users)/(-?\d{1,18})(?:[/?]|\Z)", re.IGNORECASE)
_TAG = re.compile(r"(?:questions/tagged|tags)/([^/?+]+)/?")


def question_path(number: int, title: str) -> str:
    """The path of a question's page, which ends in a slug of its title."""
    letters = normalize("NFKD", title[:_SLUG_LENGTH]).encode("ascii", "ignore")
    slug = b"-".join(letters.translate(_TO_SLUG, _NOT_IN_SLUG).split()).decode()
    return f"/questions/{number}/{slug}" if slug else f"/questions/{number}"


def tag_path(tag: str) -> str:
    """The path of the list of a tag's questions. The site writes escapes in lower case."""
    name = tag if _is_plain_tag(tag) else quote(tag, safe="").lower()
    return f"/questions/tagged/{name}"


@dataclass(frozen=True)
class Site:
    """One site, and the hosts by which its posts may name it."""

    base: str
    """Its address, with a closing slash."""
    other_host: str | None = None

    @property
    def root(self) -> str:
        """What to put before a path."""
        return self.base[:-1]

    @cached_property
    def _own_url(self) -> re.Pattern[str]:
        names = filter(None, [self.root.partition("://")[2].removeprefix("www."), self.other_host])
        return re.compile(rf"https?://(?:www\.)?(?:{'|'.join(map(re.escape, names))})/(.*)")

    def target(self, href: str, page: str) -> tuple[str | None, int | None]:
        """Where a link on the page at the path ``page`` leads, and to which post, if to one.

        Each page of the site gets one URL. That of a post stands in until its page is looked up.
        """
        if href[:1] == "/" and href[1:2] != "/":
            href = self.root + href
        is_resolved = href.startswith(WEB_SCHEMES) and is_plain(href)
        url = href if is_resolved else resolve(href, self.root + page)
        if not (url and (own := self._own_url.fullmatch(url))):
            return url, None
        if post := _POST.match(own[1]):
            kind = "questions" if post[1][0] in "qQ" else "a"
            return f"{self.base}{kind}/{int(post[2])}", int(post[2])
        if user := _USER.match(own[1]):
            return f"{self.base}users/{int(user[1])}", None
        if tag := _TAG.fullmatch(own[1]):
            return self.root + tag_path(unquote(tag[1])), None
        return self.base + own[1], None
