import json
import shutil
from collections import Counter

import pytest
from playwright.sync_api import expect

from dataset.__main__ import group
from dataset.audit.audit import open_audited
from dataset.common.errors import InputError
from dataset.queries.corrections import SavedCorrections
from dataset.report import figures
from dataset.report.graphs import given_graphs
from dataset.report.render import render
from dataset.report.runs import run_figures
from dataset.report.templates import share
from dataset.storage.crawl import Crawl
from tests.crawler.server import Site
from tests.dataset.reviewing import blog, chromium, ingest, window
from tests.support import ROOT, column, dataset, menu, prose

STORED = ROOT / "tests/stored/1"


def report(crawl, folder, *options):
    arguments = ["report", crawl, "--out", out := folder / "report.html", "--force", *options]
    group.main(list(map(str, arguments)), standalone_mode=False)
    return out


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def show(browser, tmp_path):
    with window(browser) as context:

        def open_report(crawl, *options):
            crawl = ingest(tmp_path, crawl) if isinstance(crawl, dict) else crawl
            tab = context.new_page()
            tab.goto(report(crawl, tmp_path, *options).as_uri())
            return tab

        yield open_report


def test_every_share_has_its_figure_and_the_model_stands_beside_its_baselines(show):
    tab = show(STORED / "crawl", "--run", run := STORED / "runs/composed")
    counts = Counter(column(STORED / "crawl/links", "role"))
    assert counts["suggestion"] / counts.total() < 0.07
    for role, count in counts.items():
        figure = tab.locator(f"#shares .figures .{role}")
        expect(figure).to_have_text(f"{count:,} {role} {100 * count / counts.total():.1f}%")

    scores = json.loads((run / "run.json").read_text())["scores"]
    shown = [
        row.all_inner_texts()[:2]
        for row in (r.locator("td") for r in tab.locator("#scores tbody tr").all())
    ]
    assert shown == [[name, f"{score['macro']['f1']:.1f}"] for name, score in scores.items()]
    assert len(shown) > 2
    expect(tab.locator("script, input, button")).to_have_count(0)

    tab.set_viewport_size({"width": 390, "height": 800})
    assert tab.evaluate("document.documentElement.scrollWidth") == 390
    assert tab.locator("#ranking td").first.bounding_box()["width"] > 250


def test_a_share_is_never_rounded_to_none_or_all():
    assert [share(n, 10_000) for n in (0, 1, 9_999, 10_000)] == ["0%", "<0.1%", ">99.9%", "100%"]


def test_it_says_whether_the_crawl_is_complete(show):
    whole = show(blog())
    expect(whole.locator("main")).to_contain_text("The crawl is complete")
    expect(whole.locator("main")).not_to_contain_text("provisional")


def test_it_says_that_the_links_of_a_data_dump_are_reconstructed(tmp_path):
    (dump := tmp_path / "dump").mkdir()
    (dump / "Posts.xml").write_text(
        '<posts><row Id="1" PostTypeId="1" CreationDate="2020-01-01T00:00:00.000" Title="Why?" '
        'Body="&lt;a href=&quot;https://a.example/&quot;&gt;See&lt;/a&gt;" /></posts>'
    )
    dataset("ingest", dump, "--base", "https://qa.example/", "--out", tmp_path / "crawl")
    html = report(tmp_path / "crawl", tmp_path).read_text("utf-8")
    assert "links are reconstructed" in html
    assert "A data dump holds no pages to draw." in html


def test_links_are_drawn_apart_as_blocks_and_from_right_to_left(show):
    card = "<a href=/card><div><h2>כותרת</h2><p>תקציר</p></div></a><a href=/i><img alt=Logo></a>"
    tab = show({"/": f"<meta charset=utf-8><html dir=rtl>{menu('/a', '/b')}{card}{prose('/c')}"})
    links = tab.locator(".example .link")
    first, second, block = (links.nth(at).bounding_box() for at in range(3))
    assert first["x"] - (second["x"] + second["width"]) >= 3
    heading = tab.locator(".example .t-h2").bounding_box()
    assert (
        block["y"]
        <= heading["y"]
        < heading["y"] + heading["height"]
        <= block["y"] + block["height"]
    )
    expect(links.nth(2)).to_have_css("background-color", "rgb(220, 236, 247)")
    expect(links.nth(3)).to_have_text("Logo")
    expect(tab.locator(".notice").first).to_contain_text("partial")
    expect(tab.locator("#uncited h3")).to_contain_text("provisional")


def test_a_crawled_page_runs_nothing_and_loads_nothing(show):
    text = '"></div><img src=x onerror=top.ran=1>'
    with Site({}) as other:
        page = (
            f"<title>{text}</title><link rel=stylesheet href={other.url}/a.css>"
            f"<script>top.ran=1</script><img src={other.url}><iframe src={other.url}></iframe>"
            f"<p style='background:url({other.url})' onclick=top.ran=1><xmp>{text}</xmp>"
            f"<a href='javascript:{text}'>{text.replace('<', '&lt;')}</a>"
        )
        tab = show({"/": page})
        tab.click(".example .link")
        expect(tab.locator(".example .link")).to_have_text(text)
        expect(tab.locator("img, iframe, link, script, [onclick]")).to_have_count(0)
        assert not other.requests


def damages(path):
    """The file gone, cut short, replaced by another, and with each top-level value spoilt."""
    whole = path.read_bytes()
    yield from (None, b"", whole[: len(whole) // 2], b"[]")
    if path.suffix == ".json":
        fields = json.loads(whole)
        for name in fields:
            for value in (None, "x", [1], {"x": {}}):
                yield json.dumps(fields | {name: value}).encode()
    else:
        yield (STORED / "crawl/steps/0000000.parquet").read_bytes()


@pytest.mark.parametrize(
    "name",
    [
        "run/run.json",
        "run/map.parquet",
        "run/disagreements.parquet",
        "graphs/graphs.json",
        "graphs/balanced.parquet",
    ],
)
def test_a_damaged_run_or_graphs_folder_is_named_or_does_no_harm(
    name, tmp_path, audited, monkeypatch
):
    monkeypatch.setattr(figures, "_DRAWN_PAGES", 5)
    shutil.copytree(STORED / "runs/composed", tmp_path / "run")
    shutil.copytree(STORED / "graphs", tmp_path / "graphs")
    path, refusals, harmless = tmp_path / name, 0, []
    for content in list(damages(path)):
        path.unlink(missing_ok=True)
        if content is not None:
            path.write_bytes(content)
        try:
            if name.startswith("run"):
                sections = None, run_figures(path.parent)
            else:
                sections = given_graphs(Crawl(STORED / "crawl"), path.parent), None
        except InputError as error:
            refusals += str(path.parent) in str(error)
        else:
            harmless += [sections] * (sections not in harmless)
    assert refusals >= 4
    for sections in harmless:
        assert "</html>" in render(Crawl(STORED / "crawl"), audited, *sections)


@pytest.fixture(scope="module")
def audited():
    return open_audited(Crawl(STORED / "crawl"), SavedCorrections())
