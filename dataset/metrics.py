"""Precision, recall and F1, in percent, for the heuristics and the models alike.

They are not scikit-learn's, whose import takes longer than training on a small graph.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class ClassScore:
    """The scores of one class, or their mean over classes, and how many items they rest on."""

    precision: float
    recall: float
    f1: float
    size: int


@dataclass(frozen=True)
class Scores:
    """``classes`` and ``macro`` cover the classes present in the truth."""

    classes: dict[str, ClassScore]
    macro: ClassScore
    accuracy: float
    confusion: dict[str, dict[str, int]]
    """Counts by true role, then by predicted role. Expected counts are rounded."""


def score(truth: ArrayLike, predicted: ArrayLike, roles: Sequence[str]) -> Scores:
    """Compare two non-empty arrays of indices into ``roles``."""
    count = len(roles)
    pairs = np.asarray(truth, dtype=np.int64) * count + np.asarray(predicted)
    return _from_confusion(np.bincount(pairs, minlength=count**2).reshape(count, count), roles)


def chance(truth: ArrayLike, roles: Sequence[str]) -> Scores:
    """The expected scores of predicting the true roles in a random order."""
    sizes = np.bincount(np.asarray(truth), minlength=len(roles))
    return _from_confusion(np.outer(sizes, sizes) / sizes.sum(), roles)


def _from_confusion(matrix: NDArray[np.integer | np.floating], roles: Sequence[str]) -> Scores:
    tallies = np.column_stack([matrix.diagonal(), matrix.sum(axis=0), matrix.sum(axis=1)])
    classes = {
        role: ClassScore(
            precision=100 * right / predicted if predicted else 0.0,
            recall=100 * right / true,
            f1=200 * right / (predicted + true),
            size=round(true),
        )
        for role, (right, predicted, true) in zip(roles, tallies.tolist(), strict=True)
        if true
    }
    present = classes.values()
    macro = ClassScore(
        precision=fmean(one.precision for one in present),
        recall=fmean(one.recall for one in present),
        f1=fmean(one.f1 for one in present),
        size=sum(one.size for one in present),
    )
    confusion = {
        role: dict(zip(roles, map(round, row), strict=True))
        for role, row in zip(roles, matrix.tolist(), strict=True)
    }
    return Scores(classes, macro, 100 * float(matrix.trace()) / macro.size, confusion)
