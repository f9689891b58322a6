"""Real Chromium on real single-page apps. LINKROLES_NODE_MODULES holds docsify and Vue."""

import json
import os
import socket
from pathlib import Path

import pytest

from crawler.middlewares import addresses
from crawler.rendering.installation import find_browser
from dataset.common.errors import InputError
from tests.crawler.server import Answer, redirect
from tests.support import column, dataset, menu, rows, run


@pytest.fixture
def browser():
    try:
        return find_browser()
    except InputError as error:
        pytest.skip(str(error))


@pytest.fixture
def library(browser):
    if not os.environ.get("LINKROLES_NODE_MODULES"):
        pytest.skip("LINKROLES_NODE_MODULES is not set")
    return lambda path: script(
        (Path(os.environ["LINKROLES_NODE_MODULES"]) / path).read_text("utf-8")
    )


def script(code):
    return Answer(200, code, {"Content-Type": "text/javascript; charset=utf-8"})


def shell(code):
    return f"<title>App</title><div id=app></div><script>{code}</script>"


def showing(html):
    return f"app.innerHTML = {json.dumps(html)};"


def read(out, site):
    pages = rows(out / "pages", "url", "links")
    return {url.removeprefix(site.url) for url, links in pages if links is not None}


def links(out, site):
    found = rows(out / "links", "source", "target")
    return {
        (source.removeprefix(site.url), target.removeprefix(site.url)) for source, target in found
    }


def test_docsify_gives_a_page_for_each_route_and_the_same_from_its_archive(
    serve, crawl, out, library
):
    site = serve(
        {
            "/": "<div id=app></div><script>$docsify = {loadSidebar: true}</script>"
            "<script src=docsify.js></script>",
            "/docsify.js": library("docsify/lib/docsify.min.js"),
            "/_sidebar.md": "- [Start](/)\n- [Rye](rye.md)",
            "/README.md": "# Start\n\n## First\n\n![A loaf](loaf.png)",
            "/rye.md": "# Rye\n\nAs [the notes on salt](salt.md#amounts) explain, weigh it.",
            "/salt.md": "# Salt\n\n## Amounts",
        }
    )
    assert "warning" not in crawl(site.url).stderr
    assert read(out, site) == {"/", "/#/rye", "/#/salt"}
    assert {("/", "/#/rye"), ("/#/rye", "/#/salt")} < links(out, site)
    assert site.paths.count("/docsify.js") == 1
    assert "/loaf.png" not in site.paths
    dataset("ingest", out / "archive", "--out", again := out.with_name("again"))
    assert links(again, site) == links(out, site)


def test_vue_router_with_lazy_routes_and_a_redirect(serve, crawl, out, library):
    code = """
        const page = (template) => ({template});
        const routes = [
            {path: "/", component: page('<router-link to="/old">Old</router-link>')},
            {path: "/old", redirect: "/shelf"},
            {path: "/shelf", component: () => import("/shelf.js")},
            {path: "/book/:id", component: page("<h1>Book {{ $route.params.id }}</h1>")},
        ];
        const router = VueRouter.createRouter({history: VueRouter.createWebHistory(), routes});
        Vue.createApp(page("<router-view/>")).use(router).mount("#app");"""
    shelf = """
        const ids = await (await fetch("/api/books")).json();
        export default {
            data: () => ({ids}),
            template: '<router-link v-for="id in ids" :to="`/book/${id}`">Book</router-link>',
        };"""
    files = {
        "/vue.js": library("vue/dist/vue.global.prod.js"),
        "/router.js": library("vue-router/dist/vue-router.global.prod.js"),
        "/shelf.js": script(shelf),
        "/api/books": Answer(200, "[1, 2]", {"Content-Type": "application/json"}, wait=0.5),
    }
    html = "<script src=/vue.js></script><script src=/router.js></script>" + shell(code)
    site = serve(files, lambda path: html)
    crawl(site.url)
    assert read(out, site) == {"/", "/shelf", "/book/1", "/book/2"}
    assert (site.url + "/old", site.url + "/shelf") in rows(out / "pages", "url", "redirect")


