import json
import resource
import shutil
import signal
import socket

import pytest

from dataset.labelling.labeller import Labeller
from dataset.storage.crawl import Crawl
from dataset.storage.summary import coverage_of
from tests.crawler.server import Answer
from tests.crawler.test_crawl import assert_whole, ring, wait_until
from tests.support import ROOT, column, menu, rows, run, start


def test_pages_for_members_do_not_end_a_resumed_crawl(serve, crawl):
    def page(path):
        number = int(path[2:])
        return Answer(403) if path[1] == "u" else menu(f"/p{number + 1}", f"/u{number}")

    site = serve({}, page)
    for pages in (40, 60):
        summary = crawl(f"{site.url}/p0", "--pages", pages, "--json").stdout
        assert json.loads(summary)["pages"] == pages
    assert len(site.paths) == len(set(site.paths))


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
    assert "interrupted" in coverage_of(Crawl(out)).describe()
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


def test_a_rerun_asks_again_for_what_a_passing_block_refused(serve, crawl, out):
    sections = [f"/s{n}/" for n in range(14)]
    site = serve({"/": menu(*sections, "/gone"), "/gone": Answer(404)}, lambda path: Answer(403))
    crawl(site.url, "--walkers", 1)
    site.otherwise = lambda path: menu(path + "leaf") if path in sections else "<p>"
    figures = crawl(site.url, "--json").figures
    assert (figures["pages"], figures["complete"], figures["skipped"]) == (
        29,
        True,
        {"http-404": 1},
    )
    assert site.paths.count("/gone") == site.paths.count("/") == 1


def test_a_block_that_lasts_leaves_a_rerun_partial(serve, crawl):
    site = serve({"/": menu(*"abcdefghijkl")}, lambda path: Answer(403))
    assert [crawl(site.url, "--json").figures["complete"] for _ in range(2)] == [False, False]


def test_a_rerun_without_a_network_loses_nothing(serve, crawl, out, newer_labeller, monkeypatch):
    def offline(host, *_, **__):
        raise socket.gaierror(socket.EAI_NONAME, host)

    seed = serve({}, ring(30)).url.replace("127.0.0.1", "localhost") + "/p0"
    crawl(seed, "--no-keep", "--pages", 10)
    monkeypatch.setattr(socket, "getaddrinfo", offline)
    assert not crawl(seed, "--json").figures["complete"]
    newer_labeller()
    assert crawl(seed, "--json").figures["pages"] == 10


def test_pages_for_members_do_not_make_a_rerun_partial(serve, crawl):
    def page(path):
        number = int(path[2:])
        return Answer(403) if path[1] == "u" else menu(f"/p{min(number + 1, 20)}", f"/u{number}")

    seed = serve({}, page).url + "/p0"
    assert [crawl(seed, "--json").figures["complete"] for _ in range(2)] == [True, True]


def test_a_rerun_of_a_complete_crawl_asks_for_nothing(serve, crawl, out):
    def page(path):
        return menu(
            f"/calendar?year={int(path.partition('=')[2] or 2020) + 1}", "/logout", "/a.pdf"
        )

    site = serve({}, page)
    crawl(site.url)
    asked, written = len(site.requests), rows(out / "pages", "url", "skipped")
    crawl(site.url)
    assert [request.path for request in site.requests[asked:]] == ["/robots.txt"]
    assert rows(out / "pages", "url", "skipped") == written


@pytest.fixture
def newer_labeller(monkeypatch):
    return lambda: monkeypatch.setattr(Labeller, "version", property(lambda self: "newer"))


@pytest.mark.parametrize("keep", ["--keep", "--no-keep"])
def test_a_resume_never_mixes_labellers(serve, crawl, out, newer_labeller, keep):
    site = serve({}, ring(30))
    crawl(f"{site.url}/p0", keep, "--pages", 20)
    newer_labeller()
    said = crawl(f"{site.url}/p0", keep).stderr
    assert_whole(out, 30)
    assert set(column(out / "pages", "labeller")) == {"newer"}
    assert ("fetched again" in said, len(site.paths)) == (
        (False, 30) if keep == "--keep" else (True, 50)
    )


def test_a_stale_page_stays_while_its_site_fails_and_goes_when_it_is_gone(
    serve, crawl, out, newer_labeller
):
    site = serve({"/": menu("/a", "/b"), "/a": menu("/"), "/b": menu("/")})
    crawl(site.url, "--no-keep")
    newer_labeller()
    site.pages |= {"/a": Answer(500), "/b": Answer(404)}
    assert "1 pages could not be fetched again" in crawl(site.url).stderr
    statuses = {
        url.removeprefix(site.url): one for url, one in rows(out / "pages", "url", "status")
    }
    assert statuses == {"/": 200, "/a": 200, "/b": 404}


def test_force_spares_the_archive_that_is_being_walked(serve, crawl, out):
    seed = serve({}, ring(5)).url + "/p0"
    crawl(seed)
    kept = {path: path.read_bytes() for path in out.glob("archive/*")}
    crawl(seed, "--archive", out / "archive", "--force")
    assert_whole(out, 5)
    assert {path: path.read_bytes() for path in kept} == kept


def test_a_replacement_that_the_site_cuts_short_waits_until_it_is_whole(serve, crawl, out):
    site = serve({}, ring(20))
    crawl(seed := f"{site.url}/p0")
    site.pages["/p3"] = Answer(403, "", {"cf-mitigated": "challenge"})
    assert "stays as it was" in crawl(seed, "--force", status=1).stderr
    assert_whole(out, 20)
    site.pages.clear()
    assert "Resuming" in crawl(seed, "--force").stderr
    assert_whole(out, 20)


def test_a_crawl_of_format_1_resumes(crawl, out):
    shutil.copytree(ROOT / "tests/stored/1/crawl", out)
    (seed,) = json.loads((out / "crawl.json").read_text())["seeds"]
    before = set(column(out / "links", "source"))
    sends_nothing = json.dumps({"http": "tests.crawler.stand_ins.Handler"})
    options = [f"-sDOWNLOAD_HANDLERS={sends_nothing}", "-sTWISTED_REACTOR_ENABLED=0"]
    said = crawl(seed, "--keep", "--pages", len(before) + 2, *options).stderr
    assert f"Resuming after {len(before)} pages" in said
    after = set(column(out / "links", "source"))
    assert (after >= before, len(after)) == (True, len(before) + 2)
    assert set(column(out / "pages", "labeller")) - {None} == {Labeller.load().version}


def test_stricter_settings_do_not_displace_what_was_read(serve, crawl, out):
    site = serve({"/": menu("/" + "long" * 20, "/a.pdf")}, lambda path: Answer(200, "", {"X": 1}))
    site.pages["/a.pdf"] = Answer(404)
    crawl(site.url, "--check-files")
    written = rows(out / "pages", "url", "status", "skipped")
    crawl(site.url, "-sURLLENGTH_LIMIT=60")
    assert rows(out / "pages", "url", "status", "skipped") == written
