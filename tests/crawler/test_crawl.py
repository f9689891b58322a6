import json
import resource
import signal
import time
from collections import Counter

import pytest

from crawler.demo import site as demo
from tests.crawler.server import Answer, redirect
from tests.support import buttons, column, dataset, menu, prose, rows, run, start, write_warc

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
        summary = json.loads(crawl(seed, "--keep", "--json").stdout)
    assert sorted(requested) == sorted(pages.keys() - {"/moderation"})
    assert summary["pages"] == len(pages) - 2
    assert summary["links"] == Counter(column(out / "links", "role"))
    assert summary["skipped"]["robots"] == 1
    assert "action" in column(out / "steps", "role")
    dataset("ingest", out / "archive", "--out", tmp_path / "again")
    assert sorted(rows(tmp_path / "again/links", *LINK)) == sorted(rows(out / "links", *LINK))


def test_pages_for_members_do_not_end_a_resumed_crawl(serve, crawl):
    def page(path):
        number = int(path[2:])
        return Answer(403) if path[1] == "u" else menu(f"/p{number + 1}", f"/u{number}")

    site = serve({}, page)
    for pages in (40, 60):
        summary = crawl(f"{site.url}/p0", "--pages", pages, "--json").stdout
        assert json.loads(summary)["pages"] == pages
    assert len(site.paths) == len(set(site.paths))


def test_a_seed_may_redirect_or_refresh_outside_the_patterns(serve, crawl):
    refresh = '<meta http-equiv="refresh" content="0; url=/en/">'
    site = serve({"/": redirect("/home"), "/home": refresh}, lambda path: menu("/docs/a", "/b"))
    crawl(site.url, "--include", "/docs/")
    assert site.paths == ["/", "/home", "/en/", "/docs/a"]


def test_a_larger_budget_extends_a_crawl(serve, crawl, out):
    site = serve({}, ring(100))
    for pages in (20, 20, 50):
        crawl(f"{site.url}/p0", "--pages", pages)
        assert_whole(out, pages)
    assert len(site.paths) == len(set(site.paths)) == 50


@pytest.mark.parametrize(("blow", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_an_interrupted_crawl_resumes(serve, crawl, out, blow, status):
    site = serve({}, ring(150, wait=0.2))
    seed = f"{site.url}/p0"
    with start("crawler", "--seed", seed, "--out", out, "--delay", 0) as first:
        wait_until(lambda: any(out.glob("pages/*.parquet")))
        first.send_signal(blow)
        assert "Traceback" not in first.communicate()[1]
    assert first.returncode == status
    kept = column(out / "pages", "url")
    assert 0 < len(kept) < 150
    site.otherwise, before = ring(150), len(site.paths)
    assert "Resuming" in crawl(seed).stderr
    assert_whole(out, 150)
    assert not {site.url + path for path in site.paths[before:]} & set(kept)


def test_a_failed_write_stops_the_crawl_and_it_resumes(serve, crawl, out):
    seed = serve({}, ring(300)).url + "/p0"
    crawl(seed, "--pages", 5)

    def nearly_full():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2_000, 2_000))

    options = ["--seed", seed, "--out", out, "--delay", 0]
    assert "resume" in run("crawler", *options, status=1, preexec_fn=nearly_full).stderr
    assert_whole(out, 5)
    crawl(seed)
    assert_whole(out, 300)


def test_a_folder_takes_one_crawl_at_a_time_and_no_other_input(serve, crawl, out):
    site = serve({}, ring(1_000, wait=0.3))
    with start("crawler", "--seed", f"{site.url}/p0", "--out", out, "--delay", 0) as first:
        wait_until(lambda: any(out.glob("pages/*.parquet")))
        said = crawl(f"{site.url}/p0", status=1).stderr
        first.kill()
    assert "Another crawl" in said
    before = column(out / "links", "source")
    assert "--force" in crawl(f"{site.url}/p1", status=1).stderr
    assert column(out / "links", "source") == before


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
