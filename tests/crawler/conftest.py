from contextlib import ExitStack

import pytest

from tests.crawler.server import Site
from tests.support import run


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(Site(*arguments, **options))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "crawl"


@pytest.fixture
def crawl(out):
    """Run the crawler. A seed is required, since the default one is a real site."""
    return lambda seed, *options, status=0: run(
        "crawler", "--seed", seed, "--out", out, "--delay", 0, *options, status=status
    )
