"""What the ``train`` command does with one graph: split, train, score and save."""

import hashlib
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from dataset.graphs.indexed import Graph
from model import storage
from model.evaluation.splits import Rows, hiding, hold_out, labelled_rows
from model.evaluation.task import Task, unseen_count
from model.run import Run
from model.settings import Settings
from model.training.checkpoints import Checkpoints
from model.training.distributed import ProcessGroup
from model.training.fit import Trainer

_COMPARED_EDGES = 100_000  # up to here, the model that is ``compared_with`` is trained too
_SMALL_EDGES = 10_000
_DISAGREEMENTS_KEPT = 2_000


@dataclass(frozen=True)
class Session:
    """Trains runs with these settings. ``on_note`` is told what becomes of checkpoints."""

    settings: Settings
    test_share: float | None
    trainer: Trainer
    on_note: Callable[[str], None]

    def train(self, task: Task, out: Path, checkpoint_folder: Path) -> dict[str, Any]:
        """Save a run in ``out``, and return its figures. Only the main process does either."""
        test = self._test_rows(task.graph)
        graph = hiding(task.graph, test)
        checkpoints = Checkpoints(
            checkpoint_folder, fingerprint(graph, self.settings), self.on_note
        )
        run = replace(self.trainer, checkpoints=checkpoints).fit(graph, self.settings)
        if not self.trainer.group.is_main:
            return {}

        predictions = task.predict(run, test)
        figures: dict[str, Any] = {
            "inputs": run.inputs,
            "pages": len(graph.names),
            "edges": len(graph),
            "test_edges": len(test),
        }
        if len(test):
            scores = {run.title: task.score(predictions, test)}
            if other := self._train_for_comparison(run, graph):
                scores[other.title] = task.score(task.predict(other, test), test)
            scores |= task.baselines(test)
            figures["unseen"] = 100 * unseen_count(predictions) / len(test)
            figures["scores"] = {method: asdict(own) for method, own in scores.items()}
            figures["notes"] = task.notes
        storage.save(run, out, figures, _disagreements(task.graph, test, predictions))
        return figures | {"model": run.title}

    def _test_rows(self, graph: Graph) -> Rows:
        rows, share = labelled_rows(graph), self.test_share
        if share is None:
            share = 0.2 if len(rows) <= _SMALL_EDGES else 0.1
        return hold_out(graph, rows, share, self.settings.seed)

    def _train_for_comparison(self, run: Run, graph: Graph) -> Run | None:
        if not run.model.compared_with or len(graph) > _COMPARED_EDGES:
            return None
        settings = Settings(run.model.compared_with, self.settings.alpha, seed=self.settings.seed)
        return replace(self.trainer, group=ProcessGroup()).fit(graph, settings)


def fingerprint(graph: Graph, settings: Settings) -> str:
    """A short hash of all that a run is trained from."""
    digest = hashlib.sha256(repr((settings.as_json(), graph.roles)).encode())
    for numbers in (graph.source, graph.target, graph.role):
        digest.update(numbers.data)
    arrays = [graph.names]
    if graph.text is not None:
        arrays += [graph.text.dictionary, graph.text.indices.fill_null(-1)]
    for array in arrays:
        digest.update(array.buffers()[-1] or b"")  # the values
    return digest.hexdigest()[:12]


def _disagreements(graph: Graph, test: Rows, predictions: pa.Table) -> pa.Table:
    """The test edges on which the model is surest that the graph's role is wrong."""
    table = predictions.select(["source", "target", "role", "confidence"])
    table = table.append_column("label", pa.array(graph.roles).take(graph.role[test]))
    table = table.filter(pc.not_equal(table["role"], table["label"]))
    return table.sort_by([("confidence", "descending")]).slice(0, _DISAGREEMENTS_KEPT)
