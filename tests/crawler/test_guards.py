import gzip
import json
import socket

import pytest
from scrapy import Request

from crawler.failures import Refusal, refusal_for
from crawler.middlewares.state import StateMiddleware
from tests.crawler.server import Answer, redirect
from tests.crawler.stand_ins import PRIVATE, Handler
from tests.support import buttons, column, menu, rows

ADDRESSES = {"public.example": "11.0.0.1", "friend.example": "11.0.0.2"}


def test_nothing_that_may_change_state_is_requested(serve, crawl, out):
    risky = ["/users/logout", "/posts/5/delete", "/?add-to-cart=9", "/vote?id=3"]
    html = menu(*risky, "/bye", "/posts/5", "mailto:a@example.org") + buttons("/posts/5/form")
    site = serve({"/": html, "/bye": redirect("/account/sign-out")}, lambda path: "<p>")
    crawl(site.url)
    assert sorted(site.paths) == ["/", "/bye", "/posts/5"]
    assert len(column(out / "links", "href")) == 8


def test_scope_and_robots_hold_at_every_hop(serve, crawl, out, skips):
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
    assert skips().items() >= {"/away": "off-site", "/private": "robots"}.items()
    link = (f"{site.url}/questions/7/kettle", f"{site.url}/questions/7/answers")
    assert link in rows(out / "links", "source", "target")


def test_credentials_reach_their_site_and_no_file_log_or_other_site(serve, crawl, out):
    other = serve({"/": "<p>"})
    site = serve({"/": menu("/a", other.url), "/a": "<p>"})
    seed = site.url.replace("//", "//ann:hunter2@")
    done = crawl(seed, "--scope=web", "--header", "X-Key: hunter2", "-sLOG_LEVEL=DEBUG")
    assert {one.headers["X-Key"] for one in site.requests} == {"hunter2"}
    assert {one.headers["X-Key"] for one in other.requests} == {None}
    assert {one.headers["Authorization"] for one in site.requests} == {"Basic YW5uOmh1bnRlcjI="}
    assert {one.headers["Authorization"] for one in other.requests} == {None}
    written = [done.stdout, done.stderr, (out / "crawl.json").read_text()]
    written += [str(gzip.decompress(path.read_bytes())) for path in out.glob("archive/*")]
    written += [str(rows(out / table, "source", "target")) for table in ("links", "steps")]
    written.append(str(column(out / "pages", "url")))
    assert not any(secret in text for text in written for secret in ("hunter2", "YW5uOmh1"))


@pytest.fixture
def resolver(monkeypatch):
    """Names resolve by a table, so that no query leaves the machine."""

    def install(lookup):
        def getaddrinfo(host, *_, **__):
            return [(0, 0, 0, "", (address, 0)) for address in lookup(host)]

        monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)

    return install


def test_a_public_page_cannot_lead_to_a_private_address(crawl, out, resolver):
    Handler.requested.clear()
    resolver(lambda host: [ADDRESSES.get(host, "192.168.0.7")])
    handlers = json.dumps(dict.fromkeys(["http", "https"], "tests.crawler.stand_ins.Handler"))
    options = [f"-sDOWNLOAD_HANDLERS={handlers}", "-sTWISTED_REACTOR_ENABLED=0"]
    crawl("http://public.example/", "--scope=web", *options)
    assert {url.split("/")[2] for url in Handler.requested} == set(ADDRESSES)
    assert column(out / "pages", "skipped").count("private-address") == len(PRIVATE) + 1


def test_the_connection_goes_to_the_address_that_was_checked(serve, crawl, resolver):
    where_the_name_leads = serve({})
    try:
        site = serve(
            {}, lambda _: menu("/a"), host="127.0.0.2", port=where_the_name_leads.server_port
        )
    except OSError:
        pytest.skip("loopback has only one address")
    answers = [["127.0.0.2"]]
    resolver(lambda host: answers.pop())
    crawl(f"http://localhost:{site.server_port}/")
    assert (site.paths, where_the_name_leads.requests) == (["/", "/a"], [])


def test_a_host_scope_leaves_the_other_hosts_of_a_site(serve, crawl, resolver, skips):
    site = serve({}, lambda path: menu(f"http://blog.shop.example:{site.server_port}/news"))
    resolver(lambda host: ["127.0.0.1"])
    seed = f"http://www.shop.example:{site.server_port}/"
    crawl(seed, "--scope=host")
    assert (site.paths, skips()) == (["/"], {"/news": "off-site"})
    crawl(seed, "--force")
    assert site.paths == ["/", "/", "/news"]


@pytest.mark.parametrize(
    ("code", "reason"), [(socket.EAI_NONAME, "no-such-host"), (socket.EAI_AGAIN, "unreachable")]
)
def test_a_failure_is_known_by_its_type(crawl, resolver, skips, code, reason):
    def fail(host):
        raise socket.gaierror(code, f"no answer for {host}")

    resolver(fail)
    assert "does not resolve" in crawl("https://certificates.example/", status=1).stderr
    assert skips() == {"/": reason}
    assert refusal_for(KeyError("certificate")).reason == "internal-error"


def test_a_bug_on_one_page_does_not_end_the_crawl(serve, crawl, skips, monkeypatch):
    from crawler.spiders import walker

    def faulty(capture, labeller, real=walker.visit):
        return {}["oops"] if capture.url.endswith("/a") else real(capture, labeller)

    monkeypatch.setattr(walker, "visit", faulty)
    done = crawl(serve({}, lambda path: menu("/a", "/b")).url, "--json")
    assert (done.figures["pages"], done.figures["complete"]) == (2, False)
    assert skips() == {"/a": "internal-error"}
    assert "KeyError" in done.stderr


@pytest.mark.parametrize(
    "sent", [Request("http://a.example/logout"), Request("http://a.example/", method="POST")]
)
def test_no_component_may_change_state(sent):
    with pytest.raises(Refusal, match="change"):
        StateMiddleware().process_request(sent)


def test_robots_txt_may_not_redirect_to_a_command(serve, crawl):
    site = serve({"/robots.txt": redirect("/logout"), "/": "<p>"})
    crawl(site.url, status=1)
    assert site.paths == []


def test_robots_may_be_ignored_on_the_seeds_hosts_alone(serve, crawl, out):
    closed = {"/robots.txt": "User-agent: *\nDisallow: /"}
    other = serve(closed | {"/": "<p>"})
    wall = Answer(403, "", {"cf-mitigated": "challenge"})
    site = serve(closed | {"/": menu("/a", other.url), "/a": menu("/b"), "/b": wall})
    assert "ROBOTSTXT" not in crawl(site.url, "--scope=web", status=1).stderr
    done = crawl(site.url, "--scope=web", "-sROBOTSTXT_OBEY=0")
    assert (site.paths, other.paths) == (["/", "/a", "/b"], [])
    assert "challenge" in done.stderr
    later = crawl(site.url, "--scope=web", "--json").figures
    assert later["robots_ignored"] == [site.url.removeprefix("http://")]
