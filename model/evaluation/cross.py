"""Cross-validation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean, pstdev
from typing import NamedTuple, Self

from dataset.metrics import ClassScore, Scores
from model.evaluation.splits import Rows, without
from model.evaluation.task import Task, unseen_count
from model.models.registry import model_class
from model.models.triples import TripleModel
from model.settings import Settings
from model.training.fit import Trainer

MEASURES = ("precision", "recall", "f1")


@dataclass(frozen=True)
class Summary:
    """Means over the folds, in percent, and each one's standard deviation."""

    precision: float
    recall: float
    f1: float
    deviation: dict[str, float]
    size: int
    """The test edges of all the folds."""

    @classmethod
    def of(cls, folds: Sequence[ClassScore]) -> Self:
        values = {name: [getattr(fold, name) for fold in folds] for name in MEASURES}
        precision, recall, f1 = map(fmean, values.values())
        deviation = {name: pstdev(own) for name, own in values.items()}
        return cls(precision, recall, f1, deviation, sum(fold.size for fold in folds))


@dataclass(frozen=True)
class Outcome:
    """One method's scores.

    A role rarer than the folds is averaged over the folds that have it. That mean stands for it
    in the other folds, so that every fold's macro score is over the same roles.
    """

    classes: dict[str, Summary]
    macro: Summary
    fold_f1: list[float]
    """The macro F1 of each fold."""

    @classmethod
    def of(cls, folds: Sequence[Scores], roles: Sequence[str]) -> Self:
        by_role = {role: [f.classes[role] for f in folds if role in f.classes] for role in roles}
        classes = {role: Summary.of(own) for role, own in by_role.items() if own}

        def macro(fold: Scores) -> ClassScore:
            scores = [fold.classes.get(role, mean) for role, mean in classes.items()]
            precision, recall, f1 = (fmean(getattr(s, name) for s in scores) for name in MEASURES)
            return ClassScore(precision, recall, f1, fold.macro.size)

        macros = list(map(macro, folds))
        return cls(classes, Summary.of(macros), [own.f1 for own in macros])


@dataclass(frozen=True)
class CrossValidation(Outcome):
    """A model's scores, beside the baselines' on the same folds."""

    model: str
    inputs: str
    """What the model read of an edge."""
    folds: int
    unseen: float
    """The percentage of test edges with a page that training never saw."""
    alphas: list[float | None] | None
    """For a model that samples negatives, each fold's α."""
    baselines: dict[str, Outcome]
    notes: list[str]


class Fold(NamedTuple):
    """What came of testing a model on one fold."""

    scores: Scores
    unseen: int
    settings: Settings
    """Those that training chose."""


def run_fold(task: Task, test: Rows, settings: Settings, trainer: Trainer) -> Fold:
    """Train on the graph without its test edges, and predict them as a user would."""
    run = trainer.fit(without(task.graph, test), settings)
    predictions = task.predict(run, test)
    return Fold(task.score(predictions, test), unseen_count(predictions), run.model.settings)


def evaluate_folds(
    task: Task,
    tests: Sequence[Rows],
    settings: Settings,
    trainer: Trainer,
    on_fold: Callable[[int], None] = lambda _: None,
) -> CrossValidation:
    """Cross-validate on these test rows. ``on_fold`` is told how many folds are done."""
    folds = []
    for test in tests:
        folds.append(run_fold(task, test, settings, trainer))
        on_fold(len(folds))
    model, roles = model_class(settings.model), task.graph.roles
    candidates = model.candidates(task.graph, settings)
    baselines = [task.baselines(test) for test in tests]
    return CrossValidation(
        **vars(Outcome.of([fold.scores for fold in folds], roles)),
        model=model.title(candidates[0] if len(candidates) == 1 else settings),
        inputs=model.inputs(candidates[0]),
        folds=len(folds),
        unseen=100 * sum(fold.unseen for fold in folds) / sum(map(len, tests)),
        alphas=[fold.settings.alpha for fold in folds] if issubclass(model, TripleModel) else None,
        baselines={name: Outcome.of([b[name] for b in baselines], roles) for name in baselines[0]},
        notes=task.notes,
    )
