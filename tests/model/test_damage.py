"""A damaged run or checkpoint is named as such, or does no harm."""

import json
import random
import shutil
from contextlib import suppress

import pytest
import torch

from dataset import InputError
from model import Settings, fit, load_run, save_run
from model.training import checkpoints
from model.training.checkpoints import Checkpoints
from model.training.fit import Trainer
from tests.model.graphs import graph_of
from tests.support import ROOT

TRIPLES = [(f"/s{s}", f"/t{t}", "xyz"[t % 3]) for s in range(9) for t in range(9)]


def damaged(data, rng, count):
    """Empty, cut short, and with some bytes overwritten."""
    yield b""
    yield data[: len(data) // 2]
    for _ in range(count):
        at = rng.randrange(len(data)) if rng.random() < 0.5 else rng.randrange(min(len(data), 400))
        yield data[:at] + rng.randbytes(3) + data[at + 3 :]


@pytest.fixture(params=["composed", "transh", "format 1"])
def folder(request, tmp_path):
    if request.param == "format 1":
        return shutil.copytree(ROOT / "tests/stored/1/runs/composed", tmp_path / "run")
    save_run(fit(TRIPLES, request.param, epochs=1, start="scratch"), tmp_path)
    return tmp_path


def opens_and_predicts(folder):
    with suppress(InputError):
        return len(load_run(folder).predict([("/s1", "/t1"), ("/s1", "/new")])) == 2
    return False


def test_a_run_with_a_damaged_file_predicts_or_is_refused(folder):
    rng = random.Random(0)
    assert opens_and_predicts(folder)
    for name in ("run.json", "weights.safetensors", "edges.parquet", "pages.parquet"):
        path = folder / name
        whole, opened = path.read_bytes(), []
        for data in damaged(whole, rng, 6):
            path.write_bytes(data)
            opened.append(opens_and_predicts(folder))
        path.unlink()
        assert not any([*opened[:2], opens_and_predicts(folder)])
        path.write_bytes(whole)


def test_a_record_with_a_wrong_field_predicts_or_is_refused(folder):
    path = folder / "run.json"
    whole = json.loads(path.read_text())
    for name in ("format", "settings", "roles", "calibration"):
        for value in (None, "x", [], {"x": 1}):
            path.write_text(json.dumps(whole | {name: value}))
            assert not opens_and_predicts(folder), (name, value)
    for name, value in {"dim": 7, "norm": 3, "model": [], "seed": "x"}.items():
        path.write_text(json.dumps(whole | {"settings": whole["settings"] | {name: value}}))
        assert not opens_and_predicts(folder), name


def test_a_damaged_checkpoint_is_trained_again(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "_SECONDS", 0)
    graph, notes = graph_of([(s, t, t % 3) for s in range(9) for t in range(9)], 9), []

    def weights():
        trainer = Trainer("cpu", checkpoints=Checkpoints(tmp_path, "run", notes.append))
        return trainer.fit(graph, Settings("transe", epochs=2, patience=0)).model.state_dict()

    expected = weights()
    (path,) = tmp_path.iterdir()
    for data in damaged(path.read_bytes(), random.Random(0), 20):
        path.write_bytes(data)
        torch.testing.assert_close(weights(), expected, atol=0, rtol=0)
        assert "is damaged" in notes.pop()
