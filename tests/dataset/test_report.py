import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from dataset.tables.labels import read_labels
from tests.crawler.server import Site
from tests.support import column, dataset, menu, prose, run, write_warc

URL = "https://example.org/"
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def show(browser, tmp_path):
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))

    def report(crawl, *options):
        if isinstance(crawl, str):
            archive = write_warc(tmp_path / "a.warc.gz", {URL: crawl})
            dataset("ingest", archive, "--out", crawl := tmp_path / "crawl")
        run("dataset", "report", crawl, "--out", out := tmp_path / "report.html", *options)
        page.goto(out.as_uri())
        return page

    yield report
    page.close()
    assert not errors


def test_the_table_lists_the_least_certain_first_and_filters(show, demo_crawl):
    page = show(demo_crawl)
    least = min(column(demo_crawl / "links", "confidence"))
    expect(page.locator("#rows td.number").first).to_have_text(f"{int(100 * least)}%")
    page.select_option("#role", "suggestion")
    suggestions = column(demo_crawl / "links", "role").count("suggestion")
    expect(page.locator("#range")).to_contain_text(f"of {suggestions}")
    page.fill("#search", "Oven-Notes")
    cited = sum("oven-notes" in target for target in column(demo_crawl / "links", "target"))
    expect(page.locator("#range")).to_contain_text(f"of {cited}")


def test_corrections_by_mouse_and_keyboard_make_a_label_file(show, tmp_path):
    page = show(menu("/a", "/a", "=b") + prose("/c"))
    links = page.frame_locator("#frame").locator("a")
    expect(links.nth(3)).to_have_class("suggestion")
    links.nth(3).hover()
    expect(page.locator("#about")).to_contain_text(column(tmp_path / "crawl/links", "rule")[3])
    links.nth(1).press("s")
    links.nth(0).click()
    page.locator("#page-roles .action").click()
    page.locator("#rows tr", has_text="/=b").locator(".action").click()
    page.locator("#rows tr", has_text="org/c").press("n")
    expect(links.nth(3)).to_have_class("navigation corrected")
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(labels := tmp_path / "corrections.csv")

    roles = {("/a", 0): "action", ("/a", 1): "suggestion", ("=b", 0): "action"}
    assert read_labels([labels]) == {URL: roles | {("/c", 0): "navigation"}}
    assert '"=b' not in labels.read_text()
    assert dataset("score", tmp_path / "crawl", labels)["accuracy"] == 0
    assert (
        dataset("build", tmp_path / "crawl", "--out", tmp_path / "g", "--labels", labels)[
            "corrected"
        ]
        == 4
    )
    assert dataset("refit", tmp_path / "crawl", labels, "--out", tmp_path / "w.csv")["links"] == 4


def test_a_crawled_page_runs_nothing_and_loads_nothing(show):
    text = "</script><img src=x onerror=top.ran=1>"
    with Site({}) as remote:
        page = show(
            f"<title>{text}</title><meta http-equiv=refresh content='0;{remote.url}'>"
            f"<link rel=stylesheet href={remote.url}/a.css><script>top.ran=1</script>"
            f"<img src={remote.url}/a.png><iframe src={remote.url}></iframe>"
            f"<p style='background:url({remote.url})' onclick=top.ran=1>"
            f"<a href='javascript:top.ran=1'>{text.replace('<', '&lt;')}</a>"
            f"<a href={remote.url}/away>Away</a>"
        )
        for link in page.frame_locator("#frame").locator("a").all():
            link.click()
        expect(page.frame_locator("#frame").locator("a").first).to_have_text(text)
        expect(page.locator("#rows")).to_contain_text(text)
        assert page.evaluate("window.ran") is None
        assert not remote.requests


def test_a_run_adds_its_figures(show, demo_crawl, demo_graphs, tmp_path):
    run("model.train", demo_graphs / "full.parquet", "--out", tmp_path / "run", "--epochs", 3)
    page = show(demo_crawl, "--run", tmp_path / "run")
    cells = page.locator(".confusion td").all_inner_texts()
    assert sum(map(int, cells)) == pytest.approx(
        len(column(demo_graphs / "full.parquet", "role")) / 5, abs=2
    )
    mistakes = sum(map(int, cells)) - sum(map(int, cells[::4]))
    expect(page.locator("#disagreements tr")).to_have_count(1 + min(mistakes, 100))
    expect(page.locator("svg.curve")).to_have_count(2)
