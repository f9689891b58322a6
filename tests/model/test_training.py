import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from dataset import InputError
from model.evaluation.splits import folds, without
from model.settings import MODELS, Settings
from model.training import checkpoints
from model.training.checkpoints import Checkpoints
from tests.model.graphs import graph_of
from tests.support import column, run, write_csv


def same_weights(first, second):
    pairs = zip(first.model.state_dict().values(), second.model.state_dict().values(), strict=True)
    return all(torch.equal(*pair) for pair in pairs)


@pytest.mark.parametrize("model", ["composed", "transh"])
def test_the_seed_decides_the_run(trainer, task, model):
    first, second, third = (
        trainer.fit(task.graph, Settings(model, epochs=2, seed=seed)) for seed in (1, 1, 2)
    )
    assert same_weights(first, second)
    assert not same_weights(first, third)


@pytest.mark.parametrize("model", ["composed", "transr"])
def test_an_interrupted_run_resumes_to_the_same_weights(
    trainer, task, model, tmp_path, monkeypatch
):
    monkeypatch.setattr(checkpoints, "_SECONDS", 0)
    monkeypatch.setattr(checkpoints, "_OVERHEAD", 1e9)
    settings, epochs = Settings(model, epochs=6), []

    def interrupt(stage):
        if len(stage.curve) == 3:
            raise KeyboardInterrupt

    saving = replace(trainer, checkpoints=Checkpoints(tmp_path, "same"))
    with pytest.raises(KeyboardInterrupt):
        replace(saving, on_epoch=interrupt).fit(task.graph, settings)
    watched = replace(saving, on_epoch=lambda stage: epochs.append(len(stage.curve)))
    resumed = watched.fit(task.graph, settings)
    assert epochs[:3] == [4, 5, 6]
    assert same_weights(resumed, trainer.fit(task.graph, settings))


def test_training_stops_when_validation_stalls(trainer, task):
    curve = trainer.fit(task.graph, Settings("transe", epochs=500, patience=3)).curve
    assert np.argmax([epoch.f1 for epoch in curve]) == len(curve) - 4
    assert len(trainer.fit(task.graph, Settings("transe", epochs=30, patience=0)).curve) == 30


def test_a_loss_that_is_not_finite_stops_with_advice(trainer, task):
    with pytest.raises(InputError, match="Lower --rate"):
        trainer.fit(task.graph, Settings(rate=1e30, epochs=2))


@pytest.mark.parametrize("model", MODELS)
def test_five_roles_that_follow_from_the_targets_are_learnt(trainer, model):
    graph = graph_of([(s, t, t % 5) for s in range(40) for t in range(40, 70)], 70, roles="vwxyz")
    test = folds(graph, 5, 0)[0]
    pairs = [(f"page{graph.source[row]}", f"page{graph.target[row]}") for row in test]
    roles = trainer.fit(without(graph, test), Settings(model)).predict(pairs)["role"].to_pylist()
    assert np.mean(np.array(roles) == np.array(graph.roles)[graph.role[test]]) > 0.95


def test_a_run_has_scores_and_vectors_and_no_pickle(demo_graphs, tmp_path):
    graph, out = demo_graphs / "balanced.parquet", tmp_path / "run"
    options = ["--model", "transh", "--alpha", "auto", "--dim", 8, "--epochs", 10, "--json"]
    figures = json.loads(run("model.train", graph, "--out", out, *options).stdout)
    assert {"random", "rule"} < figures["scores"].keys()
    assert figures["model"] in {f"TransH, α {alpha}" for alpha in (0.3, 0.5, 0.7, 1)}
    assert {path.suffix for path in out.glob("[!.]*")} == {".json", ".parquet", ".safetensors"}
    run("model.vectors", out, "--out", vectors := tmp_path / "vectors.parquet")
    assert set(column(vectors, "url")) == {*column(graph, "source"), *column(graph, "target")}
    assert {len(vector) for vector in column(vectors, "vector")} == {8}
    other = demo_graphs / "biased.parquet"
    assert "--force" in run("model.train", other, "--out", out, status=1).stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [([], "at least two"), (["--alpha", 2], "--alpha"), (["--device", "tpu"], "tpu")],
)
def test_what_cannot_be_trained_names_its_cause(tmp_path, options, cause):
    edges = write_csv(tmp_path / "e.csv", [("source", "target", "role"), ("a", "b", "action")])
    assert cause in run("model.train", edges, *options, cwd=tmp_path, status=1).stderr
