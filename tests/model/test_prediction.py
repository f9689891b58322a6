import numpy as np
import pyarrow as pa
import pytest

from dataset import InputError
from dataset.graphs import indexed
from model import load_run, storage
from model.evaluation.splits import folds, without
from model.settings import MODELS, Settings
from tests.model.graphs import graph_of
from tests.support import rows, run, write_csv


@pytest.fixture(scope="module")
def trained(trainer, task):
    test = folds(task.graph, 5, 0)[0]
    return trainer.fit(without(task.graph, test), Settings()), test


def saved(trained_run, folder):
    storage.save(trained_run, folder, {}, pa.table({"source": []}))
    return folder


@pytest.mark.parametrize("model", MODELS)
def test_a_saved_run_predicts_every_row_as_it_did_before(trainer, model, tmp_path):
    graph = graph_of([(0, 1, 0), (1, 2, 2), (0, 2, 1)], 3)
    pairs = [("page0", "new"), ("page0", "page1"), ("new", "new"), ("page0", "new")]
    fresh = trainer.fit(graph, Settings(model))
    table = load_run(saved(fresh, tmp_path)).predict(pairs)
    assert table.equals(fresh.predict(pairs))
    assert [(row["source"], row["target"]) for row in table.to_pylist()] == pairs
    assert table["target_unseen"].to_pylist() == [True, False, True, True]
    chances = np.array([table[f"p_{role}"] for role in graph.roles])
    assert chances.sum(axis=0) == pytest.approx(1)
    assert not len(fresh.predict([]))


def test_links_to_unseen_pages_get_calibrated_roles(task, trained):
    model, test = trained
    table = task.predict(model, test)
    right = np.array(table["role"]) == np.array(task.graph.roles)[task.graph.role[test]]
    unseen = np.array(table["target_unseen"])
    assert unseen.mean() > 0.2
    assert right[unseen].mean() > 0.97
    assert np.mean(table["confidence"]) == pytest.approx(right.mean(), abs=0.025)


def test_streaming_in_chunks_changes_nothing(task, trained, monkeypatch):
    model, test = trained
    whole = task.predict(model, test)
    monkeypatch.setattr(indexed, "_CHUNK_EDGES", 100)
    batches = whole.select(["source", "target"]).to_batches(100)
    pieces = pa.Table.from_batches(model.stream(lambda: batches))
    assert np.array(pieces["p_suggestion"]) == pytest.approx(
        np.array(whole["p_suggestion"]), abs=0.02
    )


def test_the_command_never_reads_its_inputs_roles(task, trained, tmp_path):
    model, test = trained
    expected = [tuple(row.values())[:3] for row in task.predict(model, test).to_pylist()]
    lines = [("source", "target", "role"), *((s, t, "action") for s, t, _ in expected)]
    edges, out = write_csv(tmp_path / "edges.csv", lines), tmp_path / "roles.parquet"
    run("model.predict", saved(model, tmp_path), edges, "--out", out)
    assert rows(out, "source", "target", "role") == expected


def test_a_damaged_run_is_named_as_such(trained, tmp_path):
    (saved(trained[0], tmp_path) / "weights.safetensors").write_bytes(b"cut")
    with pytest.raises(InputError, match="damaged"):
        load_run(tmp_path)
