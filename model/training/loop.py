"""The one training loop: epochs, early stopping and checkpoints."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from dataset.common.errors import InputError
from model.devices import seeded
from model.models.base import LinkModel
from model.training.checkpoints import Checkpoint, Checkpoints
from model.training.distributed import ProcessGroup
from model.training.optimiser import Optimiser


class Epoch(NamedTuple):
    """One point of a learning curve."""

    loss: float
    """The mean over edges."""
    f1: float | None
    """Macro F1 on the validation edges."""


class Stage:
    """Training one model on one set of edges. ``name`` tells its checkpoint from other stages'.

    ``validate`` gives the model's F1 on validation edges; with it, training stops early.
    """

    def __init__(
        self,
        name: str,
        model: LinkModel,
        epochs: int,
        group: ProcessGroup,
        *,
        validate: Callable[[], float] | None = None,
        rate_scale: float = 1,
    ) -> None:
        self.name, self.model, self.epochs = name, model, epochs
        self.curve: list[Epoch] = []
        self._group, self._validate, self._rate_scale = group, validate, rate_scale
        self._loss = group.sharded_loss(model)
        self._optimiser = Optimiser(model, group)
        self._best_weights: dict[str, Tensor] = {}

    @property
    def best_epoch(self) -> int:
        """Counted from 1. Of equally good epochs, the last."""
        return max(range(len(self.curve)), key=lambda at: (self.curve[at].f1 or 0, at)) + 1

    def run(
        self,
        checkpoints: Checkpoints | None = None,
        on_epoch: Callable[["Stage"], None] = lambda _: None,
    ) -> None:
        """Train, and leave the model ready to score with the weights of its best epoch."""
        saves = checkpoints if self._group.is_main else None
        if saved := self._group.broadcast(saves.load(self.name) if saves else None):
            self._restore(saved)
        while len(self.curve) < self.epochs and not self._out_of_patience():
            loss = float(self.train_epoch(len(self.curve)))
            if not math.isfinite(loss):
                raise InputError(
                    f"The loss became {loss} in epoch {len(self.curve) + 1}. "
                    "Lower --rate or --margin."
                )
            self._record(loss)
            if saves:
                saves.save_if_due(self.name, self._checkpoint)
            on_epoch(self)
        if saves:
            saves.save_if_due(self.name, self._checkpoint, stage_ended=True)
        if self._best_weights:
            self.model.load_state_dict(self._best_weights)
        self._prepare_scoring()

    def train_epoch(self, number: int) -> Tensor:
        """The mean loss of one pass over the edges. Nothing in here waits for the device."""
        model = self.model.train()
        # Seeding each epoch makes a resumed run the same as an unbroken one.
        rng = np.random.default_rng([model.settings.seed, number, *self.name.encode()])
        # The learning rates fall to 0 over the second half of the epochs.
        rate_scale = self._rate_scale * min(1, 2 * (1 - number / self.epochs))
        total, edges = torch.zeros((), device=model.device), 0
        with seeded(int(rng.integers(1 << 63)), model.device), torch.enable_grad():
            for batch in model.batches(rng):
                loss = self._loss(batch)
                loss.backward()
                self._optimiser.step(rate_scale)
                total += loss.detach()
                edges += len(batch[0])
        with torch.no_grad():
            model.after_epoch()
        return self._group.all_reduce(total) / max(edges, 1)

    def _record(self, loss: float) -> None:
        """Add an epoch to the curve, and keep its weights if they are the best so far."""
        if not self._validate:
            self.curve.append(Epoch(loss, None))
            return
        self._prepare_scoring()
        # All processes must stop at the same epoch, however their GPUs round.
        self.curve.append(Epoch(loss, self._group.broadcast(self._validate())))
        if self.best_epoch == len(self.curve):
            self._best_weights = {name: t.clone() for name, t in self.model.state_dict().items()}

    @torch.no_grad()
    def _prepare_scoring(self) -> None:
        self.model.eval().before_scoring()

    def _out_of_patience(self) -> bool:
        if not (self._validate and self.curve):
            return False
        scores = [epoch.f1 or 0 for epoch in self.curve]
        epochs_since_gain = len(scores) - 1 - scores.index(max(scores))
        return epochs_since_gain >= self.model.settings.patience

    def _checkpoint(self) -> Checkpoint:
        tensors = {
            "model": self.model.state_dict(),
            "optimiser": self._optimiser.state,
            "best": self._best_weights,
        }
        return Checkpoint(tensors, list(self.curve))

    def _restore(self, saved: Checkpoint) -> None:
        self.model.load_state_dict(saved.tensors["model"])
        for name, tensor in self._optimiser.state.items():
            tensor.copy_(saved.tensors["optimiser"][name])
        self._best_weights = saved.tensors.get("best", {})
        self.curve = [Epoch(*epoch) for epoch in saved.curve]
