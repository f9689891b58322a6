"""How well the models recover a graph's roles: ``python -m benchmarks.models [PART...]``."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import f1_score
from sklearn.preprocessing import OrdinalEncoder

from benchmarks.harness import built, figures, reference_data
from dataset import read_edges
from dataset.common import console
from dataset.graphs.indexed import UNLABELLED
from dataset.tables.edges import EdgeFile
from model.evaluation.splits import folds, hiding
from model.evaluation.task import Task
from model.features.edges import EdgeFeatures

GRAPHS = ("stackexchange", "mediawiki", "pydocs")
OTHER_SITES = ("sites/askbot", "sites/dokuwiki", "pages/communities", "pages/web")
METHODS = {
    "TransH, α 1": ["--model", "transh", "--alpha", 1],
    "TransH, α 0.3": ["--model", "transh"],
    "structure only": ["--structure-only"],
    "composed": [],
}


def fixed(name: str) -> Path:
    return reference_data() / "graphs" / f"{name}.tsv.gz"


def macro_f1(truth, predicted) -> float:
    return 100 * f1_score(truth, predicted, labels=sorted(set(truth)), average="macro")


def evaluate(graph: Path, *options: object) -> float:
    return figures("-m", "model.evaluate", graph, *options)["macro"]["f1"]


def train_and_predict(train: pa.Table, test: pa.Table, folder: Path, *options: object) -> list[str]:
    """As a user would: one file to train on, and another, without roles, to predict."""
    pq.write_table(train, folder / "train.parquet")
    pq.write_table(test.select(["source", "target"]), folder / "test.parquet")
    run, out = folder / "run", folder / "roles.parquet"
    options = (*options, "--test-share", 0, "--out", run, "--force")
    figures("-m", "model.train", folder / "train.parquet", *options)
    figures("-m", "model.predict", run, folder / "test.parquet", "--out", out, "--force")
    return pq.read_table(out)["role"].to_pylist()


def boosting(graph: Path) -> float:
    """Gradient boosting on the composed model's measures and URL tokens, over the same folds."""
    task, scores = Task.load(EdgeFile(graph)), []
    source, target, role = task.graph.source, task.graph.target, task.graph.role
    for test in folds(task.graph, 5, 0):
        features = EdgeFeatures(known := hiding(task.graph, test), with_urls=True, with_text=False)
        tokens = OrdinalEncoder(max_categories=250).fit_transform(features.urls.tokens)
        measures = features.describe(known, features.known.counts(source, target)).measures
        inputs = np.hstack([tokens[source], tokens[target], measures])
        model = HistGradientBoostingClassifier(
            categorical_features=range(2 * tokens.shape[1]), class_weight="balanced", random_state=0
        )
        model.fit(inputs[known.role != UNLABELLED], role[known.role != UNLABELLED])
        scores.append(macro_f1(role[test], model.predict(inputs[test])))
    return float(np.mean(scores))


def cross_validation(folder: Path) -> None:
    """Every method on the three fixed graphs."""
    rows = [(name, *(evaluate(fixed(g), *own) for g in GRAPHS)) for name, own in METHODS.items()]
    rows.append(("gradient boosting", *(boosting(fixed(graph)) for graph in GRAPHS)))
    for option in ("--by-source", "--shuffle-roles"):
        rows.append((f"composed {option}", *(evaluate(fixed(graph), option) for graph in GRAPHS)))
    console.print_table("Macro F1, 5 folds", ["method", *GRAPHS], rows)


def two_files(folder: Path) -> None:
    """The same folds through the commands, with no trace of the test edges in training."""

    def mean_f1(name: str, options: list[object]) -> float:
        edges, scores = read_edges(fixed(name)), []
        for test in folds(Task.load(EdgeFile(fixed(name))).graph, 5, 0):
            train = edges.take(np.delete(np.arange(len(edges)), test))
            predicted = train_and_predict(train, edges.take(test), folder, *options)
            scores.append(macro_f1(edges["role"].take(test).to_pylist(), predicted))
        return float(np.mean(scores))

    rows = [(name, *(mean_f1(g, METHODS[name]) for g in GRAPHS)) for name in list(METHODS)[2:]]
    console.print_table("The same folds, by train and predict", ["method", *GRAPHS], rows)


def few_labels(folder: Path) -> None:
    """With a random share of the edges labelled, and the rest as structure."""

    def f1(name: str, share: float) -> float:
        edges = read_edges(fixed(name))
        hidden = np.random.default_rng(0).random(len(edges)) >= share
        train = edges.set_column(2, "role", pc.if_else(hidden, None, edges["role"]))
        test = edges.filter(hidden)
        return macro_f1(test["role"].to_pylist(), train_and_predict(train, test, folder))

    rows = [(f"{s:.0%}", *(f1(graph, s) for graph in GRAPHS)) for s in (0.01, 0.05, 0.2, 0.8)]
    console.print_table("Macro F1 of the unlabelled edges", ["labelled", *GRAPHS], rows)


def other_graphs(folder: Path) -> None:
    """Cross-validation on graphs that our labeller made."""
    rows = []
    for name in OTHER_SITES:
        graph = built(reference_data() / f"{name}.warc.gz", folder)[1] / "full.parquet"
        # The pretrained weights have seen these graphs.
        paper, own = evaluate(graph, "--model", "transh"), evaluate(graph, "--start", "scratch")
        rows.append((name, paper, own, f"{(100 - own) / (100 - paper):.2f}"))
    console.print_table("Macro F1, 5 folds", ["graph", "TransH", "composed", "error ratio"], rows)


PARTS = {own.__name__: own for own in (cross_validation, two_files, few_labels, other_graphs)}


def main() -> None:
    """Run the parts that are named, or all."""
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or PARTS:
            PARTS[name](Path(scratch))


if __name__ == "__main__":
    main()
