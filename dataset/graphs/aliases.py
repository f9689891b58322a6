"""One name per page: tracking parameters and redirects merged away."""

import pyarrow as pa
import pyarrow.compute as pc

_TRACKING = (
    r"(?i)&(utm_[a-z_]+|[fgd]b?clid|[gw]braid|msclkid|yclid|igshid|mc_[ce]id|_ga|_gl|_hs[a-z]+|"
    r"hsctatracking|mkt_tok|ref_src|phpsessid|jsessionid)=[^&]*|&sid=[0-9a-f]{32}\b"
)


def untracked(urls: pa.Array) -> pa.Array:
    tracked = pc.match_substring(urls, "?")
    if not tracked.true_count:
        return urls
    # With "?" written as "?&", every parameter starts the same way.
    queries = pc.replace_substring(urls.filter(tracked), "?", "?&", max_replacements=1)
    queries = pc.replace_substring_regex(queries, _TRACKING, "")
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
