"""From a model's scores to probabilities and a role."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import cross_entropy

from dataset import metrics

_TEMPERATURES = np.geomspace(1 / 16, 16, 65)
_BIASES = np.linspace(0, 4, 17)
_WORTHWHILE = 0.005  # of macro F1
_PRIOR_EDGES = 5  # holds the temperature near 1 when there are few validation edges


@dataclass(frozen=True)
class Calibration:
    """How scores become probabilities, and which role is chosen from them."""

    temperature: float
    logit_bias: list[float]
    """Added to each role's log-probability when choosing, so that rare roles get chosen at all."""

    @classmethod
    def fit(cls, scores: Tensor, truth: NDArray[np.int16], *, biased: bool) -> Self:
        """Fit to validation edges. Without ``biased``, the likeliest role is always chosen."""
        biases = np.zeros(scores.shape[1])
        if not len(truth):
            return cls(1, biases.tolist())
        roles = torch.from_numpy(truth).long()
        losses = [
            float(cross_entropy(scores / t, roles, reduction="sum")) + _PRIOR_EDGES * np.log(t) ** 2
            for t in _TEMPERATURES
        ]
        temperature = float(_TEMPERATURES[np.argmin(losses)])
        if biased:
            biases = _best_biases((scores / temperature).softmax(dim=1).numpy())
        return cls(temperature, biases.tolist())

    def apply(self, scores: Tensor) -> tuple[Tensor, Tensor]:
        """Each edge's role, and its probability for every role."""
        scaled = scores / self.temperature
        # A softmax along a few long rows is several times quicker than along many short ones.
        return (scaled + torch.tensor(self.logit_bias)).argmax(dim=1), scaled.T.softmax(dim=0).T

    def f1(self, scores: Tensor, truth: NDArray[np.int16]) -> float:
        """The macro F1 of the chosen roles."""
        names = list(map(str, range(scores.shape[1])))
        return metrics.score(truth, self.apply(scores)[0].numpy(), names).macro.f1


def _best_biases(chances: NDArray[np.float32]) -> NDArray[np.float64]:
    """The biases with the best expected macro F1.

    The probabilities stand in for the labels, which are too few in a rare role to tune on.
    """
    expected = chances.sum(axis=0)

    def f1(biases: NDArray[np.float64]) -> float:
        chosen = (chances * np.exp(biases)).argmax(axis=1)
        hits = np.bincount(chosen, chances[np.arange(len(chosen)), chosen], len(biases))
        return float(
            np.mean(2 * hits / (np.bincount(chosen, minlength=len(biases)) + expected + 1e-9))
        )

    best = plain = np.zeros(len(expected))
    for role in np.argsort(-expected)[1:].tolist() * 2:
        best = max((np.where(np.arange(len(best)) == role, bias, best) for bias in _BIASES), key=f1)
    return best if f1(best) >= f1(plain) + _WORTHWHILE else plain
