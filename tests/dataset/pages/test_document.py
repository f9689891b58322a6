import pytest

from dataset import label_page
from dataset.pages.document import parse

SITE = "https://example.org"
XHTML = '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml">{}</html>'


def links(html, content_type):
    return [(link.href, link.text) for link in label_page(html.encode(), SITE, content_type)]


@pytest.mark.parametrize(
    "before",
    [
        '<head><script src="a/b.js?x>1"/></head>',
        "<head><title/><style type='text/css' /></head>",
        '<textarea/><iframe src="x"/><br/><noscript/>',
        '<a id="top"/><![CDATA[ > <a href="/no">no</a> ]]>',
        '<?php echo "> <a href=/no>" ?><!-- <![CDATA[ -->',
        '<script>//<![CDATA[\nwrite("</script><a href=/no>")\n//]]></script>',
    ],
)
def test_xhtml_is_read_as_xml(before):
    page = XHTML.format(before + '<a href="/a">R<![CDATA[&amp;D]]></a><a href="/b"/> after')
    assert links(page, "Application/XHTML+XML") == [("/a", "R&amp;D"), ("/b", "")]


def test_xhtml_with_a_prefix():
    page = '<h:html xmlns:h="http://www.w3.org/1999/xhtml"><h:a href="/a">A</h:a></h:html>'
    assert links(page, "application/xhtml+xml") == [("/a", "A")]


def test_xhtml_served_as_html_is_html():
    assert links(XHTML.format('<script src="x"/><a href="/a">A</a>'), "text/html") == []


def targets(html, path="/", **options):
    document = parse(html, SITE + path, **options)
    hrefs = [anchor.attrs["href"] for anchor in document.anchors]
    return [document.resolve(href).removeprefix(SITE) for href in hrefs]


def anchors(*hrefs):
    return "".join(f'<a href="{href}">x</a>' for href in hrefs)


def test_routes_are_pages_on_a_rendered_page_or_on_a_route():
    html = anchors("#/a?id=1", "#!b#top", "/app/#/c", "https://other.example/#/d", "/e#f")
    expected = ["/#/a?id=1", "/#!b", "/app/#/c", "https://other.example/", "/e"]
    assert targets(html, rendered=True) == targets(html, "/#/here") == expected
    assert targets(anchors("#top", "#", "#!"), "/#/here") == ["/#/here"] * 3


def test_routes_are_pages_where_they_are_the_way_round_a_scripted_site():
    menu = anchors("#/a", "#/b", "/terms")
    assert targets(menu + "<script></script>") == ["/#/a", "/#/b", "/terms"]
    assert targets(menu) == ["/", "/", "/terms"]
    assert targets(menu + anchors("/shop") + "<script></script>") == ["/", "/", "/terms", "/shop"]


def test_docsifys_id_is_a_place_on_the_page():
    html = '<section class="content"><article class="markdown-section">' + anchors("#/a?id=b")
    assert targets(html, "/#/") == ["/#/a"]


@pytest.mark.parametrize("paragraphs", [1, 2_500, 5_000], ids=["small", "modest", "long"])
@pytest.mark.parametrize("in_body", ["", "<META name=b><Area><script></script><!-- <link> -->"])
def test_elements_are_those_that_a_search_finds(paragraphs, in_body):
    head = "<meta name=a><LINK><script>'<meta>'</script>"
    document = parse(head + "<p>Some text" * paragraphs + in_body, SITE)
    for name in ("meta", "link", "script", "area", "iframe"):
        assert document.elements.named(name) == document.tree.tags(name)
