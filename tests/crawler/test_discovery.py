import gzip

import pytest

from crawler import sitemaps
from crawler.walk import sitemaps as known_sitemaps
from dataset.common.errors import PageRefused
from tests.crawler.server import Answer, redirect
from tests.support import menu, prose, rows

XML = {"Content-Type": "application/xml"}


def urlset(*urls, kind="url", root="urlset"):
    entries = "".join(f"<{kind}><loc> {url} </loc></{kind}>" for url in urls)
    space = "http://www.sitemaps.org/schemas/sitemap/0.9"
    return f'\n<?xml version="1.0"?><{root} xmlns="{space}">{entries}</{root}>'.encode()


def index(*urls):
    return urlset(*urls, kind="sitemap", root="sitemapindex")


def button(href, text, more=""):
    return f'<main><a class="btn" href="{href}" {more}>{text}</a></main>'


def test_invitations_are_fetched_and_every_other_action_gets_a_row(serve, crawl, skips):
    invitations = {"/docs/": "Get started", "/get-a-quote/": "Get a quote", "/donate/": "Donate"}
    home = "".join(button(*pair) for pair in invitations.items())
    home += button("/bye", "Log out") + button("/donate?sum=5", "Donate")
    home += button("/gift", "Donate", 'rel="nofollow"') + button(
        "/go", "Join", 'data-method="post"'
    )
    home += button("/plans/7", "Sign up") + button("/later/7", "Sign up")
    home += prose("/help/logout-problems/", "/logout")
    site = serve({"/": home, "/docs/": menu("/later/7")}, lambda path: "<p>")
    crawl(site.url)
    assert set(site.paths) == {"/", *invitations, "/later/7", "/help/logout-problems/"}
    actions = ["/bye", "/donate?sum=5", "/gift", "/go", "/plans/7"]
    assert skips() == dict.fromkeys(actions, "action") | {"/logout": "may-change-state"}


def test_a_users_rule_allows_a_url(serve, crawl, skips, tmp_path):
    site = serve({"/": menu("/party/vote", "/logout")}, lambda path: "<p>")
    crawl(site.url)
    (rules := tmp_path / "rules.toml").write_text("[[rule]]\nurl = '/party/'\nfetch = true\n")
    crawl(site.url, "--rules", rules)
    assert (site.paths, skips()) == (["/", "/party/vote"], {"/logout": "may-change-state"})


def test_files_are_checked_without_their_bodies(serve, crawl, out, skips):
    pdf = Answer(200, "%PDF", {"Content-Type": "application/pdf"})
    home = prose("/a.pdf", "/gone.zip", "/shy.csv", "/page.txt") + button("/7/b.pdf", "Download")
    pages = {"/a.pdf": pdf, "/7/b.pdf": pdf, "/shy.csv": [Answer(405), pdf], "/page.txt": "<p>"}
    site = serve(pages | {"/": home})
    crawl(site.url, "--check-files", "--pages", 1)
    assert {one.path for one in site.requests if one.method == "GET"} == {
        *("/robots.txt", "/", "/shy.csv", "/page.txt")
    }
    assert skips() == dict.fromkeys(["/a.pdf", "/7/b.pdf", "/shy.csv"], "not-html") | {
        "/gone.zip": "http-404"
    }
    assert {status for _, status in rows(out / "pages", "url", "status")} == {200, 404}


def test_frames_and_refreshes_are_ways_in_and_survive_a_resume(serve, crawl):
    pages = {
        "/": '<frameset><frame src="/menu"><frame src="/logout"></frameset>',
        "/menu": menu("/header") + '<iframe src="/inner"></iframe>',
        "/header": Answer(200, menu("/", "/menu"), {"Refresh": "30; url=/next"}),
    }
    site = serve(pages, lambda path: "<p>")
    for budget in range(1, 6):
        crawl(site.url, "--pages", budget)
    assert sorted(site.paths) == ["/", "/header", "/inner", "/menu", "/next"]


def test_redirect_loops_and_endless_redirects_are_errors(serve, crawl, out, skips):
    pages = {"/": menu("/a", "/self", "/0"), "/a": redirect("/b"), "/b": redirect("/a")}
    site = serve(pages | {"/self": redirect("/self")}, lambda p: redirect(f"/{int(p[1:]) + 1}"))
    crawl(site.url)
    assert skips() == {"/b": "redirect-loop", "/self": "redirect-loop", "/11": "too-many-redirects"}
    assert (f"{site.url}/b", f"{site.url}/a") in rows(out / "pages", "url", "redirect")


