"""What released versions stored must go on opening, whole."""

import numpy as np
import pyarrow.parquet as pq
import pytest

from dataset import read_edges
from model import load_run
from tests.support import ROOT, column, dataset, rows, run

STORED = ROOT / "tests" / "stored" / "1"
EDGE = ("source", "target", "role", "text", "count")


def test_a_stored_crawl_gives_its_graph(tmp_path):
    dataset("build", STORED / "crawl", "--out", tmp_path)
    assert rows(tmp_path / "full.parquet", *EDGE) == rows(STORED / "graphs/full.parquet", *EDGE)


def test_stored_graphs_are_read_whole():
    for graph in ("full", "balanced"):
        path = STORED / f"graphs/{graph}.parquet"
        assert read_edges(path).to_pylist() == pq.read_table(path).to_pylist()


@pytest.mark.parametrize("model", ["composed", "transh", "transr"])
def test_a_stored_run_predicts_as_it_did(model):
    table = load_run(STORED / "runs" / model, "cpu").predict(STORED / "graphs/full.parquet")
    for name in ("p_navigation", "p_suggestion", "p_action"):
        before = column(STORED / f"predictions/{model}.parquet", name)
        assert np.array(table[name]) == pytest.approx(before, abs=1e-3)


def test_the_report_shows_them_all(tmp_path):
    inputs = ["--graphs", STORED / "graphs", "--run", STORED / "runs/composed"]
    run("dataset", "report", STORED / "crawl", *inputs, "--out", out := tmp_path / "report.html")
    assert all(
        part in out.read_text("utf-8") for part in ("12 pages", 'class="crawled"', "Model: ")
    )
