"""One name per page: spellings, session ids, redirects and canonical links merged away."""

import re
from collections.abc import Callable, Sequence
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from dataset.graphs.canonical import confirmed
from dataset.graphs.spellings import respelled
from dataset.pages.sessions import Sessions
from dataset.storage.crawl import Crawl
from dataset.tables.redirects import chain_ends
from dataset.urls import RESPELLED, origin_of

PAGE_COLUMNS = ["url", "status", "redirect", "skipped", "links", "canonical", "digest", "carried"]


class Aliases:
    """Gives every URL the name of its page."""

    def __init__(self, crawls: Sequence[Crawl], pages: pa.Table) -> None:
        """``pages`` has the crawls' ``PAGE_COLUMNS``."""
        fetched = pages.filter(pages["links"].is_valid())
        self.spelling = _spelling(fetched)
        """Merges the spellings of a URL, and drops the session ids that the pages show."""
        fetched_names = self.spelling(fetched["url"].combine_chunks())

        ends = chain_ends(self._redirects(pages, fetched_names))
        self.loops = pa.array([url for url, end in ends.items() if end is None], pa.string())
        """The URLs whose redirects never end. They keep their names."""
        redirects = {url: end for url, end in ends.items() if end}
        self._set_moves(redirects)

        claims = self._canonical_claims(fetched, fetched_names)
        ends = chain_ends(confirmed(claims, crawls, self.page_names))
        copies = {url: end for url, end in ends.items() if end}
        self._set_moves({url: copies.get(end, end) for url, end in redirects.items()} | copies)

        self.merged = {
            "another spelling, or a session id": len(fetched) - len(fetched_names.unique()),
            "redirect": len(redirects),
            "copy of its canonical page": len(copies),
        }
        """How many of the crawl's URLs stand for another page, by reason."""
        self.unlike_canonical = len(claims) - len(copies)
        """How many pages name as canonical another fetched page, and are not merged into it."""

    def page_names(self, urls: pa.Array) -> pa.Array:
        """The name of each URL's page."""
        urls = self.spelling(urls)
        if not len(self._moved):
            return urls
        return pc.coalesce(self._moved_to.take(pc.index_in(urls, self._moved)), urls)

    def _set_moves(self, moves: dict[str, str]) -> None:
        self._moved = pa.array(list(moves), pa.string())
        self._moved_to = pa.array(moves.values(), pa.string())

    def _redirects(self, pages: pa.Table, fetched_names: pa.Array) -> dict[str, str]:
        """A URL that redirected once, and gave a page another time, is that page."""
        rows = pages.filter(pages["redirect"].is_valid())
        starts, ends = (self.spelling(rows[name].combine_chunks()) for name in ("url", "redirect"))
        return _pairs(starts, ends, pc.invert(pc.is_in(starts, fetched_names)))

    def _canonical_claims(self, fetched: pa.Table, fetched_names: pa.Array) -> dict[str, str]:
        canonical = self.page_names(fetched["canonical"].combine_chunks())
        return _pairs(fetched_names, canonical, pc.is_in(canonical, fetched_names))


def find_aliases(crawls: Sequence[Crawl]) -> Aliases:
    """Work out which URLs of some crawls are one page."""
    return Aliases(crawls, pa.concat_tables(crawl.read("pages", PAGE_COLUMNS) for crawl in crawls))


def _pairs(starts: pa.Array, ends: pa.Array, keep: pa.Array) -> dict[str, str]:
    keep = pc.and_(keep, pc.not_equal(starts, ends))
    return dict(zip(starts.filter(keep).to_pylist(), ends.filter(keep).to_pylist(), strict=True))


def _spelling(fetched: pa.Table) -> Callable[[pa.Array], pa.Array]:
    carries = pc.greater(pc.list_value_length(fetched["carried"]), 0)
    unrecorded = pc.match_substring(fetched["url"], "?")  # format 1 has only the URLs to go by
    suspects = fetched["url"].filter(pc.coalesce(carries, unrecorded))
    if not (origins := set(map(origin_of, suspects.to_pylist()))):
        return respelled
    columns = (fetched[name].to_pylist() for name in ("url", "digest", "carried"))
    sessions = Sessions.of(
        row for row in zip(*columns, strict=True) if origin_of(row[0]) in origins
    )
    names = sorted({name for origin in origins for name in sessions.names(origin)})
    pattern = "|".join([RESPELLED, *(f"[?&]{re.escape(name)}" for name in names)])
    return partial(respelled, key=sessions.key, pattern=pattern)
