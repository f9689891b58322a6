import pytest

from crawler.rendering.shells import Shells, is_challenge
from dataset.pages.capture import Capture
from tests.support import menu

SCRIPT = "<script src=/app.js></script>"
TEXT = "<p>" + "Flour, water, salt and time. " * 10


def page(html, path="/", **more):
    return Capture("https://example.org" + path, 200, "text/html", html.encode(), **more)


def after_a_plain_page():
    shells = Shells()
    assert not shells.is_shell(page(menu("/a")))
    return shells


@pytest.mark.parametrize(
    "html",
    [
        "<div id=app></div>",
        "<div id=anything>Loading…</div>",
        "<noscript>Please <a href=/help>turn on</a> JavaScript.</noscript><app-root></app-root>",
        "<noscript><meta http-equiv=refresh content='0; url=/plain'></noscript><div></div>",
        f"<header>{menu('/a', '/b')}</header><main> </main><footer>{TEXT}</footer>",
        menu(*(f"#/topic/{n}" for n in range(99))) + TEXT,
    ],
)
def test_shells(html):
    assert after_a_plain_page().is_shell(page(html + SCRIPT))
    assert not after_a_plain_page().is_shell(page(html))


@pytest.mark.parametrize(
    "html",
    [
        TEXT + SCRIPT,
        "<p>Thank you." + SCRIPT,
        menu("/a") + SCRIPT,
        menu("/a") + TEXT + "<div id=app></div>" + SCRIPT,
        menu("/a") + "<main><img src=a.png></main>" + SCRIPT,
        menu("/a", "/b", "#/x", "#/y") + SCRIPT,
        "<div id=app></div><script type=application/ld+json>{}</script>",
        "<meta http-equiv=refresh content='0; url=/new'>" + SCRIPT,
    ],
)
def test_plain_pages(html):
    assert not after_a_plain_page().is_shell(page(html))


def test_a_first_page_with_text_but_no_links_is_tried():
    assert Shells().is_shell(page(TEXT + SCRIPT))


def test_trials_end_where_they_add_no_links_but_not_for_other_scripts():
    shells, widget = Shells(), page("<div id=app></div>" + SCRIPT)
    for _ in range(3):
        assert shells.is_shell(widget)
        shells.learn(widget, page("<canvas>", rendered=True))
    assert not shells.is_shell(widget)
    manual = page("<div id=app></div><script src=/docsify.js></script>", "/docs/")
    assert shells.is_shell(manual)
    shells.learn(manual, page(menu("#/guide"), "/docs/", rendered=True))
    assert shells.is_shell(widget)


def test_a_challenge_is_told_from_a_page_behind_the_same_vendor():
    assert is_challenge(page("<script>window._cf_chl_opt = {}</script>"))
    assert is_challenge(page("<p>Verifying you are human." + SCRIPT))
    assert not is_challenge(page("<script src=/cdn-cgi/challenge-platform/scripts/jsd/main.js>"))
    assert not is_challenge(page(menu(*"abcdefghijkl") + "<h1>Checking your browser's version"))