def test_the_browsers_requests_pass_every_guard(serve, crawl, out, browser):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        other = serve({})
        code = f"""
            fetch("/cdn-cgi/challenge-platform/solve");
            for (const path of ["/data", "/private/a", "/logout", "/hop"])
                fetch(path, {{headers: {{"X-App": "1", "X-HTTP-Method-Override": "DELETE"}}}});
            fetch("/post", {{method: "POST"}});
            navigator.sendBeacon("/beacon");
            new Image().src = "/picture.png";
            new Audio("/sound.mp3");
            new FontFace("f", "url(/font.woff)").load();
            new WebSocket("ws://127.0.0.1:{listener.getsockname()[1]}/");
            new Worker(URL.createObjectURL(new Blob([`fetch("${{origin}}/private/b")`])));
            window.open("/popup");
            fetch("{other.url}/secret").then((r) => fetch("/leaked"));
            document.cookie = "token=1";
            app.attachShadow({{mode: "open"}}).innerHTML = "<a href=/shadow>x</a>";
            document.body.insertAdjacentHTML("beforeend", "<button onclick=fetch('/clicked')>");
            setTimeout(() => app.insertAdjacentHTML("afterend", "<a href=/late>x</a>"), 900);
        """
        site = serve(
            {
                "/robots.txt": "User-agent: *\nDisallow: /private/",
                "/": shell(code),
                "/hop": redirect("/private/c"),
            },
            lambda path: "<p>Plain",
        )
        assert "lacked their scripts or data" in crawl(site.url).stderr
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert sorted(site.paths) == ["/", "/data", "/hop", "/late", "/shadow"]
    assert all(request.headers["User-Agent"].startswith("linkroles") for request in site.requests)
    (data,) = (request.headers for request in site.requests if request.path == "/data")
    assert (data["X-App"], data["X-HTTP-Method-Override"], data["Cookie"]) == ("1", None, None)


def test_pages_that_never_settle_are_cut_off_and_the_crawl_goes_on(serve, out, browser):
    restless = "let n = 0; setInterval(() => { app.innerHTML = `<a href=/found#${n++}>x</a>` }, 5)"
    site = serve(
        {
            "/": menu("/restless", "/frozen"),
            "/restless": shell(restless),
            "/frozen": shell("while (true);"),
        },
        lambda path: "<p>Plain",
    )
    settings = ["-s", "DOWNLOAD_DELAY=0", "-s", "RENDER_TIMEOUT=1"]
    done = run("scrapy", "crawl", "walker", "-a", f"seed={site.url}", "-a", f"out={out}", *settings)
    assert "did not settle" in done.stderr
    assert read(out, site) == {"/", "/restless", "/found"}
    assert (site.url + "/frozen", "render-failed") in rows(out / "pages", "url", "skipped")


def test_a_scripts_redirect_and_a_widgets_route_are_no_pages(serve, crawl, out, browser):
    tabs = shell(showing("<a href=#/one>One</a>"))
    site = serve({"/": shell("location = '/tabs'"), "/tabs": tabs})
    crawl(site.url)
    assert read(out, site) == {"/tabs"}
    assert column(out / "pages", "redirect").count(site.url + "/tabs") == 2


def test_a_public_pages_scripts_reach_no_private_address(serve, crawl, out, browser, monkeypatch):
    intranet = serve({}, host="127.0.0.2")
    site = serve(
        {"/": shell(f"fetch('{intranet.url}/a'); fetch('/hop');"), "/hop": redirect(intranet.url)}
    )
    monkeypatch.setattr(addresses, "is_private", lambda host: host != "127.0.0.1")
    assert "private address" in crawl(site.url).stderr
    assert (site.paths, intranet.requests) == (["/", "/hop"], [])


def test_a_challenge_is_never_rendered(serve, crawl, browser):
    site = serve({"/": shell("window._cf_chl_opt = {}; fetch('/solve')")})
    assert "challenge" in crawl(site.url, "--render", "always", status=1).stderr
    assert site.paths == ["/"]


def test_a_plain_site_needs_no_browser_and_a_route_on_it_is_no_page(serve, crawl, out, monkeypatch):
    html = menu("/", "/a", "#/x") + "<script src=/app.js></script>"
    site = serve({"/": html, "/a": html})
    monkeypatch.setenv("PATH", "")
    assert "warning" not in crawl(site.url + "/#/x").stderr
    assert read(out, site) == {"/", "/a"}


def test_without_a_browser_the_message_names_the_remedy_and_a_rerun_completes_the_crawl(
    serve, crawl, out, browser, monkeypatch
):
    site = serve({"/": shell(showing("<a href=/a>A</a>")), "/a": "<p>Plain"})
    with monkeypatch.context() as without:
        without.setenv("PATH", "")
        assert "apt install chromium" in crawl(site.url, "--render", "always", status=1).stderr
        assert "apt install chromium" in crawl(site.url).stderr
    assert "render=never" in crawl(site.url, "--render", "never").stderr
    assert read(out, site) == {"/"}
    assert "warning" not in crawl(site.url).stderr
    assert read(out, site) == {"/", "/a"}
