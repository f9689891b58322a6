import gzip
import json
import time
from datetime import UTC, datetime
from itertools import pairwise

import pytest

from crawler import settings
from crawler.middlewares import outages
from crawler.middlewares.refusals import retry_after
from tests.crawler.server import Answer, Site, redirect
from tests.support import column, menu, rows, run

CHALLENGE = Answer(403, "<title>Just a moment...</title>", {"cf-mitigated": "challenge"})
TWISTED = dict.fromkeys(["http"], "scrapy.core.downloader.handlers.http11.HTTP11DownloadHandler")


def gaps(site):
    return [later.time - earlier.time for earlier, later in pairwise(site.requests)]


@pytest.mark.parametrize(
    ("pages", "cause", "requested"),
    [
        ({"/robots.txt": Answer(418, "User-agent: *\nDisallow: /")}, "robots.txt forbids", []),
        (
            {"/robots.txt": Answer(503, "<h1>Soon</h1>", {"Retry-After": 0})},
            "robots.txt answered HTTP 503",
            [],
        ),
        ({"/robots.txt": Answer(500)}, "robots.txt answered HTTP 500", []),
        ({"/robots.txt": "User-agent: LinkRoles\nDisallow: /"}, "robots.txt forbids", []),
        ({"/": CHALLENGE}, "challenge", ["/"]),
        ({"/": Answer(404, menu("/a"))}, "HTTP 404", ["/"]),
        ({"/": Answer(429, "", {"Retry-After": 86_400})}, "wait 86,400 seconds", ["/"]),
        ({"/": redirect("/b"), "/b": redirect("/")}, "loop", ["/", "/b"]),
    ],
)
def test_a_refused_seed_ends_with_its_cause_and_what_works(serve, crawl, pages, cause, requested):
    site = serve({"/": menu("/a")} | pages)
    said = crawl(site.url, status=1).stderr
    assert cause in said
    assert all(remedy in said for remedy in ("may crawl", "archive", "demo"))
    assert site.paths == requested


def test_an_unreachable_seed_fails_under_scrapy_too(serve, out):
    with serve({}) as site:
        pass
    done = run("scrapy", "crawl", "walker", f"-aseed={site.url}", f"-aout={out}", status=1)
    assert "connection was refused" in done.stderr


def test_defaults_name_us_wait_and_keep_no_cookie(serve, out):
    site = serve({"/": Answer(200, menu("/a"), {"Set-Cookie": "seen=1"}), "/a": "<p>"})
    run("scrapy", "crawl", "walker", f"-aseed={site.url}", f"-aout={out}")
    assert site.paths == ["/", "/a"]
    assert min(gaps(site)) >= 0.99
    assert all(one.headers["User-Agent"].startswith("linkroles/") for one in site.requests)
    assert not any("Cookie" in one.headers for one in site.requests)
    assert settings.TELNETCONSOLE_ENABLED is settings.REMOTE_CONTROL_ENABLED is False


@pytest.mark.parametrize("delay", [0.2, 0])
def test_crawl_delay_holds_across_walkers(serve, crawl, delay):
    robots = f"User-agent: *\nCrawl-delay: {delay}"
    site = serve({"/robots.txt": robots, "/": menu(*"abcde")}, lambda path: "<p>")
    crawl(site.url)
    assert len(site.paths) == 6
    assert (min(gaps(site)) >= 0.19) == bool(delay)


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_pauses_the_host(serve, crawl, out, status):
    busy = Answer(status, menu("/error-link"), {"Retry-After": 1})
    site = serve({"/": [busy, menu("/a")], "/a": "<p>"})
    crawl(site.url)
    assert site.paths == ["/", "/", "/a"]
    assert gaps(site)[1] >= 0.99
    assert column(out / "links", "href") == ["/a"]


def test_retry_after_may_be_a_date():
    now = datetime(2027, 1, 1, 12, tzinfo=UTC).timestamp()
    assert retry_after("Fri, 01 Jan 2027 12:01:30 GMT", now) == 90
    assert retry_after("soon", now) is None


def test_a_run_of_refusals_stops_the_host(serve, crawl):
    site = serve({"/": menu(*(f"/p{n}" for n in range(200)))}, lambda path: Answer(403))
    assert "requests in a row" in crawl(site.url).stderr
    assert len(site.paths) < 25


@pytest.mark.parametrize(
    "page",
    [
        '<meta name="ROBOTS" content="noindex,nofollow">' + menu("/a"),
        Answer(200, menu("/a"), {"X-Robots-Tag": "nofollow"}),
    ],
)
def test_nofollow_links_are_recorded_and_followed_only_on_request(serve, crawl, out, page):
    site = serve({"/": page, "/a": "<p>"})
    assert "--nofollow ignore" in crawl(site.url).stderr
    assert (site.paths, rows(out / "links", "href", "nofollow")) == (["/"], [("/a", True)])
    crawl(site.url, "--nofollow", "ignore")
    assert site.paths == ["/", "/a"]


