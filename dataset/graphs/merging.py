"""From crawls' links to the full graph, a chunk of pages at a time."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dataset.common.errors import InputError
from dataset.graphs.corrections import Corrections
from dataset.graphs.indexed import UNLABELLED, Numbers, role_codes
from dataset.graphs.nodes import COPY, Nodes, Part
from dataset.graphs.pairs import Codes, Flags, Links, Pairs, merge_pairs, passes_no_rank
from dataset.graphs.topology import Topology
from dataset.roles import ROLES
from dataset.tables.edges import GRAPH
from dataset.tables.writing import Write

_CHUNK_LINKS = 1 << 20
_COLUMNS = ["source", "target", "role", "text", "nofollow", "rel", "confidence"]


class Merger:
    """Turns links into edges. A page's links lie in one part, so a chunk of parts is enough."""

    def __init__(self, nodes: Nodes, corrections: Corrections) -> None:
        self._nodes, self._corrections = nodes, corrections
        self.dropped: dict[str, dict[str, int]] = {}
        """The links that are no edge, by reason and role."""

    def run(self, write: Write) -> Topology:
        """Write every edge, and return them as numbers."""
        capacity = self._nodes.links  # memory that is never written is never taken
        source, target = np.empty(capacity, np.int32), np.empty(capacity, np.int32)
        role = np.empty(capacity, np.int8)
        size = 0
        for table in self._chunks():
            table, links = self._between_pages(table)
            pairs = merge_pairs(links)
            write(self._edges(table, links, pairs))
            span = slice(size, size := size + len(pairs.link))
            source[span], target[span] = links.source[pairs.link], links.target[pairs.link]
            role[span] = pairs.role
        site = self._nodes.site.indices.to_numpy()
        return Topology(source[:size], target[:size], role[:size], len(self._nodes), site)

    def _chunks(self) -> Iterator[pa.RecordBatch]:
        tables: list[pa.Table] = []
        size = 0
        for part in self._nodes.parts():
            tables.append(self._read_links(part))
            if (size := size + len(tables[-1])) >= _CHUNK_LINKS:
                chunk, tables, size = pa.concat_tables(tables).combine_chunks(), [], 0
                yield from chunk.to_batches()
        if size:
            yield from pa.concat_tables(tables).combine_chunks().to_batches()

    def _read_links(self, part: Part) -> pa.Table:
        """A part's links, corrected, with numbers for their sources and roles."""
        columns = list(dict.fromkeys(_COLUMNS + self._corrections.columns))
        links = self._corrections.apply(part.crawl.read_part("links", part.name, columns))
        runs = pc.run_end_encode(links["source"].combine_chunks())
        page = pc.index_in(runs.values, part.urls)
        role = role_codes(links["role"].combine_chunks(), ROLES).astype(np.int8)
        if page.null_count or links["target"].null_count or (role == UNLABELLED).any():
            raise InputError(
                f"{part.crawl.path('links', part.name)} has links without a page, a target or a "
                "role. Restore it, or crawl anew."
            )
        run_lengths = np.diff(runs.run_ends.to_numpy(), prepend=0)
        return pa.table(
            {
                "source": np.repeat(part.numbers[page.to_numpy()], run_lengths),
                "target": links["target"],
                "role": role,
                "text": links["text"],
                "nofollow": passes_no_rank(links),
                "confidence": links["confidence"],
            }
        )

    def _between_pages(self, table: pa.RecordBatch) -> tuple[pa.RecordBatch, Links]:
        """Keep the links from one page to another, and name their targets as pages."""
        source, role = table["source"].to_numpy(), table["role"].to_numpy()
        urls = pc.dictionary_encode(table["target"])
        url = urls.indices.to_numpy()
        is_web = _flags(pc.match_substring_regex(urls.dictionary, "^https?:"))[url]

        keep = np.ones(len(table), dtype=bool)
        keep = self._drop(keep, source == COPY, "on a copy of another page", role)
        keep = self._drop(keep, ~is_web, "not http or https", role)
        target, names = self._number_targets(urls, keep)
        keep = self._drop(keep, target == source, "same page", role)

        has_text = _flags(pc.not_equal(table["text"], "").fill_null(False))
        links = Links(source, target, role, _flags(table["nofollow"]), has_text)
        table = table.set_column(table.schema.get_field_index("target"), "target", names)
        rows = np.flatnonzero(keep)
        return table.take(rows), links.take(rows)

    def _number_targets(
        self, urls: pa.DictionaryArray, keep: Flags
    ) -> tuple[Numbers, pa.DictionaryArray]:
        """The page of each target, and its name. Only kept links add a page to the graph."""
        kept = pc.dictionary_encode(pa.array(urls.indices.to_numpy(), mask=~keep))
        numbers, names = self._nodes.add(urls.dictionary.take(kept.dictionary))
        target = pa.array(numbers).take(kept.indices).fill_null(-1).to_numpy()
        return target, pa.DictionaryArray.from_arrays(kept.indices, names)

    def _drop(self, keep: Flags, unwanted: Flags, reason: str, role: Codes) -> Flags:
        counts = np.bincount(role[keep & unwanted], minlength=len(ROLES)).tolist()
        if any(counts):
            totals = self.dropped.setdefault(reason, dict.fromkeys(ROLES, 0))
            for name, count in zip(ROLES, counts, strict=True):
                totals[name] += count
        return keep & ~unwanted

    def _edges(self, table: pa.RecordBatch, links: Links, pairs: Pairs) -> pa.Table:
        roles, nofollow = pa.array(ROLES), pairs.followed_role == UNLABELLED
        no_other_role = nofollow | (pairs.followed_role == pairs.role)
        columns = {
            "source": self._nodes.fetched.take(links.source[pairs.link]),
            "target": table["target"].take(pairs.link).dictionary_decode(),
            "role": roles.take(pairs.role),
            "text": table["text"].take(pairs.link),
            "count": pairs.links,
            "nofollow": nofollow,
            "confidence": table["confidence"].take(pairs.link),
            "followed_as": roles.take(pa.array(pairs.followed_role, mask=no_other_role)),
            "status": self._nodes.status.take(links.target[pairs.link]),
        }
        return pa.table(columns, schema=GRAPH)


def _flags(column: pa.BooleanArray) -> Flags:
    return np.asarray(column.to_numpy(zero_copy_only=False), dtype=bool)
