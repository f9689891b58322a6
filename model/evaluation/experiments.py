"""All the paper's experiments on one graph."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from model.evaluation.cross import CrossValidation, Outcome, evaluate_folds
from model.evaluation.paper import PaperGraph
from model.evaluation.splits import folds
from model.evaluation.task import Task
from model.models.registry import model_class
from model.settings import ALPHAS, PAPER_MODELS, Settings
from model.training.fit import Trainer

TRIALS = len(PAPER_MODELS) * len(ALPHAS) + 1


@dataclass(frozen=True)
class Experiments:
    name: str
    task: Task
    paper: PaperGraph
    grid: dict[Settings, Outcome]
    best: Settings
    """By test F1, as in the paper, which flatters it."""
    methods: dict[str, Outcome]
    """The rows of the paper's table by role."""


def run_experiments(
    name: str,
    task: Task,
    paper: PaperGraph,
    base: Settings,
    count: int,
    trainer: Trainer,
    advance: Callable[[], None],
) -> Experiments:
    def outcome(task: Task, settings: Settings) -> CrossValidation:
        tests = list(folds(task.graph, count, base.seed))
        return evaluate_folds(task, tests, settings, trainer, lambda _: advance())

    trials = [replace(base, model=model, alpha=alpha) for model in PAPER_MODELS for alpha in ALPHAS]
    grid = {settings: outcome(task, settings) for settings in trials}
    best = max(grid, key=lambda settings: grid[settings].macro.f1)
    methods = dict(grid[best].baselines)
    methods |= {
        f"original {model_class(one.model).__name__}": grid[one] for one in trials if one.alpha == 1
    }
    methods["best model"] = grid[best]
    methods["best model, roles shuffled"] = outcome(task.shuffled(base.seed), best)
    return Experiments(name, task, paper, grid, best, methods)
