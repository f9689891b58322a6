"""Precision, recall and F1, in percent, for the heuristics and the models alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class ClassScore:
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
    """Counts by true role, then by predicted role."""


def score(truth: ArrayLike, predicted: ArrayLike, roles: Sequence[str]) -> Scores:
    """Compare two non-empty arrays of indices into ``roles``."""
    count = len(roles)
    pairs = np.asarray(truth, dtype=np.int64) * count + np.asarray(predicted)
    matrix = np.bincount(pairs, minlength=count * count).reshape(count, count)
    # Not scikit-learn's, whose import takes longer than training on a small graph.
    tallies = np.column_stack([matrix.diagonal(), matrix.sum(axis=0), matrix.sum(axis=1)]).tolist()
    classes = {
        role: ClassScore(
            100 * right / max(said, 1), 100 * right / size, 200 * right / (said + size), size
        )
        for role, (right, said, size) in zip(roles, tallies, strict=True)
        if size
    }
    present = classes.values()
    return Scores(
        classes,
        ClassScore(
            fmean(one.precision for one in present),
            fmean(one.recall for one in present),
            fmean(one.f1 for one in present),
            len(pairs),
        ),
        100 * float(matrix.trace()) / len(pairs),
        {
            role: dict(zip(roles, row, strict=True))
            for role, row in zip(roles, matrix.tolist(), strict=True)
        },
    )
