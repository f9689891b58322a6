import csv
import hashlib
import json
import shlex
from statistics import fmean, stdev

import numpy as np
import pytest
from scipy import stats

from dataset import metrics
from model.evaluation.task import Task
from model.reproduce import command
from model.reproduction.experiments import VALIDATED, Protocol
from model.reproduction.findings import Claim, Finding, paired_test
from model.reproduction.paper import SHUFFLED, counterpart
from model.reproduction.tables import Table
from model.settings import PAPER_MODELS, Settings
from tests.support import run


def read(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def written(demo_graphs, tmp_path_factory):
    out = tmp_path_factory.mktemp("reproduction")
    options = ["--out", out, "--epochs", 3, "--folds", 2, "--workers", 2]
    run("model.reproduce", demo_graphs / "biased.parquet", *options)
    return out


def test_the_tables_follow_from_the_scores_of_three_seeds_folds(written):
    models = {(row["model"], row["alpha"]): row for row in read(written / "models.csv")}
    transh = models["TransH", "0.3"]
    assert (len(models), transh["paper_f1"]) == (12, "60.25")
    assert models["TransR", "1"]["paper_f1"] == "53.22"
    by_seed = {}
    for row in read(written / "folds.csv"):
        if (row["method"], row["role"]) == ("TransH, α 0.3", "macro"):
            by_seed.setdefault(row["seed"], []).append(float(row["f1"]))
    assert {seed: len(own) for seed, own in by_seed.items()} == dict.fromkeys("012", 2)
    means = [*map(fmean, by_seed.values())]
    assert float(transh["f1"]) == pytest.approx(fmean(means), abs=0.006)
    assert float(transh["f1_seed_deviation"]) == pytest.approx(stdev(means), abs=0.006)
    cell = f"{fmean(means):.1f} ± {stdev(means):.1f} (60.2)"
    assert stdev(means) > 0
    assert cell in (written / "results.md").read_text("utf-8")
    assert cell.replace("±", r"$\pm$") in (written / "tables.tex").read_text("ascii")


def test_every_baseline_is_in_the_tables_and_the_chart(written):
    macro = {r["method"]: r["f1"] for r in read(written / "roles.csv") if r["role"] == "macro"}
    assert macro["random"] == "33.33"
    assert {"rule", "neighbour majority", "target's URL", "composed", VALIDATED} < macro.keys()
    chart = (written / "scores.svg").read_text("utf-8")
    assert all(f"<!-- {word} -->" in chart for word in ("majority", "URL", "composed", "rule"))
    assert (written / "scores.pdf").read_bytes().startswith(b"%PDF")
    assert (written / "scores.png").read_bytes().startswith(b"\x89PNG")


def test_a_finding_rests_on_the_same_folds_of_two_methods(written):
    folds = [row for row in read(written / "folds.csv") if row["role"] == "macro"]
    for finding in read(written / "findings.csv"):
        first, second = (
            [float(row["f1"]) for row in folds if row["method"] == finding[which]]
            for which in ("first", "second")
        )
        assert float(finding["difference"]) == pytest.approx(np.mean(first) - np.mean(second))
        above = float(finding["low"]) > float(finding["threshold"])
        assert (finding["verdict"] == "holds") == above


def test_the_recorded_command_gives_the_same_files_on_one_core(written, demo_graphs, tmp_path):
    record = json.loads((written / "provenance.json").read_text())
    digest = hashlib.sha256((demo_graphs / "biased.parquet").read_bytes()).hexdigest()
    assert record["graphs"]["biased"]["file_sha256"] == digest
    assert record["versions"]["numpy"] == np.__version__
    again = [*shlex.split(record["command"])[2:], "--out", str(tmp_path), "--workers", "1"]
    command.main(again, standalone_mode=False)
    for name in ("folds.csv", "tables.tex", "scores.pdf"):
        assert (tmp_path / name).read_bytes() == (written / name).read_bytes()


def test_the_papers_models_get_no_validation_edges(task):
    jobs = []

    def record(more):
        for job in more:
            jobs.append(job)
            yield metrics.chance(job.task.graph.role[job.test], task.graph.roles)

    protocol = Protocol(Settings(), [4], 2, "cpu")
    experiments = protocol.prepare("", Task(task.graph, None), counterpart("", 1))
    protocol.run(experiments, record)
    assert len(jobs) == protocol.job_count(task)
    assert list(experiments.results)[-2:] == [SHUFFLED, VALIDATED]
    papers = [job for job in jobs if job.settings and job.settings.model in PAPER_MODELS]
    assert [job.settings.patience for job in papers] == [0] * 26 + [25] * 2
    assert [job.task.graph is task.graph for job in jobs[-4:]] == [False, False, True, True]
    assert (jobs[0].settings.start, jobs[0].settings.text) == ("scratch", False)


def test_the_paired_test_is_the_t_test_with_a_larger_variance():
    differences = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3]
    t = stats.ttest_1samp(differences, 0).statistic / np.sqrt(1 + 10 / 4)
    assert paired_test(differences, 5).p == pytest.approx(2 * stats.t.sf(t, 9))
    assert paired_test(differences, 5, choices=3).p == pytest.approx(6 * stats.t.sf(t, 9))
    assert paired_test(
        differences, 5, threshold=paired_test(differences, 5).low
    ).p == pytest.approx(0.05)


@pytest.mark.parametrize(
    ("differences", "verdict"),
    [
        ([5, 6, 7, 6], "holds"),
        ([-5, -6, -7, -6], "fails"),
        ([9, -3, 8, 1], "undecided"),
        ([0] * 4, "undecided"),
    ],
)
def test_verdicts(differences, verdict):
    assert Finding(Claim("", "", ""), paired_test(differences, 4)).verdict == verdict


def test_names_stay_text_in_latex():
    latex = Table("50%", ["a_b", "n"], [(r"[x] \input{y} & $", 1200)]).latex()
    assert r"\caption{50\%}" in latex
    assert r"{[}x{]} \textbackslash{}input\{y\} \& \$ & 1,200 \\" in latex
