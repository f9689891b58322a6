"""Real runs of wget and HTTrack on loopback, beside a WARC of the same site."""

import os
import shutil
import subprocess
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from dataset.sources.kept import KeptPages


def html(*hrefs, head=""):
    links = "".join(f'<a href="{href}">Section</a>' for href in hrefs)
    return f"<!doctype html>\n<html><head>{head}</head>\n<body><nav>{links}</nav></body></html>"


def own(path):
    """Nothing else tells /a from /a.html once wget -E -k has been at work."""
    return f'<meta property="og:url" content="SITE{path}">'


PAGES = {
    "/": html(
        *("/about", "/docs/", "/docs", "/view.php", "/list.php?page=2&amp;by=name", "/?p=1"),
        *("/caf%C3%A9.html", "/a%20b.html", "/wiki/Node.js", "/wiki/Help:Links", "/old", "/gone"),
        *("/get.php?id=3", "#", "#top", "mailto:a@example.org"),
    ),
    "/about": html("/", "docs/a.html#part", head=own("/about")),
    "/docs/": html("a.html", "../", "?page=2"),
    "/docs/?page=2": html("./", "../about"),
    "/docs/a.html": html(
        "./",
        "SITE/view.php",
        head=own("/docs/a.html") + '<link rel="canonical" href="SITE/docs/a.html">',
    ),
    "/view.php": html("?id=1"),
    "/view.php?id=1": html("/"),
    "/list.php?page=2&by=name": html("/view.php"),
    "/?p=1": html("view.php", head='<base href="/">'),
    "/caf%C3%A9.html": html("/a b.html"),
    "/a%20b.html": html("/"),
    "/wiki/Node.js": html("./Help:Links", head=own("/wiki/Node.js")),
    "/wiki/Help:Links": html("Node.js", head=own("/wiki/Help:Links")),
}
REDIRECTS = {"/docs": "/docs/", "/old": "/docs/a.html"}


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.replace("%c3%a9", "%C3%A9")
        body = PAGES.get(path, html()).replace("SITE", f"http://{self.headers['Host']}").encode()
        is_file = path.startswith("/get.php")
        self.send_response(301 if path in REDIRECTS else 200 if path in PAGES or is_file else 404)
        self.send_header(
            "Content-Type", "application/pdf" if is_file else "text/html; charset=utf-8"
        )
        if path in REDIRECTS:
            self.send_header("Location", REDIRECTS[path])
        self.end_headers()
        self.wfile.write(b"%PDF" if is_file else body)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def run(program, *arguments):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    environment = {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8"}  # and so no proxy
    subprocess.run(
        [program, *map(str, arguments)], env=environment, capture_output=True, timeout=120
    )


def graph(result):
    pages = result.pages
    edges = {
        (link["source"], pages.get(link["target"], {}).get("redirect") or link["target"])
        for link in result.links
    }
    return {url for url, row in pages.items() if row["links"] is not None}, edges


@pytest.fixture
def expected(site, ingest, tmp_path):
    run(
        "wget",
        "-r",
        "-l9",
        "--delete-after",
        f"--warc-file={tmp_path}/site",
        "-P",
        tmp_path / "x",
        site,
    )
    pages, edges = graph(ingest(tmp_path / "site.warc.gz"))
    assert pages == {site + path[1:] for path in PAGES}
    return pages, edges


@pytest.mark.parametrize(
    "options",
    ["", "-E", "-k", "-E -k", "-E -k -K", "-E -k -nH", "-E -k --restrict-file-names=windows"],
)
def test_wget_gives_what_its_warc_gives(site, expected, ingest, tmp_path, options):
    run("wget", "-m", *options.split(), "-P", tmp_path / "mirror", site)
    result = ingest(tmp_path / "mirror", *(["--base", site] if "-nH" in options else []))
    pages, edges = graph(result)
    assert (pages ^ expected[0], edges ^ expected[1]) == (set(), set())
    assert {"#", "#top"} < {link["href"] for link in result.links}
    assert result.pages[f"{site}docs/a.html"]["canonical"] == f"{site}docs/a.html"
    assert "get.php" in result.summary["problems"][-1] or "-K" in options
    assert b"mailto:" in KeptPages(str(result.crawl)).get(site).body


def test_a_base_may_come_with_the_host_folder_or_its_parent(site, expected, ingest, tmp_path):
    run("wget", "-m", "-E", "-k", "-P", tmp_path / "mirror", site)
    (host,) = (tmp_path / "mirror").iterdir()
    for arguments in ([host], [host, "--base", site], [host.parent, "--base", site]):
        assert graph(ingest(*arguments)) == expected


def test_httrack_gives_what_a_warc_gives(site, expected, ingest, tmp_path):
    unthrottled = ["-%c1000", "-c1", "--disable-security-limits"]
    run("httrack", site, "-O", mirror := tmp_path / "mirror", "-q", *unthrottled, "-*", f"+{site}*")
    result = ingest(mirror)
    assert graph(result) == expected
    assert (result.pages[f"{site}gone"]["status"], result.summary["problems"]) == (404, [])
    assert KeptPages(str(result.crawl)).get(site).body.decode() == PAGES["/"]

    shutil.rmtree(mirror / "hts-cache")
    pages, edges = graph(ingest(mirror))
    assert pages == expected[0]
    assert {target for _, target in expected[1] - edges} <= {f"{site}gone", f"{site}get.php?id=3"}


def test_a_real_httrack_mirror_connects_with_its_cache_and_without(reference, ingest, tmp_path):
    with tarfile.open(reference / "mirrors/httrack-fabric-docs.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    pages, edges = graph(ingest(tmp_path))
    inner = {edge for edge in edges if edge[1] in pages}
    assert (len(pages), len(inner) > 1_400) == (42, True)
    shutil.rmtree(next(tmp_path.glob("*/hts-cache")))
    without = graph(ingest(tmp_path))
    assert (without[0], inner - without[1]) == (pages, set())


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    return folder


def test_pages_saved_one_by_one_keep_their_own_addresses_in_any_folder(ingest, tmp_path):
    saved = html("/b", head='<link rel="canonical" href="https://example.org/questions/1">')
    folder = write_files(tmp_path / "example.org", {"first.html": saved})
    assert list(ingest(folder).pages) == ["https://example.org/questions/1"]


def test_links_show_the_scheme_and_that_no_path_had_a_suffix(ingest, tmp_path):
    elsewhere = [f"http://example.org/{path}" for path in ("login", "help", "terms", "jobs")]
    files = {"a.html": html("b%3Fpage=2.html", *elsewhere), "b?page=2.html": html("a.html")}
    result = ingest(write_files(tmp_path / "example.org", files))
    assert result.targets("http://example.org/b?page=2") == ["http://example.org/a"]


def test_a_folders_page_saved_under_the_folders_name(ingest, tmp_path):
    files = {
        "index.html": html("/docs", "/lost"),
        "docs.html": html("a"),
        "docs/a": html("./"),
        "lost/b": html(),
    }
    result = ingest(write_files(tmp_path, files), "--base", base := "https://example.org/")
    assert result.targets(f"{base}docs/") == [f"{base}docs/a"]
    assert result.pages[f"{base}docs"]["redirect"] == f"{base}docs/"
    assert "example.org/lost" in result.summary["problems"][0]


def test_names_that_are_not_utf8_and_links_that_loop(ingest, tmp_path):
    write_files(
        tmp_path, {os.fsdecode(b"caf\xe9.html"): html("/"), "index.html": html("/caf%E9.html")}
    )
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "broken.html").symlink_to("nowhere")
    result = ingest(tmp_path, "--base", base := "https://example.org/")
    assert result.targets(f"{base}caf%E9.html") == [base]
    assert "broken.html" in result.summary["problems"][0]
    assert KeptPages(str(result.crawl)).get(f"{base}caf%E9.html")
