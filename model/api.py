"""Training and evaluation from Python. docs/python.md has examples.

``edges`` is the path of an edge list, or edges in memory: a table of pyarrow, pandas or Polars, a
dict of columns, or (source, target, role) tuples. ``settings`` are the fields of ``Settings``.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa

from dataset.common.errors import InputError
from dataset.common.outputs import Origin, output_folder
from dataset.tables.edges import EdgeFile, EdgeSource
from model import storage
from model.evaluation import splits
from model.evaluation.cross import CrossValidation, evaluate_folds
from model.evaluation.fold_files import fold_table, read_folds
from model.evaluation.task import Task
from model.models.base import LinkModel
from model.run import Run
from model.settings import Settings
from model.training.fit import Trainer
from model.training.loop import Stage
from model.training.session import fingerprint


def fit(
    edges: EdgeSource,
    model: str | type[LinkModel] = Settings.model,
    *,
    device: str = "auto",
    on_epoch: Callable[[Stage], None] = lambda _: None,
    **settings: Any,
) -> Run:
    """Train a built-in model, or a class of your own, on all the edges."""
    chosen = Settings(model, **settings)
    task = Task.load(EdgeFile.of(edges), chosen)
    return Trainer(device, on_epoch=on_epoch).fit(task.graph, chosen)


def cross_validate(
    edges: EdgeSource,
    model: str | type[LinkModel] = Settings.model,
    *,
    folds: int | EdgeSource = 5,
    by_source: bool = False,
    shuffle_roles: bool = False,
    device: str = "auto",
    **settings: Any,
) -> CrossValidation:
    """Score a model and the baselines. ``folds`` is a count, or edges with a ``fold`` column."""
    chosen = Settings(model, **settings)
    task = Task.load(EdgeFile.of(edges), chosen)
    if isinstance(folds, int):
        tests = splits.folds(task.graph, folds, chosen.seed, by_source)
    elif by_source:
        raise InputError("by_source draws the folds, so it cannot go with folds that are given.")
    else:
        tests = read_folds(task.graph, EdgeFile.of(folds))
    task = task.shuffled(tests, chosen.seed) if shuffle_roles else task
    return evaluate_folds(task, tests, chosen, Trainer(device))


def make_folds(
    edges: EdgeSource, folds: int = 5, *, seed: int = 0, by_source: bool = False
) -> pa.Table:
    """The distinct edges, each with the ``fold`` in which ``cross_validate`` would test it."""
    graph = Task.load(EdgeFile.of(edges)).graph
    return fold_table(graph, splits.folds(graph, folds, seed, by_source))


def save_run(run: Run, folder: str | Path, *, force: bool = False) -> None:
    """Write a run as ``linkroles train`` does. Replacing a different run needs ``force``."""
    graph, settings = run.model.graph, run.model.settings
    origin = Origin("train", settings={"edges or settings": fingerprint(graph, settings)})
    figures = {
        "inputs": run.inputs,
        "pages": len(graph.names),
        "edges": len(graph),
        "test_edges": 0,
    }
    with output_folder(Path(folder), origin, force=force) as draft:
        storage.save(run, draft, figures)
