import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from dataset import label_page
from dataset.common.errors import PageRefused
from dataset.labelling.labeller import Labeller
from dataset.pages.capture import Capture
from dataset.pages.document import MAX_BYTES, MAX_LINKS, parse
from dataset.pages.limits import KEPT_DEPTH, MAX_ATTRIBUTES, within_limits
from dataset.pages.nesting import depths
from dataset.pages.outline import Outline
from dataset.pages.tags import TOKEN, code, find_tags
from dataset.visit import visit
from tests.dataset.pages.shapes import READ, REFUSED, attributes, numbered

URL = "https://example.org/"
LAST = "<a href=/last>end</a>"
N = 5_000


def elements(tree):
    """Each element with its depth."""
    depth_of = {}
    for node in tree.root.traverse():
        depth_of[node.mem_id] = depth = depth_of.get(node.parent.mem_id, 0) + 1
        yield node, depth


@pytest.mark.parametrize("shape", READ)
def test_costly_shapes_give_their_links_from_a_tree_in_proportion(shape):
    html = READ[shape](N) + LAST
    document = parse(html, URL)
    assert document.anchors[-1].text() == "end"
    assert len(document.anchors) <= 2 * html.count("<a ")
    assert len(document.tree.html) < 6 * len(html)
    assert sum(len(anchor.text_lexbor()) for anchor in document.anchors) < 10_000_000
    found = list(elements(document.tree))
    assert sum(depth for _, depth in found) < 20_000_000 + 100 * len(found)
    assert max(len(node.attributes) for node, _ in found) < 2_000


@pytest.mark.parametrize(
    ("shape", "size"),
    [
        ("fonts in paragraphs", 1_500),
        ("one heavy link", 3_000),
        ("attributes", 5_000),
        ("bodies", 1_300),
        ("links in cells", 20_000),
    ],
)
def test_a_modest_page_does_not_slip_past_the_check(shape, size):
    markup = READ[shape](size).encode()
    assert within_limits(markup).markup != markup


@pytest.mark.parametrize("shape", REFUSED)
def test_shapes_past_a_limit_are_refused(shape):
    reason, make = REFUSED[shape]
    with pytest.raises(PageRefused) as refusal:
        parse(make(N) + LAST, URL)
    assert refusal.value.reason == reason


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: "x" * (MAX_BYTES + 1), "too-large"),
        (lambda: "<area href=/>" * (MAX_LINKS + 1), "too-many-links"),
    ],
)
def test_size_limits(make, reason):
    with pytest.raises(PageRefused) as refusal:
        label_page(make(), URL)
    assert refusal.value.reason == reason


@pytest.mark.parametrize(
    "shape", ["unclosed items", "unclosed cells", "options", "paths", "scripts"]
)
def test_a_long_page_that_is_cheap_is_left_as_it_is(shape):
    markup = (READ[shape](N) + "<b><a href=/x><i><u>bold</u></i></a></b>").encode()
    assert within_limits(markup).markup == markup


def test_an_old_page_keeps_its_links_and_their_text():
    page = label_page(numbered("<p><font color={0}><a href=/{0}><b>Tip {0}</a>", N), URL)
    assert page.text == [f"Tip {i}" for i in range(N)]


def test_an_href_after_thousands_of_attributes_is_kept():
    (link,) = parse(f"<a title=x{attributes(N)} HREF='/far'>x</a>", URL).anchors
    assert (len(link.attributes), link.attributes["href"]) == (MAX_ATTRIBUTES + 1, "/far")


def test_what_lies_far_down_is_flattened():
    tree = parse(READ["stray end tags far down"](N), URL).tree
    assert max(depth for _, depth in elements(tree)) == KEPT_DEPTH + 2


@pytest.mark.parametrize("shape", [name for name in READ if name.startswith("text among")])
def test_no_text_node_grows_by_thousands_of_pieces(shape):
    nodes = parse(READ[shape](N), URL).tree.root.traverse(include_text=True)
    assert max(len(node.text_content or "") for node in nodes) < 1_000


PIECES = [
    *("<p>", "</P>", "<a href='x'>", '<b title="a>b">', "<i x='<'>", "<my-long-element x=y>"),
    *("<!--", "-->", "<!-->", "<!x>", "<?x>", "</ >", "<script>", "</script>", "</SCRIPT x>"),
    *("<title>", "</title>", "it's", '"', " < ", ">", "<br/>", "<q\n>"),
]


def plain_tags(markup):
    at = 0
    while token := TOKEN.search(markup, at):
        at = token.end()
        if tag := re.match(rb"<(/?)([a-zA-Z][^\s/>]*)", token[0]):
            yield token.start(), at, code(tag[2].decode().lower()), bool(tag[1])
            if not tag[1] and tag[2].lower() in (b"script", b"title"):
                end = re.compile(rb"</%b[\s/>]" % tag[2], re.I).search(markup, at)
                at = end.start() if end else len(markup)


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_arrays_find_the_tags_that_a_plain_scan_finds(pieces):
    markup = "".join(pieces).encode()
    tags = find_tags(markup)
    assert list(zip(*(column.tolist() for column in tags[:4]), strict=True)) == list(
        plain_tags(markup)
    )


NAMES = ["div", "p", "span", "li", "ul", "dd", "table", "td", "h1", "object", "nav", "option"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from([f"<{s}{n}>" for n in NAMES for s in ("", "/")]), max_size=8))
def test_the_depth_of_a_repeated_pattern_is_about_the_parsers(pattern):
    markup = ("<!doctype html><hr><div>" + "".join(pattern) * 60).encode()
    real = max(depth for _, depth in elements(LexborHTMLParser(markup)))
    outline = Outline(markup)
    # The parser adds html, body, and a tbody and tr to each table.
    assert real <= 2 * depths(outline.tags).max() + 12
    assert depths(outline.tags).max() <= outline.greatest_depth() + 1


@given(st.lists(st.sampled_from([*map(str.encode, PIECES), b"<svg>", b"</svg>"]) | st.binary()))
def test_any_long_markup_is_read_or_refused(pieces):
    result = visit(Capture(URL, 200, "text/html", b"".join(pieces) * 900), Labeller.load())
    assert result.page is not None or result.skipped == "too-deep"
