"""From a graph to a trained run."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray

from dataset.common.errors import InputError
from dataset.graphs.indexed import UNLABELLED, Graph
from model.evaluation.splits import hold_out, labelled_rows
from model.features.urls import are_urls
from model.models.catalogue import make_net
from model.models.translation import TransE, TransR
from model.run import Run, all_scores
from model.settings import ALPHAS, Settings
from model.training.calibration import Calibration
from model.training.checkpoints import Checkpoints
from model.training.loop import Stage
from model.training.team import Team

_VALIDATION_SHARE, _VALIDATION_MOST = 0.1, 50_000
_ENOUGH_TO_STOP = 200  # validation edges; F1 on fewer is too noisy to stop on


@dataclass(frozen=True)
class Trainer:
    team: Team
    checkpoints: Checkpoints | None = None
    report: Callable[[Stage], None] = lambda _: None

    def fit(self, graph: Graph, settings: Settings) -> Run:
        """Train on all the known roles, after setting some aside to choose and calibrate by."""
        if settings.model != "composed":
            settings = replace(settings, structure_only=False)
        elif not are_urls(graph.names):
            settings = replace(settings, structure_only=True)
        choosing = settings.alpha is None and settings.model != "composed"
        rows = labelled_rows(graph)
        share = min(_VALIDATION_SHARE, _VALIDATION_MOST / len(rows))
        if not (settings.patience or choosing):
            share = 0
        held = hold_out(graph, rows, share, settings.seed)
        if choosing and not len(held):
            raise InputError("The graph is too small to choose alpha on. Give --alpha a number.")
        role = graph.role.copy()
        role[held] = UNLABELLED
        tuning, validation = replace(graph, role=role), graph.rows(held)

        trials = (
            self._tune(tuning, validation, replace(settings, alpha=alpha))
            for alpha in (ALPHAS if choosing else [settings.alpha])
        )
        stage, calibration, _ = max(trials, key=lambda trial: trial[2])
        net = stage.net
        if len(held):  # the validation edges have done their job, and can now teach too
            net.study(graph)
            epochs = round(stage.best_epoch / 4)
            self._run(Stage("finish", net, self.team, epochs, pace=0.5))
        return Run(net, calibration, stage.curve)

    def _tune(
        self, graph: Graph, validation: Graph, settings: Settings
    ) -> tuple[Stage, Calibration, float]:
        net = make_net(graph, settings, self.team.device)
        epochs = settings.epochs or net.epochs()
        if isinstance(net, TransR):
            start = make_net(graph, replace(settings, model="transe"), self.team.device)
            assert isinstance(start, TransE)
            self._run(Stage(f"transe-{settings.alpha}", start, self.team, max(epochs // 4, 1)))
            net.start_from(start)
        shares = _shares(graph) if settings.model == "composed" else None
        halfway = Calibration(
            1, [0] * len(graph.roles) if shares is None else (-np.log(shares) / 4).tolist()
        )

        def scores() -> torch.Tensor:
            return all_scores(net, validation.source, validation.target)

        def validate() -> float:
            return net.best_of(lambda: halfway.f1(scores(), validation.role))

        stopping = settings.patience and len(validation) >= _ENOUGH_TO_STOP
        stage = Stage(f"{settings.model}-{settings.alpha}", net, self.team, epochs)
        stage.validate = validate if stopping else None
        self._run(stage)
        if len(validation) and not stopping:
            validate()
        calibration = Calibration.fit(scores(), validation.role, lift=shares is not None)
        return (
            stage,
            calibration,
            calibration.f1(scores(), validation.role) if len(validation) else 0,
        )

    def _run(self, stage: Stage) -> None:
        stage.run(self.checkpoints, self.report)


def _shares(graph: Graph) -> NDArray[np.float64]:
    counts = np.bincount(graph.role[graph.role != UNLABELLED], minlength=len(graph.roles)) + 1
    return np.asarray(counts / counts.sum())
