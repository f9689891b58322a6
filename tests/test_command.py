"""``linkroles`` as a whole process."""

import resource
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dataset.commands.main import registered_commands
from dataset.commands.process import describe
from tests.support import ENVIRONMENT, column, dataset, menu, write_csv, write_warc

URL = "https://example.org/"


def linkroles(*arguments, env=(), **options):
    command = [Path(sys.executable).with_name("linkroles"), *map(str, arguments)]
    environment = ENVIRONMENT | dict(env)
    return subprocess.run(command, capture_output=True, text=True, env=environment, **options)


def test_one_help_lists_the_commands_of_all_three_packages():
    listed = [line.split()[0] for line in linkroles("--help").stdout.splitlines() if line.strip()]
    assert {"crawl", "ingest", "build", "train", "predict"} <= {*registered_commands()} <= {*listed}


def test_it_works_beside_the_users_own_dataset_and_model_scripts(tmp_path):
    for name in ("dataset", "model", "crawler"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit(0)")
    write_warc(tmp_path / "a.warc", {URL: menu("/a")})
    for command in (["ingest", "a.warc"], ["build"]):
        assert linkroles(*command, cwd=tmp_path).returncode == 0
    assert column(tmp_path / "data/graphs/full.parquet", "target") == [f"{URL}a"]


@pytest.mark.parametrize(("typed", "offered"), [("ing", "ingest"), ("build --sh", "--shares")])
def test_completion(typed, offered):
    shell = {"COMP_WORDS": f"linkroles {typed}", "COMP_CWORD": str(len(typed.split()))}
    done = linkroles(env=shell | {"_LINKROLES_COMPLETE": "bash_complete"})
    assert done.stdout.split() == [f"plain,{offered}"]


def test_a_bad_option_is_one_line():
    done = linkroles("build", "--edges", "many")
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2
    assert all(part in line for part in ("--edges", "many", "linkroles build --help"))


def test_an_option_takes_a_list_of_files(tmp_path):
    archive = write_warc(tmp_path / "a.warc", {URL: menu("/a", "/b")})
    dataset("ingest", archive, "--out", crawl := tmp_path / "crawl")
    labels = [
        write_csv(
            tmp_path / f"{name}.csv", [("source", "href", "role"), (URL, f"/{name}", "action")]
        )
        for name in "ab"
    ]
    assert dataset("build", crawl, "--labels", *labels, "--out", tmp_path / "g")["corrected"] == 2


def test_running_out_of_memory_is_a_message(tmp_path):
    names = pa.array(range(8_000_000)).cast(pa.string())
    pq.write_table(pa.table({"source": names, "target": names[::-1]}), tmp_path / "e.parquet")

    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (500 << 20, 500 << 20))

    done = linkroles("rank", tmp_path / "e.parquet", preexec_fn=limit)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert "not enough memory" in done.stderr


def test_a_bug_of_ours_is_two_lines_unless_a_traceback_is_asked_for(monkeypatch):
    monkeypatch.delenv("LINKROLES_TRACEBACK", raising=False)
    assert "(KeyError: 'role')" in describe(KeyError("role"))
    monkeypatch.setenv("LINKROLES_TRACEBACK", "1")
    with pytest.raises(KeyError):
        describe(KeyError("role"))


def test_version_is_the_installed_one():
    assert linkroles("--version").stdout == f"linkroles, version {version('linkroles')}\n"
