import io
import json
from contextlib import redirect_stdout
from dataclasses import replace

import numpy as np
import pytest
import torch

from dataset import InputError
from dataset.graphs.indexed import UNLABELLED
from model.evaluation.splits import folds, without
from model.models.registry import make_model
from model.settings import MODELS, Settings
from model.train import command
from model.training import checkpoints
from model.training.checkpoints import Checkpoints
from model.training.distributed import ProcessGroup
from model.training.loop import Stage
from model.training.session import fingerprint
from tests.model.graphs import CPU, graph_of
from tests.support import column, run, write_csv


def train(*arguments):
    with redirect_stdout(io.StringIO()) as out:
        command.main([*map(str, arguments), "--json"], standalone_mode=False)
    return json.loads(out.getvalue())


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


def test_early_stopping_keeps_the_weights_of_the_best_epoch(task):
    model, scores, weights = make_model(task.graph, Settings("transe"), CPU), [1, 3, 2], []
    stage = Stage("", model, 3, ProcessGroup(), validate=iter(scores).__next__)
    stage.run(on_epoch=lambda _: weights.append(model.translations.clone()))
    assert [torch.equal(own, model.translations) for own in weights] == [False, True, False]


@pytest.mark.parametrize(("patience", "held_out"), [(0, 0), (5, 0.1)])
def test_validation_edges_are_hidden_until_the_last_stage(trainer, task, patience, held_out):
    hidden = {}

    def record(stage):
        hidden[stage.name] = np.mean(stage.model.graph.role == UNLABELLED)

    settings = Settings("transh", epochs=12, patience=patience)
    replace(trainer, on_epoch=record).fit(task.graph, settings)
    expected = {"transh-0.3": held_out} | ({"finish": 0} if patience else {})
    assert hidden == pytest.approx(expected, abs=0.002)


def test_test_edges_roles_do_not_reach_the_run(demo_graphs, tmp_path):
    figures = train(demo_graphs / "biased.parquet", "--out", tmp_path, "--model", "transe")
    assert column(tmp_path / "edges.parquet", "role").count(UNLABELLED) == figures["test_edges"] > 0


def test_a_checkpoint_is_of_one_graph_and_one_set_of_settings():
    graph = graph_of([(0, 1, 0), (1, 2, 1)], 3)
    others = [graph, graph_of([(0, 1, 0), (1, 2, 2)], 3), graph_of([(0, 1, 0), (2, 1, 1)], 3)]
    assert len({fingerprint(own, Settings(seed=seed)) for own in others for seed in (0, 1)}) == 6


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
    options = ["--model", "transh", "--alpha", "auto", "--dim", 8, "--epochs", 10]
    figures = train(graph, "--out", out, *options)
    assert {"random", "rule"} < figures["scores"].keys()
    assert figures["model"] in {f"TransH, α {alpha}" for alpha in (0.3, 0.5, 0.7, 1)}
    assert {path.suffix for path in out.glob("[!.]*")} == {".json", ".parquet", ".safetensors"}
    assert len({path.stat().st_mode for path in out.glob("[!.]*")}) == 1
    run("model.vectors", out, "--out", vectors := tmp_path / "vectors.parquet")
    assert set(column(vectors, "url")) == {*column(graph, "source"), *column(graph, "target")}
    assert {len(vector) for vector in column(vectors, "vector")} == {8}
    other = demo_graphs / "biased.parquet"
    with pytest.raises(InputError, match="--force"):
        train(other, "--out", out)


def test_with_no_out_other_settings_get_a_folder_of_their_own(demo_graphs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = [demo_graphs / "biased.parquet", "--model", "transe", "--epochs"]
    folders = [train(*options, epochs)["run"] for epochs in (1, 2, 1)]
    assert folders == ["data/runs/biased", "data/runs/biased-2", "data/runs/biased"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [([], "at least two"), (["--alpha", 2], "--alpha"), (["--device", "tpu"], "tpu")],
)
def test_what_cannot_be_trained_names_its_cause(tmp_path, options, cause):
    edges = write_csv(tmp_path / "e.csv", [("source", "target", "role"), ("a", "b", "action")])
    with pytest.raises(InputError, match=cause):
        train(edges, *options, "--out", tmp_path / "run")
