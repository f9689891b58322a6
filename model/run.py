"""A trained model, and the one path by which it predicts."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import torch
from numpy.typing import NDArray

from dataset.graphs.indexed import Graph, Numbers
from dataset.roles import ROLES
from dataset.tables.edges import CARRIED, ENDS, EdgeFile, EdgeSource
from model import load_run
from model.models.base import LinkModel
from model.numbered import EdgeBatches, NumberedEdges
from model.training.calibration import Calibration
from model.training.loop import Epoch

_BATCH = 1 << 13
_MOST_THREADS = 4


@torch.no_grad()
def all_scores(model: LinkModel, edges: Graph) -> torch.Tensor:
    """The model's scores for any number of edges, on the CPU."""
    pieces = [torch.empty(0, len(model.graph.roles))]
    for start in range(0, len(edges), _BATCH):
        rows = np.arange(start, min(start + _BATCH, len(edges)))
        pieces.append(model.scores(edges.rows(rows)).cpu())
    return torch.cat(pieces)


def edges_of(graph: Graph) -> EdgeBatches:
    """A graph's edges as ``Run.stream`` takes them, without their roles."""

    def batches() -> Iterator[pa.RecordBatch]:
        for start in range(0, len(graph), size := 1 << 17):
            span = slice(start, start + size)
            columns = {end: graph.names.take(getattr(graph, end)[span]) for end in ENDS}
            yield pa.record_batch(columns | ({"text": graph.text[span]} if graph.text else {}))

    return batches


class _Answers(NamedTuple):
    """For each edge, the number of its role and the probability of every role."""

    role: NDArray[np.int64]
    chances: NDArray[np.float32]


@dataclass(frozen=True)
class Run:
    """A trained model with its calibration and its learning curve."""

    model: LinkModel
    calibration: Calibration
    curve: Sequence[Epoch]
    minds_new_sites: bool = True
    """Whether a site unseen in training gets the fallback's answers, or else less sure ones."""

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
        """The roles that it may predict: those of its graph, then any others of its fallback."""
        others = ROLES if self.model.fallback() else ()
        return tuple(dict.fromkeys((*self.model.graph.roles, *others)))

    @property
    def schema(self) -> pa.Schema:
        """The columns of every prediction. Any ``CARRIED`` columns of the input follow them."""
        return pa.schema(
            [
                *((name, pa.string()) for name in (*ENDS, "role")),
                ("confidence", pa.float32()),
                *((f"p_{role}", pa.float32()) for role in self.roles),
                *((f"{part}_unseen", pa.bool_()) for part in (*ENDS, "site")),
            ]
        )

    def predict(self, edges: EdgeSource) -> pa.Table:
        """Predict the roles of the edges in a file, a table, a data frame, or rows.

        Give all of a site's edges at once: the model reads each from the others round it.
        """
        file = EdgeFile.of(edges)
        if file.table is not None and not len(file.table):
            return self.schema.empty_table()
        return pa.Table.from_batches(self.stream_file(file))

    def stream_file(self, file: EdgeFile) -> Iterator[pa.RecordBatch]:
        """``stream`` for the columns of a file that are of use. Its roles are never read."""
        reads_text = self.model.reads_text(self.model.settings) or self.model.fallback()
        wanted = (*ENDS, *(["text"] if reads_text else []), *CARRIED)
        return self.stream(lambda: file.scan(wanted))

    def stream(self, edges: EdgeBatches) -> Iterator[pa.RecordBatch]:
        """Yield a row for every edge, in order, holding only a chunk of them in memory."""
        numbered = NumberedEdges(edges, self.model.graph)
        own = self._knowing(numbered)
        unseen, on_new_site = numbered.unseen_pages(), numbered.sources_on_new_sites()
        fallback = None
        if on_new_site.any() and (folder := self.model.fallback()):
            fallback = load_run(folder, str(self.model.device))._knowing(numbered)

        def predict(batch: pa.RecordBatch, graph: Graph) -> pa.RecordBatch:
            new_site = on_new_site[graph.source]
            role, chances = own._answer_all(graph, new_site, fallback)
            columns = [batch[end].cast(pa.string()) for end in ENDS]
            columns += [pa.array(self.roles).take(role), chances[np.arange(len(role)), role]]
            columns += [*chances.T, unseen[graph.source], unseen[graph.target], new_site]
            carried = {name: batch[name] for name in CARRIED if name in batch.column_names}
            return pa.record_batch(dict(zip(self.schema.names, columns, strict=True)) | carried)

        # NumPy and torch release the interpreter's lock, so batches can be scored side by side.
        with ThreadPoolExecutor(min(torch.get_num_threads(), _MOST_THREADS)) as threads:
            for chunk in numbered:
                yield from threads.map(predict, chunk.batches, chunk.edges_by_batch())

    @torch.no_grad()
    def vectors(self, pages: Numbers | None = None) -> pa.Table:
        """The training pages' names and vectors."""
        names = self.model.graph.names
        pages = np.arange(len(names), dtype=np.int32) if pages is None else pages
        vectors = self.model.page_vectors(pages).cpu().numpy()
        column = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
        return pa.table({"url": names.take(pages).cast(pa.string()), "vector": column})

    def _knowing(self, numbered: NumberedEdges) -> "Run":
        """A run like this one, whose model has taken note of these edges."""
        model = self.model.for_new_edges()
        for chunk in numbered:
            model.add_edges(chunk.edges)
        return Run(model, self.calibration, self.curve, self.minds_new_sites)

    def _answer_all(
        self, edges: Graph, new_site: NDArray[np.bool_], fallback: "Run | None"
    ) -> _Answers:
        role = np.empty(len(edges), np.int64)
        chances = np.zeros((len(edges), len(self.roles)), np.float32)
        for run, rows in ((self, ~new_site), (fallback or self, new_site)):
            if rows.any():
                role[rows], chances[rows] = run._answer(edges.rows(rows), self.roles)
        # A run with no pages of its own was calibrated on new sites. Any other knows nothing of
        # how it does on them, and so puts half of each probability on chance.
        if self.minds_new_sites and not fallback and len(self.model.graph.names):
            chances[new_site] = (chances[new_site] + 1 / len(self.roles)) / 2
        return _Answers(role, chances)

    def _answer(self, edges: Graph, roles: tuple[str, ...]) -> _Answers:
        """The model's answers in terms of ``roles``, which include its own."""
        role, own_chances = map(np.asarray, self.calibration.apply(all_scores(self.model, edges)))
        columns = np.array([*map(roles.index, self.model.graph.roles)])
        chances = np.zeros((len(edges), len(roles)), np.float32)
        chances[:, columns] = own_chances
        return _Answers(columns[role], chances)
