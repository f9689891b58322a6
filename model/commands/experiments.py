"""The work of the ``reproduce`` command: reading the graphs, the workers, progress and output."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import count
from pathlib import Path

import torch
from threadpoolctl import threadpool_limits

from dataset.common import console
from dataset.common.outputs import Origin, output_folder
from dataset.common.parallel import cores, on_cores
from dataset.metrics import Scores
from dataset.tables.edges import EdgeFile
from model.devices import choose_device
from model.evaluation.task import Task
from model.reproduction.experiments import Experiments, Job, Protocol, run_job
from model.reproduction.paper import SAMPLED, counterpart
from model.reproduction.provenance import provenance
from model.reproduction.write_up import write_up


def graph_paths(arguments: Iterable[str]) -> dict[str, str]:
    """The graphs by name. A folder that ``build`` wrote stands for its three samplings."""
    found: list[str] = []
    for argument in arguments:
        built = Path(argument, "full.parquet").exists()
        found += [str(Path(argument, f"{own}.parquet")) for own in SAMPLED] if built else [argument]
    paths = list(dict.fromkeys(found))
    # The shortest kind of name that tells them all apart.
    stems = [Path(path).name.partition(".")[0] for path in paths]
    nested = [f"{Path(p).resolve().parent.name}/{s}" for p, s in zip(paths, stems, strict=True)]
    names = next(own for own in (stems, nested, paths) if len({*own}) == len(paths))
    return dict(zip(names, paths, strict=True))


def reproduce(
    files: dict[str, EdgeFile],
    protocol: Protocol,
    out: Path,
    *,
    command: str,
    workers: int | None,
    force: bool,
) -> list[Experiments]:
    """Run the experiments on each file, and write them up in ``out``."""
    graphs = []
    for name, file in files.items():
        task = Task.load(file)
        paper = counterpart(Path(file.path).stem, len(task.graph))
        graphs.append(protocol.prepare(name, task, paper))
    settings = {
        "edges": [file.settings() for file in files.values()],
        "folds": protocol.folds,
        "seeds": len(protocol.seeds),
        **protocol.base.as_json(),
    }
    origin = Origin("reproduce", [file.path for file in files.values()], settings)
    with output_folder(out, origin, force=force) as draft:
        _run_all(graphs, protocol, workers or cores())
        record = provenance(command, protocol, list(zip(files.values(), graphs, strict=True)))
        write_up(graphs, record, draft)
    return graphs


def _run_all(graphs: list[Experiments], protocol: Protocol, workers: int) -> None:
    largest = max(len(graph.task.graph) for graph in graphs)
    if choose_device(protocol.device, largest).type != "cpu":
        workers = 1  # CUDA does not survive a fork
    total, done = sum(protocol.job_count(graph.task) for graph in graphs), count(1)
    with on_cores(workers, fork=True) as spread, console.progress("Training", total) as show:

        def run_jobs(jobs: Iterable[Job]) -> Iterator[Scores]:
            for scores in spread(_on_one_thread, jobs):
                show(next(done), "models")
                yield scores

        for graph in graphs:
            protocol.run(graph, run_jobs)


def _on_one_thread(job: Job) -> Scores:
    _limit_threads()
    return run_job(job)


@cache
def _limit_threads() -> None:
    """The workers already fill the cores, and the figures must not depend on how many there are."""
    torch.set_num_threads(1)
    threadpool_limits(1)
