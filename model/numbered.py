"""Edges to be predicted, numbered after a model's own pages, a chunk at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dataset.graphs.indexed import UNLABELLED, Graph, Names, chunks

EdgeBatches = Callable[[], Iterable[pa.RecordBatch]]
"""Gives the same batches each time that it is called: sources, targets and perhaps more."""

_HOST = r"^(?i:https?://(?:www\.)?)(?P<host>[^/?#]*)"


class Chunk(NamedTuple):
    """Some rows as they were read, and as unlabelled edges among all the pages so far."""

    batches: list[pa.RecordBatch]
    edges: Graph

    def edges_by_batch(self) -> Iterator[Graph]:
        """The edges of each batch."""
        for start, end in pairwise(accumulate(map(len, self.batches), initial=0)):
            yield self.edges.rows(np.arange(start, end))


class NumberedEdges:
    """Can be iterated many times. Edges that fit in one chunk are read only once."""

    def __init__(self, edges: EdgeBatches, training: Graph) -> None:
        self._edges, self._training = edges, training
        self._names = Names(training.names)
        self._only_chunk: list[Chunk] = []
        self._is_source = np.zeros(0, dtype=bool)

    def __iter__(self) -> Iterator[Chunk]:
        if self._only_chunk:
            yield from self._only_chunk
            return
        only = []
        for index, batches in enumerate(chunks(self._edges())):
            chunk = self._number(batches)
            only = [] if index else [chunk]
            yield chunk
        self._only_chunk = only

    def unseen_pages(self) -> NDArray[np.bool_]:
        """For each page so far, whether training had no labelled edge at it."""
        unseen, labelled = np.ones(len(self._names.names), bool), self._training.role != UNLABELLED
        unseen[self._training.source[labelled]] = unseen[self._training.target[labelled]] = False
        return unseen

    def sources_on_new_sites(self) -> NDArray[np.bool_]:
        """For each page so far, whether it is a source on a host with no labelled link."""
        taught = np.zeros(len(self._training.names), dtype=bool)
        taught[self._training.source[self._training.role != UNLABELLED]] = True
        known = _hosts(self._training.names.filter(taught)).unique()
        new = self._is_source.copy()
        new[new] = ~np.asarray(pc.is_in(_hosts(self._names.names[: len(new)].filter(new)), known))
        return new

    def _number(self, batches: list[pa.RecordBatch]) -> Chunk:
        source, target = self._names.number(batches)
        names = self._names.names
        self._is_source = np.pad(self._is_source, (0, len(names) - len(self._is_source)))
        self._is_source[source] = True
        text = None
        if "text" in batches[0].column_names:
            texts = pa.chunked_array([batch["text"].cast(pa.string()) for batch in batches])
            text = pc.dictionary_encode(texts).combine_chunks()
        role = np.full(len(source), UNLABELLED, np.int16)
        return Chunk(batches, Graph(names, source, target, role, self._training.roles, text))


def _hosts(names: pa.Array) -> pa.Array:
    """Names that are no web addresses share the empty host."""
    return pc.ascii_lower(pc.struct_field(pc.extract_regex(names, _HOST), 0).fill_null(""))
