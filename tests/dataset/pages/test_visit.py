import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from warcio import ArchiveIterator

from dataset.labelling.labeller import Labeller
from dataset.pages.capture import Capture
from dataset.pages.content import similarity
from dataset.pages.directives import read_directives
from dataset.storage.archive import to_warc
from dataset.storage.pages import pages_table
from dataset.visit import visit

SITE = "https://example.org"


def read(html, *headers, url=SITE + "/dir/page"):
    headers = [("Content-Type", "text/html; charset=utf-8"), *headers]
    return visit(Capture.of(url, 200, headers, html.encode()), Labeller.load())


@pytest.mark.parametrize(
    ("directives", "noindex", "nofollow"),
    [
        ("noindex, NoFollow", True, True),
        ("noindex nofollow", True, True),
        ("none", True, True),
        ("index,follow", False, False),
        ("linkroles: nofollow", False, True),
        ("otherbot: noindex, nofollow", False, False),
        ("otherbot: none, linkroles: noindex", True, False),
        ("max-image-preview:none", False, False),
        ("index, follow, max-image-preview: none", False, False),
        ("max-snippet: 0 max-image-preview : none nofollow", False, True),
        ("max-image-preview: large, none", True, True),
        ("unavailable_after: 25 Jun 2010 15:00:00 PST, nofollow", False, True),
        ("unavailable_after: Friday, 25-Jun-10 15:00:00 GMT, noindex", True, False),
        ("unavailable_after: 2020-09-21T12:00:00+02:00, noindex", True, False),
    ],
)
def test_robots_directives_in_a_header_or_a_meta_tag(directives, noindex, nofollow):
    in_header = read("<a href=/>x</a>", ("x-robots-tag", directives))
    in_meta = read(f'<meta name="Robots" content="{directives}"><a href=/>x</a>')
    for result in (in_header, in_meta):
        assert (result.noindex, result.page.nofollow) == (noindex, nofollow)


def test_an_agents_name_holds_for_its_own_header_only():
    assert read_directives(["otherbot: nofollow", "noindex"]) == (True, False)
    assert not read('<meta name="otherbot" content="none">').noindex


@pytest.mark.parametrize(
    ("html", "header", "canonical"),
    [
        ("", "", None),
        ('<link rel="Canonical alternate" href="a#top">', "", "/dir/a"),
        ('<base href="/top/"><link rel=canonical href=a>', "", "/top/a"),
        ('<base href="/top/">', '<a>; rel="canonical"', "/dir/a"),
        ("", '</x,y>; rel=next; title="a, <b>; rel=canonical", </c>; REL=canonical', "/c"),
        ("", '</c>; rel=canonical; anchor="/other"', None),
        ("<link rel=canonical href=/c>", "</c>; rel=canonical", "/c"),
        ("<link rel=canonical href=/c>", "</d>; rel=canonical", None),
        ("<p>A comment: <link rel=canonical href=/spam>", "", None),
        ("<noscript><img src=pixel></noscript><link rel=canonical href=/c>", "", "/c"),
        ("<link rel=canonical href=javascript:x>", "", None),
    ],
)
def test_canonical(html, header, canonical):
    assert read(html, ("Link", header)).canonical == (canonical and SITE + canonical)


@pytest.mark.parametrize(
    ("content", "target"),
    [
        ("0; url=/a", "/a"),
        ("  5.5 , URL = 'a b'junk", "/dir/a%20b"),
        ("0;url='/unclosed", "/unclosed"),
        ("0 /a", "/a"),
        ("1; urgent", "/dir/urgent"),
        ("0; url=/a;b", "/a;b"),
        ("30", None),
        ("0; url=page", None),
        ("-1; url=/a", None),
        ("1x; url=/a", None),
        ("url=/a", None),
        ("0; url=javascript:go()", None),
    ],
)
def test_refreshes_are_read_as_the_html_standard_says(content, target):
    late = f'<style>{"p{}" * 2_000}</style><meta content="{content}" http-equiv=REFRESH>'
    for result in (read(late), read("<p>Moved", ("Refresh", content))):
        assert result.redirect == (target and SITE + target)


def test_a_refresh_is_a_redirect_only_on_a_page_with_nothing_else():
    meta = '<meta http-equiv=refresh content="0; url=/new">'
    assert read(meta + "<a href=/new>Click here</a>").redirect == SITE + "/new"
    for html in (meta + "<a href=/other>Other</a>", f"<noscript>{meta}</noscript>"):
        result = read(html)
        assert (result.redirect, result.refresh) == (None, SITE + "/new")
        assert result.page is not None
    assert read(f"<!-- {meta} --><script>'{meta}'</script>").refresh is None


