from dataset import label_page
from dataset.pages.visits import Visit
from dataset.storage.crawl import Crawl
from dataset.storage.manifest import Manifest
from dataset.storage.parts import visit_tables
from dataset.storage.repeats import drop_repeats
from dataset.storage.writing import writing
from tests.dataset.sources.records import SITE, page
from tests.support import rows


def read(path, *links, **known):
    return Visit(SITE + path, 200, page=label_page(page(*links), SITE + path), **known)


def test_in_a_live_crawl_the_latest_answer_wins_and_keeps_what_was_known(tmp_path):
    parts = [
        [read("/a", "/old", in_sitemap=True), read("/b", "/1", "/2"), read("/c", "/3")],
        [
            read("/a", "/older", "/x"),
            read("/a", "/new"),
            Visit(f"{SITE}/b", 404, skipped="http-404"),
        ],
    ]
    with writing(Crawl(tmp_path), Manifest("crawl", {})) as crawl:
        for number, visits in enumerate(parts):
            crawl.commit(f"{number:07}", visit_tables(visits))
        drop_repeats(crawl)
    assert rows(tmp_path / "pages", "url", "status", "in_sitemap") == [
        (f"{SITE}/c", 200, None),
        (f"{SITE}/a", 200, True),
        (f"{SITE}/b", 404, None),
    ]
    assert rows(tmp_path / "links", "href") == [("/3",), ("/new",)]
