"""``linkroles evaluate``, also ``python -m model.evaluate``."""

from dataclasses import asdict
from itertools import count
from typing import Any

import click

from dataset.commands import options, process
from dataset.common import console
from model.commands import options as model_options
from model.settings import Settings


@click.command(cls=options.Command)
@click.argument("graph", type=options.LOCATION, default="data/graphs/full.parquet")
@model_options.model_choice
@model_options.training
@model_options.folds
@click.option("--by-source", is_flag=True, help="Hold out whole source pages.")
@click.option("--shuffle-roles", is_flag=True, help="Run the paper's control.")
@options.layout
@options.as_json
def command(
    graph: str,
    device: str,
    fold_count: int,
    by_source: bool,
    shuffle_roles: bool,
    columns: str | None,
    separator: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Cross-validate a model beside the baselines."""
    chosen = Settings(**settings)

    from dataset.tables.edges import EdgeFile
    from model.evaluation.cross import MEASURES, baseline_outcomes, cross_validate
    from model.evaluation.splits import folds
    from model.evaluation.task import Task
    from model.training.fit import Trainer
    from model.training.team import Team, choose_device

    trainer = Trainer(Team(choose_device(device)))
    task = Task.load(EdgeFile(graph, columns, separator))
    task = task.shuffled(chosen.seed) if shuffle_roles else task
    tests = list(folds(task.graph, fold_count, chosen.seed, by_source))
    with console.progress("Folds", len(tests)) as show:
        done = count(1)
        found = cross_validate(task, tests, chosen, trainer, lambda: show(next(done), ""))
    title = chosen.title if chosen.model != "composed" else found.settings[0].title
    baselines = baseline_outcomes(task, tests, chosen.seed)
    alphas = [one.alpha for one in found.settings] if chosen.model != "composed" else None
    if as_json:
        figures = {"model": title, "folds": len(tests), "unseen": found.unseen, "alphas": alphas}
        others = {name: asdict(outcome) for name, outcome in baselines.items()}
        console.print_json(figures | asdict(found.outcome) | {"baselines": others})
        return
    rows = [
        (
            method if role == "macro" else "",
            role,
            *(f"{getattr(one, name):.1f} ± {one.deviation[name]:4.1f}" for name in MEASURES),
            one.size,
        )
        for method, outcome in ({title: found.outcome} | baselines).items()
        for role, one in [("macro", outcome.macro), *outcome.classes.items()]
    ]
    console.print_table(
        f"Mean and standard deviation over {len(tests)} folds, against the graph's own roles",
        ["method", "role", "precision", "recall", "F1", "edges"],
        rows,
    )
    print(f"Every test edge is scored; {found.unseen:.0f}% have a page unseen in training.")
    if alphas and chosen.alpha is None:
        print(f"α chosen on each fold's validation split: {', '.join(map(str, alphas))}")


if __name__ == "__main__":
    process.run(command)
