"""One name per page: session ids, tracking parameters and redirects merged away."""

import pyarrow as pa
import pyarrow.compute as pc

from dataset.urls import NOISE


def untracked(urls: pa.Array) -> pa.Array:
    """``dataset.urls.without_noise``, for a column."""
    tracked = pc.match_substring_regex(urls, "[?;(]")
    if not tracked.true_count:
        return urls
    queries = pc.replace_substring(urls.filter(tracked), "?", "?&", max_replacements=1)
    queries = pc.replace_substring_regex(queries, NOISE, "")
    queries = pc.replace_substring_regex(queries, r"^([^?]*)(?:\?$|(\?)&)", r"\1\2")
    return pc.replace_with_mask(urls, tracked, queries)


class Aliases:
    def __init__(self, pages: pa.Table) -> None:
        """``pages`` needs the columns ``url``, ``redirect`` and ``links``."""
        held = untracked(pages.filter(pages["links"].is_valid())["url"].combine_chunks())
        moved = pages.filter(pages["redirect"].is_valid())
        starts, ends = (untracked(moved[name].combine_chunks()) for name in ("url", "redirect"))
        real = pc.invert(pc.or_(pc.is_in(starts, held), pc.equal(starts, ends)))
        hops = dict(
            zip(starts.filter(real).to_pylist(), ends.filter(real).to_pylist(), strict=True)
        )
        self._starts = pa.array(list(hops), pa.string())
        self._ends = pa.array([_last(url, hops) for url in hops], pa.string())

    def canonical(self, urls: pa.Array) -> pa.Array:
        urls = untracked(urls)
        if not len(self._starts):
            return urls
        return pc.coalesce(self._ends.take(pc.index_in(urls, self._starts)), urls)


def _last(url: str, hops: dict[str, str]) -> str:
    """Where a chain of redirects ends. A loop has no end, so its pages keep their names."""
    end = url
    for _ in range(30):
        if end not in hops:
            return end
        end = hops[end]
    return url
