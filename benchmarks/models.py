"""How well the models recover a graph's roles, and the roles of links on other sites."""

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
from benchmarks.reference import SETS, held_out
from dataset import read_edges
from dataset.common import console
from dataset.graphs.aliases import Aliases
from dataset.graphs.indexed import UNLABELLED
from dataset.storage.crawl import Crawl
from dataset.tables.edges import EdgeFile
from dataset.tables.labels import match_links, read_labels
from model.evaluation.splits import folds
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
    options = (*options, "--test-share", 0, "--out", run)
    figures("-m", "model.train", folder / "train.parquet", *options)
    figures("-m", "model.predict", run, folder / "test.parquet", "--out", out)
    return pq.read_table(out)["role"].to_pylist()


def boosting(graph: Path) -> float:
    """Gradient boosting on the composed model's measures and URL tokens, over the same folds."""
    task, scores = Task.load(EdgeFile(graph)), []
    source, target, role = task.graph.source, task.graph.target, task.graph.role
    for test in folds(task.graph, 5, 0):
        features = EdgeFeatures(known := task.hiding(test), with_urls=True)
        tokens = OrdinalEncoder(max_categories=250).fit_transform(features.urls.tokens)
        measures = features.measures(source, target, features.known.counts(source, target))
        inputs = np.hstack([tokens[source], tokens[target], measures])
        model = HistGradientBoostingClassifier(
            categorical_features=range(2 * tokens.shape[1]), class_weight="balanced", random_state=0
        )
        model.fit(inputs[known.role != UNLABELLED], role[known.role != UNLABELLED])
        scores.append(macro_f1(role[test], model.predict(inputs[test])))
    return float(np.mean(scores))


def cross_validation(folder: Path) -> None:
    rows = [(name, *(evaluate(fixed(g), *own) for g in GRAPHS)) for name, own in METHODS.items()]
    rows.append(("gradient boosting", *(boosting(fixed(graph)) for graph in GRAPHS)))
    for option in ("--by-source", "--shuffle-roles"):
        rows.append((f"composed {option}", *(evaluate(fixed(graph), option) for graph in GRAPHS)))
    console.print_table("Macro F1, 5 folds", ["method", *GRAPHS], rows)


def two_files(folder: Path) -> None:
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
    def f1(name: str, share: float) -> float:
        edges = read_edges(fixed(name))
        hidden = np.random.default_rng(0).random(len(edges)) >= share
        train = edges.set_column(2, "role", pc.if_else(hidden, None, edges["role"]))
        test = edges.filter(hidden)
        return macro_f1(test["role"].to_pylist(), train_and_predict(train, test, folder))

    rows = [(f"{s:.0%}", *(f1(graph, s) for graph in GRAPHS)) for s in (0.01, 0.05, 0.2, 0.8)]
    console.print_table("Macro F1 of the unlabelled edges", ["labelled", *GRAPHS], rows)


def other_graphs(folder: Path) -> None:
    rows = []
    for name in OTHER_SITES:
        graph = built(reference_data() / f"{name}.warc.gz", folder)[1] / "full.parquet"
        paper, own = evaluate(graph, "--model", "transh"), evaluate(graph)
        rows.append((name, paper, own, f"{(100 - own) / (100 - paper):.2f}"))
    console.print_table("Macro F1, 5 folds", ["graph", "TransH", "composed", "error ratio"], rows)


def other_sites(folder: Path) -> None:
    """Train on the heuristics' roles for the tuning sites; score on the others' model labels."""
    train, tests = [], {}
    for name in ("web", "communities", "sites", "stackexchange"):
        crawl, graphs = built(reference_data() / SETS[name], folder)
        edges = read_edges(graphs / "full.parquet").select(["source", "target", "role"])
        held = np.array([held_out(url, name) for url in edges["source"].to_pylist()])
        if name != "stackexchange":  # it is split by page, so training must do without all of it
            train.append(edges.filter(~held))
        tests[name] = edges.filter(held), _pair_labels(Crawl(crawl), name)
    rows = []
    for name, (edges, labels) in tests.items():
        pairs = list(zip(edges["source"].to_pylist(), edges["target"].to_pylist(), strict=True))
        known = set(pairs)
        scored = [(pair, role) for pair, role in labels if pair in known]
        guesses = [
            train_and_predict(pa.concat_tables(train), edges, folder, *METHODS[method])
            for method in ("TransH, α 0.3", "composed")
        ]
        scores = []
        for roles in (*guesses, edges["role"].to_pylist()):
            role_of = dict(zip(pairs, roles, strict=True))
            scores.append(macro_f1([r for _, r in scored], [role_of[pair] for pair, _ in scored]))
        rows.append((name, len(scored), *scores))
    header = ["labels", "links", "TransH", "composed", "heuristics, with the markup"]
    console.print_table("Macro F1 on sites unseen in training", header, rows)


def _pair_labels(crawl: Crawl, name: str) -> list[tuple[tuple[str, str], str]]:
    links, aliases = crawl.read("links"), Aliases(crawl.read("pages"))
    roles = match_links(read_labels([reference_data() / "labels" / f"{name}.csv"]), links)
    ends = (links[end].take(list(roles)).combine_chunks() for end in ("source", "target"))
    pairs = zip(*(aliases.canonical(end).to_pylist() for end in ends), strict=True)
    return list(zip(pairs, roles.values(), strict=True))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for measurement in (cross_validation, two_files, few_labels, other_graphs, other_sites):
            measurement(Path(scratch))


if __name__ == "__main__":
    main()
