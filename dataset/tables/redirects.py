"""Where chains of redirects end."""

from collections.abc import Iterable, Mapping

import pyarrow as pa
import pyarrow.compute as pc


def chain_ends(hops: Mapping[str, str]) -> dict[str, str | None]:
    """Where each URL's chain of ``hops`` ends, or None if it runs into a loop."""
    ends: dict[str, str | None] = {}
    for start in hops:
        chain: dict[str, None] = {}
        url = start
        while url in hops and url not in ends and url not in chain:
            chain[url] = None
            url = hops[url]
        ends |= dict.fromkeys(chain, None if url in chain else ends.get(url, url))
    return ends


class Redirects:
    """An export's redirects, from rows of a source, a destination and the destination's status."""

    def __init__(self, rows: Iterable[tuple[str, str, int | None]]) -> None:
        hops, statuses = {}, {}
        for source, destination, status in rows:
            if source != destination or 300 <= (status or 0) < 400:  # else a page reloads itself
                hops[source], statuses[destination] = destination, status
        ends = {url: end or url for url, end in chain_ends(hops).items()}
        self._starts = pa.array(list(ends), pa.string())
        self._ends = pa.array(ends.values(), pa.string())
        self._statuses = pa.array(map(statuses.get, ends.values()), pa.int16())

    def follow(self, targets: pa.Array, status: pa.Array | None) -> dict[str, pa.Array]:
        """The columns ``redirects_to`` and ``status``, which is that of where a link ends.

        A target that leads into a loop redirects to itself.
        """
        at = pc.index_in(targets, self._starts)
        ends, last = self._ends.take(at), self._statuses.take(at)
        if status is not None:
            last = pc.if_else(pc.not_equal(ends, targets).fill_null(False), last, status)
        return {"redirects_to": ends, "status": last}
