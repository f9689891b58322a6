"""``python -m model.reproduce``"""

from itertools import count
from pathlib import Path

from dataset.commands import options
from dataset.common import console
from model import settings
from model.evaluation.paper import SAMPLED, counterpart


def graph_files(names: list[str]) -> dict[str, Path]:
    """A folder of graphs stands for its three samplings. Each file gets a name of its own."""
    paths = [
        file
        for path in map(Path, names)
        for file in (
            [path / f"{stem}.parquet" for stem in SAMPLED]
            if (path / "full.parquet").exists()
            else [path]
        )
    ]
    paths = list(dict.fromkeys(paths))
    stems = [path.name.partition(".")[0] for path in paths]
    nested = [
        f"{path.resolve().parent.name}/{stem}" for path, stem in zip(paths, stems, strict=True)
    ]
    titles = next((own for own in (stems, nested) if len({*own}) == len(paths)), map(str, paths))
    return dict(zip(titles, paths, strict=True))


def main() -> None:
    parser = console.Parser(
        prog="python -m model.reproduce", description="Run all the paper's experiments."
    )
    parser.add_argument("graphs", nargs="*", default=["data/graphs"], metavar="GRAPH")
    parser.add_argument("--out", type=Path, default=Path("data/reproduction"), metavar="DIR")
    settings.add_training(parser)
    settings.add_folds(parser)
    options.add_layout(parser)
    options.add_force(parser)
    options.add_json(parser)
    args = parser.parse_args()
    base = settings.Settings.from_arguments(args)

    from dataset.common.outputs import claim_folder
    from dataset.tables.edges import EdgeFile
    from model.evaluation.experiments import TRIALS, run_experiments
    from model.evaluation.task import Task
    from model.evaluation.write_up import grid_table, model_rows, write_up
    from model.training.fit import Trainer
    from model.training.team import Team, choose_device

    trainer = Trainer(Team(choose_device(args.device)))
    files = {
        name: EdgeFile(path, args.columns, args.separator)
        for name, path in graph_files(args.graphs).items()
    }
    tasks = {name: Task.load(file) for name, file in files.items()}
    made_from = ["reproduce", *(file.identity() for file in files.values())]
    with claim_folder(args.out, made_from, force=args.force):
        with console.progress("Training", len(tasks) * TRIALS * args.folds) as show:
            done, results = count(1), []

            def advance() -> None:
                show(next(done), "models")

            for name, task in tasks.items():
                paper = counterpart(Path(files[name].path).stem, len(task.graph))
                results.append(
                    run_experiments(name, task, paper, base, args.folds, trainer, advance)
                )
        write_up(results, args.out)
    if args.json:
        console.print_json(model_rows(results))
        return
    console.print_table("Macro F1 (the paper's, on its own graph)", *grid_table(results))
    print(f"All the tables and the chart: {args.out / 'results.md'}")


if __name__ == "__main__":
    console.run(main)
