import json

from tests.support import column, run


def test_the_demo_runs_every_stage_and_ends_with_a_report(tmp_path):
    out = tmp_path / "demo"
    said = run("crawler.demo", "--out", out, cwd=tmp_path).stdout
    assert (out / "report.html").as_uri() in said
    assert set(column(out / "graphs/full.parquet", "role")) == {
        "navigation",
        "suggestion",
        "action",
    }
    scores = json.loads((out / "runs/full/run.json").read_text())["scores"]
    f1 = {method: own["macro"]["f1"] for method, own in scores.items()}
    assert min(f1["composed"], f1["TransH, α 0.3"]) > f1["rule"] > f1["random"]
