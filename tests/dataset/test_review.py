"""The review app through its HTTP interface. test_review_browser.py has what needs a browser."""

import io
from random import Random

import pyarrow.parquet as pq
import pytest
from selectolax.lexbor import LexborHTMLParser

from dataset.review.app import create_app
from dataset.review.corrections import CorrectionFiles
from dataset.review.state import Review
from dataset.roles import ROLES
from dataset.storage.crawl import Crawl
from dataset.tables.labels import read_labels
from tests.dataset.reviewing import POSTS, SITE, blog, ingest, read_csv
from tests.support import ROOT, column, dataset, menu, prose, rows

POST = f"{SITE}/post/7"


class App:
    def __init__(self, crawl, folder=None):
        self.files = CorrectionFiles(folder) if folder else CorrectionFiles.beside(Crawl(crawl))
        self.client = create_app(Review(str(crawl), self.files)).test_client()
        sources = column(crawl / "links", "source")
        self.first_ids = {url: sources.index(url) for url in set(sources)}

    def view(self, path, **arguments):
        response = self.client.get(path, query_string=arguments or None)
        assert response.status_code == 200, response.text
        return LexborHTMLParser(response.text)

    def count(self, **arguments):
        return int(
            self.view("/links", **arguments).css_first(".range").text().split()[-1].replace(",", "")
        )

    def links(self, url=POST):
        return self.view("/page", url=url).css("#markup .link")

    def roles(self, url=POST):
        return [link.attrs["class"].split()[1] for link in self.links(url)]

    def correct(self, **change):
        response = self.client.post("/correct", json=change)
        assert response.status_code == 200, response.text
        return response.json

    def correct_link(self, position, role, url=POST):
        return self.correct(link=self.first_ids[url] + position, role=role)

    def largest_slot(self):
        return self.view("/").css_first("#slots [data-slot]").attrs["data-slot"]


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    return ingest(tmp_path_factory.mktemp("blog"), blog())


@pytest.fixture
def app(crawl, tmp_path):
    return App(crawl, tmp_path / "corrections")


def test_each_filter_counts_all_the_links_that_pass_it(demo_crawl, tmp_path):
    app, links = App(demo_crawl, tmp_path), pq.read_table(demo_crawl / "links").to_pylist()
    rule, slot = links[9]["rule"], links[9]["slot"]
    filters = [
        ({}, lambda link: True),
        ({"text": "LOAF"}, lambda link: "loaf" in link["text"].lower()),
        ({"target": "tags/"}, lambda link: "tags/" in link["target"]),
        ({"page": "users"}, lambda link: "users" in link["source"]),
        ({"role": "action"}, lambda link: link["role"] == "action"),
        ({"rule": rule}, lambda link: link["rule"] == rule),
        ({"slot": slot}, lambda link: link["slot"] == slot),
        ({"most": 98}, lambda link: link["confidence"] < 0.99),
        (
            {"least": 99, "text": "e"},
            lambda link: link["confidence"] >= 0.99 and "e" in link["text"].lower(),
        ),
        ({"corrected": "yes"}, lambda link: False),
    ]
    for arguments, passes in filters:
        assert app.count(**arguments) == sum(map(passes, links)), arguments


@pytest.mark.parametrize("order", ["confidence", "position"])
def test_next_and_previous_go_through_every_link_once(app, order):
    screens, view = [], app.view("/links", order=order)
    while True:
        screens.append([int(row.attrs["data-link"]) for row in view.css("#links [data-link]")])
        if not (href := view.css_first("[rel=next]").attrs.get("href")):
            break
        view = app.view(href)
    assert sorted(number for screen in screens for number in screen) == list(range(4 + 5 * POSTS))
    view = app.view(view.css_first("[rel=prev]").attrs["href"])
    assert [int(row.attrs["data-link"]) for row in view.css("#links [data-link]")] == screens[-2]
    assert view.css_first(".range").text() == "251 to 300 of 304"


def test_a_page_is_found_by_its_title_or_url_and_shows_its_incoming_links(app):
    for words in ("number 41", "POST/41", f"{SITE}/post/41"):
        assert [one.text() for one in app.view("/pages", q=words).css("#pages .url")] == [
            "/post/41"
        ]
    incoming = app.view("/page", url=f"{SITE}/post/1").css_first("#incoming .figures").text()
    assert f"{POSTS} navigation" in incoming  # from every page but itself
    assert "1 suggestion" in incoming


