import os
from pathlib import Path

import pytest
from hypothesis import settings

from crawler.demo.site import pages
from tests.support import dataset, write_warc

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def reference():
    """The folder of real pages and labels, which is not part of the project."""
    if not os.environ.get("LINKROLES_DATA"):
        pytest.skip("LINKROLES_DATA is not set")
    return Path(os.environ["LINKROLES_DATA"])


@pytest.fixture(scope="session")
def demo_archive(tmp_path_factory):
    site = {f"https://crumb.example{path}": html for path, html in pages().items()}
    del site["https://crumb.example/robots.txt"]
    return write_warc(tmp_path_factory.mktemp("demo") / "crumb.warc.gz", site)


@pytest.fixture(scope="session")
def demo_crawl(demo_archive):
    dataset("ingest", demo_archive, "--out", crawl := demo_archive.with_name("crawl"))
    return crawl


@pytest.fixture(scope="session")
def demo_graphs(demo_crawl):
    dataset("build", demo_crawl, "--out", graphs := demo_crawl.with_name("graphs"))
    return graphs
