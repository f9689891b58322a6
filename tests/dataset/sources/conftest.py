import itertools
from typing import NamedTuple

import pyarrow.parquet as pq
import pytest

from tests.support import dataset


class Result(NamedTuple):
    crawl: object
    summary: dict
    pages: dict
    links: list

    def targets(self, source):
        return [link["target"] for link in self.links if link["source"] == source]


@pytest.fixture
def ingest(tmp_path_factory):
    """Ingest into a new folder, and read the crawl with nothing of ours."""
    folder, numbers = tmp_path_factory.mktemp("crawls"), itertools.count()

    def run(*arguments):
        summary = dataset("ingest", *arguments, "--out", crawl := folder / str(next(numbers)))
        pages = pq.read_table(crawl / "pages").to_pylist()
        by_url = {page["url"]: page for page in pages}
        assert len(by_url) == len(pages)
        return Result(crawl, summary, by_url, pq.read_table(crawl / "links").to_pylist())

    return run
