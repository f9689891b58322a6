"""``linkroles train``, also ``python -m model.train``."""

import shlex
from pathlib import Path
from typing import Any

import click

from dataset.commands import options, process
from dataset.common import console
from dataset.common.errors import InputError
from model.commands import options as model_options
from model.settings import Settings

_ROLES_SHOWN = 6


@click.command(cls=options.Command)
@click.argument("graph", type=options.LOCATION, default="data/graphs")
@click.option(
    "--out",
    type=options.PATH,
    metavar="RUN",
    help="By default, a name under data/runs that no other run has.",
)
@model_options.model_choice
@model_options.training
@click.option(
    "--test-share",
    type=float,
    metavar="F",
    help="Edges held out for the scores; 0 for none. By default 0.2, or 0.1 above 10,000 edges.",
)
@options.layout
@options.force
@options.as_json
def command(
    graph: str,
    out: Path | None,
    device: str,
    test_share: float | None,
    columns: str | None,
    separator: str | None,
    force: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Train a model on GRAPH, or on each graph in a folder."""
    chosen = Settings(**settings)
    if not 0 <= (test_share or 0) < 1:
        raise InputError(f"--test-share must be from 0 to below 1, not {test_share}.")
    if "://" not in graph and not Path(graph).exists():
        raise InputError(f"{graph} does not exist. Name a graph, or make some: linkroles build.")

    from model.commands.runs import Request, train_runs

    request = Request(graph, columns, separator, chosen, test_share, out, force)
    figures = train_runs(request, device)
    if not figures:  # another process of the group reports
        return
    first = next(iter(figures.values()))
    if as_json:
        console.print_json(figures if request.is_folder else first)
        return
    _print_scores({name: own for name, own in figures.items() if "scores" in own})
    run = first["run"]
    if request.is_folder:
        why = "the other graphs distort the roles' shares"
        print(f"Saved in {Path(run).parent}. To predict, use {run} ({why}).")
    else:
        print(f"Saved in {run}.")
    print(f"Next: linkroles predict {shlex.quote(run)} EDGES --out roles.csv")


def _print_scores(figures: dict[str, dict[str, Any]]) -> None:
    """One table of every graph's methods, with a column for each role if there are few."""
    if not figures:
        return
    tested = {name: own["scores"]["random"] for name, own in figures.items()}
    roles = list(dict.fromkeys(role for own in tested.values() for role in own["confusion"]))
    roles = roles if len(roles) <= _ROLES_SHOWN else []
    rows: list[tuple[object, ...]] = []
    for name, own in figures.items():
        sizes = (tested[name]["classes"].get(role, {}).get("size", 0) for role in roles)
        rows.append((name, "test edges", own["test_edges"], *sizes))
        for method, scores in own["scores"].items():
            by_role = (scores["classes"].get(role, {}).get("f1") for role in roles)
            rows.append(("", method, scores["macro"]["f1"], *by_role))
    title = "F1 against the graph's own roles, on edges held out of training"
    console.print_table(title, ["graph", "method", "macro", *roles], rows)
    notes = [f"The inputs of {own['model']}: {own['inputs']}." for own in figures.values()]
    notes += [note for own in figures.values() for note in own["notes"]]
    print(*dict.fromkeys(notes), sep="\n")


if __name__ == "__main__":
    process.run(command)
