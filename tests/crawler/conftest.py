import json
import logging
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from crawler.commands import crawling
from crawler.commands.crawl import command
from dataset.common.errors import InputError
from tests.crawler.server import Site
from tests.support import rows


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(Site(*arguments, **options))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "crawl"


@pytest.fixture
def crawl(out, capsys, monkeypatch):
    """Run ``linkroles crawl`` in this process. The default seed is a real site, so give one."""
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(crawling, "_MOST_CORES", 1)  # a fork would hold the servers' sockets open
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logging.root, "level", logging.root.level)

    def crawl(seed, *options, status=0):
        words = map(str, ["--seed", seed, "--out", out, "--delay", 0, *options])
        try:
            command.main(list(words), standalone_mode=False)
            error = ""
        except InputError as failure:
            error = f"error: {failure}"
        stdout, stderr = capsys.readouterr()
        assert bool(error) == bool(status), stdout + stderr + error
        assert "Traceback" not in stderr, stderr
        figures = json.loads(stdout) if "--json" in options and not error else None
        return SimpleNamespace(stdout=stdout, stderr=stderr + error, figures=figures)

    return crawl


@pytest.fixture
def skips(out):
    """Gives the crawl's reasons for skipping, by path."""
    return lambda: {
        "/" + url.split("/", 3)[3]: why for url, why in rows(out / "pages", "url", "skipped") if why
    }
