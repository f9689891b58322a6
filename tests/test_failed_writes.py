"""Each write of each command fails in turn, by an error or a kill, among files of the user's.

Whatever happens, the old output or the new one is there, whole, and the user's files are untouched.
"""

import errno
import os
import shutil
import signal
import sys
from importlib import import_module
from itertools import count
from pathlib import Path
from random import Random

import pyarrow.parquet as pq
import pytest
from pyarrow import fs

from dataset.commands import process
from dataset.commands.main import LazyGroup, registered_commands
from dataset.common.outputs import recover
from dataset.storage.crawl import Crawl
from tests.support import buttons, menu, prose, write_csv, write_warc

URL = "https://example.org"
KILLED, NO_FAULT = 99, 64
TRAIN = "train graphs/full.parquet --model transe --epochs 1 --dim 4 --patience 0"

# The command that makes the old output, the one that replaces it, and where the output is.
CASES = {
    "crawl": ("crawl --archive a.warc --keep", "crawl --archive b.warc --keep", "out"),
    "ingest": ("ingest a.warc --workers 1", "ingest b.warc --workers 1", "out"),
    "relabel": ("crawl --archive a.warc --keep", "ingest out --rules r.toml --workers 1", "out"),
    "build": ("build crawl", "build crawl --edges 6", "out"),
    "rank": ("rank graphs/full.parquet", "rank graphs/full.parquet --damping 0.5", "out/r.csv"),
    "export": ("export graphs/full.parquet", "export graphs/balanced.parquet", "out/g.graphml"),
    "triples": (
        "export graphs/full.parquet --format openke",
        "export graphs/full.parquet --format pykeen",
        "out",
    ),
    "refit": ("refit a.warc l.csv", "refit a.warc l.csv --stiffness 9", "out/weights.csv"),
    "report": ("report crawl", "report crawl --run run", "out/report.html"),
    "audit": ("audit crawl", "audit other-crawl", "out"),
    "train": (TRAIN, f"{TRAIN} --seed 1", "out"),
    "predict": (
        "predict run graphs/full.parquet",
        "predict run graphs/balanced.parquet",
        "out/p.csv",
    ),
    "vectors": ("vectors run", "vectors other-run", "out/vectors.parquet"),
}


def fail_write(number, kill):
    """Make this process fail at its nth change to a file. Returns whether it has, as a function."""
    writes = count(1)

    def write():
        if next(writes) == number:
            if kill:
                os._exit(KILLED)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def audit(event, arguments):
        opening = event == "open" and arguments[2] & (os.O_WRONLY | os.O_TRUNC)
        if opening or event in ("os.rename", "os.remove", "shutil.rmtree"):
            write()

    def failing(method):
        return lambda *arguments, **options: write() or method(*arguments, **options)

    sys.dont_write_bytecode = True
    sys.addaudithook(audit)
    pq.ParquetWriter.write_table = failing(pq.ParquetWriter.write_table)
    changes = ("move", "delete_file", "delete_dir")
    methods = {name: failing(getattr(fs.LocalFileSystem, name)) for name in changes}
    fs.LocalFileSystem = type("FailingFileSystem", (fs.LocalFileSystem,), methods)
    return lambda: next(writes) > number


def linkroles(folder, line, failing=sys.maxsize, kill=False):
    """Run a command in a fork, which spares it the imports. ``NO_FAULT`` means a plain success."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    status = 3
    try:
        signal.alarm(120)
        os.chdir(folder)
        os.environ["LINKROLES_TRACEBACK"], sys.argv = "1", ["linkroles", *line.split()]
        has_failed = fail_write(failing, kill)
        process.run(LazyGroup(registered_commands))
    except SystemExit as ending:
        print(ending.code, file=sys.stderr, flush=True)
        status = (1 if ending.code else 0) if has_failed() else 2 if ending.code else NO_FAULT
    finally:
        os._exit(status)


def output(folder, mine):
    """What a reader finds."""
    if (folder / "crawl.json").exists():
        crawl = Crawl(folder)
        kept = [Path(path).stat().st_size > 0 for path in crawl.files("archive")]
        return sorted(map(str, crawl.read("links").to_pylist())), len(crawl.read("pages")), kept
    recover(folder)
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*") if path not in mine}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    for module, _ in registered_commands().values():  # so that no fork has to load them
        import_module(module)
    for module in ("torch", "scrapy.crawler", "scrapy.core.engine", "aiohttp", "networkx"):
        import_module(module)
    folder = tmp_path_factory.mktemp("inputs")
    for name, size in (("a.warc", 4), ("b.warc", 5)):
        html = menu(*range(size)) + prose("/0", "/cited") + buttons("/edit")
        write_warc(folder / name, {f"{URL}/{n}": html for n in range(size)})
    write_csv(folder / "l.csv", [("source", "href", "role"), (f"{URL}/0", "1", "action")])
    (folder / "r.toml").write_text("[[rule]]\nrole = 'action'\ncss = 'nav'")
    lines = ["ingest a.warc --out crawl --workers 1", "build crawl --out graphs"]
    lines.append("ingest b.warc --out other-crawl --workers 1")
    for line in [*lines, f"{TRAIN} --out run", f"{TRAIN} --seed 1 --out other-run"]:
        assert linkroles(folder, line) == NO_FAULT
    return folder


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("name", CASES)
def test_a_failed_write_leaves_the_old_output_or_the_new(inputs, tmp_path, name):
    first, second, target = CASES[name]
    second, out, saved = f"{second} --out {target} --force", inputs / "out", tmp_path / "saved"
    shutil.rmtree(out, ignore_errors=True)
    assert linkroles(inputs, f"{first} --out {target}") == NO_FAULT
    folders = [out, *filter(Path.is_dir, out.iterdir())]
    mine = [at / name for at in folders for name in ("0000001.parquet", "notes.txt", ".hidden")]
    for path in mine:
        path.write_text("mine")
    shutil.copytree(out, saved)
    old = output(out, mine)
    assert linkroles(inputs, second) == NO_FAULT
    new, files = output(out, mine), len([*out.rglob("*")])
    assert old != new

    rng, found_new = Random(name), set()
    for number in count(1):
        shutil.rmtree(out)
        shutil.copytree(saved, out)
        status = linkroles(inputs, second, number, kill=rng.random() < 0.5)
        if status == NO_FAULT:
            break
        assert status in (0, 1, KILLED), number
        found = output(out, mine)
        assert found in ([new] if status == 0 else [old, new]), number
        found_new.add(found == new)
        if status == KILLED and rng.random() < 0.3:  # a rerun finishes, and leaves no draft
            assert linkroles(inputs, second) == NO_FAULT
            assert (output(out, mine), len([*out.rglob("*")])) == (new, files), number
        assert all(path.read_text() == "mine" for path in mine), number
    assert found_new == {False, True}
