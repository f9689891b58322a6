"""Bring a new walk to where the parts of an earlier run leave off."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from crawler.walk.frontier import DEFERRED, WAITING, Queue
from crawler.walk.walk import Walk
from dataset.pages.links import Link, Page
from dataset.pages.visits import Visit
from dataset.storage.crawl import Crawl

_REFUSING = frozenset([401, 403, 418, 451])
_PASSING = frozenset([*_REFUSING, 408, 425, 429])
_LASTING_WITHOUT_STATUS = ("too-large", "not-archived", "excluded-from-archive")
_READ_AGAIN = ("sitemap", "out-of-memory", "internal-error")
_WALKED_BY = ["target", "role", "rel", "command"]


@dataclass
class Earlier:
    """What the folder already holds."""

    skips: dict[str, tuple[str, int | None]] = field(default_factory=dict)
    """The reason and status of each URL that is judged or tried again. The same gets no new row."""
    stale: set[int] = field(default_factory=set)
    """The pages that another labeller read, and that were not kept."""
    partial: set[int] = field(default_factory=set)
    """The pages that arrived only in part."""


def resume(
    walk: Walk, crawl: Crawl, parts: Sequence[str], labeller: str, *, was_complete: bool
) -> Earlier:
    """Replay the rows. Skips are judged anew, and what failed for a passing cause is left to do."""
    earlier, replayed = Earlier(), set[int]()
    for visit in _latest_visits(crawl, parts):
        replayed.add(page := walk.number(visit.url))
        if visit.page is not None and (visit.labeller != labeller or _broke_off(walk, visit)):
            (earlier.stale if visit.labeller != labeller else earlier.partial).add(page)
            walk.add_stale(page)
            if visit.private:
                walk.admission.trusted.add(page)
        elif _stands(visit) and (page not in walk.admission.seeds or not _failed(visit)):
            walk.arrive(page, visit)
        else:
            replayed.discard(page)
            earlier.skips[visit.url] = visit.skipped or "", visit.status
    # A link may have been judged before its target's own row came, which a skip must not replace.
    walk.admission.skips = [skip for skip in walk.admission.skips if skip[0] not in replayed]
    _demote(walk, earlier, was_complete)
    return earlier


def _demote(walk: Walk, earlier: Earlier, was_complete: bool) -> None:
    """Put last what the site refused. The traps of a complete crawl stay cut off."""
    for url, (reason, status) in earlier.skips.items():
        page = walk.number(url)
        if walk.frontier.state[page] not in (WAITING, DEFERRED) or page in walk.admission.seeds:
            continue
        if status in _REFUSING:
            walk.frontier.defer(page, Queue.REFUSED)
        elif was_complete and reason.startswith("trap") and not walk.scope.is_allowed(url):
            walk.admission.cut(page, reason)


def _broke_off(walk: Walk, visit: Visit) -> bool:
    return bool(visit.partial) and walk.scope.live


def _failed(visit: Visit) -> bool:
    return visit.page is None and not visit.redirect


def _stands(visit: Visit) -> bool:
    """Whether asking again would give the same."""
    if visit.skipped in _READ_AGAIN:
        return False
    if not _failed(visit) or visit.captured:
        return True
    if visit.status is None:
        return visit.skipped in _LASTING_WITHOUT_STATUS
    return visit.status < 500 and visit.status not in _PASSING


def _latest_visits(crawl: Crawl, parts: Sequence[str]) -> Iterator[Visit]:
    """A run that was killed may have left a second row for a URL."""
    latest = {
        url: part
        for part in parts
        for url in crawl.read_part("pages", part, ["url"])[0].to_pylist()
    }
    for part in parts:
        links, start = crawl.read_part("links", part, _WALKED_BY).to_pydict(), 0
        for row in crawl.read_part("pages", part).to_pylist():
            span = slice(start, start := start + (row["links"] or 0))
            if latest[row["url"]] == part:
                page = None if row["links"] is None else _page(row, links, span)
                yield Visit._make(map(row.get, Visit._fields))._replace(page=page)


def _page(row: dict[str, Any], links: dict[str, list[Any]], span: slice) -> Page:
    """A page with only the columns that a walk reads."""
    columns: dict[str, Any] = dict.fromkeys(Link._fields, links["target"][span])
    columns |= {name: links[name][span] for name in _WALKED_BY}
    return Page(row["url"], row["title"], row["nofollow"], **columns)
