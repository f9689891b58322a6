import csv
import json
from dataclasses import replace

import numpy as np
import pytest

from dataset import InputError
from dataset.tables.edges import EdgeFile
from model.evaluation.baselines import by_neighbours
from model.evaluation.cross import evaluate_folds
from model.evaluation.splits import folds, without
from model.evaluation.task import Task
from model.settings import Settings
from tests.model.graphs import graph_of
from tests.support import run, write_csv


@pytest.mark.parametrize(
    "settings", [Settings(), Settings(structure_only=True), Settings("transh")]
)
def test_shuffled_roles_fall_to_chance(trainer, task, settings):
    def f1(own):
        tests = list(folds(own.graph, 2, 0))
        return evaluate_folds(own, tests, replace(settings, epochs=15), trainer).macro.f1

    assert f1(task.shuffled(0)) < 36
    assert f1(task) > 65


def test_folds_are_stratified_and_test_every_edge_once(task):
    tests = list(folds(task.graph, 5, 0))
    assert sorted(np.concatenate(tests)) == list(range(len(task.graph)))
    sizes = np.array([np.bincount(task.graph.role[test]) for test in tests])
    assert np.ptp(sizes, axis=0).max() <= 1
    for test in folds(task.graph, 5, 0, by_source=True):
        assert not set(task.graph.source[test]) & set(np.delete(task.graph.source, test))


def test_a_fold_trains_without_a_trace_of_its_test_edges():
    rest = without(graph_of([(0, 1, 0), (0, 2, 1), (3, 0, 2)], 4), np.array([1]))
    assert rest.names.to_pylist() == ["page0", "page1", "page3"]
    assert (rest.source.tolist(), rest.target.tolist(), rest.role.tolist()) == (
        [0, 2],
        [1, 0],
        [0, 2],
    )


def test_a_tiny_graph_names_the_remedy():
    with pytest.raises(InputError, match="Lower --folds"):
        folds(graph_of([(0, 1, 0), (1, 2, 1)], 3), 5, 0)


def test_the_baselines_on_paper(tmp_path):
    lines = [
        ("source", "target", "role", "text"),
        ("https://a.example/", "https://www.a.example/1", "navigation", "Home"),
        ("https://a.example/", "https://b.example/", "suggestion", "a study"),
        ("https://a.example/", "https://a.example/2", "action", "Share this"),
    ]
    assert Task.load(EdgeFile(write_csv(tmp_path / "e.csv", lines))).rule.tolist() == [0, 1, 2]
    known = [(0, 1, 1), (2, 3, 2), (4, 5, 0), (4, 6, 0)]
    graph = graph_of([*known, (2, 1, 0), (2, 7, 0), (8, 9, 1)], 10)
    assert by_neighbours(graph, np.arange(4, 7)).tolist() == [1, 2, 0]


def test_evaluate_scores_every_edge_beside_the_baselines(demo_graphs):
    options = ["--model", "transh", "--epochs", 20, "--json"]
    figures = json.loads(run("model.evaluate", demo_graphs / "filtered.parquet", *options).stdout)
    assert (figures["folds"], figures["macro"]["size"]) == (5, 1_442)
    assert list(figures["baselines"]) == ["random", "rule", "neighbour majority"]
    assert figures["baselines"]["random"]["macro"]["f1"] == pytest.approx(33.3, abs=4)
    assert figures["macro"]["f1"] > 55
    assert 10 < figures["unseen"] < 90


def test_reproduce_writes_every_table(demo_graphs, tmp_path):
    graph = demo_graphs / "biased.parquet"
    run("model.reproduce", graph, "--out", tmp_path, "--epochs", 3, "--folds", 2)
    with (tmp_path / "models.csv").open() as file:
        papers = {(row["model"], row["alpha"]): row["paper_f1"] for row in csv.DictReader(file)}
    assert (len(papers), papers["TransH", "0.3"], papers["TransR", "1"]) == (12, "60.25", "53.22")
    assert "roles shuffled" in (tmp_path / "results.md").read_text()
    assert (tmp_path / "scores.png").read_bytes().startswith(b"\x89PNG")
