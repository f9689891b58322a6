"""A link extractor for other Scrapy projects."""

import re
from collections.abc import Iterable
from pathlib import Path

from scrapy.http import Response, TextResponse
from scrapy.link import Link
from scrapy.linkextractors import IGNORED_EXTENSIONS
from scrapy.utils.misc import arg_to_iter
from scrapy.utils.url import url_has_any_extension, url_is_from_any_domain

from dataset.common.errors import InputError, PageRefused
from dataset.labelling.labeller import Labeller
from dataset.roles import NAVIGATION, ROLES, SUGGESTION
from dataset.urls import WEB_SCHEMES

Patterns = str | re.Pattern[str] | Iterable[str | re.Pattern[str]]


def _compiled(patterns: Patterns) -> list[re.Pattern[str]]:
    several = [patterns] if isinstance(patterns, str | re.Pattern) else patterns
    return [re.compile(pattern) for pattern in several]


class RoleLinkExtractor:
    """Yields only links of the given roles. The other arguments are ``LinkExtractor``'s."""

    def __init__(
        self,
        roles: str | Iterable[str] = (NAVIGATION, SUGGESTION),
        *,
        allow: Patterns = (),
        deny: Patterns = (),
        allow_domains: str | Iterable[str] = (),
        deny_domains: str | Iterable[str] = (),
        deny_extensions: str | Iterable[str] = IGNORED_EXTENSIONS,
        unique: bool = True,
        rules: str | Path | None = None,
        weights: str | Path | None = None,
    ) -> None:
        self.roles = set(arg_to_iter(roles))
        if unknown := self.roles - {*ROLES}:
            raise InputError(f"The role {unknown.pop()!r} is not one of {', '.join(ROLES)}.")
        self.allow, self.deny = _compiled(allow), _compiled(deny)
        self.allow_domains = list(arg_to_iter(allow_domains))
        self.deny_domains = list(arg_to_iter(deny_domains))
        self.deny_extensions = [f".{extension}" for extension in arg_to_iter(deny_extensions)]
        self.unique = unique
        self.labeller = Labeller.load(rules, weights)

    def extract_links(self, response: Response) -> list[Link]:
        if not isinstance(response, TextResponse):
            return []
        try:
            page = self.labeller.label(
                response.body, response.url, f"text/html; charset={response.encoding}"
            )
        except PageRefused:
            return []
        links, wanted = [], dict[str, bool]()
        for link in page:
            if link.role not in self.roles or (self.unique and link.target in wanted):
                continue
            if link.target not in wanted:
                wanted[link.target] = self.matches(link.target)
            if wanted[link.target]:
                nofollow = "nofollow" in link.rel.split()
                links.append(Link(link.target, link.text, link.href.partition("#")[2], nofollow))
        return links

    def matches(self, url: str) -> bool:
        return (
            url.startswith(WEB_SCHEMES)
            and (not self.allow or any(pattern.search(url) for pattern in self.allow))
            and not any(pattern.search(url) for pattern in self.deny)
            and (not self.allow_domains or url_is_from_any_domain(url, self.allow_domains))
            and not (self.deny_domains and url_is_from_any_domain(url, self.deny_domains))
            and not url_has_any_extension(url, self.deny_extensions)
        )
