"""The results as plain rows, for CSV files and ``--json``."""

from collections.abc import Iterator

from dataset.roles import ROLES
from model.evaluation.cross import MEASURES
from model.reproduction.experiments import (
    COMPOSED,
    NEIGHBOURS,
    TARGET_URL,
    VALIDATED,
    VARIANTS,
    Experiments,
    Result,
    Variant,
)
from model.reproduction.findings import findings
from model.reproduction.paper import BEST, RANDOM, RULE, SHUFFLED
from model.settings import ALPHAS

Row = dict[str, object]

_ORIGINALS = [str(variant) for variant in VARIANTS if variant.alpha == 1]
_METHODS = (RANDOM, RULE, *_ORIGINALS, BEST, SHUFFLED, NEIGHBOURS, TARGET_URL, VALIDATED, COMPOSED)


def methods_by_role(experiments: Experiments) -> dict[str, Result]:
    """The rows of the paper's table by role, and then ours."""
    return {name: experiments.results[name] for name in _METHODS if name in experiments.results}


def papers_f1(experiments: Experiments, variant: Variant) -> float:
    """The paper's macro F1 for a model and α, on the counterpart of this graph."""
    return experiments.paper.macro[variant.model][ALPHAS.index(variant.alpha)]


def graph_rows(experiments: Experiments) -> Iterator[Row]:
    """The sizes of the graph and of its counterpart."""
    graph, paper = experiments.task.graph, experiments.paper
    sizes = {role: int((graph.role == number).sum()) for number, role in enumerate(graph.roles)}
    ours = (experiments.name, len(graph.names), len(graph), *(sizes.get(r, 0) for r in ROLES))
    theirs = (f"paper: {paper.name}", paper.pages, sum(paper.roles), *paper.roles)
    for row in (ours, theirs):
        yield dict(zip(("graph", "pages", "edges", *ROLES), row, strict=True))


def model_rows(experiments: Experiments) -> Iterator[Row]:
    """The macro scores of each of the paper's models and α."""
    for variant in VARIANTS:
        scores = _scores(experiments.results[str(variant)], "macro")
        paper = {"paper_f1": papers_f1(experiments, variant)}
        yield {"graph": experiments.name, **variant._asdict(), **scores, **paper}


def role_rows(experiments: Experiments) -> Iterator[Row]:
    """The scores of each method and role."""
    for method, result in methods_by_role(experiments).items():
        for role in (*result.roles, "macro"):
            paper = {"paper_f1": experiments.paper.f1(method).get(role)}
            names = {"graph": experiments.name, "method": method, "role": role}
            yield {**names, **_scores(result, role), **paper}


def fold_rows(experiments: Experiments) -> Iterator[Row]:
    """The scores of each method, seed, fold and role, from which all the others follow."""
    for method, result in experiments.results.items():
        for seed, folds in zip(experiments.tests, result.scores, strict=True):
            for fold, scores in enumerate(folds):
                names = {"graph": experiments.name, "method": method, "seed": seed, "fold": fold}
                for role, score in (scores.classes | {"macro": scores.macro}).items():
                    yield {**names, "role": role, **vars(score)}


def finding_rows(experiments: Experiments) -> Iterator[Row]:
    """Each claim with its test."""
    for finding in findings(experiments):
        claim = finding.claim
        yield {
            "graph": experiments.name,
            "claim": claim.text,
            "verdict": finding.verdict,
            "first": claim.first,
            "second": claim.second,
            "threshold": claim.threshold,
            **finding.test._asdict(),
        }


def _scores(result: Result, role: str) -> Row:
    pooled = result.pooled.macro if role == "macro" else result.pooled.classes[role]
    seed_deviation = result.estimate(role).deviation if len(result.scores) > 1 else None
    return {
        **{measure: round(result.estimate(role, measure).mean, 2) for measure in MEASURES},
        "f1_deviation": round(pooled.deviation["f1"], 2),
        "f1_seed_deviation": seed_deviation and round(seed_deviation, 2),
    }
