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
    from sklearn.metrics import precision_recall_fscore_support  # slow to import

    count = len(roles)
    pairs = np.asarray(truth, dtype=np.int64) * count + np.asarray(predicted)
    cells = np.bincount(pairs, minlength=count * count)
    # One weighted sample per cell of the confusion matrix, however many edges there are.
    columns = precision_recall_fscore_support(
        *np.divmod(np.arange(count * count), count), sample_weight=cells, zero_division=0
    )
    classes = {
        role: ClassScore(100 * float(precision), 100 * float(recall), 100 * float(f1), int(size))
        for role, precision, recall, f1, size in zip(roles, *columns, strict=True)
        if size
    }
    present = classes.values()
    matrix = cells.reshape(count, count)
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
