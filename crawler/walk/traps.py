"""Traps, known by what they yield: a family of URLs whose pages have stopped bringing anything."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import pairwise
from urllib.parse import unquote

from crawler.walk.families import (
    CALENDAR,
    COUNTER,
    FACETS,
    HISTORY,
    PAGING,
    Families,
    Member,
    is_dated,
)
from crawler.walk.graph import LinkGraph
from dataset.pages.visits import Visit

# Pages in a row that brought nothing, before a family is put last and before it is cut off.
_PUT_LAST = 3
_CUT_BRANCH = 20
_CUT_FAMILY = 60
_CUT_COUNTER = 100
_TRIES_OF_A_BRANCH = 2

_NEW_PHRASES = 4  # a date, a timestamp and a random token together are not new content
_NEW_SHARE_OF_FACETS = 0.2  # filters show the same items in ever new selections
_REMEMBERED = 1_000_000
_WORD = re.compile(r"\w+(?:[.:-]\d\w*)*")


class Traps:
    """Keeps count of each family's barren pages, and says what to put last and what to cut off."""

    def __init__(self, graph: LinkGraph) -> None:
        self._graph = graph
        self._families = Families(graph.knows)
        self._members: dict[int, Member] = {}
        self._barren: Counter[tuple[str, ...]] = Counter()  # by family, and by branch
        self._cut: set[int] = set()
        self._seen: set[int] = set()  # hashes of a family with a phrase or a link

    def add(self, page: int, source: int) -> None:
        """Take note of a URL that is new, and of the page on which it was found."""
        if page not in self._members and (member := self._member(page, source)):
            self._members[page] = member

    def add_link(self, page: int, source: int) -> None:
        """Take note of another link to a URL, which may come from outside its family."""
        if (member := self._members.get(page)) and member.generated:
            parent = self._members.get(source)
            if parent and parent[:2] == member[:2]:
                return
            if not ((again := self._member(page, source)) and again.generated):
                self.vouch_for(page)

    def add_redirect(self, page: int, source: int) -> None:
        """A redirect, unlike a link, does not show a family to make more of itself."""
        if not ((parent := self._members.get(source)) and parent.generated):
            self.vouch_for(page)

    def vouch_for(self, page: int) -> None:
        """Never cut this URL off: something outside its family names it."""
        self._cut.discard(page)
        if member := self._members.get(page):
            self._members[page] = member._replace(generated=False)

    def cut(self, page: int) -> None:
        """Cut a URL off, until something vouches for it."""
        self._cut.add(page)

    def is_cut(self, page: int) -> bool:
        """Whether a URL has been cut off."""
        return page in self._cut

    def goes_last(self, page: int) -> bool:
        """Whether a URL should wait until the rest of its host has been read."""
        member = self._members.get(page)
        return bool(member and (member.kind == HISTORY or self._barren[member[:2]] >= _PUT_LAST))

    def reason_to_cut(self, page: int) -> str | None:
        """The kind of trap that a URL belongs to, if that is now shown."""
        member = self._members.get(page)
        if not (member and member.generated):
            return None
        family, branch = self._barren[member[:2]], self._barren[member[:3]]
        if member.kind == COUNTER:
            return member.kind if family >= _CUT_COUNTER else None
        tried = family >= _CUT_BRANCH and branch >= _TRIES_OF_A_BRANCH
        return member.kind if tried or branch >= _CUT_BRANCH or family >= _CUT_FAMILY else None

    def observe(self, page: int, visit: Visit, prose: Callable[[], str], first_new: int) -> None:
        """Count a page that was read.

        ``prose`` gives its text outside links. It brought the URLs numbered from ``first_new``.
        """
        if not (member := self._members.get(page)):
            return
        if len(self._seen) > _REMEMBERED:
            self._seen.clear()
        fruitful = not (member.kind == HISTORY and visit.noindex) and (
            self._has_new_links(page, member, first_new) or self._has_new_text(member, visit, prose)
        )
        for counted in (member[:2], member[:3]):
            self._barren[counted] = 0 if fruitful else self._barren[counted] + 1

    def _has_new_links(self, page: int, member: Member, first_new: int) -> bool:
        """A list in order shows each item once, so for it a link need only be new to the list."""
        beyond = self._links_beyond(page, member)
        if member.kind in (PAGING, CALENDAR, COUNTER):
            return self._count_new(member, beyond) > 0
        return any(target >= first_new for target in beyond)

    def _has_new_text(self, member: Member, visit: Visit, prose: Callable[[], str]) -> bool:
        if member.kind == COUNTER:  # most sites number their pages, so only exact repeats count
            return self._count_new(member, [visit.digest]) > 0 or not prose().strip()
        phrases = set(_phrases(prose(), visit.url))
        share = _NEW_SHARE_OF_FACETS if member.kind == FACETS else 0
        return self._count_new(member, phrases) >= max(_NEW_PHRASES, share * len(phrases))

    def _links_beyond(self, page: int, member: Member) -> Iterable[int]:
        """The targets outside the family, less actions and what only echoes the page's own URL."""
        targets, ends = self._graph.links[page]
        own = unquote(self._graph.urls[page]).split("/", 3)[3]
        echo = own.partition("?")[2] if member.kind != COUNTER and own.count("=") > 1 else own
        for target in set(targets[: ends[1]]):
            other, url = self._members.get(target), self._graph.urls[target]
            if other and other[:2] == member[:2]:
                continue
            if echo not in unquote(url) and not (member.kind == CALENDAR and is_dated(url)):
                yield target

    def _count_new(self, member: Member, features: Iterable[object]) -> int:
        before = len(self._seen)
        self._seen.update(hash((member[:2], feature)) for feature in features)
        return len(self._seen) - before

    def _member(self, page: int, source: int) -> Member | None:
        urls = self._graph.urls
        return self._families.member(urls[page], urls[source], self._members.get(source))


def _phrases(prose: str, url: str) -> Iterable[object]:
    """A text's pairs of words, and its numbers, less the words that it repeats from its URL."""
    echoed = set(re.findall(r"[^\W_]+", unquote(url).lower()))
    for line in prose.lower().splitlines():
        words = [word for word in _WORD.findall(line) if word not in echoed]
        yield from (word for word in words if not word.isalpha())
        yield from pairwise(["", *filter(str.isalpha, words)])
