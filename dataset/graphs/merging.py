"""From a crawl's links to the full graph, a chunk of pages at a time."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dataset.common.errors import InputError
from dataset.graphs.aliases import Aliases
from dataset.graphs.nodes import NODES, Numbering
from dataset.graphs.sites import sites
from dataset.graphs.topology import Numbers, Topology
from dataset.roles import ROLES
from dataset.storage.crawl import Crawl
from dataset.tables.edges import GRAPH
from dataset.tables.labels import Labels, match_links
from dataset.tables.writing import Write

_CHUNK_LINKS = 1 << 20
_COLUMNS = ["source", "target", "role", "text", "nofollow", "confidence"]
_NAVIGATION, _SUGGESTION, _ACTION = range(3)


class Merger:
    """All of a page's links lie in one part, so no step needs more than a chunk in memory."""

    def __init__(self, crawl: Crawl, corrections: Labels) -> None:
        self.crawl, self.corrections = crawl, corrections
        self.dropped: Counter[tuple[str, str]] = Counter()
        self.corrected = 0
        pages = crawl.read("pages", ["url", "status", "redirect", "links"])
        self.aliases = Aliases(pages)
        read = pages.filter(pages["links"].is_valid())
        if not len(read):
            raise InputError(f"{crawl.location} holds no page. Crawl or ingest some first.")
        self._numbering = Numbering()
        self._read_urls = read["url"].combine_chunks()
        numbers, self.held = self._numbering.add(self.aliases.canonical(self._read_urls))
        # A page that was fetched under two names gives its links once.
        first = np.unique(numbers, return_index=True)[1]
        self._number_of_read = np.full(len(numbers), -1, np.int32)
        self._number_of_read[first] = numbers[first]
        self._held_status = read["status"].take(first)
        self._tried = pages.filter(pc.invert(pages["links"].is_valid())).combine_chunks()
        self._sizes = read["links"].to_numpy()

    def run(self, write_edges: Write, write_nodes: Write) -> Topology:
        site = sites(self.held)
        fetched = pa.repeat(True, len(self.held))
        write_nodes(
            pa.table(
                [self.held, site.dictionary_decode(), fetched, self._held_status], schema=NODES
            )
        )
        capacity = int(self._sizes.sum())  # memory that is never written is never taken
        source, target = np.empty(capacity, np.int32), np.empty(capacity, np.int32)
        role = np.empty(capacity, np.int8)
        size = 0
        for links, pages in self._chunks():
            edges, numbers = self._merge(links, pages, write_nodes)
            write_edges(edges)
            span = slice(size, size := size + len(edges))
            source[span], target[span], role[span] = numbers
        nodes = len(self._numbering)
        return Topology(source[:size], target[:size], role[:size], nodes, site.indices.to_numpy())

    def _chunks(self) -> Iterator[tuple[pa.Table, Numbers]]:
        """Yield links, and the number of each one's source."""
        parts: list[pa.Table] = []
        size = 0
        names = self.crawl.parts()
        for name in names:
            links = self.crawl.read_part(
                "links", name, _COLUMNS + ["href"] * bool(self.corrections)
            )
            parts.append(self._corrected(links))
            size += len(links)
            if size >= _CHUNK_LINKS or (size and name == names[-1]):
                links = pa.concat_tables(parts).combine_chunks()
                runs = pc.run_end_encode(links["source"].chunk(0))
                found = pc.index_in(runs.values, self._read_urls).to_numpy()
                lengths = np.diff(runs.run_ends.to_numpy(), prepend=0)
                yield links, np.repeat(self._number_of_read[found], lengths)
                parts, size = [], 0

    def _corrected(self, links: pa.Table) -> pa.Table:
        if roles := match_links(self.corrections, links):
            self.corrected += len(roles)
            rows = sorted(roles)
            mask = np.zeros(len(links), dtype=bool)
            mask[rows] = True
            for name, values in (
                ("role", [roles[row] for row in rows]),
                ("confidence", [1] * len(rows)),
            ):
                column = links[name].combine_chunks()
                column = pc.replace_with_mask(column, pa.array(mask), pa.array(values, column.type))
                links = links.set_column(links.column_names.index(name), name, column)
        return links

    def _merge(
        self, links: pa.Table, source: Numbers, write_nodes: Write
    ) -> tuple[pa.Table, tuple[Numbers, Numbers, NDArray[np.int8]]]:
        role = pc.index_in(links["role"], pa.array(ROLES)).to_numpy().astype(np.int8)
        web = pc.or_(*(pc.starts_with(links["target"], scheme) for scheme in ("http:", "https:")))
        self._drop("page fetched twice", role[source < 0])
        self._drop("not http or https", role[(source >= 0) & ~web.to_numpy()])
        rows = np.flatnonzero((source >= 0) & web.to_numpy())

        written = pc.dictionary_encode(links["target"].chunk(0).take(rows))
        names = self.aliases.canonical(written.dictionary)
        numbers, new = self._numbering.add(names)
        self._write_unfetched(new, write_nodes)
        name = written.indices.to_numpy()
        away = numbers[name] != source[rows]
        self._drop("same page", role[rows[~away]])
        rows, name = rows[away], name[away]

        order = np.argsort(source[rows].astype(np.int64) << 32 | numbers[name], kind="stable")
        rows, name = rows[order], name[order]
        source, target, role = source[rows], numbers[name], role[rows]
        starts = np.flatnonzero(np.diff(source, prepend=-1) | np.diff(target, prepend=-1))
        count = np.diff(starts, append=len(rows))
        chosen = _role_of_pair(role, starts)
        # The link that speaks for a pair is its first in the pair's role, with text if any has.
        silent = pc.equal(links["text"], "").to_numpy()[rows]
        demerit = (role != np.repeat(chosen, count)) * 2 + silent
        speaker = np.minimum.reduceat(demerit << 32 | rows, starts) & 0xFFFFFFFF
        nofollow = np.logical_and.reduceat(links["nofollow"].to_numpy()[rows], starts)

        final = np.argsort(source[starts].astype(np.int64) * 3 + chosen, kind="stable")
        starts, chosen, speaker = starts[final], chosen[final], speaker[final]
        columns = [
            self.held.take(source[starts]),
            names.take(name[starts]),
            pa.array(ROLES).take(chosen),
            links["text"].take(speaker),
            count[final].astype(np.int32),
            nofollow[final],
            links["confidence"].take(speaker),
        ]
        return pa.table(columns, schema=GRAPH), (source[starts], target[starts], chosen)

    def _write_unfetched(self, urls: pa.Array, write_nodes: Write) -> None:
        status = self._tried["status"].take(pc.index_in(urls, self._tried["url"].combine_chunks()))
        columns = [urls, sites(urls).dictionary_decode(), pa.repeat(False, len(urls)), status]
        write_nodes(pa.table(columns, schema=NODES))

    def _drop(self, reason: str, roles: NDArray[np.int8]) -> None:
        counts = np.bincount(roles, minlength=len(ROLES)).tolist()
        self.dropped += Counter({(reason, role): n for role, n in zip(ROLES, counts, strict=True)})


def _role_of_pair(role: NDArray[np.int8], starts: NDArray[np.intp]) -> NDArray[np.int8]:
    """Suggestion if any link is one; else action if most links are; else navigation."""
    votes = [np.add.reduceat(role == code, starts, dtype=np.int32) for code in range(len(ROLES))]
    wins = [votes[_SUGGESTION] > 0, votes[_ACTION] > votes[_NAVIGATION]]
    return np.select(wins, [_SUGGESTION, _ACTION], _NAVIGATION).astype(np.int8)