def test_a_search_takes_what_is_typed_literally_and_in_any_case(tmp_path):
    texts = ["ÜBER uns", "100% rye", "a_b", "a-b", "x^2", "back\\slash"]
    links = "".join(f"<a href='/straße {at}'>{text}</a>" for at, text in enumerate(texts))
    app = App(ingest(tmp_path, {"/": f"<meta charset=utf-8>{links}"}))
    for typed in ("über", "%", "_", "^", "\\"):
        assert app.count(text=typed) == 1, typed
    assert (app.count(target="straße 3"), app.count(text="nothing")) == (1, 0)


def test_it_opens_on_the_largest_slot_and_says_what_correcting_it_would_change(app):
    app.correct_link(0, "action")
    card = app.view("/").css_first("#slots [data-slot]")
    size = 3 * (POSTS + 1)
    changes = [button.text() for button in card.css("button small")]
    assert changes == ["no change", f"changes {size - 1} links", f"changes {size - 1} links"]
    assert (
        f"{size - 1} links changed"
        in app.correct(slot=app.largest_slot(), role="suggestion")["message"]
    )
    assert app.roles()[:3] == ["action", "suggestion", "suggestion"]
    assert app.count(corrected="yes") == size
    assert app.count(role="suggestion") == POSTS + size - 1


def test_score_build_and_refit_take_the_files(app, crawl, tmp_path):
    app.correct_link(3, "navigation")
    app.correct(slot=app.largest_slot(), role="action")
    labels, rules = app.files.labels, ["--rules", app.files.rules]
    assert dataset("score", crawl, labels, *rules)["accuracy"] == 0
    dataset("refit", crawl, labels, *rules, "--out", tmp_path / "weights.csv")
    dataset("build", crawl, "--labels", labels, *rules, "--out", tmp_path / "graphs")
    edges = rows(tmp_path / "graphs/full.parquet", "source", "target", "role")
    assert {(target, role) for source, target, role in edges if source == POST} == {
        (f"{SITE}/post/8", "navigation"),
        *((SITE + path, "action") for path in ("/", "/post/0", "/post/1")),
    }


def test_corrections_outlast_a_new_crawl_and_a_stale_view_corrects_nothing(tmp_path):
    app = App(crawl := ingest(tmp_path, blog()))
    app.correct_link(3, "action")
    app.correct(slot=app.largest_slot(), role="suggestion")
    version = app.view("/").body.attrs["data-version"]
    site = {"/news": prose("/")} | blog()
    site["/post/7"] = site["/post/7"].replace("<main>", "<main>" + prose("/news"))
    ingest(tmp_path, site, "--force")

    assert "has changed" in app.view("/").css_first("form.notice").text()
    app.client.post("/reopen")
    for opened in (app, App(crawl)):
        assert opened.roles() == ["suggestion"] * 4 + ["action"] * 2
        stale = {"Crawl-Version": version}
        answer = opened.client.post("/correct", json={"link": 0, "role": "action"}, headers=stale)
        assert answer.status_code == 409
    assert len(read_csv(app.files.labels)) == 1


def test_any_series_of_changes_by_two_servers_ends_as_a_plain_model_says(crawl, tmp_path):
    rng, apps = Random(0), [App(crawl, tmp_path) for _ in range(2)]
    urls, slot = [POST, f"{SITE}/post/0"], apps[0].largest_slot()
    labelled, own, whole = apps[0].roles(), {}, None
    for _ in range(15):
        app, role = rng.choice(apps), rng.choice([*ROLES, None])
        if rng.random() < 0.3:
            app.correct(slot=slot, role=(whole := role))
        else:
            url, position = rng.choice(urls), rng.randrange(5)
            own[url, position] = role
            app.correct_link(position, role, url)
        url = rng.choice(urls)
        expected = [own.get((url, at)) or (at < 3 and whole) or labelled[at] for at in range(5)]
        assert rng.choice(apps).roles(url) == expected


def test_undo_restores_the_earlier_correction_and_erases_no_later_one(app):
    app.correct_link(0, "action")
    app.correct(**app.correct_link(0, "suggestion")["undo"])
    assert app.roles()[0] == "action"
    undo = app.correct_link(1, "action")["undo"]
    app.correct_link(1, "suggestion")
    assert "Not undone" in app.correct(**undo)["message"]
    assert app.roles()[1] == "suggestion"


def test_odd_hrefs_and_repeats_are_told_apart_in_the_file(tmp_path):
    hrefs = ["/a", "/a", "/a ", "=b", "'=b", "", "/c,d;e\nf", "é"]
    app = App(crawl := ingest(tmp_path, {"/": "<meta charset=utf-8>" + menu(*hrefs)}))
    for position in range(len(hrefs)):
        app.correct_link(position, ROLES[position % 3], f"{SITE}/")
    assert App(crawl).roles(f"{SITE}/") == [ROLES[at % 3] for at in range(len(hrefs))]
    assert not any(row["href"].startswith("=") for row in read_csv(app.files.labels))


