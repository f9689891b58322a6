import json

import numpy as np
import pyarrow as pa
import pytest
import torch

import model
from dataset import InputError
from model import cross_validate, fit, load_run, make_folds, save_run
from model.evaluate import command as evaluate
from model.predict import command as predict
from tests.model.own import Bilinear, DistMult
from tests.support import write_csv

TRIPLES = [(f"s{s}", f"t{t}", "xyz"[t % 3]) for s in range(30) for t in range(18)]
TABLE = pa.table(list(zip(*TRIPLES, strict=True)), names=["source", "target", "role"])
QUICK = {"model": "transe", "epochs": 3}


def test_every_public_name_is_there():
    assert all(getattr(model, name).__doc__ for name in model.__all__)


@pytest.mark.parametrize("own", [Bilinear, DistMult])
def test_a_model_of_ones_own_is_cross_validated(own):
    found = cross_validate(TABLE, own, folds=2)
    assert found.model.startswith(own.__name__)
    assert (found.macro.size, len(found.fold_f1)) == (len(TRIPLES), 2)
    assert found.macro.f1 > 90
    assert found.baselines["random"].macro.f1 == pytest.approx(100 / 3)


@pytest.mark.parametrize("own", [Bilinear, DistMult])
def test_a_run_of_ones_own_model_opens_with_its_class(own, tmp_path):
    run, pairs = fit(TABLE, own, epochs=2), [("s1", "t1"), ("s1", "new"), ("new", "newer")]
    save_run(run, tmp_path)
    assert load_run(tmp_path, model=own).predict(pairs).equals(run.predict(pairs))

    edges = write_csv(tmp_path / "edges.csv", [("source", "target"), *pairs])
    arguments = map(str, [tmp_path, edges, "--out", tmp_path / "roles.csv"])
    with pytest.raises(InputError, match=f"{own.__name__}, which is not built in") as refusal:
        predict.main([*arguments], standalone_mode=False)
    assert "damaged" not in str(refusal.value)
    with pytest.raises(InputError, match="not of"):
        load_run(tmp_path, model=DistMult if own is Bilinear else Bilinear)


def test_saving_replaces_another_run_only_by_force(tmp_path):
    save_run(fit(TABLE, **QUICK), tmp_path)
    other = fit(TABLE, **QUICK, seed=1)
    with pytest.raises(InputError, match="force"):
        save_run(other, tmp_path)
    save_run(other, tmp_path, force=True)
    assert load_run(tmp_path).model.settings.seed == 1


def test_training_prints_nothing_and_leaves_the_process_as_it_was(capfd):
    def state():
        return torch.get_rng_state().tolist(), torch.get_num_threads(), torch.is_grad_enabled()

    with torch.no_grad():
        before = state()
        first, second = (fit(TABLE, Bilinear, epochs=2) for _ in range(2))
        assert state() == before
    assert first.curve == second.curve  # dropout is seeded too
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("edges", [TRIPLES, TABLE.to_pydict()], ids=["rows", "columns"])
def test_edges_in_any_form_give_the_same_run(edges):
    assert fit(edges, **QUICK).curve == fit(TABLE, **QUICK).curve


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"model": "rotate"}, "no model 'rotate'"),
        ({"model": torch.nn.Linear}, "subclass of model.LinkModel"),
        ({"norm": "l3"}, "l2 or l1"),
        ({"epochs": 0}, "epochs"),
        ({"margin": float("nan")}, "margin"),
        ({"device": "tpu"}, "tpu"),
    ],
)
def test_bad_settings_name_their_cause(settings, cause):
    with pytest.raises(InputError, match=cause):
        fit(TABLE, **settings)


def test_folds_that_were_written_out_give_the_same_scores(tmp_path, capsys):
    edges = write_csv(tmp_path / "edges.csv", [TABLE.column_names, *TRIPLES])

    def figures(*options):
        arguments = [edges, "--model", "transe", "--epochs", 3, "--json", *options]
        evaluate.main([*map(str, arguments)], standalone_mode=False)
        return json.loads(capsys.readouterr().out)

    drawn = figures("--folds", 3, "--by-source", "--save-folds", saved := tmp_path / "folds.csv")
    assert figures("--folds-from", saved) == drawn != figures("--folds", 3)
    table = make_folds(TABLE, 3, by_source=True)
    reordered = table.take(np.random.default_rng(0).permutation(len(table))).drop_columns("role")
    assert cross_validate(TABLE, folds=reordered, **QUICK).fold_f1 == drawn["fold_f1"]


def test_a_given_fold_is_tested_and_edges_without_one_never_are():
    fold = [0.0 if source == "s0" else (-1, None)[len(source) % 2] for source, _, _ in TRIPLES]
    found = cross_validate(TABLE, folds=TABLE.append_column("fold", [fold]), **QUICK)
    assert (found.folds, found.macro.size, found.unseen) == (1, 18, 100)


FOLDS = TABLE.append_column("fold", [np.arange(len(TABLE)) % 2])


def with_row(*row):
    return pa.concat_tables([FOLDS, pa.table([[cell] for cell in row], schema=FOLDS.schema)])


@pytest.mark.parametrize(
    ("folds", "cause"),
    [
        (TABLE, "no column named fold"),
        (FOLDS[3:], "lacks 3 of"),
        (with_row("s0", "elsewhere", "x", 0), "graph lacks, such as s0 to elsewhere"),
        (with_row("s0", "t0", "y", 0), "graph lacks"),
        (with_row("s0", "t0", "x", 1), "two folds, such as s0 to t0"),
        (TABLE.append_column("fold", [["0", "n/a"] * (len(TABLE) // 2)]), "not a whole number"),
        (TABLE.append_column("fold", [[0] * len(TABLE)]), "some to train on"),
    ],
)
def test_folds_that_do_not_fit_the_graph_are_refused(folds, cause):
    with pytest.raises(InputError, match=cause):
        cross_validate(TABLE, folds=folds, **QUICK)
