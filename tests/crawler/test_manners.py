import gzip
import ipaddress
import json
import ssl
from datetime import UTC, datetime, timedelta
from itertools import pairwise, repeat

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from crawler import settings
from crawler.middlewares.hosts import retry_after
from tests.crawler.server import Answer, redirect
from tests.support import ENVIRONMENT, buttons, column, menu, rows, run

CHALLENGE = Answer(403, "<title>Just a moment...</title>", {"cf-mitigated": "challenge"})


def skips(out):
    return {
        "/" + url.split("/", 3)[3]: why for url, why in rows(out / "pages", "url", "skipped") if why
    }


def gaps(site):
    return [later.time - earlier.time for earlier, later in pairwise(site.requests)]


@pytest.mark.parametrize(
    ("pages", "cause", "requested"),
    [
        ({"/robots.txt": Answer(418, "User-agent: *\nDisallow: /")}, "robots.txt forbids", []),
        ({"/robots.txt": Answer(503, "<h1>Soon</h1>")}, "robots.txt answered HTTP 503", []),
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


@pytest.mark.parametrize("delay", [0.4, 0])
def test_crawl_delay_holds_across_walkers(serve, crawl, delay):
    robots = f"User-agent: *\nCrawl-delay: {delay}"
    site = serve({"/robots.txt": robots, "/": menu(*"abcde")}, lambda path: "<p>")
    crawl(site.url)
    assert len(site.paths) == 6
    assert (min(gaps(site)) >= 0.39) == bool(delay)


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_pauses_the_host(serve, crawl, out, status):
    busy = Answer(status, menu("/error-link"), {"Retry-After": 2})
    site = serve({"/": [busy, menu("/a")], "/a": "<p>"})
    crawl(site.url)
    assert site.paths == ["/", "/", "/a"]
    assert gaps(site)[1] >= 1.99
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


def test_nothing_that_may_change_state_is_requested(serve, crawl, out):
    risky = ["/users/logout", "/posts/5/delete", "/?add-to-cart=9", "/vote?id=3"]
    html = menu(*risky, "/bye", "/posts/5", "mailto:a@example.org") + buttons("/posts/5/form")
    site = serve({"/": html, "/bye": redirect("/account/sign-out")}, lambda path: "<p>")
    crawl(site.url)
    assert sorted(site.paths) == ["/", "/bye", "/posts/5"]
    assert len(column(out / "links", "href")) == 8


def test_scope_and_robots_hold_at_every_hop(serve, crawl, out):
    other = serve({}, lambda path: "<p>")
    pages = {
        "/robots.txt": "User-agent: *\nDisallow: /private",
        "/": menu("/out", "/in", "/q/7"),
        "/out": redirect(f"{other.url}/away"),
        "/in": redirect("/private"),
        "/q/7": redirect("/questions/7/kettle"),
        "/questions/7/kettle": menu("answers"),
    }
    site = serve(pages)
    crawl(site.url)
    assert not other.requests
    assert "/private" not in site.paths
    assert skips(out).items() >= {"/away": "off-site", "/private": "robots"}.items()
    link = (f"{site.url}/questions/7/kettle", f"{site.url}/questions/7/answers")
    assert link in rows(out / "links", "source", "target")


def test_a_public_page_cannot_lead_to_a_private_address(crawl, out):
    handlers = json.dumps(dict.fromkeys(["http", "https"], "tests.crawler.stand_ins.Handler"))
    done = crawl(
        "http://public.example/",
        "--scope=web",
        f"-sDOWNLOAD_HANDLERS={handlers}",
        "-sTWISTED_DNS_RESOLVER=tests.crawler.stand_ins.Resolver",
    )
    hosts = {line.split("/")[2] for line in done.stdout.splitlines() if "requested" in line}
    assert hosts == {"public.example", "friend.example"}
    assert column(out / "pages", "skipped").count("private-address") == 8


def test_certificates_are_verified(serve, crawl, tmp_path, out):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=loopback")
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    day = timedelta(1)
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = draft.add_extension(address, critical=False).sign(key, hashes.SHA256())
    form = serialization.Encoding.PEM
    private = key.private_bytes(
        form, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (pem := tmp_path / "site.pem").write_bytes(certificate.public_bytes(form) + private)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    site = serve({"/": "<p>"}, tls=tls)

    assert "certificate" in crawl(site.url, status=1).stderr
    assert not site.requests
    trusting = ENVIRONMENT | {"SSL_CERT_FILE": str(pem)}
    run("crawler", "--seed", site.url, "--out", out, "--delay", 0, env=trusting)
    assert site.paths == ["/"]


def test_credentials_reach_their_site_and_no_file_log_or_other_site(serve, crawl, out):
    other = serve({"/": "<p>"})
    site = serve({"/": menu("/a", other.url), "/a": "<p>"})
    seed = site.url.replace("//", "//ann:hunter2@")
    done = crawl(seed, "--keep", "--scope=web", "-sLOG_LEVEL=DEBUG")
    assert {one.headers["Authorization"] for one in site.requests} == {"Basic YW5uOmh1bnRlcjI="}
    assert {one.headers["Authorization"] for one in other.requests} == {None}
    written = [done.stdout, done.stderr, (out / "crawl.json").read_text()]
    written += [str(gzip.decompress(path.read_bytes())) for path in out.glob("archive/*")]
    written += [str(rows(out / table, "source", "target")) for table in ("links", "steps")]
    written.append(str(column(out / "pages", "url")))
    assert not any(secret in text for text in written for secret in ("hunter2", "YW5uOmh1"))


def test_bodies_that_are_no_page_are_dropped_early(serve, crawl, out):
    sent = []

    def film():
        while True:
            sent.append(1 << 16)
            yield bytes(1 << 16)

    pages = {
        "/film": Answer(200, film(), {"Content-Type": "video/mp4"}),
        "/endless": Answer(200, repeat(b"<p>more" * 10_000)),
        "/huge": Answer(200, iter([b"<p>"]), {"Content-Length": 1 << 30}),
        "/bomb": Answer(200, gzip.compress(bytes(80 << 20), 1), {"Content-Encoding": "gzip"}),
        "/garbled": Answer(200, b"\x1f\x8b\x08 not gzip at all", {"Content-Encoding": "gzip"}),
        "/deep": "<div>" * 100_000 + menu("/"),
        "/broken": Answer(500, menu("/error-link")),
    }
    crawl(serve(pages | {"/": menu(*pages)}).url)
    assert skips(out) == {
        "/film": "not-html",
        "/endless": "too-large",
        "/huge": "too-large",
        "/bomb": "too-large",
        "/garbled": "bad-encoding",
        "/deep": "too-deep",
        "/broken": "http-500",
    }
    assert sum(sent) < 16 << 20


def test_a_slow_host_does_not_stall_the_others(serve, crawl):
    links = menu(*(f"/p{n}" for n in range(40)))
    slow = serve({"/": links}, lambda path: Answer(200, "<p>", wait=2))
    quick = serve({"/": links}, lambda path: Answer(200, "<p>", wait=0.02))
    crawl(f"{slow.url} {quick.url}", "--pages", 58)
    assert len(quick.paths) == 41
    assert quick.requests[-1].time < slow.requests[2].time + 2


def test_a_site_of_scripts_gets_a_hint(serve, crawl):
    site = serve({"/": '<div id="app"></div><script src="/app.js"></script>'})
    assert "JavaScript" in crawl(site.url).stderr
