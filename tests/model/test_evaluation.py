import json
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support

from dataset import InputError, metrics
from dataset.tables.edges import EdgeFile
from model.evaluate import command
from model.evaluation.baselines import by_neighbours
from model.evaluation.cross import Outcome, evaluate_folds
from model.evaluation.splits import folds, without
from model.evaluation.task import Task
from model.evaluation.url_regression import by_target_url
from model.settings import Settings
from tests.model.graphs import graph_of

ROLE = st.integers(0, 2)


@given(st.lists(st.tuples(ROLE, ROLE), min_size=1))
def test_the_scores_are_scikit_learns(pairs):
    truth, predicted = zip(*pairs, strict=True)
    macro = metrics.score(truth, predicted, "abc").macro
    theirs = precision_recall_fscore_support(
        truth, predicted, labels=sorted({*truth}), average="macro", zero_division=0
    )
    assert [macro.precision, macro.recall, macro.f1] == pytest.approx(100 * np.array(theirs[:3]))


def test_chance_is_the_mean_over_every_order():
    truth = [0, 0, 0, 1, 1, 2]
    orders = [metrics.score(truth, order, "abc") for order in permutations(truth)]
    for role, expected in metrics.chance(truth, "abc").classes.items():
        assert expected.f1 == pytest.approx(np.mean([one.classes[role].f1 for one in orders]))


@pytest.mark.parametrize(
    "settings", [Settings(start="scratch"), Settings(structure_only=True), Settings("transh")]
)
def test_shuffled_roles_fall_to_chance(trainer, task, settings):
    tests = folds(task.graph, 2, 0)[:1]

    def f1(own):
        return evaluate_folds(own, tests, replace(settings, epochs=15), trainer).macro.f1

    assert f1(task.shuffled(tests, 0)) < 37
    assert f1(task) > 65


def test_folds_are_stratified_and_test_every_edge_once(task):
    tests = folds(task.graph, 5, 0)
    assert sorted(np.concatenate(tests)) == list(range(len(task.graph)))
    for graph in (task.graph, task.shuffled(tests, 0).graph):
        sizes = np.array([np.bincount(graph.role[test]) for test in tests])
        assert np.ptp(sizes, axis=0).max() <= 1
    for test in folds(task.graph, 5, 0, by_source=True):
        assert not set(task.graph.source[test]) & set(np.delete(task.graph.source, test))


def test_a_fold_trains_without_a_trace_of_its_test_edges():
    rest = without(graph_of([(0, 1, 0), (0, 2, 1), (3, 0, 2)], 4), np.array([1]))
    assert rest.names.to_pylist() == ["page0", "page1", "page3"]
    assert np.array([rest.source, rest.target, rest.role]).T.tolist() == [[0, 1, 0], [2, 0, 2]]


def test_a_repeated_row_cannot_be_in_both_training_and_test():
    assert (
        len(Task.load(EdgeFile.of([("a", "b", "x"), ("a", "c", "y"), ("a", "b", "x")])).graph) == 2
    )


def test_a_role_that_a_fold_lacks_counts_there_with_its_mean():
    with_b, without_b = metrics.score([0, 1, 1], [0, 0, 0], "ab"), metrics.score([0], [0], "ab")
    outcome = Outcome.of([with_b, without_b], "ab")  # a scores 50 and 100, and b scores 0
    assert (outcome.fold_f1, outcome.macro.f1, outcome.macro.size) == ([25, 50], 37.5, 4)


def test_a_tiny_graph_names_the_remedy():
    with pytest.raises(InputError, match="Lower --folds"):
        folds(graph_of([(0, 1, 0), (1, 2, 1)], 3), 5, 0)


def links(*texts):
    home = "https://a.example/"
    rows = [(home, "https://b.example/", "suggestion", "")]
    rows += [(home, f"https://www.a.example/{n}", "navigation", t) for n, t in enumerate(texts)]
    return Task.load(EdgeFile.of([*rows, (home, f"{home}new", "action", "")]))


def test_the_rule_reads_whole_words():
    task = links("Share this", "[edit]", "up-vote", "sharepoint", "Credits", "voteé", "edit2")
    assert task.rule.tolist() == [1, 2, 2, 2, 0, 0, 0, 0, 0]
    assert not task.notes


@pytest.mark.parametrize("text", ["", None])
def test_without_anchor_text_the_rule_is_left_out_with_a_note(text):
    task = links(text)
    assert "rule" not in task.baselines(np.array([0]))
    assert "anchor text" in task.notes[0]


def test_neighbour_majority():
    known = [(0, 1, 1), (2, 3, 2), (4, 5, 0), (4, 6, 0)]
    graph = graph_of([*known, (2, 1, 0), (2, 7, 0), (8, 9, 1)], 10)
    assert by_neighbours(graph, np.arange(4, 7)).tolist() == [1, 2, 0]


def test_the_url_regression_learns_from_training_edges_alone():
    kinds = {"action": "posts/{}/edit", "navigation": "posts/{}", "other": "tags/{}"}
    rows = [("/", f"/{url.format(n)}", role) for role, url in kinds.items() for n in range(10)]
    graph = Task.load(EdgeFile.of(rows)).graph
    guesses = by_target_url(graph, np.array([0, 10, *range(20, 30)]))
    assert [graph.roles[guess] for guess in guesses[:2]] == ["action", "navigation"]
    assert graph.roles.index("other") not in guesses


def test_evaluate_scores_every_edge_beside_the_baselines(demo_graphs, capsys):
    options = ["--model", "transh", "--epochs", "20", "--json"]
    command.main([str(demo_graphs / "filtered.parquet"), *options], standalone_mode=False)
    figures = json.loads(capsys.readouterr().out)
    assert (figures["folds"], figures["macro"]["size"]) == (5, 1_442)
    assert list(figures["baselines"]) == ["random", "rule", "neighbour majority"]
    assert figures["baselines"]["random"]["macro"]["f1"] == pytest.approx(100 / 3)
    assert figures["macro"]["f1"] == pytest.approx(np.mean(figures["fold_f1"]))
    assert figures["macro"]["f1"] > 55
    assert 10 < figures["unseen"] < 90
