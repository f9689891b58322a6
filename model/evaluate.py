"""``python -m model.evaluate``"""

from dataclasses import asdict
from itertools import count

from dataset.commands import options
from dataset.common import console
from model import settings


def main() -> None:
    parser = console.Parser(
        prog="python -m model.evaluate", description="Cross-validate a model beside the baselines."
    )
    parser.add_argument("graph", nargs="?", default="data/graphs/full.parquet", metavar="GRAPH")
    settings.add_model_choice(parser)
    settings.add_training(parser)
    settings.add_folds(parser)
    parser.add_argument("--by-source", action="store_true", help="hold out whole source pages")
    parser.add_argument("--shuffle-roles", action="store_true", help="run the paper's control")
    options.add_layout(parser)
    options.add_json(parser)
    args = parser.parse_args()
    chosen = settings.Settings.from_arguments(args)

    from dataset.tables.edges import EdgeFile
    from model.evaluation.cross import MEASURES, baseline_outcomes, cross_validate
    from model.evaluation.splits import folds
    from model.evaluation.task import Task
    from model.training.fit import Trainer
    from model.training.team import Team, choose_device

    trainer = Trainer(Team(choose_device(args.device)))
    task = Task.load(EdgeFile(args.graph, args.columns, args.separator))
    task = task.shuffled(chosen.seed) if args.shuffle_roles else task
    tests = list(folds(task.graph, args.folds, chosen.seed, args.by_source))
    with console.progress("Folds", len(tests)) as show:
        done = count(1)
        found = cross_validate(task, tests, chosen, trainer, lambda: show(next(done), ""))
    title = chosen.title if chosen.model != "composed" else found.settings[0].title
    baselines = baseline_outcomes(task, tests, chosen.seed)
    alphas = [one.alpha for one in found.settings] if chosen.model != "composed" else None
    if args.json:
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
    console.run(main)
