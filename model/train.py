"""``python -m model.train``"""

import shlex
from argparse import Namespace
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from dataset.commands import options
from dataset.common import console
from dataset.common.errors import InputError
from model import settings

_GRAPHS = ("full", "natural", "filtered", "biased", "balanced")
_ROLES_SHOWN = 6


def arguments() -> Namespace:
    parser = console.Parser(
        prog="python -m model.train",
        description="Train a model on a graph, or on each in a folder.",
    )
    parser.add_argument("graph", nargs="?", default="data/graphs", metavar="GRAPH")
    parser.add_argument("--out", type=Path, metavar="RUN", help="default: under data/runs")
    settings.add_model_choice(parser)
    settings.add_training(parser)
    parser.add_argument(
        "--test-share",
        type=float,
        metavar="F",
        help="edges held out for the scores; 0 for none (default: 0.2, or 0.1 above 10,000 edges)",
    )
    options.add_layout(parser)
    options.add_force(parser)
    options.add_json(parser)
    return parser.parse_args()


def main() -> None:
    args = arguments()
    chosen = settings.Settings.from_arguments(args)
    if not 0 <= (args.test_share or 0) < 1:
        raise InputError(f"--test-share must be from 0 to below 1, not {args.test_share}.")
    folder = Path(args.graph)
    if "://" not in args.graph and not folder.exists():
        raise InputError(
            f"{folder} does not exist. Name a graph, or make some with `make dataset`."
        )
    several = (folder / "full.parquet").exists()
    files = {
        name: str(folder / f"{name}.parquet")
        for name in _GRAPHS
        if (folder / f"{name}.parquet").exists()
    }
    files = files if several else {folder.name.partition(".")[0]: args.graph}
    out = args.out or Path("data/runs", "" if several else next(iter(files)))

    figures = train_all(
        files, {name: out / name if several else out for name in files}, chosen, args
    )
    if not figures:
        return
    if args.json:
        console.print_json(figures if several else next(iter(figures.values())))
        return
    print_scores(figures)
    best = next(iter(figures.values()))["run"]
    why = " (the other graphs distort the roles' shares)" if several and "full" in figures else ""
    print(f"Saved in {out}. To predict, use {best}{why}.")
    print(f"Next: python -m model.predict {shlex.quote(best)} EDGES --out roles.csv")


def train_all(
    files: dict[str, str], outs: dict[str, Path], chosen: settings.Settings, args: Namespace
) -> dict[str, dict[str, Any]]:
    from dataset.common.outputs import claim_folder
    from dataset.tables.edges import EdgeFile
    from model.evaluation.task import Task, Untrainable
    from model.training.session import Session
    from model.training.team import assemble

    figures = {}
    with assemble(args.device) as team:
        for name, path in files.items():
            file = EdgeFile(path, args.columns, args.separator)
            try:
                task = Task.load(file)
            except Untrainable as error:
                if len(files) == 1 or name == "full":
                    raise
                console.note(f"warning: {error}")
                continue
            claim = claim_folder(outs[name], ["train", file.identity()], force=args.force)
            with claim if team.leads else nullcontext():
                figures[name] = Session(chosen, args.test_share, team).train(task, name, outs[name])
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
    console.run(main)
