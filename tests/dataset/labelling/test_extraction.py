import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dataset import label_page
from dataset.common.errors import PageRefused
from dataset.labelling.anchors import read_anchors
from dataset.labelling.blocks import Blocks
from dataset.pages.document import MAX_BYTES, MAX_LINKS, parse
from dataset.roles import ROLES
from dataset.urls import resolve

URL = "https://example.org/dir/page"


def targets(html, content_type=None):
    page = label_page(html, URL, content_type)
    return [target.removeprefix("https://example.org") for target in page.target]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<base href="/top/"><base href="/no/"><a href="x">', ["/top/x"]),
        ('<!-- <base href="/old/"> --><a href="x">', ["/dir/x"]),
        ('<base href="https://cdn.example/"><a href="/x">', ["https://cdn.example/x"]),
        ('<a href="http://[oops/">1</a><a href=/ok>2</a><a name="top">3</a>', ["/ok"]),
        ('<a href="\n  /lo\nng\t ">', ["/long"]),
        ('<a href="/s?a=1&amp;b=2&copy=3">', ["/s?a=1&b=2&copy=3"]),
        (r'<a href="\a\b">', ["/a/b"]),
        ('<a href="//Bücher.example/é#top">', ["https://xn--bcher-kva.example/%C3%A9"]),
        ('<a href="">a</a><a href>b</a><a href="#x">c</a>', ["/dir/page"] * 3),
        ("<a href=/1>1</a><map><area href=/2></map><a href=/1>3</a>", ["/1", "/2", "/1"]),
        ("<script>'<a href=/no>'</script><textarea><a href=/no></textarea>", []),
        ("<table><a href=/1>1<tr><td><a href=/2>2</table>", ["/1", "/2"]),
        ("<div>" * 3_000 + "<a href=/deep>x</a>", ["/deep"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_links_are_those_of_a_browser(html, expected):
    assert targets(html) == expected


@pytest.mark.parametrize(
    ("head", "charset", "content_type"),
    [
        ("", "cp1251", "text/html; charset=windows-1251"),
        ('<meta charset="koi8-r">', "koi8-r", None),
        ('<meta charset="koi8-r">', "utf-8", "text/html; charset=utf-8"),
        ("", "utf-16", "text/html; charset=iso-8859-1"),
    ],
)
def test_legacy_charsets(head, charset, content_type):
    (link,) = label_page(f'{head}<a href="/я">Хлеб</a>'.encode(charset), URL, content_type)
    assert (link.text, link.target) == ("Хлеб", "https://example.org/%D1%8F")


def test_a_query_is_sent_in_the_charset_of_its_page():
    html = '<a href="/é?q=é">'.encode("cp1252")
    assert targets(html, "text/html; charset=latin1") == ["/%C3%A9?q=%E9"]


def test_a_link_without_text_has_its_accessible_name():
    html = (
        '<a href=/1><img alt="A loaf"></a><a href=/2 aria-label="Close"><svg></svg></a>'
        "<a href=/3><svg><style>.a{fill:red}</style></svg> Two\n <b>words</b></a>"
    )
    assert label_page(html, URL).text == ["A loaf", "Close", "Two words"]


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: "x" * (MAX_BYTES + 1), "too-large"),
        (lambda: "<div>" * 5_000 + "<a href=/>", "too-deep"),
        (lambda: "<div>" * 1_000_000, "too-deep"),
        (lambda: "<a href=/></a>" * (MAX_LINKS + 1), "too-many-links"),
    ],
)
def test_limits(make, reason):
    with pytest.raises(PageRefused) as refusal:
        label_page(make(), URL)
    assert refusal.value.reason == reason


@given(
    st.lists(st.text("ab/.?#:% é@[", max_size=8), max_size=8),
    st.sampled_from(["", "a/", "a/c?d/e", "b"]),
)
def test_no_cache_changes_where_an_href_leads(hrefs, path):
    url, html = f"https://example.org/{path}", "".join(f'<a href="{h}">x</a>' for h in hrefs)
    for other in ("z", "a/z", "a/z?y"):
        label_page(html, f"https://example.org/{other}")
    page = label_page(html, url)
    expected = [(href, resolve(href, url)) for href in hrefs if resolve(href, url)]
    assert list(zip(page.href, page.target, strict=True)) == expected


@given(st.lists(st.sampled_from([b"<a href=/x ", b"<p>", b"</a>", b">", b"<nav>"]) | st.binary()))
def test_any_bytes_give_links_with_roles(pieces):
    for link in label_page(b"".join(pieces), URL):
        assert link.role in ROLES
        assert 0.33 <= link.confidence <= 1


@pytest.mark.parametrize(
    ("inner", "text"),
    [
        ("Annual<br>report", "Annual report"),
        ("<h3>Rye</h3><p>A short history</p>", "Rye A short history"),
        ("<div>Rye</div>bread", "Rye bread"),
        ("<ul><li>One<li>Two</ul>", "One Two"),
        ("<table><tr><td>One<td>Two</table>", "One Two"),
        ("Un<b>break</b>able<wbr><!-- x -->s", "Unbreakables"),
        ("<svg><title>Arrow</title></svg>Next<script>go()</script>", "Next"),
        ("<svg><title>Arrow</title></svg>", "Arrow"),
    ],
)
def test_a_links_text_breaks_where_a_browsers_lines_do(inner, text):
    assert label_page(f"<a href=/>{inner}</a>", URL).text == [text]


def test_nested_links_do_not_each_hold_all_the_text():
    page = label_page("<a href=/>x<object>" * 200 + "y" * 500, URL)
    assert sum(map(len, page.text)) == 700


PIECES = st.sampled_from(
    [
        *(
            "<div class=menu>",
            "<div class=entry-content>",
            "</div>",
            "<ul>",
            "<li>",
            "</ul>",
            "<p>",
        ),
        *("<em>", "</em>", "<h2>Sources</h2>", "Words that run on for long enough to count ", ". "),
        *("<a href=/a>Edit</a>", "<a href=b>this</a>", "<a href=#c><b>c</b></a>", "<a name=x></a>"),
    ]
)


@given(st.lists(st.lists(PIECES, max_size=12), min_size=3, max_size=3))
def test_recalling_a_block_gives_what_reading_it_does(blocks):
    remembered, rng = Blocks(), random.Random(0)
    for _ in range(12):
        html = "".join(
            f"{rng.choice(['', '<h2>Sources</h2>'])}<ul>{''.join(block)}<a href=/z>z</a></ul>"
            for block in rng.choices(blocks, k=4)
        )
        document = parse(html, URL)
        assert read_anchors(document, "s", remembered) == read_anchors(document, "s", Blocks())


def test_a_repeated_block_is_read_once():
    blocks, menu = Blocks(), "<nav><a href=/a>A</a><a href=/b>B</a></nav>"
    pages = [read_anchors(parse(f"{menu}<p>{n}", URL), "s", blocks) for n in range(6)]
    assert pages[-1][0] is pages[-2][0]
