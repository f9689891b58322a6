"""Session ids in queries, known by evidence.

A session id keeps one value across a page's links, and leaves the content as it is. A language or
a talk's number may do the first, but not the second.
"""

import re
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from dataset.urls import origin_of, page_key, without_parameters

_MOST_CANDIDATES = 16  # of one origin
_COMPARED = 4  # earlier spellings of a page
_AGREEING_PER_DIFFERING = 3

_is_platforms_name = re.compile(r"(?i)phpsessid|jsessionid|oscsid|zenid|cfid|cftoken").fullmatch
_is_token = re.compile(r"(?=\D*\d)[\w,%-]{12,}").fullmatch


def carried_parameters(url: str, targets: Sequence[str]) -> tuple[str, ...]:
    """The parameters that have one value, on at least half of a page's links to its own origin."""
    if "?" not in "".join(targets):
        return ()
    origin = origin_of(url) + "/"
    own = {target for target in set(targets) if target.startswith(origin)} - {url}
    queries = [target for target in own if "?" in target]
    needed = max(2, len(own) / 2)
    if len(queries) < needed:
        return ()
    uses = Counter(pair for target in queries for pair in _parameters(target).items())
    values = Counter(name for name, _ in uses)
    carried = (name for (name, _), count in uses.items() if count >= needed and values[name] == 1)
    return tuple(sorted(carried)[:_MOST_CANDIDATES])


class _Spelling(NamedTuple):
    """A page as read under one set of values of the candidate parameters."""

    values: dict[str, str]
    digest: int
    carried: Sequence[str]


@dataclass(slots=True)
class _Evidence:
    """How pairs of pages compared whose URLs differ in one candidate parameter."""

    needed: int
    agreeing: int = 0
    differing: int = 0

    @property
    def is_session(self) -> bool:
        return self.agreeing >= max(self.needed, _AGREEING_PER_DIFFERING * self.differing)


class Sessions:
    """Learns each origin's session ids from the pages read, and names pages without them."""

    def __init__(self) -> None:
        self._candidates: dict[str, dict[str, _Evidence]] = {}
        self._spellings: dict[str, deque[_Spelling]] = {}

    @classmethod
    def of(cls, pages: Iterable[tuple[str, int | None, Sequence[str] | None]]) -> Self:
        """Learn from a finished crawl's (url, digest, carried), of the pages that were read."""
        sessions, rows = cls(), sorted(pages, key=lambda row: row[0])
        for url, _, carried in rows:
            sessions._nominate(url, carried)
        for row in rows:
            sessions.observe(*row)
        return sessions

    def observe(self, url: str, digest: int | None, carried: Sequence[str] | None) -> bool:
        """Learn from a page that was read. Returns whether that changes what ``key`` drops."""
        origin = origin_of(url)
        if not (carried or carried is None or origin in self._candidates):
            return False
        before = self.names(origin)
        self._nominate(url, carried)
        if digest is not None and origin in self._candidates:
            self._compare(page_key(url), digest, carried or ())
        return self.names(origin) != before

    def names(self, origin: str) -> set[str]:
        """The parameters that are session ids on this origin, by the evidence so far."""
        candidates = self._candidates.get(origin, {})
        return {name for name, evidence in candidates.items() if evidence.is_session}

    def key(self, url: str) -> str:
        """``page_key``, and without the origin's session ids."""
        url = page_key(url)
        if self._candidates and "?" in url and (names := self.names(origin_of(url))):
            return without_parameters(url, names.__contains__)
        return url

    def _nominate(self, url: str, carried: Sequence[str] | None) -> None:
        if carried is None:  # format 1 recorded no evidence
            carried = list(filter(_is_platforms_name, _parameters(url)))
        for name in carried:
            candidates = self._candidates.setdefault(origin_of(url), {})
            if name not in candidates and len(candidates) < _MOST_CANDIDATES:
                # One untranslated page must not make a session id of "lang=fr".
                candidates[name] = _Evidence(needed=0 if _is_platforms_name(name) else 3)

    def _compare(self, url: str, digest: int, carried: Sequence[str]) -> None:
        """Count the page for or against the candidates in which it differs from earlier ones."""
        candidates = self._candidates[origin_of(url)]
        values = {name: value for name, value in _parameters(url).items() if name in candidates}
        page = without_parameters(url, candidates.__contains__)
        earlier = self._spellings.setdefault(page, deque(maxlen=_COMPARED))
        agreeing, differing = set[str](), set[str]()
        for other in earlier:
            changed = {name for name, _ in values.items() ^ other.values.items()}
            if other.digest != digest:
                differing |= changed if len(changed) == 1 else set()
                continue
            # Equal chapters prove nothing about "chapter=", since they do not pass it on.
            for name in changed.intersection([*carried, *other.carried]):
                agreeing.add(name)
                if _is_token(values.get(name) or other.values[name]):
                    candidates[name].needed = min(candidates[name].needed, 1)
        for name in differing:
            candidates[name].differing += 1
        for name in agreeing - differing:
            candidates[name].agreeing += 1
        earlier.append(_Spelling(values, digest, carried))


def _parameters(url: str) -> dict[str, str]:
    query = url.partition("#")[0].partition("?")[2]
    pairs = (pair.partition("=") for pair in query.split("&"))
    return {name: value for name, _, value in pairs if value}
