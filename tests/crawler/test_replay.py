"""Replay services: real pywb (LINKROLES_PYWB holds its programs), and servers that play others."""

import gzip
import os
import socket
import subprocess
import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import pytest

from crawler.configuration import configure, project_settings
from crawler.options import Options
from crawler.replay.service import Service, refusal_in
from dataset.labelling.labeller import Labeller
from dataset.pages.capture import Capture
from dataset.storage.archive import to_warc
from dataset.visit import visit
from tests.crawler.server import Answer, redirect
from tests.support import dataset, menu, rows

DAY = "2019-02-01"
MEMENTO = {"Memento-Datetime": "Sun, 20 Jan 2019 10:00:00 GMT"}
CAPTURED = "2019-01-20T10:00:00Z"


def outcomes(out, site):
    found = rows(out / "pages", "url", "status", "redirect", "skipped")
    return {
        url.removeprefix(site): (target or "").removeprefix(site) or skipped or status
        for url, status, target, skipped in found
    }


@pytest.fixture
def pywb(tmp_path):
    if not os.environ.get("LINKROLES_PYWB"):
        pytest.skip("LINKROLES_PYWB is not set")
    programs, servers = Path(os.environ["LINKROLES_PYWB"]), []

    def start(captures, blocked):
        (tmp_path / "site.warc.gz").write_bytes(to_warc(captures))
        for command in (
            ["init", "web"],
            ["add", "web", "site.warc.gz"],
            ["acl", "add", "web", blocked, "block"],
        ):
            subprocess.run([programs / "wb-manager", *command], cwd=tmp_path, check=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            address = free.getsockname()
        command = [programs / "wayback", "-b", address[0], "-p", str(address[1])]
        servers.append(subprocess.Popen(command, cwd=tmp_path))
        while servers[0].poll() is None:
            with suppress(ConnectionError), socket.create_connection(address):
                break
            time.sleep(0.1)
        return "http://{}:{}/web/".format(*address)

    yield start
    for server in servers:
        server.kill()
        server.wait()


def test_a_site_is_walked_through_pywb_as_it_was(serve, crawl, out, pywb):
    live = serve({})

    def capture(path, html="", status=200, captured=CAPTURED, **more):
        return Capture(
            live.url + path, status, "text/html", html.encode(), captured=captured, **more
        )

    service = pywb(
        [
            capture(
                "/", menu("dir", "/old", "/gone", "/busy", "/far", "/none", "/secret", "/é?q=a b")
            ),
            capture("/", menu("/later"), captured="2019-09-01T00:00:00Z"),
            capture("/dir/", menu("leaf"), links=("</>; rel=canonical",)),
            capture("/dir/leaf"),
            capture("/old", status=301, location="/new"),
            capture("/new"),
            capture("/gone", status=404),
            capture("/busy", status=429),
            capture("/far", captured="2010-01-01T00:00:00Z"),
            capture("/secret"),
            capture("/%C3%A9?q=a%20b"),
        ],
        blocked=live.url + "/secret",
    )
    crawl(live.url, "--archive", service, "--date", DAY)
    assert outcomes(out, live.url) == {
        "/": 200,
        "/dir": "/dir/",
        "/dir/": 200,
        "/dir/leaf": 200,
        "/old": "/new",
        "/new": 200,
        "/gone": "http-404",
        "/busy": "http-429",
        "/far": "not-archived",
        "/none": "not-archived",
        "/secret": "excluded-from-archive",
        "/%C3%A9?q=a%20b": 200,
    }
    pages = rows(out / "pages", "url", "captured", "canonical")
    assert (live.url + "/dir/", CAPTURED, live.url + "/") in pages
    assert not live.requests
    dataset("ingest", out / "archive", "--out", again := out.with_name("again"))
    assert (live.url + "/dir/", CAPTURED, live.url + "/") in rows(
        again / "pages", "url", "captured", "canonical"
    )


def test_a_service_that_answers_as_the_wayback_machine_does(serve, crawl, out):
    live = serve({})
    site, elsewhere = live.url, serve({})
    asked, exact = f"/web/20190201000000id_/{site}", f"/web/20190120100000id_/{site}"
    links = ("/old", "/excluded", "/busy", "/away", "/down", "/forbidden")
    service = serve(
        {
            "/robots.txt": f"User-agent: *\nDisallow: {asked}/forbidden",
            f"{asked}/": [Answer(429, "", {"Retry-After": 1}), redirect(f"{exact}/")],
            f"{exact}/": Answer(
                200, menu(*links), MEMENTO | {"X-Archive-Orig-X-Robots-Tag": "noindex"}
            ),
            f"{asked}/old": Answer(301, "", MEMENTO | {"Location": f"{exact}/new"}),
            f"{asked}/new": Answer(200, "<p>New", MEMENTO),
            f"{asked}/excluded": "<p>This URL has been excluded.</p>" + menu("/about"),
            f"{asked}/busy": Answer(429, "", MEMENTO | {"Retry-After": 9_999}),
            f"{asked}/away": redirect(elsewhere.url),
            f"{asked}/down": Answer(500),
        }
    )
    options = ("--archive", service.url + "/web", "--date", DAY)
    crawl(site, *options)
    assert outcomes(out, site) == {
        "/": 200,
        "/old": "/new",
        "/new": 200,
        "/excluded": "excluded-from-archive",
        "/busy": "http-429",
        "/away": "replay-failed",
        "/down": "replay-failed",
        "/forbidden": "robots",
    }
    assert (site + "/", True) in rows(out / "pages", "url", "noindex")
    refused, retried = (request.time for request in service.requests if request.path == f"{asked}/")
    assert retried - refused >= 1
    assert service.paths.count(f"{asked}/busy") == 1
    assert not live.requests
    assert not elsewhere.requests

    service.requests.clear()
    service.pages[f"{asked}/down"] = Answer(200, "<p>Up", MEMENTO)
    crawl(site, *options)
    assert outcomes(out, site)["/down"] == 200
    assert sorted(service.paths) == [f"{asked}/away", f"{asked}/down"]


def test_a_service_is_asked_slowly_unless_the_user_sets_a_delay():
    options = Options.parse({"seed": "http://127.0.0.1:1/", "archive": "http://127.0.0.1:2/web/"})
    for own, delay in (({}, 5), ({"DOWNLOAD_DELAY": 0.5}, 0.5)):
        settings = project_settings()
        settings.setdict(own, "cmdline")
        configure(settings, options)
        assert settings.getfloat("DOWNLOAD_DELAY") == delay


@pytest.mark.parametrize(
    ("recording", "outcome"),
    [
        ("follows_historical_redirects", 200),
        ("raises_blocked_error", "excluded-from-archive"),
        ("raises_no_memento_error", "not-archived"),
        ("with_path_based_redirects", "http-404"),
        ("works_on_archived_rate_limit_responses", "http-429"),
    ],
)
def test_recorded_answers_of_the_wayback_machine(reference, recording, outcome):
    yaml = pytest.importorskip("yaml")
    service = Service("https://web.archive.org/web/", None, timedelta(0))
    exchanges = yaml.safe_load((reference / f"wayback/{recording}.yaml").read_text())[
        "interactions"
    ]
    expected_url = None
    for exchange in exchanges:
        url, response = exchange["request"]["uri"], exchange["response"]
        assert expected_url in (None, service.original_url(url))
        status, body = response["status"]["code"], response["body"]["string"]
        body = body.encode() if isinstance(body, str) else gzip.decompress(body)
        headers = [(name, values[0]) for name, values in response["headers"].items()]
        capture = service.capture(url, status, headers, body)
        result = capture and visit(capture, Labeller.load())
        expected_url = result and result.redirect
    assert (
        result.skipped or result.status if result else refusal_in(status, body).reason
    ) == outcome
