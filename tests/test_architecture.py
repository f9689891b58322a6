import ast
import sys

import pytest

from tests.support import ROOT, run

FORBIDDEN = {
    "dataset": {"crawler", "model", "scrapy", "twisted", "torch"},
    "crawler": {"model", "torch"},
    "model": {"crawler", "scrapy", "twisted"},
    "crawler/walk": {"scrapy", "twisted", "asyncio"},
}


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_imports_point_one_way(folder):
    imported = {name for path in (ROOT / folder).rglob("*.py") for name in imported_by(path)}
    assert imported - sys.stdlib_module_names
    assert not imported & (FORBIDDEN[folder] | {"tests", "benchmarks"})


@pytest.mark.parametrize(
    "command",
    ["crawler", "dataset", "model.train", "model.predict", "model.evaluate", "model.reproduce"],
)
def test_help_loads_no_heavy_library(command):
    done = run(command, "--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout.startswith("Usage:")
    assert "click" in loaded
    assert not loaded & {"torch", "pyarrow", "numpy", "scrapy"}
