"""The paper's models against TorchKGE and PyKEEN, on one thread at dimension 50."""

import os
import tempfile
import time
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.parquet as pq
import torch

from benchmarks.generated import write_edges
from benchmarks.harness import PEERS, figures, reference_data
from dataset import read_edges
from dataset.common import console
from dataset.graphs.indexed import load_graph
from dataset.tables.edges import EdgeFile
from model import load_run
from model.models.registry import make_model, model_class
from model.settings import PAPER_MODELS, Settings
from model.training.distributed import ProcessGroup
from model.training.loop import Stage

LIBRARIES = ("torchkge", "pykeen")
PASSES = 3


def peer(*arguments: object):
    return figures("-m", "benchmarks.peers.kge", *arguments, python=PEERS)


def our_rate(model: str, path: Path) -> float:
    """Over a whole default schedule from fresh weights, sampling and constraints included."""
    graph, cpu = load_graph(EdgeFile(path)), torch.device("cpu")
    models = [make_model(graph, Settings(model), cpu) for _ in range(2)]
    Stage(model, models[0], 1, ProcessGroup()).run()  # the peers are warmed up too
    stage = Stage(model, models[1], models[1].default_epochs(), ProcessGroup())
    start = time.perf_counter()
    stage.run()
    return stage.epochs * len(graph) / (time.perf_counter() - start)


def rates(folder: Path) -> None:
    small = folder / "small.parquet"
    pq.write_table(
        read_edges(reference_data() / "graphs" / "mediawiki.tsv.gz").slice(0, 10_000), small
    )
    rows = []
    for size, path in (
        ("10,000", small),
        ("1,000,000", write_edges(folder / "large.parquet", 10**6)),
    ):
        for model in PAPER_MODELS:
            name = model_class(model).__name__
            passes = [
                [our_rate(model, path), *(peer("rate", one, name, path) for one in LIBRARIES)]
                for _ in range(PASSES if path == small else 1)  # a short run is the noisier
            ]
            own, *others = map(max, zip(*passes, strict=True))
            rows.append(
                (size, name, *(round(rate / 1000) for rate in (own, *others)), own / max(others))
            )
    header = ["edges", "model", "linkroles", "TorchKGE", "PyKEEN", "ratio"]
    console.print_table("Thousands of triples a second", header, rows)


def time_to_f1(folder: Path) -> None:
    rows = []
    for name in ("mediawiki", "pydocs"):
        path = reference_data() / "graphs" / f"{name}.tsv.gz"
        start = time.perf_counter()
        own = figures("-m", "model.train", path, "--model", "transh", "--out", folder / name)
        goal = own["scores"][own["model"]]["macro"]["f1"]
        rows.append((name, "linkroles", time.perf_counter() - start, goal))
        for library in LIBRARIES:
            start = time.perf_counter()
            best = peer("reach", library, path, goal)["best"]
            rows.append((name, library, time.perf_counter() - start, best))
    title = "TransH, whole process; a peer stops at our F1 or after 200 epochs"
    console.print_table(title, ["graph", "trainer", "seconds", "macro F1"], rows)


def knowledge_graphs(folder: Path) -> None:
    rows = []
    for name in ("kinship", "umls"):
        source = reference_data() / "formats" / "kg" / name
        test, accuracies = read_edges(source / "test.txt"), []
        for model in ("transh", "transr", "composed"):
            options = ["--model", model, "--test-share", 0, "--out", folder / name]
            figures("-m", "model.train", source / "train.txt", *options)
            roles = load_run(folder / name).predict(test)["role"]
            accuracies.append(100 * pc.mean(pc.equal(roles, test["role"])).as_py())
        rows.append((name, *accuracies, peer("relations", source)["best"]))
    header = ["graph", "TransH", "TransR", "composed", "PyKEEN TransH, best epoch"]
    console.print_table("Relation prediction, % of test triples right", header, rows)


if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = "1"
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch:
        for measurement in (rates, time_to_f1, knowledge_graphs):
            measurement(Path(scratch))
