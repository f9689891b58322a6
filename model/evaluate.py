"""``linkroles evaluate``, also ``python -m model.evaluate``."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from dataset.commands import options, process
from dataset.common import console
from dataset.common.errors import InputError
from model.commands import options as model_options
from model.settings import Settings

if TYPE_CHECKING:
    from model.evaluation.cross import CrossValidation


@click.command(cls=options.Command)
@click.argument("graph", type=options.LOCATION, default="data/graphs/full.parquet")
@model_options.model_choice
@model_options.training
@model_options.folds
@click.option(
    "--folds-from",
    type=options.LOCATION,
    metavar="FILE",
    help="Use these folds: the edges, with a column named fold.",
)
@click.option(
    "--save-folds", type=options.PATH, metavar="FILE", help="Write the folds as such a file."
)
@click.option("--by-source", is_flag=True, help="Hold out whole source pages.")
@click.option("--shuffle-roles", is_flag=True, help="Run the paper's control.")
@options.layout
@options.force
@options.as_json
def command(
    graph: str,
    device: str,
    fold_count: int,
    folds_from: str | None,
    save_folds: Path | None,
    by_source: bool,
    shuffle_roles: bool,
    columns: str | None,
    separator: str | None,
    force: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Cross-validate a model beside the baselines."""
    chosen = Settings(**settings)
    source_of = click.get_current_context().get_parameter_source
    if folds_from and (by_source or source_of("fold_count") != ParameterSource.DEFAULT):
        raise InputError("--folds-from gives the folds, so leave out --folds and --by-source.")

    from dataset.common.outputs import Origin, output_file
    from dataset.tables.edges import EdgeFile
    from dataset.tables.writing import table_writer
    from model.evaluation.cross import evaluate_folds
    from model.evaluation.fold_files import fold_table, read_folds
    from model.evaluation.splits import folds
    from model.evaluation.task import Task
    from model.training.fit import Trainer

    file = EdgeFile(graph, columns, separator)
    task = Task.load(file, chosen)
    if folds_from:
        tests = read_folds(task.graph, EdgeFile(folds_from))
    else:
        tests = folds(task.graph, fold_count, chosen.seed, by_source)
    if save_folds:
        split = {"folds": fold_count, "seed": chosen.seed, "by_source": by_source}
        origin = Origin("evaluate", [graph, folds_from], file.settings() | split)
        table = fold_table(task.graph, tests)
        with (
            output_file(save_folds, origin, force=force) as draft,
            table_writer(draft, table.schema) as write,
        ):
            write(table)
    task = task.shuffled(tests, chosen.seed) if shuffle_roles else task
    with console.progress("Folds", len(tests)) as show:
        found = evaluate_folds(task, tests, chosen, Trainer(device), lambda done: show(done, ""))
    if as_json:
        console.print_json(asdict(found))
        return
    _print_scores(found)
    if found.alphas and chosen.alpha is None:
        print(f"α chosen on each fold's validation split: {', '.join(map(str, found.alphas))}")


def _print_scores(found: "CrossValidation") -> None:
    rows = [
        (
            method if role == "macro" else "",
            role,
            *(
                f"{getattr(one, name):.1f} ± {spread:4.1f}"
                for name, spread in one.deviation.items()
            ),
            one.size,
        )
        for method, outcome in [(found.model, found), *found.baselines.items()]
        for role, one in [("macro", outcome.macro), *outcome.classes.items()]
    ]
    console.print_table(
        f"Mean and standard deviation over {found.folds} folds, against the graph's own roles",
        ["method", "role", "precision", "recall", "F1", "edges"],
        rows,
    )
    print(f"The inputs of {found.model}: {found.inputs}.", *found.notes, sep="\n")
    print("Macro F1 by fold:", ", ".join(f"{f1:.1f}" for f1 in found.fold_f1))
    print(f"Every test edge is scored; {found.unseen:.0f}% have a page unseen in training.")


if __name__ == "__main__":
    process.run(command)