def test_a_slow_host_does_not_stall_the_others(serve, crawl):
    links = menu(*(f"/p{n}" for n in range(40)))
    slow = serve({"/": links}, lambda path: Answer(200, "<p>", wait=2))
    quick = serve({"/": links}, lambda path: Answer(200, "<p>", wait=0.02))
    crawl(f"{slow.url} {quick.url}", "--pages", 58)
    assert len(quick.paths) == 41
    assert quick.requests[-1].time < slow.requests[2].time + 2


def test_crawl_delay_holds_under_another_download_handler(serve, out):
    robots = "User-agent: *\nCrawl-delay: 0.2"
    site = serve({"/robots.txt": robots, "/": menu(*"abc")}, lambda path: "<p>")
    handlers = f"-sDOWNLOAD_HANDLERS={json.dumps(TWISTED)}"
    run("crawler", "--seed", site.url, "--out", out, "--delay", 0, handlers)
    assert len(site.paths) == 4
    assert min(gaps(site)) >= 0.19


def test_hosts_wait_side_by_side(serve, crawl):
    sites = [serve({}, lambda path: menu(*"abc")) for _ in range(20)]
    crawl(" ".join(site.url for site in sites), "--delay", 0.3)
    assert all(len(site.paths) == 4 and min(gaps(site)) >= 0.29 for site in sites)
    assert max(site.requests[0].time for site in sites) < min(s.requests[-1].time for s in sites)


def test_a_compressed_challenge_stops_the_host(serve, crawl):
    wall = gzip.compress(b"<title>Making sure you're not a bot!</title>")
    site = serve({"/": menu(*"abcdef")}, lambda _: Answer(200, wall, {"Content-Encoding": "gzip"}))
    done = crawl(site.url, "--delay", 0.01, "--json")
    assert len(site.paths) == 2
    assert (done.figures["pages"], done.figures["complete"], done.figures["left"]) == (1, False, 6)
    assert "challenge" in done.stderr


@pytest.fixture
def short_pauses(monkeypatch):
    monkeypatch.setattr(outages, "PAUSES", (0.05,) * 6)


def chain(length):
    return lambda path: menu(f"/{min(int(path[1:]) + 1, length - 1)}")


@pytest.mark.parametrize("failure", [Answer(500), Answer(502), Answer(503, "", {"Retry-After": 0})])
@pytest.mark.usefixtures("short_pauses")
def test_a_short_outage_is_waited_out(serve, crawl, failure):
    site = serve({}, lambda path: failure if 5 < len(site.paths) < 12 else chain(10)(path))
    figures = crawl(f"{site.url}/0", "--json").figures
    assert (figures["pages"], figures["complete"], figures["skipped"]) == (10, True, {})


def test_a_server_that_restarts_is_waited_for(serve, crawl, monkeypatch):
    def restart(seconds, why):
        if not restarted:
            restarted.append(serve({}, chain(6), port=first.server_port))

    def last_words(path):
        first.__exit__()
        return Answer(200, chain(6)(path), {"Connection": "close"})

    first, restarted = Site({}, last_words), []
    monkeypatch.setattr("crawler.middlewares.hosts.Host.pause", staticmethod(restart))
    assert crawl(f"{first.url}/0", "--json").figures["pages"] == 6
    assert restarted[0].paths == ["/0", "/1", "/2", "/3", "/4", "/5"]


@pytest.mark.usefixtures("short_pauses")
def test_a_long_outage_ends_honestly_and_a_rerun_goes_on(serve, crawl, out):
    site = serve({}, lambda path: Answer(502) if len(site.paths) > 3 else chain(10)(path))
    done = crawl(f"{site.url}/0", "--json")
    assert (done.figures["pages"], done.figures["complete"], done.figures["left"]) == (3, False, 1)
    assert "it was down" in done.stderr
    site.otherwise = chain(10)
    assert crawl(f"{site.url}/0", "--json").figures["complete"]
    assert column(out / "pages", "skipped") == [None] * 10


def test_a_broken_page_is_no_outage(serve, crawl):
    site = serve({"/": menu("/broken"), "/broken": Answer(500)})
    started = time.monotonic()
    assert crawl(site.url, "--json").figures["skipped"] == {"http-500": 1}
    assert site.paths == ["/", "/broken", "/broken", "/", "/broken"]
    assert time.monotonic() - started < sum(outages.PAUSES)