def test_what_the_user_adds_to_the_files_is_kept_and_takes_effect(app):
    app.files.folder.mkdir()
    app.files.labels.write_text(
        f"Source;Href;Role;note\r\n{POST}; /post/8;Action;ask Kim\r\n"
        "https://elsewhere.example/;/x;action;\r\n"
    )
    slot, own_rule = (
        app.largest_slot(),
        "# Mail is no action here.\n[[rule]]\nurl = '^mailto:'\nrole = 'navigation'\n",
    )
    app.correct(slot=slot, role="action")
    app.files.rules.write_text(app.files.rules.read_text() + own_rule)
    assert app.roles() == ["action"] * 4 + ["navigation"]

    app.correct_link(3, None)
    app.correct_link(0, "suggestion")
    app.correct(slot=slot, role=None)
    assert app.roles() == ["suggestion", "navigation", "navigation", "suggestion", "navigation"]
    assert [(row["role"], row["note"]) for row in read_csv(app.files.labels)] == [
        ("", "ask Kim"),
        ("action", ""),
        ("suggestion", ""),
    ]
    assert app.files.rules.read_text() == own_rule


def test_a_file_that_cannot_be_read_is_named_and_not_overwritten(app):
    app.files.folder.mkdir()
    app.files.labels.write_text(damaged := f"source,href,role\n{POST},/,sugestion\n")
    answer = app.client.post("/correct", json={"link": 0, "role": "action"})
    assert (answer.status_code, "sugestion" in answer.text) == (400, True)
    assert app.files.labels.read_text() == damaged


def test_a_correction_that_cannot_be_written_is_not_shown(app):
    (app.files.folder / ".labels.csv.csv").mkdir(parents=True)  # where the draft would go
    number = int(app.links()[0].attrs["data-link"])
    assert app.client.post("/correct", json={"link": number, "role": "action"}).status_code == 500
    assert app.roles()[0] == "navigation"


def test_a_label_file_of_the_old_report_is_loaded(app):
    app.correct_link(0, "suggestion")
    old = f'\ufeffsource,href,occurrence,text,role\n"{POST}","/post/8","0","a study","action"\n'
    answer = app.client.post(
        "/load", data={"labels": (io.BytesIO(old.encode()), "corrections.csv")}
    )
    assert answer.text == "Loaded 1 label."
    assert read_labels([app.files.labels]) == {
        POST: {("/", 0): "suggestion", ("/post/8", 0): "action"}
    }


def test_the_audit_follows_the_corrections(app):
    app.correct_link(3, "navigation")
    while (view := app.view("/audit", finding="uncited")).css_first("[data-pending]"):
        pass
    assert {one.text() for one in view.css("#finding td .url")} == {"/", "/post/8"}


def test_another_web_page_reads_and_changes_nothing(app):
    for headers in (
        {"Host": "rebound.example"},
        {"Origin": "http://localhost:9"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"},
    ):
        for answer in (
            app.client.get("/", headers=headers),
            app.client.post("/correct", json={"link": 0, "role": "action"}, headers=headers),
        ):
            assert answer.status_code in (400, 403), headers
            assert "blog.example" not in answer.text
    assert not app.files.labels.exists()


def test_a_wrong_request_gets_its_cause(app):
    for path in (
        "/links?role=x",
        "/links?after=1e9",
        "/page?url=x",
        "/link?id=999999",
        "/download",
    ):
        assert app.client.get(path).status_code in (400, 404), path
    for change in (
        [],
        {"role": "x", "link": 0},
        {"role": "action"},
        {"role": "action", "slot": "x"},
    ):
        assert app.client.post("/correct", json=change).status_code == 400, change


def test_a_page_whose_archive_has_gone_is_listed_instead(tmp_path):
    crawl = ingest(tmp_path, blog())
    (tmp_path / "site.warc.gz").unlink()
    view = App(crawl).view("/page", url=POST)
    assert "site.warc.gz" in view.css_first("section .notice").text()
    assert len(view.css("#links [data-link]")) == 5


def test_a_crawl_of_format_1_has_no_slots_and_is_corrected_link_by_link(tmp_path):
    app = App(stored := ROOT / "tests/stored/1/crawl", tmp_path)
    assert "does not record its links' slots" in app.view("/").text()
    [seed] = Crawl(stored).manifest().seeds
    app.correct_link(0, "action", seed)
    assert app.roles(seed)[0] == "action"
