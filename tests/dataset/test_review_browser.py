"""The review app in Chromium."""

import threading
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

from dataset.review.app import create_app
from dataset.review.corrections import CorrectionFiles
from dataset.review.state import Review
from tests.crawler.server import Site
from tests.dataset.reviewing import SITE, blog, chromium, ingest, read_csv, window
from tests.support import start

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def context(browser):
    with window(browser) as context:
        yield context


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    return ingest(tmp_path_factory.mktemp("blog"), blog())


@contextmanager
def serving(crawl, folder):
    app = create_app(Review(str(crawl), CorrectionFiles(folder)))
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    yield f"http://127.0.0.1:{server.port}"
    server.shutdown()


@pytest.fixture
def url(crawl, tmp_path):
    with serving(crawl, tmp_path) as url:
        yield url


def open_post(context, url, number):
    tab = context.new_page()
    tab.goto(f"{url}/page?url={SITE}/post/{number}")
    return tab


def shows(tab, position, role):
    expect(tab.locator(f"#link-{position}")).to_have_class(f"link {role}")


def saved(folder):
    labels = read_csv(folder / "labels.csv")
    return {(row["source"].removeprefix(SITE), row["href"], row["role"]) for row in labels}


def test_a_key_corrects_the_link_pointed_at_and_undo_works_by_key_and_mouse(context, url, tmp_path):
    tab = open_post(context, url, 7)
    tab.click("#link-0")
    tab.hover("#link-2")
    expect(tab.locator("#inspector h3").first).to_have_text("Second")
    tab.keyboard.press("s")
    shows(tab, 2, "suggestion corrected")
    assert saved(tmp_path) == {("/post/7", "/post/1", "suggestion")}

    for key in "jaku":  # the pointer rests on one link while the keys move on, and none waits
        tab.keyboard.press(key)
    expect(tab.locator("#message")).to_contain_text("Undone")
    shows(tab, 3, "suggestion")
    tab.click("#undo")
    shows(tab, 2, "navigation")
    assert saved(tmp_path) == set()


def test_the_wheel_brings_another_link_under_the_pointer(context, url):
    tab = context.new_page()
    tab.goto(f"{url}/links?order=position")
    tab.hover("[data-link='1']")
    tab.mouse.wheel(0, 800)
    under = tab.locator("[data-link]:hover")
    expect(under).not_to_have_attribute("data-link", "1")
    expect(under).to_have_attribute("data-current", "")


def test_a_whole_slot_is_corrected_from_one_of_its_links(context, url):
    tab = open_post(context, url, 7)
    tab.click("#link-1")
    tab.locator("#inspector [data-slot] button.action", has_text="changes 183 links").click()
    shows(tab, 0, "action corrected")
    tab.goto(url)
    tab.keyboard.press("u")
    expect(tab.locator("#message")).to_contain_text("Undone")
    expect(tab.locator("#correction-count")).to_have_text("0")


def test_two_tabs_keep_each_others_corrections(context, url, tmp_path):
    tabs = [open_post(context, url, number) for number in (7, 7, 9)]
    for position, tab in enumerate(tabs):
        tab.locator(f"#link-{position}").press("a")
        shows(tab, position, "action corrected")
    shows(tabs[1], 0, "action corrected")
    tabs[0].keyboard.press("u")
    shows(tabs[0], 0, "navigation")
    assert saved(tmp_path) == {("/post/7", "/post/0", "action"), ("/post/9", "/post/1", "action")}


