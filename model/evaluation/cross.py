"""Cross-validation."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from statistics import fmean, pstdev
from typing import Self

from dataset.metrics import ClassScore, Scores
from model.evaluation.splits import Rows, without
from model.evaluation.task import Task, unseen_count
from model.settings import Settings
from model.training.fit import Trainer

MEASURES = ("precision", "recall", "f1")


@dataclass(frozen=True)
class Spread:
    """Means over the folds, and standard deviations."""

    precision: float
    recall: float
    f1: float
    deviation: dict[str, float]
    size: int

    @classmethod
    def of(cls, folds: Sequence[ClassScore]) -> Self:
        values = {name: [asdict(fold)[name] for fold in folds] for name in MEASURES}
        precision, recall, f1 = map(fmean, values.values())
        deviation = {name: pstdev(own) for name, own in values.items()}
        return cls(precision, recall, f1, deviation, sum(fold.size for fold in folds))


@dataclass(frozen=True)
class Outcome:
    """A role rarer than the folds is averaged over the folds that have it."""

    classes: dict[str, Spread]
    macro: Spread

    @classmethod
    def of(cls, folds: Sequence[Scores], roles: Sequence[str]) -> Self:
        classes = {
            role: Spread.of([fold.classes[role] for fold in folds if role in fold.classes])
            for role in roles
        }
        spread = Spread.of([fold.macro for fold in folds])
        precision, recall, f1 = (
            fmean(getattr(one, name) for one in classes.values()) for name in MEASURES
        )
        return cls(classes, Spread(precision, recall, f1, spread.deviation, spread.size))


@dataclass(frozen=True)
class Validated:
    outcome: Outcome
    unseen: float
    """The percentage of test edges with a page that training never saw."""
    settings: list[Settings]
    """As each fold settled them."""


def cross_validate(
    task: Task,
    tests: Sequence[Rows],
    settings: Settings,
    trainer: Trainer,
    advance: Callable[[], None] = lambda: None,
) -> Validated:
    """Each fold trains on a graph without its test edges, and predicts them as a user would."""
    scores, settled, unseen = [], [], 0
    for test in tests:
        run = trainer.fit(without(task.graph, test), settings)
        predictions = task.predict(run, test)
        scores.append(task.score(predictions, test))
        settled.append(run.net.settings)
        unseen += unseen_count(predictions)
        advance()
    return Validated(
        Outcome.of(scores, task.graph.roles), 100 * unseen / sum(map(len, tests)), settled
    )


def baseline_outcomes(task: Task, tests: Sequence[Rows], seed: int) -> dict[str, Outcome]:
    folds = [task.baselines(test, seed + number) for number, test in enumerate(tests)]
    return {name: Outcome.of([fold[name] for fold in folds], task.graph.roles) for name in folds[0]}
