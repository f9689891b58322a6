"""What ``model.train`` does with one graph: split, train, score and save."""

import hashlib
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from dataset.common import console
from dataset.graphs.indexed import Graph
from model import storage
from model.evaluation.splits import Rows, hold_out, labelled_rows
from model.evaluation.task import Task, unseen_count
from model.run import Run
from model.settings import Settings
from model.training.checkpoints import Checkpoints
from model.training.fit import Trainer
from model.training.loop import Stage
from model.training.team import Team

_QUICK_EDGES = 100_000  # up to here, the paper's model is trained too
_SMALL_EDGES = 10_000
_DISAGREEMENTS_KEPT = 2_000


@dataclass(frozen=True)
class Session:
    settings: Settings
    test_share: float | None
    team: Team

    def train(self, task: Task, name: str, out: Path, unfinished: Path) -> dict[str, Any]:
        """Save a run in ``out``, and return its figures. Only the team's leader does either."""
        rows = labelled_rows(task.graph)
        share = (
            (0.2 if len(rows) <= _SMALL_EDGES else 0.1)
            if self.test_share is None
            else self.test_share
        )
        test = hold_out(task.graph, rows, share, self.settings.seed)
        graph = task.hiding(test)
        checkpoints = Checkpoints(unfinished, _fingerprint(graph, self.settings))
        runs = [self._fit(graph, self.settings, name, checkpoints)]
        if not self.team.leads:
            return {}
        if self.settings.model == "composed" and len(test) and len(graph) <= _QUICK_EDGES:
            papers = Settings("transh", self.settings.alpha, seed=self.settings.seed)
            runs.append(replace(self, team=Team(self.team.device))._fit(graph, papers, name, None))

        figures: dict[str, Any] = {
            "pages": len(graph.names),
            "edges": len(graph),
            "test_edges": len(test),
        }
        predictions = [task.predict(run, test) for run in runs]
        if len(test):
            scores = {
                run.net.settings.title: task.score(own, test)
                for run, own in zip(runs, predictions, strict=True)
            }
            scores |= task.baselines(test, self.settings.seed)
            figures["unseen"] = 100 * unseen_count(predictions[0]) / len(test)
            figures["scores"] = {method: asdict(own) for method, own in scores.items()}
        storage.save(runs[0], out, figures, _disagreements(task.graph, test, predictions[0]))
        return figures | {"model": runs[0].net.settings.title}

    def _fit(
        self, graph: Graph, settings: Settings, name: str, checkpoints: Checkpoints | None
    ) -> Run:
        if not self.team.leads:
            return Trainer(self.team, checkpoints).fit(graph, settings)
        with console.progress(f"{name}, {settings.title}, epoch") as show:

            def report(stage: Stage) -> None:
                loss, f1 = stage.curve[-1]
                validation = "" if f1 is None else f", validation F1 {f1:.1f}"
                show(len(stage.curve), f"of at most {stage.epochs}: loss {loss:.4f}{validation}")

            return Trainer(self.team, checkpoints, report).fit(graph, settings)


def _fingerprint(graph: Graph, settings: Settings) -> str:
    digest = hashlib.sha256(repr((settings, graph.roles)).encode())
    for data in (graph.source.data, graph.target.data, graph.role.data, graph.names.buffers()[2]):
        digest.update(data)
    return digest.hexdigest()[:12]


def _disagreements(graph: Graph, test: Rows, predictions: pa.Table) -> pa.Table:
    """The test edges on which the model is surest that the graph's role is wrong."""
    table = predictions.select(["source", "target", "role", "confidence"])
    table = table.append_column("label", pa.array(graph.roles).take(graph.role[test]))
    table = table.filter(pc.not_equal(table["role"], table["label"]))
    return table.sort_by([("confidence", "descending")]).slice(0, _DISAGREEMENTS_KEPT)