def test_back_and_reload_show_each_view_as_the_disk_has_it(context, url, tmp_path):
    context.add_init_script("Object.defineProperty(window, 'sessionStorage', {get() { throw 0 }})")
    tab = open_post(context, url, 7)
    tab.goto(f"{url}/links?page=post/7")
    with tab.expect_navigation():
        tab.select_option("[name=role]", "suggestion")
    row = tab.locator("#links [data-link]")
    row.locator("button.action").click()
    expect(row).to_contain_text("Corrected from suggestion")  # though it has left the filter
    expect(tab.locator("#matches")).to_contain_text("0 suggestion")

    tab.go_back()
    expect(tab.locator("[name=role]")).to_have_value("")
    tab.go_back()
    shows(tab, 3, "action corrected")
    tab.locator("#link-4").press("n")
    shows(tab, 4, "navigation corrected")
    tab.reload()
    shows(tab, 4, "navigation corrected")
    assert saved(tmp_path) == {
        ("/post/7", "/post/8", "action"),
        ("/post/7", "mailto:me@blog.example", "navigation"),
    }


def test_a_killed_server_loses_nothing_and_an_open_tab_goes_on_with_the_next(
    context, crawl, tmp_path
):
    with ExitStack() as stack:

        def launch(port):
            arguments = [crawl, "--port", port, "--corrections", tmp_path]
            server = stack.enter_context(start("dataset", "review", *arguments))
            stack.callback(server.kill)
            return server, server.stdout.readline().split()[-1].removesuffix("/")

        server, url = launch(0)
        assert url.startswith("http://127.0.0.1:")
        tab = open_post(context, url, 7)
        tab.locator("#link-0").press("s")
        shows(tab, 0, "suggestion corrected")
        server.kill()
        server.wait()
        tab.locator("#link-1").press("s")
        expect(tab.locator("#message")).to_contain_text("Not saved")
        shows(tab, 1, "navigation")

        launch(url.rpartition(":")[2])
        tab.locator("#link-2").press("a")
        shows(tab, 2, "action corrected")
    assert saved(tmp_path) == {("/post/7", "/", "suggestion"), ("/post/7", "/post/1", "action")}


def test_no_column_vanishes_and_nothing_overflows_on_a_phone(context, url):
    tab = context.new_page()
    tab.set_viewport_size({"width": 390, "height": 800})
    for path in ("/", "/pages", f"/page?url={SITE}/", "/audit", "/corrections", "/links"):
        tab.goto(url + path)
        assert tab.evaluate("document.documentElement.scrollWidth") == 390, path
    cells = tab.locator("#links [data-link]").first.locator("td").all()
    assert min(cell.bounding_box()["width"] for cell in cells) > 250


def test_neither_a_crawled_page_nor_another_site_acts_through_the_app(context, tmp_path):
    text = "</script><img src=x onerror=top.ran=1>"
    with Site({}) as other:
        page = (
            f"<title>{text}</title><link rel=stylesheet href={other.url}/a.css>"
            f"<script>top.ran=1</script><img src={other.url}><iframe src={other.url}></iframe>"
            f"<p style='background:url({other.url})' onclick=top.ran=1 data-link=0 id=undo>"
            f"<a href='javascript:top.ran=1'>{text.replace('<', '&lt;')}</a>"
            f"<a href={other.url}/away>Away</a>"
        )
        with serving(ingest(tmp_path, {"/": page}), tmp_path) as url:
            tab = context.new_page()
            tab.goto(f"{url}/page?url={SITE}/")
            tab.click("#link-1")
            tab.click("#link-0")
            expect(tab.locator("#inspector h3").first).to_have_text(text)
            assert tab.evaluate("window.ran") is None
            assert not other.requests

            other.pages["/"] = "<title>Another site</title>"
            tab.goto(other.url)
            read = tab.evaluate(
                """async (url) => {
                  const body = new FormData();
                  const labels = "source,href,role\\nhttps://blog.example/,/x,action";
                  body.append("labels", new Blob([labels]), "a.csv");
                  const options = { method: "POST", body, mode: "no-cors" };
                  await fetch(`${url}/load`, options).catch(() => {});
                  return fetch(url).then((answer) => answer.text(), () => null);
                }""",
                url,
            )
    assert read is None
    assert not (tmp_path / "labels.csv").exists()
