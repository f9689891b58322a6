"""From a graph to a trained run."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch

from dataset.common.errors import InputError
from dataset.graphs.indexed import UNLABELLED, Graph
from model.devices import choose_device, seeded
from model.evaluation.splits import Rows, hiding, hold_out, labelled_rows
from model.models.base import LinkModel
from model.models.registry import make_model, model_class
from model.run import Run, all_scores
from model.settings import Settings
from model.training.calibration import Calibration
from model.training.checkpoints import Checkpoints
from model.training.distributed import ProcessGroup
from model.training.loop import Stage

_VALIDATION_SHARE, _VALIDATION_MOST = 0.1, 50_000
_ENOUGH_TO_STOP = 200  # validation edges; F1 on fewer is too noisy to stop on


class _Trial(NamedTuple):
    """A model trained with one candidate's settings, and its F1 on the validation edges."""

    stage: Stage
    calibration: Calibration
    f1: float


@dataclass(frozen=True)
class Trainer:
    """Trains any model. ``on_epoch`` is called after every epoch of every stage."""

    device: str = "auto"
    group: ProcessGroup = field(default_factory=ProcessGroup)
    checkpoints: Checkpoints | None = None
    on_epoch: Callable[[Stage], None] = lambda _: None

    def fit(self, graph: Graph, settings: Settings) -> Run:
        """Train on all the known roles, after setting some aside to stop, choose and calibrate by.

        With ``patience`` 0 and one candidate, none are set aside and there is a single stage.
        """
        candidates = model_class(settings.model).candidates(graph, settings)
        held = _validation_rows(graph, settings, choosing=len(candidates) > 1)
        training, validation = hiding(graph, held), graph.rows(held)
        trials = (self._try(training, validation, candidate) for candidate in candidates)
        stage, calibration, _ = max(trials, key=lambda trial: trial.f1)
        model = stage.model
        if len(held):  # a short last stage learns from the validation edges too
            model.set_graph(graph)
            self._train("finish", model, round(stage.best_epoch / 4), rate_scale=0.5)
        return Run(model, calibration, stage.curve)

    def _try(self, training: Graph, validation: Graph, settings: Settings) -> _Trial:
        model = make_model(training, settings, choose_device(self.device, len(training)))
        with seeded(settings.seed, model.device):
            model.warm_start(self._train_from_scratch)
        provisional = _provisional_calibration(model)

        def scores() -> torch.Tensor:
            return all_scores(model, validation)

        @torch.no_grad()
        def validate() -> float:
            return model.validate(lambda: provisional.f1(scores(), validation.role))

        stops_early = settings.patience > 0 and len(validation) >= _ENOUGH_TO_STOP
        epochs = settings.epochs or model.default_epochs()
        stage = self._train(_stage_name(model), model, epochs, validate if stops_early else None)
        if len(validation) and not stops_early:
            validate()
        final = scores()
        calibration = Calibration.fit(final, validation.role, biased=model.favours_rare_roles)
        f1 = calibration.f1(final, validation.role) if len(validation) else 0
        return _Trial(stage, calibration, self.group.broadcast(f1))  # so that all choose alike

    def _train_from_scratch(self, model: LinkModel, epochs: int) -> None:
        self._train(f"{_stage_name(model)}-start", model, epochs)

    def _train(
        self,
        name: str,
        model: LinkModel,
        epochs: int,
        validate: Callable[[], float] | None = None,
        rate_scale: float = 1,
    ) -> Stage:
        stage = Stage(name, model, epochs, self.group, validate=validate, rate_scale=rate_scale)
        stage.run(self.checkpoints, self.on_epoch)
        return stage


def _stage_name(model: LinkModel) -> str:
    return f"{model.name}-{model.settings.alpha}"


def _validation_rows(graph: Graph, settings: Settings, *, choosing: bool) -> Rows:
    rows = labelled_rows(graph)
    if not (settings.patience or choosing):
        return rows[:0]
    held = hold_out(
        graph, rows, min(_VALIDATION_SHARE, _VALIDATION_MOST / len(rows)), settings.seed
    )
    if choosing and not len(held):
        raise InputError("The graph is too small to choose alpha on. Give --alpha a number.")
    return held


def _provisional_calibration(model: LinkModel) -> Calibration:
    """What early stopping judges by: a fixed bias towards rare roles, if the model may have one."""
    roles = model.graph.role
    counts = np.bincount(roles[roles != UNLABELLED], minlength=len(model.graph.roles)) + 1
    strength = 0.25 if model.favours_rare_roles else 0
    return Calibration(1, (-strength * np.log(counts / counts.sum())).tolist())
