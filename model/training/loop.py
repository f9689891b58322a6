"""Epochs, early stopping and checkpoints."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from dataset.common.errors import InputError
from model.models.net import Net
from model.training.checkpoints import Checkpoints
from model.training.team import Team

Tensors = dict[str, Tensor]

_BETAS = (0.9, 0.99)


class Epoch(NamedTuple):
    loss: float
    """The mean over edges."""
    f1: float | None
    """Macro F1 on the validation edges."""


@dataclass
class Stage:
    """Training one net on one set of edges. A name's stage resumes from its own checkpoint."""

    name: str
    net: Net
    team: Team
    epochs: int
    validate: Callable[[], float] | None = None
    pace: float = 1
    """Scales the learning rates."""
    curve: list[Epoch] = field(default_factory=list)
    _moments: Tensors = field(default_factory=dict)
    _best: Tensors = field(default_factory=dict)

    @property
    def best_epoch(self) -> int:
        """Counted from 1. Of equally good epochs, the last."""
        return max(range(len(self.curve)), key=lambda at: (self.curve[at].f1 or 0, at)) + 1

    def run(self, checkpoints: Checkpoints | None, report: Callable[["Stage"], None]) -> None:
        """Leave the net with the weights of its best epoch."""
        if checkpoints and (saved := checkpoints.load(self.name, self.team)):
            self._restore(*saved)
        while len(self.curve) < self.epochs and not self._stalled():
            loss = self.epoch(len(self.curve))
            self.curve.append(Epoch(loss, self.validate() if self.validate else None))
            if self.validate and self.best_epoch == len(self.curve):
                self._best = {name: t.clone() for name, t in self.net.state_dict().items()}
            if checkpoints and self.team.leads:
                checkpoints.offer(self.name, self._state, self.curve)
            report(self)
        if checkpoints and self.team.leads:
            checkpoints.offer(self.name, self._state, self.curve, last=True)
        if self._best:
            self.net.load_state_dict(self._best)

    def epoch(self, number: int) -> float:
        net, team = self.net, self.team
        # A generator per epoch makes a resumed run the same as an unbroken one.
        rng = np.random.default_rng([net.settings.seed, number, *self.name.encode()])
        parameters = dict(net.named_parameters())
        pace = self.pace * min(1, 2 * (1 - number / self.epochs))  # falls over the second half
        total, edges = torch.zeros((), device=team.device), 0
        for batch in net.batches(rng):
            loss = net.loss(team.shard(batch))
            loss.backward()
            with torch.no_grad():
                gradients = [p.grad for p in parameters.values() if p.grad is not None]
                team.add_up(gradients)
                self._adam(parameters, pace * net.dense_rate)
                rate = pace * (net.settings.rate or net.table_rate)
                net.after_step(net.table.descend(team.gather(net.table.gradient()), rate))
                total, edges = total + loss, edges + len(batch[0])
        with torch.no_grad():
            net.after_epoch()
        team.add_up([total])
        if not math.isfinite(total):
            raise InputError(
                f"The loss became {float(total)} in epoch {number + 1}. Lower --rate or --margin."
            )
        return float(total) / max(edges, 1)

    def _adam(self, parameters: dict[str, torch.nn.Parameter], rate: float) -> None:
        """Adam's step does not grow with the batch, as a sum over three roles would.

        ``torch.optim`` would do, but it imports the compiler, which takes longer than most runs.
        """
        moments = self._moments
        if not moments:
            moments["steps"] = torch.zeros(())
            for name, parameter in parameters.items():
                moments |= {
                    f"{kind}.{name}": torch.zeros_like(parameter) for kind in ("mean", "square")
                }
        steps = float(moments["steps"].add_(1))
        rate *= math.sqrt(1 - _BETAS[1] ** steps) / (1 - _BETAS[0] ** steps)
        for name, parameter in parameters.items():
            gradient, parameter.grad = parameter.grad, None
            assert gradient is not None
            mean = moments[f"mean.{name}"].lerp_(gradient, 1 - _BETAS[0])
            square = moments[f"square.{name}"].lerp_(gradient.square(), 1 - _BETAS[1])
            parameter.addcdiv_(mean, square.sqrt().add_(1e-6), value=-rate)

    def _stalled(self) -> bool:
        if not (self.validate and self.curve):
            return False
        scores = [epoch.f1 or 0 for epoch in self.curve]
        return len(scores) - 1 - scores.index(max(scores)) >= self.net.settings.patience

    def _state(self) -> dict[str, Tensors]:
        return {"net": self.net.state_dict(), "moments": self._moments, "best": self._best}

    def _restore(self, state: dict[str, Tensors], curve: list[list[float]]) -> None:
        self.net.load_state_dict(state["net"])
        self._moments, self._best = state.get("moments", {}), state.get("best", {})
        self.curve = [Epoch(*epoch) for epoch in curve]
