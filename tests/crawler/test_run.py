import json

import pytest

from crawler.commands.run import command
from dataset.common.errors import InputError
from tests.crawler.server import Answer, redirect
from tests.dataset.reviewing import SITE, blog, fixed_roles, read_csv
from tests.support import dataset, menu, prose, rows, write_csv, write_warc


@pytest.fixture
def run(tmp_path, capsys, crawl):  # `crawl` prepares this process for Scrapy
    def run(seed, *options):
        command.main(
            list(
                map(
                    str,
                    [seed, "--out", tmp_path / "out", "--json", *fixed_roles(tmp_path), *options],
                )
            ),
            standalone_mode=False,
        )
        return json.loads(capsys.readouterr().out)

    return run


def test_a_site_goes_to_its_audit_and_a_second_run_goes_on_from_the_first(run, serve, tmp_path):
    pages = {
        "/": menu("/a", "/old"),
        "/a": menu("/") + prose("/b", "/gone"),
        "/old": redirect("/b"),
        "/b": menu("/"),
        "/lonely": menu("/", "/lonely"),
    }
    site = serve(pages)
    listed = "".join(f"<url><loc>{site.url}{path}</loc></url>" for path in ("/", "/b", "/lonely"))
    sitemap = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{listed}</urlset>'
    pages["/map.xml"] = Answer(200, sitemap, {"Content-Type": "application/xml"})
    pages["/robots.txt"] = Answer(
        200, f"Sitemap: {site.url}/map.xml", {"Content-Type": "text/plain"}
    )
    out = tmp_path / "out"

    assert "uncited" in run(site.url, "--delay", 0, "--pages", 2)["audit"]["provisional"]
    assert "budget" in (out / "report.html").read_text("utf-8")

    audit = run(site.url, "--delay", 0)["audit"]
    assert site.paths.count("/") == 1
    assert not audit["provisional"]
    assert audit["findings"] == {
        "ranking": 4,
        "uncited": 3,
        "orphans": 1,
        "broken": 1,
        "redirects": 1,
    }
    by_path = {row["url"].removeprefix(site.url): row for row in read_csv(out / "audit/pages.csv")}
    assert (by_path["/lonely"]["orphan"], by_path["/lonely"]["depth"]) == ("true", "")
    assert by_path["/b"]["depth"] == "1"
    assert read_csv(out / "ranks.csv")[0]["url"] == f"{site.url}/b"


def test_an_archive_is_ingested_and_a_second_run_takes_up_the_corrections(run, tmp_path):
    archive = write_warc(
        tmp_path / "a.warc.gz", {SITE + path: html for path, html in blog().items()}
    )
    assert run(archive)["audit"]["findings"]["uncited"] == 1
    out, edge = tmp_path / "out", (f"{SITE}/post/4", f"{SITE}/post/5", "action")
    dataset("build", out / "crawl", "--out", out / "graphs")  # the single commands own it too
    (out / "crawl-corrections").mkdir()
    write_csv(
        out / "crawl-corrections/labels.csv",
        [["source", "href", "role"], [edge[0], "/post/5", "action"]],
    )

    assert run(archive)["audit"]["findings"]["uncited"] == 2
    assert edge in rows(out / "graphs/full.parquet", "source", "target", "role")
    with pytest.raises(InputError, match="--pages is for crawling"):
        run(archive, "--pages", 5)


def test_a_page_without_edges_still_gets_its_report(run, tmp_path):
    (page := tmp_path / "page.html").write_text(menu("#top"))
    assert run(page, "--base", SITE)["crawl"]["pages"] == 1
    assert "1 page and 1 link" in (tmp_path / "out/report.html").read_text("utf-8")


def test_a_mistyped_file_is_not_taken_for_a_host(run):
    with pytest.raises(InputError, match="There is no file"):
        run("site.warc.gz")
