"""A trained model, and the one path by which it predicts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import torch

from dataset.common.errors import InputError
from dataset.graphs.indexed import UNLABELLED, Graph, Names, Numbers, chunks
from dataset.tables.edges import ENDS, EdgeFile
from model.models.base import LinkModel
from model.training.calibration import Calibration
from model.training.loop import Epoch

EdgeBatches = Callable[[], Iterable[pa.RecordBatch]]
"""Gives the same batches of sources and targets each time that it is called."""

_BATCH = 1 << 13


@torch.no_grad()
def all_scores(model: LinkModel, edges: Graph) -> torch.Tensor:
    """The model's scores for any number of edges, on the CPU."""
    pieces = [torch.empty(0, len(model.graph.roles))]
    for start in range(0, len(edges), _BATCH):
        rows = np.arange(start, min(start + _BATCH, len(edges)))
        pieces.append(model.scores(edges.rows(rows)).cpu())
    return torch.cat(pieces)


def edges_of(graph: Graph) -> EdgeBatches:
    def batches() -> Iterator[pa.RecordBatch]:
        for start in range(0, len(graph), size := 1 << 17):
            ends = (graph.source[start : start + size], graph.target[start : start + size])
            yield pa.record_batch([graph.names.take(end) for end in ends], names=ENDS)

    return batches


@dataclass(frozen=True)
class Run:
    model: LinkModel
    calibration: Calibration
    curve: Sequence[Epoch]

    @property
    def title(self) -> str:
        """How tables name the model."""
        return self.model.title(self.model.settings)

    @property
    def inputs(self) -> str:
        """What the model reads of an edge."""
        return self.model.inputs(self.model.settings)

    @property
    def roles(self) -> tuple[str, ...]:
        return self.model.graph.roles

    @property
    def schema(self) -> pa.Schema:
        return pa.schema(
            [
                *((name, pa.string()) for name in (*ENDS, "role")),
                ("confidence", pa.float32()),
                *((f"p_{role}", pa.float32()) for role in self.roles),
                *((f"{end}_unseen", pa.bool_()) for end in ENDS),
            ]
        )

    def predict(self, edges: str | Path | pa.Table | Iterable[tuple[str, str]]) -> pa.Table:
        """Predict the roles in an edge file, a table with ``source`` and ``target``, or pairs.

        Give all of a site's edges at once: the model reads each from the others round it.
        """
        if isinstance(edges, str | Path):
            file = EdgeFile(edges)
            return pa.Table.from_batches(self.stream(lambda: file.scan(ENDS)))
        if not isinstance(edges, pa.Table):
            pairs = list(edges)
            edges = pa.table({end: [pair[at] for pair in pairs] for at, end in enumerate(ENDS)})
        if not {*ENDS} <= {*edges.column_names} or any(edges[end].null_count for end in ENDS):
            raise InputError("Every edge needs a source and a target.")
        batches = [batch for batch in edges.select(ENDS).to_batches(1 << 17) if len(batch)]
        return pa.Table.from_batches(self.stream(lambda: batches), self.schema)

    def stream(self, edges: EdgeBatches) -> Iterator[pa.RecordBatch]:
        """Yield a row for every edge, in order. Memory grows with pages, and not with edges."""
        graph = self.model.graph
        model, names = self.model.for_new_edges(), Names(graph.names)

        def unlabelled(source: Numbers, target: Numbers) -> Graph:
            role = np.full(len(source), UNLABELLED, np.int16)
            return Graph(names.names, source, target, role, graph.roles)

        only: list[tuple[list[pa.RecordBatch], tuple[Numbers, Numbers]]] = []
        for index, chunk in enumerate(chunks(edges())):
            numbers = names.number(chunk)
            model.add_edges(unlabelled(*numbers))
            only = [] if index else [(chunk, numbers)]  # one chunk need not be read twice

        seen = np.zeros(len(names.names), dtype=bool)
        labelled = graph.role != UNLABELLED
        seen[graph.source[labelled]] = seen[graph.target[labelled]] = True
        for chunk, (sources, targets) in only or ((c, names.number(c)) for c in chunks(edges())):
            start = 0
            for batch in chunk:
                span = slice(start, start := start + len(batch))
                source, target = sources[span], targets[span]
                role, chances = map(
                    np.asarray,
                    self.calibration.apply(all_scores(model, unlabelled(source, target))),
                )
                columns = [batch[end].cast(pa.string()) for end in ENDS]
                columns += [pa.array(self.roles).take(role), chances[np.arange(len(role)), role]]
                yield pa.record_batch(
                    [*columns, *chances.T, ~seen[source], ~seen[target]], self.schema
                )

    @torch.no_grad()
    def vectors(self, pages: Numbers | None = None) -> pa.Table:
        """The training pages' names and vectors."""
        names = self.model.graph.names
        pages = np.arange(len(names), dtype=np.int32) if pages is None else pages
        vectors = self.model.page_vectors(pages).cpu().numpy()
        column = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
        return pa.table({"url": names.take(pages).cast(pa.string()), "vector": column})