def test_frames_and_iframes():
    frameset = "<frameset><frame src=menu><frameset><frame src=/main#top><frame src=menu>"
    assert read(frameset).frames == (SITE + "/dir/menu", SITE + "/main")
    iframes = ["src=/a", "src=about:blank", "src=/unused srcdoc=x", "src=''", ""]
    assert read("".join(f"<iframe {one}></iframe>" for one in iframes)).frames == (SITE + "/a",)


def test_the_digest_is_of_a_pages_own_text():
    page = "<title>{}</title><nav>{}</nav><p>{}<a href={}>x</a><script>{}</script>".format
    digest = read(page("T", "menu", "text", "/a?sid=1", "1")).digest
    assert digest == read(page("T", "other menu", "text", "/a?sid=2", "2")).digest
    assert digest != read(page("T", "menu", "texts", "/a?sid=1", "1")).digest
    assert digest != read(page("U", "menu", "text", "/a?sid=1", "1")).digest
    assert read("<nav>one</nav>").digest != read("<nav>two</nav>").digest


def test_sketches_estimate_the_share_of_common_text():
    def sketch(start):
        return read(" ".join(f"{n * 7919 % 10007:x}" for n in range(start, start + 600))).sketch

    assert similarity(sketch(0), sketch(0)) == 1
    assert similarity(sketch(0), sketch(200)) == pytest.approx(400 / 800, abs=0.2)
    assert similarity(sketch(0), sketch(600)) < 0.1


@pytest.mark.parametrize("status", [40001, 0, -1, None])
def test_an_odd_status_gives_a_row(status):
    (row,) = pages_table([visit(Capture(SITE, status), Labeller.load())]).to_pylist()
    assert (row["status"], row["skipped"]) == (None, "bad-status")


CHARSETS = ["utf-16be", "iso-2022-kr", "iso-2022-jp", "x-user-defined", "gbk", "koi8-u", "rot13"]
TEXT = st.text(st.characters(), max_size=8) | st.sampled_from(["?é\ud800", "//[", "#/é?€", "\0"])


@settings(max_examples=300)
@given(
    st.sampled_from([200, 301]),
    st.sampled_from(["text/html", "application/xhtml+xml"]),
    st.sampled_from(CHARSETS) | TEXT,
    TEXT,
    st.binary(max_size=8),
)
def test_any_response_gives_a_row_and_can_be_kept(status, kind, charset, text, data):
    headers = [("Content-Type", f"{kind}; charset={charset}"), ("Location", text)]
    headers += [("Link", f"<{text}>; rel=canonical"), ("Refresh", f"0;{text}")]
    body = b'<title>%b</title><base href="%b"><a href="?%b"><iframe src="#/%b">' % ((data,) * 4)
    capture = Capture.of(SITE + "/#/", status, [*headers, ("X-Robots-Tag", text)], body)
    (row,) = pages_table([visit(capture, Labeller.load())]).to_pylist()
    assert row["skipped"] or row["redirect"] or row["links"] is not None
    (record,) = (
        one.content_stream().read() for one in ArchiveIterator(io.BytesIO(to_warc([capture])))
    )
    assert record == body


def test_a_kept_capture_has_all_that_its_row_rests_on_and_no_cookie():
    headers = [
        ("Content-Type", "text/html"),
        ("Link", "</café>; rel=canonical"),
        ("Link", "</next>; rel=next"),
        ("Refresh", "9; url=/né"),
        ("X-Robots-Tag", "noindex"),
        ("Linkroles-Rendered", "1"),
        ("Set-Cookie", "secret=1"),
    ]
    capture = Capture.of(SITE + "/#/a", 200, headers, b"<p>")
    warc = to_warc([capture._replace(captured="2019-02-01T00:00:00Z", partial=True)])
    record = next(ArchiveIterator(io.BytesIO(warc)))
    fields, http = record.rec_headers, record.http_headers
    body = record.content_stream().read()
    assert Capture.of(fields["WARC-Target-URI"], 200, http.headers, body) == capture
    assert (fields["WARC-Date"], "WARC-Truncated" in fields) == ("2019-02-01T00:00:00Z", True)
    assert "Set-Cookie" not in http
