"""``linkroles reproduce``, also ``python -m model.reproduce``."""

from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

import click

from dataset.commands import options, process
from dataset.common import console
from model.commands import options as model_options
from model.evaluation.paper import SAMPLED, counterpart
from model.settings import Settings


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


@click.command(cls=options.Command)
@click.argument("graphs", type=options.LOCATION, nargs=-1, metavar="[GRAPH]...")
@click.option("--out", type=options.PATH, default="data/reproduction", metavar="DIR")
@model_options.training
@model_options.folds
@options.layout
@options.force
@options.as_json
def command(
    graphs: tuple[str, ...],
    out: Path,
    device: str,
    fold_count: int,
    columns: str | None,
    separator: str | None,
    force: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Run all the paper's experiments on each GRAPH; by default, on those in data/graphs."""
    base = Settings(**settings)

    from dataset.common.outputs import Origin, output_folder
    from dataset.tables.edges import EdgeFile
    from model.evaluation.experiments import TRIALS, run_experiments
    from model.evaluation.task import Task
    from model.evaluation.write_up import grid_table, model_rows, write_up
    from model.training.fit import Trainer

    trainer = Trainer(device)
    files = {
        name: EdgeFile(path, columns, separator)
        for name, path in graph_files(list(graphs or ["data/graphs"])).items()
    }
    tasks = {name: Task.load(file) for name, file in files.items()}
    edges = [file.identity() for file in files.values()]
    origin = Origin(
        "reproduce",
        [file.path for file in files.values()],
        {"edges": edges, "folds": fold_count, **asdict(base)},
    )
    with output_folder(out, origin, force=force) as draft:
        with console.progress("Training", len(tasks) * TRIALS * fold_count) as show:
            done, results = count(1), []

            def advance() -> None:
                show(next(done), "models")

            for name, task in tasks.items():
                paper = counterpart(Path(files[name].path).stem, len(task.graph))
                results.append(
                    run_experiments(name, task, paper, base, fold_count, trainer, advance)
                )
        write_up(results, draft)
    if as_json:
        console.print_json(model_rows(results))
        return
    console.print_table("Macro F1 (the paper's, on its own graph)", *grid_table(results))
    print(f"All the tables and the chart: {out / 'results.md'}")


if __name__ == "__main__":
    process.run(command)
