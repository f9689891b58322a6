"""Every method of ``reproduce``, scored on the same folds of one graph for several seeds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean, stdev
from typing import NamedTuple

from dataset.metrics import Scores
from model.evaluation.cross import Outcome, run_fold
from model.evaluation.splits import Rows, folds
from model.evaluation.task import Task
from model.evaluation.url_regression import by_target_url
from model.features.urls import are_urls
from model.models.registry import BUILT_IN
from model.reproduction.paper import BEST, SHUFFLED, PaperGraph
from model.settings import ALPHAS, PAPER_MODELS, Settings
from model.training.fit import Trainer

NEIGHBOURS, TARGET_URL, COMPOSED = "neighbour majority", "target's URL", "composed"
VALIDATED = "best model, with validation"
PAPER_EPOCHS = 50
"""For the paper's models, unless ``--epochs`` is given. Twice as many score about the same."""


class Variant(NamedTuple):
    """One of the paper's models, such as TransH, with one α."""

    model: str
    alpha: float

    def __str__(self) -> str:
        return f"original {self.model}" if self.alpha == 1 else f"{self.model}, α {self.alpha}"

    def settings(self, base: Settings) -> Settings:
        epochs = base.epochs or PAPER_EPOCHS
        return replace(base, model=self.model.lower(), alpha=self.alpha, epochs=epochs)


MODEL_TITLES = tuple(BUILT_IN[name].__name__ for name in PAPER_MODELS)
VARIANTS = tuple(Variant(model, alpha) for model in MODEL_TITLES for alpha in ALPHAS)


class Estimate(NamedTuple):
    """A mean over all folds, and the standard deviation of the seeds' means.

    With one seed, the deviation is that of its folds.
    """

    mean: float
    deviation: float


@dataclass(frozen=True)
class Result:
    """One method's scores: for each seed, those of each fold."""

    scores: list[list[Scores]]
    roles: tuple[str, ...]

    @property
    def by_seed(self) -> list[Outcome]:
        return [Outcome.of(own, self.roles) for own in self.scores]

    @property
    def pooled(self) -> Outcome:
        """Over the folds of all seeds."""
        return Outcome.of([fold for own in self.scores for fold in own], self.roles)

    def estimate(self, role: str = "macro", measure: str = "f1") -> Estimate:
        summaries = [own.macro if role == "macro" else own.classes[role] for own in self.by_seed]
        values = [getattr(summary, measure) for summary in summaries]
        deviation = stdev(values) if len(values) > 1 else summaries[0].deviation[measure]
        return Estimate(fmean(values), deviation)


@dataclass(frozen=True)
class Experiments:
    """The results on one graph, by method."""

    name: str
    task: Task
    paper: PaperGraph
    tests: dict[int, list[Rows]]
    """For each seed, the test rows of each fold."""
    results: dict[str, Result] = field(default_factory=dict)

    def best(self, variants: Iterable[Variant] = VARIANTS) -> Variant:
        """By test F1, as in the paper, which flatters it."""
        return max(variants, key=lambda variant: self.results[str(variant)].estimate().mean)


class Job(NamedTuple):
    """One method on one fold. Without settings, the method is the regression on target URLs."""

    task: Task
    test: Rows
    settings: Settings | None
    device: str


def run_job(job: Job) -> Scores:
    """Train and score. This may run in a worker process."""
    if job.settings is None:
        return job.task.score(by_target_url(job.task.graph, job.test), job.test)
    return run_fold(job.task, job.test, job.settings, Trainer(job.device)).scores


@dataclass(frozen=True)
class Protocol:
    """How the experiments are run. A seed decides the folds, the weights and the shuffled roles."""

    base: Settings
    seeds: Sequence[int]
    folds: int
    device: str

    def prepare(self, name: str, task: Task, paper: PaperGraph) -> Experiments:
        """Experiments with their folds drawn, and no results yet."""
        tests = {seed: folds(task.graph, self.folds, seed) for seed in self.seeds}
        return Experiments(name, task, paper, tests)

    def job_count(self, task: Task) -> int:
        methods = len(self._methods(task)) + len((SHUFFLED, VALIDATED))
        return methods * len(self.seeds) * self.folds

    def run(
        self, experiments: Experiments, run_jobs: Callable[[Iterable[Job]], Iterator[Scores]]
    ) -> None:
        """Fill in the results. ``run_jobs`` maps ``run_job`` over jobs, in order."""
        task, results = experiments.task, experiments.results

        def score(methods: dict[str, Settings | None]) -> None:
            jobs = (job for item in methods.items() for job in self._jobs(experiments, *item))
            scores = run_jobs(jobs)
            for method in methods:
                by_seed = [[next(scores) for _ in range(self.folds)] for _ in self.seeds]
                results[method] = Result(by_seed, task.graph.roles)

        baselines = [list(map(task.baselines, tests)) for tests in experiments.tests.values()]
        for method in baselines[0][0]:
            by_seed = [[fold[method] for fold in own] for own in baselines]
            results[method] = Result(by_seed, task.graph.roles)
        score(self._methods(task))
        best = experiments.best()
        results[BEST] = results[str(best)]
        score({SHUFFLED: self._papers(best), VALIDATED: best.settings(self.base)})

    def _methods(self, task: Task) -> dict[str, Settings | None]:
        """The trained methods that do not depend on which model is best."""
        # From scratch, since the pretrained weights may know the site; no text, as in the paper.
        composed = replace(self.base, model="composed", text=False, start="scratch")
        methods: dict[str, Settings | None] = {COMPOSED: composed}
        if are_urls(task.graph.names):
            methods[TARGET_URL] = None
        return methods | {str(variant): self._papers(variant) for variant in VARIANTS}

    def _papers(self, variant: Variant) -> Settings:
        """The paper's method has no validation edges, and so nothing that we do with them."""
        return replace(variant.settings(self.base), patience=0)

    def _jobs(
        self, experiments: Experiments, method: str, settings: Settings | None
    ) -> Iterator[Job]:
        for seed, tests in experiments.tests.items():
            task = experiments.task
            if method == SHUFFLED:
                task = task.shuffled(tests, seed)
            for test in tests:
                yield Job(task, test, settings and replace(settings, seed=seed), self.device)
