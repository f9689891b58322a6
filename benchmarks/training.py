"""The paper's models against TorchKGE and PyKEEN, on one thread at dimension 50.

``python -m benchmarks.training [PART...]``
"""

import os
import sys
import tempfile
import time
from collections.abc import Sequence
from functools import partial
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


def peer(*arguments: object):
    return figures("-m", "benchmarks.peers.kge", *arguments, python=PEERS)


def our_rate(name: str, path: Path) -> float:
    """Over a whole default schedule from fresh weights, sampling and constraints included."""
    graph = load_graph(EdgeFile(path))
    warm_up, model = (make_model(graph, Settings(name), torch.device("cpu")) for _ in range(2))
    Stage(name, warm_up, 1, ProcessGroup()).run()  # the peers are warmed up too
    stage = Stage(name, model, model.default_epochs(), ProcessGroup())
    start = time.perf_counter()
    stage.run()
    return stage.epochs * len(graph) / (time.perf_counter() - start)


def print_rates(edges: str, path: Path, names: Sequence[str], passes: int) -> None:
    """The contestants take turns, and the best pass of each counts."""
    rows = []
    for name in names:
        title = model_class(name).__name__
        rates = [
            [our_rate(name, path), *(peer("rate", one, title, path) for one in LIBRARIES)]
            for _ in range(passes)
        ]
        own, *others = map(max, zip(*rates, strict=True))
        rows.append((title, *(round(rate / 1000) for rate in (own, *others)), own / max(others)))
    header = ["model", "linkroles", "TorchKGE", "PyKEEN", "ratio"]
    console.print_table(f"Thousands of triples a second, on {edges} edges", header, rows)


def small(folder: Path, names: Sequence[str] = PAPER_MODELS) -> None:
    edges = read_edges(reference_data() / "graphs" / "mediawiki.tsv.gz").slice(0, 10_000)
    pq.write_table(edges, path := folder / "small.parquet")
    print_rates("10,000", path, names, passes=3)  # a short run is the noisier


def large(folder: Path) -> None:
    print_rates("1,000,000", write_edges(folder / "large.parquet", 10**6), PAPER_MODELS, passes=1)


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
            options = [
                "--model",
                model,
                "--test-share",
                0,
                "--out",
                run := folder / f"{name}-{model}",
            ]
            figures("-m", "model.train", source / "train.txt", *options)
            roles = load_run(run).predict(test)["role"]
            accuracies.append(100 * pc.mean(pc.equal(roles, test["role"])).as_py())
        rows.append((name, *accuracies, peer("relations", source)["best"]))
    header = ["graph", "TransH", "TransR", "composed", "PyKEEN TransH, best epoch"]
    console.print_table("Relation prediction, % of test triples right", header, rows)


PARTS = {
    "small": small,
    "large": large,
    "f1": time_to_f1,
    "relations": knowledge_graphs,
}
EXTRA_PARTS = {"transh": partial(small, names=["transh"])}

if __name__ == "__main__":
    parts = PARTS | EXTRA_PARTS
    if not {*sys.argv[1:]} <= parts.keys():
        sys.exit(f"The parts are {', '.join(parts)}.")
    os.environ["OMP_NUM_THREADS"] = "1"
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or PARTS:
            parts[part](Path(scratch))
