"""``linkroles train``, also ``python -m model.train``."""

import shlex
from contextlib import nullcontext
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

import click

from dataset.commands import options, process
from dataset.common import console
from dataset.common.errors import InputError
from model.commands import options as model_options
from model.settings import Settings

_GRAPHS = ("full", "natural", "filtered", "biased", "balanced")
_ROLES_SHOWN = 6
_RUNS = Path("data/runs")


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
    folder = Path(graph)
    if "://" not in graph and not folder.exists():
        raise InputError(
            f"{folder} does not exist. Name a graph, or make some with `make dataset`."
        )
    several = (folder / "full.parquet").exists()
    files = {
        name: str(folder / f"{name}.parquet")
        for name in _GRAPHS
        if (folder / f"{name}.parquet").exists()
    }
    files = files if several else {folder.name.partition(".")[0]: graph}
    layout = {"columns": columns, "separator": separator}
    figures = train_all(files, layout, out, several, chosen, test_share, device, force)
    if not figures:
        return
    if as_json:
        console.print_json(figures if several else next(iter(figures.values())))
        return
    print_scores(figures)
    best = next(iter(figures.values()))["run"]
    why = " (the other graphs distort the roles' shares)" if several and "full" in figures else ""
    print(f"Saved in {Path(best).parent if several else best}. To predict, use {best}{why}.")
    print(f"Next: linkroles predict {shlex.quote(best)} EDGES --out roles.csv")


def train_all(
    paths: dict[str, str],
    layout: dict[str, Any],
    out: Path | None,
    several: bool,
    chosen: Settings,
    test_share: float | None,
    device: str,
    force: bool,
) -> dict[str, dict[str, Any]]:
    """Train on each graph, and return the figures of each run."""
    from dataset.common.outputs import Origin, can_write_folder, checkpoint_folder, output_folder
    from dataset.tables.edges import EdgeFile
    from model.evaluation.task import Task, Untrainable
    from model.training.session import Session
    from model.training.team import assemble

    files = {name: EdgeFile(path, **layout) for name, path in paths.items()}
    settings = {"test_share": test_share, **layout, **asdict(chosen)}
    origins = {
        name: Origin("train", [file.path], {"edges": file.identity(), **settings})
        for name, file in files.items()
    }
    if out:
        outs = {name: out / name if several else out for name in files}
    else:  # data/runs/full, else full-2 and so on, so that no other run is replaced
        for number in count(1):
            outs = {name: _RUNS / (name if number == 1 else f"{name}-{number}") for name in files}
            if force or all(can_write_folder(outs[name], origins[name]) for name in files):
                break

    figures = {}
    with assemble(device) as team:
        for name, file in files.items():
            try:
                task = Task.load(file)
            except Untrainable as error:
                if len(files) == 1 or name == "full":
                    raise
                console.note(f"warning: {error}")
                continue
            folder, origin = outs[name], origins[name]
            output = (
                output_folder(folder, origin, force=force) if team.leads else nullcontext(folder)
            )
            with output as draft:
                session = Session(chosen, test_share, team)
                own = session.train(task, name, draft, checkpoint_folder(folder, origin))
            figures[name] = own | {"run": str(folder)}
        return figures if team.leads else {}


def print_scores(figures: dict[str, dict[str, Any]]) -> None:
    scored = {name: own["scores"] for name, own in figures.items() if "scores" in own}
    roles = list(
        dict.fromkeys(role for own in scored.values() for role in own["random"]["confusion"])
    )
    roles = roles if len(roles) <= _ROLES_SHOWN else []
    rows: list[tuple[object, ...]] = []
    for name, methods in scored.items():
        sizes = methods["random"]
        counts = (sizes["classes"].get(role, {}).get("size", 0) for role in roles)
        rows.append((name, "test edges", sizes["macro"]["size"], *counts))
        for method, scores in methods.items():
            by_role = (scores["classes"].get(role, {}).get("f1") for role in roles)
            rows.append(("", method, scores["macro"]["f1"], *by_role))
    if rows:
        title = "F1 against the graph's own roles, on edges held out of training"
        console.print_table(title, ["graph", "method", "macro", *roles], rows)


if __name__ == "__main__":
    process.run(command)