@pytest.mark.parametrize("option", ["--exclude=utm_", "--nofollow=obey"])
def test_a_refused_spelling_does_not_decide_for_the_others(serve, crawl, option):
    tracked = [f"/a?utm_source={n}" for n in range(9)]
    pages = {"/robots.txt": "User-agent: *\nDisallow: /*?", "/": menu(*tracked, "/a"), "/a": "<p>"}
    site = serve(pages)
    crawl(site.url, option)
    assert site.paths == ["/", "/a"]


def test_sitemaps_wait_for_the_links_and_pass_every_check(serve, crawl, out, skips):
    other = serve({})
    site = serve({"/": menu("/a"), "/a": menu("/b"), "/lone": menu("/deep")}, lambda path: "<p>")
    listed = [site.url + path for path in ("/a", "/lone", "/private", "/logout", "/old")]
    site.pages |= {
        "/robots.txt": f"Sitemap: {site.url}/moved.xml\nUser-agent: *\nDisallow: /private",
        "/moved.xml": redirect("/index.xml"),
        "/index.xml": Answer(200, index("/index.xml", "/one.xml.gz", "/two.txt"), XML),
        "/one.xml.gz": Answer(200, gzip.compress(urlset(*listed, other.url)), XML),
        "/two.txt": Answer(200, f"{site.url}/plain\r\n", {"Content-Type": "text/plain"}),
    }
    for _ in range(2):
        assert crawl(site.url, "--exclude", "old", "--json").figures["complete"]
        pages = [path for path in site.paths if "." not in path]
        assert (pages[:3], sorted(pages[3:])) == (["/", "/a", "/b"], ["/deep", "/lone", "/plain"])
        read = [
            row for row in rows(out / "pages", "url", "in_sitemap", "title") if row[2] is not None
        ]
        assert {url.removeprefix(site.url): one for url, one, _ in read} == {
            path: path in ("/a", "/lone", "/plain") for path in pages
        }
    expected = {"/private": "robots", "/logout": "may-change-state", "/old": "excluded"}
    assert skips().items() >= (expected | {"/": "off-site", "/two.txt": "sitemap"}).items()
    assert not other.requests


def test_a_sitemap_that_redirects_to_a_page_does_not_displace_it(serve, crawl):
    site = serve({"/robots.txt": "Sitemap: /map.xml", "/map.xml": redirect("/"), "/": menu("/")})
    assert [crawl(site.url, "--json").figures["pages"] for _ in range(2)] == [1, 1]


def test_a_sitemap_may_be_the_seed(serve, crawl):
    site = serve({"/a": menu("/b")}, lambda path: "<p>")
    site.pages["/map"] = Answer(200, urlset(f"{site.url}/a", f"{site.url}/c"), XML)
    figures = crawl(f"{site.url}/map", "--json").figures
    assert (figures["pages"], figures["complete"], figures["warnings"]) == (3, True, [])


def test_what_a_sitemap_lists_counts_as_left(serve, crawl):
    site = serve({"/robots.txt": "Sitemap: /map.xml"}, lambda path: "<p>")
    site.pages["/map.xml"] = Answer(200, urlset(*(f"{site.url}/{n}" for n in range(9))), XML)
    figures = crawl(site.url, "--pages", 1, "--json").figures
    assert (figures["complete"], figures["left"]) == (False, 9)


def test_sitemaps_have_limits(serve, crawl, monkeypatch):
    monkeypatch.setattr(known_sitemaps, "MAX_SITEMAPS", 5)
    endless = lambda path: Answer(200, index(f"/{int(path[1:]) + 1}"), XML)  # noqa: E731
    site = serve({"/robots.txt": "Sitemap: /0\nSitemap: /bad", "/": "<p>", "/bad": "<p>"}, endless)
    done = crawl(site.url, "--json")
    assert (len(site.paths), done.figures["complete"]) == (6, False)
    assert "/bad cannot be read: it is not a sitemap" in done.stderr
    with pytest.raises(PageRefused, match="50 MiB"):
        sitemaps.parse_sitemap(gzip.compress(bytes(60 << 20), 1), site.url)


def test_a_sitemap_reads_no_file_through_an_entity(tmp_path):
    (secret := tmp_path / "secret").write_text("hunter2")
    entity = f'<!DOCTYPE urlset [<!ENTITY s SYSTEM "{secret.as_uri()}">]>'
    text = f"{entity}<urlset><url><loc>http://a.example/&s;</loc></url></urlset>"
    assert sitemaps.parse_sitemap(text.encode(), "http://a.example/").pages == ["http://a.example/"]
