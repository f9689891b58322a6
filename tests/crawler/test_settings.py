import csv
import json
from itertools import pairwise

import pytest

from tests.crawler.server import Answer
from tests.support import column, menu, rows, run

MINE = "tests.crawler.stand_ins"


def test_scrapys_feed_has_a_row_for_each_link_and_its_log_counts_the_skips(serve, out, tmp_path):
    site = serve({"/": menu("/a", "/logout"), "/a": menu("/")})
    options = [f"-aseed={site.url}", f"-aout={out}", "-sDOWNLOAD_DELAY=0", "-L", "INFO"]
    done = run("scrapy", "crawl", "walker", *options, "-O", feed := tmp_path / "links.csv")
    exported = [(row["source"], row["target"], row["role"]) for row in csv.DictReader(feed.open())]
    assert sorted(exported) == sorted(rows(out / "links", "source", "target", "role"))
    assert f"Skipped {site.url}/logout: may-change-state" in done.stderr
    assert "'skipped/may-change-state': 1" in done.stderr


def test_the_spider_runs_from_a_script(serve, out):
    seed = serve({"/": "<p>"}).url
    script = (
        "from scrapy.crawler import AsyncCrawlerProcess as Process;"
        "from scrapy.utils.project import get_project_settings as settings;"
        f"p = Process(settings()); p.crawl('walker', seed={seed!r}, out='{out}');"
        "p.start()"
    )
    run("timeit", "-n1", "-r1", script)
    assert column(out / "pages", "status") == [200]


def test_a_users_components_run_beside_ours(serve, crawl, skips, out):
    home = menu("/ignored", "/filtered", "/secret", "/closed", "/a")
    pages = {"/robots.txt": "User-agent: *\nDisallow: /closed", "/secret": "<title>Private</title>"}
    site = serve(pages | {"/": home, "/a": "<p>"})
    tables = {
        "DOWNLOADER_MIDDLEWARES": {f"{MINE}.DownloaderMiddleware": 543},
        "SPIDER_MIDDLEWARES": {f"{MINE}.SpiderMiddleware": 543},
        "ITEM_PIPELINES": {f"{MINE}.Pipeline": 300},
    }
    crawl(site.url, "--walkers=1", *(f"-s{name}={json.dumps(one)}" for name, one in tables.items()))
    assert {request.headers["X-Mine"] for request in site.requests} == {"yes"}
    assert skips() == {"/ignored": "dropped", "/filtered": "dropped", "/closed": "robots"}
    assert sorted(site.paths) == ["/", "/a", "/secret"]
    assert f"{site.url}/secret" not in column(out / "pages", "url")


def test_the_cache_answers_a_second_crawl(serve, crawl, tmp_path):
    site = serve({"/": menu("/a"), "/a": "<p>"})
    cache = ["-sHTTPCACHE_ENABLED=1", f"-sHTTPCACHE_DIR={tmp_path / 'cache'}", "--force", "--json"]
    assert [crawl(site.url, *cache).figures["pages"] for _ in range(2)] == [2, 2]
    assert site.paths == ["/", "/a"]


def test_the_cache_keeps_robots_txt_as_the_site_sent_it(serve, crawl, tmp_path):
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /a", "/": menu("/a"), "/a": "<p>"})
    for _ in range(2):
        crawl(site.url, "-sHTTPCACHE_ENABLED=1", f"-sHTTPCACHE_DIR={tmp_path / 'c'}", "--force")
    assert site.paths == ["/"]


def test_autothrottle_sets_the_pace(serve, crawl):
    site = serve({"/": menu("/a"), "/a": "<p>"})
    crawl(site.url, "-sAUTOTHROTTLE_ENABLED=1", "-sAUTOTHROTTLE_START_DELAY=0.6")
    assert max(later.time - one.time for one, later in pairwise(site.requests)) > 0.4


def test_cookies_can_be_turned_on(serve, crawl, monkeypatch):
    monkeypatch.delattr("scrapy.downloadermiddlewares.cookies._split_domain")  # it would download
    site = serve({"/": Answer(200, menu("/a"), {"Set-Cookie": "seen=1"}), "/a": "<p>"})
    crawl(site.url, "-sCOOKIES_ENABLED=1")
    assert site.requests[-1].headers["Cookie"] == "seen=1"


@pytest.mark.parametrize(
    ("setting", "pages", "said"),
    [("DEPTH_LIMIT=2", 3, "DEPTH_LIMIT"), ("CLOSESPIDER_ITEMCOUNT=4", 4, "closespider_itemcount")],
)
def test_scrapys_limits_end_a_crawl_as_partial(serve, crawl, setting, pages, said):
    site = serve({}, lambda path: menu(f"/{int(path[1:]) + 1}"))
    done = crawl(f"{site.url}/0", "-s", setting, "--json")
    assert done.figures["pages"] in (pages, pages + ("CLOSE" in setting))
    assert (done.figures["complete"], done.figures["left"]) == (False, 1)
    assert said in done.stderr


def test_a_long_url_gets_a_row(serve, crawl, skips):
    crawl(serve({"/": menu(long := "/compare?ids=" + "1_" * 50_000)}).url)
    assert skips() == {long: "trap-long-url"}


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("JOBDIR=state", "same command again"),
        ("REFERER_ENABLED=1", "may restart or jump"),
        ("REDIRECT_ENABLED=0", "records every redirect"),
        ("DOWNLOAD_TIMEOUT=soon", "cannot be 'soon'"),
        ("DOWNLOAD_DELAY=-1", "0 or more"),
        ("HTTPX_HTTP2_ENABLED=1", "DOWNLOAD_HANDLERS"),
        ('ITEM_PIPELINES={"no.such.Pipeline": 1}', "no.such.Pipeline"),
        ('DOWNLOADER_MIDDLEWARES={"crawler.middlewares.robots.RobotsMiddleware": null}', "stay on"),
    ],
)
def test_a_setting_that_cannot_work_is_refused_with_the_reason(serve, crawl, setting, message):
    site = serve({})
    assert message in crawl(site.url, "-s", setting, status=1).stderr
    assert not site.requests
