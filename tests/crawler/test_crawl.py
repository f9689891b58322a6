import json
import time
from collections import Counter

import pytest

from crawler.demo import site as demo
from dataset.storage.crawl import Crawl
from dataset.storage.summary import coverage_of
from tests.crawler.server import Answer, redirect
from tests.support import buttons, column, dataset, menu, prose, record, rows, run, write_warc

LINK = ("source", "position", "href", "target", "text", "role", "rule", "confidence")


def ring(size, wait=0):
    def page(path):
        number = int(path[2:] or 0)
        return Answer(200, menu(*(f"/p{(number + step) % size}" for step in (1, 2))), wait=wait)

    return page


def assert_whole(out, pages):
    links = Counter(column(out / "links", "source"))
    assert (len(links), set(links.values())) == (pages, {2})
    assert sorted(column(out / "pages", "url")) == sorted(links)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_the_demo_site_is_read_once_and_its_archive_gives_the_same_links(crawl, out, tmp_path):
    requested, pages = [], demo.pages()
    with demo.serve(pages, requested) as seed:
        summary = json.loads(crawl(seed, "--json").stdout)
    assert sorted(path for path in requested if path in pages) == sorted(
        pages.keys() - {"/moderation"}
    )
    assert (summary["complete"], summary["left"], summary["warnings"]) == (True, 0, [])
    assert summary["pages"] == len(pages) - 2
    assert summary["links"] == Counter(column(out / "links", "role"))
    assert summary["skipped"]["robots"] == 1
    assert "action" in column(out / "steps", "role")
    dataset("ingest", out / "archive", "--out", tmp_path / "again")
    assert sorted(rows(tmp_path / "again/links", *LINK)) == sorted(rows(out / "links", *LINK))


def test_a_seed_may_redirect_or_refresh_outside_the_patterns(serve, crawl):
    refresh = '<meta http-equiv="refresh" content="0; url=/en/">'
    site = serve({"/": redirect("/home"), "/home": refresh}, lambda path: menu("/docs/a", "/b"))
    crawl(site.url, "--include", "/docs/")
    assert site.paths == ["/", "/home", "/en/", "/docs/a"]


def test_patterns_and_a_seed_list(serve, out, tmp_path):
    site = serve({}, lambda path: menu("/docs/a", "/docs/old/b", "/blog/c"))
    (seeds := tmp_path / "seeds.csv").write_text(f"url;note\n{site.url}/x;one\n\n{site.url}/y;two")
    patterns = ["--include", "/docs/", "--exclude", "/old/"]
    run("crawler", "--seeds", seeds, "--out", out, "--delay", 0, *patterns, cwd=tmp_path)
    assert sorted(site.paths) == ["/docs/a", "/x", "/y"]
    seeds.write_text("")
    assert "lists no" in run("crawler", "--seeds", seeds, "--out", out, status=1).stderr


@pytest.mark.parametrize(
    ("option", "message"),
    [("page=5", "Did you mean pages?"), ("pages=many", "whole number"), ("bias=1,2", "three")],
)
def test_a_bad_option_is_an_error(serve, out, option, message):
    site = serve({})
    options = [f"-a{one}" for one in (f"seed={site.url}", f"out={out}", option)]
    assert message in run("scrapy", "crawl", "walker", *options, status=1).stderr
    assert not site.requests


def test_the_same_rng_walks_an_archive_the_same_way(demo_archive, tmp_path):
    def walk(name, rng):
        options = ["--out", tmp_path / name, "--rng", rng, "--pages", 60]
        run("crawler", "--archive", demo_archive, *options)
        return column(tmp_path / name / "pages", "url"), column(tmp_path / name / "steps", "target")

    assert walk("first", 1) == walk("second", 1) != walk("third", 2)


def test_without_a_seed_walks_reach_pages_that_nothing_links_to(tmp_path, out):
    html = menu("/") + prose("https://elsewhere.example/") + buttons("/edit")
    pages = {f"https://site{n}.example/page": html for n in range(30)}
    run("crawler", "--archive", write_warc(tmp_path / "a.warc.gz", pages), "--out", out)
    assert set(column(out / "links", "source")) == set(pages)


def test_an_archive_is_walked_under_any_spelling(tmp_path, out):
    site = "http://s.example"
    (archive := tmp_path / "a.warc.gz").write_bytes(
        record(f"{site}/", menu("/a?utm_source=home", "/%7Eb", "/c"))
        + record(f"{site}/a", "", 503)
        + record(f"{site}/a", menu("/"))
        + record(f"{site}/~b?fbclid=1", menu("/"))
    )
    run("crawler", "--archive", archive, "--seed", site, "--out", out)
    assert dict(rows(out / "pages", "url", "skipped")) == {
        f"{site}/": None,
        f"{site}/a": None,
        f"{site}/~b?fbclid=1": None,
        f"{site}/c": "not-in-archive",
    }


def test_a_crawl_that_stops_at_its_budget_says_so(serve, crawl, out):
    site = serve({}, lambda path: menu(*(f"/p{n}" for n in range(30)), "/p0?utm_source=x"))
    done = crawl(site.url, "--pages", 10, "--json")
    assert (done.figures["complete"], done.figures["left"]) == (False, 21)
    assert "warning: The crawl is partial" in done.stderr
    assert "budget of 10 pages" in coverage_of(Crawl(out)).describe()
    done = crawl(site.url, "--pages", 31)
    assert "is complete" in done.stdout
    assert "warning" not in done.stderr


def test_pages_are_kept_unless_the_user_says_no(serve, crawl, out):
    site = serve({"/": "<p>"})
    crawl(site.url, "--no-keep")
    assert not list(out.glob("archive/*"))
    crawl(site.url, "--force")
    assert list(out.glob("archive/*"))
