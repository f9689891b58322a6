import re
from urllib.parse import quote

import pyarrow.compute as pc
import pytest
from ada_url import join_url
from hypothesis import given, settings
from hypothesis import strategies as st

from dataset.urls import RESPELLED, is_plain, page_key, page_url, resolve, site_of

PIECES = [*"/.?#%&=:@\\ '\"^|`{}[]~_-aZ09é", "..", "%2e", "%2F", "//", "xn--", "0x1"]
STARTS = ["/", "/a/", "http://example.org/", "https://a.", "https://", "http://a.b"]


@settings(max_examples=2_000)
@given(st.sampled_from(STARTS), st.lists(st.sampled_from(PIECES), max_size=6))
def test_a_plain_url_is_one_that_the_standard_leaves_alone(start, pieces):
    href = start + "".join(pieces)
    if is_plain(href):
        expected = "https://base.example" + href if href.startswith("/") else href
        assert join_url("https://base.example/x/y", href) == expected


@pytest.mark.parametrize(
    ("url", "site"),
    [
        ("https://meta.stackoverflow.com/q", "stackoverflow.com"),
        ("http://news.bbc.co.uk:8080/", "bbc.co.uk"),
        ("https://ann.github.io/blog", "ann.github.io"),
        ("http://127.0.0.1:8000/", "127.0.0.1:8000"),
        ("http://localhost:81/", "localhost:81"),
        ("http://[::1]:81/", "[::1]:81"),
        ("mailto:ann@example.org", ""),
    ],
)
def test_sites(url, site):
    assert site_of(url) == site


@pytest.mark.parametrize(
    ("spelling", "key"),
    [
        ("/%7Eann/%61%2d%5F", "/~ann/a-_"),
        ("/caf%c3%a9?q=%c3%a9", "/caf%C3%A9?q=%C3%A9"),
        ("/a%2fb%3F?x=%26%25%37E", "/a%2Fb%3F?x=%26%257E"),
        ("/a;jsessionid=1A2B?x=1", "/a?x=1"),
        ("/(S(lit3py55t21z5v55vlm25s55))/a", "/a"),
        ("/a?utm_source=mail&x=1&FBCLID=2", "/a?x=1"),
        ("/a?utm%5Fsource=mail#/b?utm_source=c", "/a#/b?utm_source=c"),
        ("/#/", "/"),
        ("/#!/", "/"),
        ("/#/a/", None),
        ("/a&utm_source=1?autm_source=2&_gallery=3", None),
        ("/a?session_id=101&sid=0123456789abcdef0123456789abcdef", None),
    ],
)
def test_page_keys(spelling, key):
    assert page_key("http://a.example" + spelling) == "http://a.example" + (key or spelling)


KEY_PIECES = [*"%%%/?&=#!2357aAeEfF~", "utm_x", ";jsessionid=", "%7e", "%5F", "%2F"]


@settings(max_examples=1_000)
@given(st.lists(st.sampled_from(KEY_PIECES), max_size=8))
def test_the_filter_for_columns_finds_every_url_that_has_another_key(pieces):
    url = "http://a.example/" + "".join(pieces)
    assert page_key(url) == url or pc.match_substring_regex(url, RESPELLED).as_py()


def test_every_escape_has_the_spelling_of_rfc_3986():
    for byte in range(256):
        for escape in (f"%{byte:02x}", f"%{byte:02X}"):
            normal = quote(bytes([byte]), safe="")
            assert page_key(f"http://a.example/x{escape}") == f"http://a.example/x{normal}"
            assert bool(re.search(RESPELLED, escape)) == (escape != normal)


@pytest.mark.parametrize(
    ("encoding", "href", "target"),
    [
        ("cp932", "?q=表マ", "?q=%95\\%83}"),
        ("cp932", "?q=ア", "?q=%83A"),
        ("iso2022_jp", "?q=日本", "?q=%1B$BF|K\\%1B(B"),
        ("iso2022_jp", "?q=あ&r", "?q=%1B$B$%22%1B(B&r"),
        ("big5hkscs", "?q=功", "?q=%A5\\"),
        ("cp1252", " é?q=é\n '日' %41#é ", "%C3%A9?q=%E9%20%27%26%2326085%3B%27%20%41"),
        ("cp1252", "?é\x81 ", "?%E9%81"),
        ("gbk", "?€", "?%80"),
    ],
)
def test_a_query_in_a_legacy_charset(encoding, href, target):
    assert resolve(href, "http://a.example/", encoding) == "http://a.example/" + target


def test_a_page_url_has_no_credentials_or_fragment():
    assert page_url("HTTP://ann:pw@Example.org:80/a/../b#c") == "http://example.org/b"
    assert page_url("example.org") is None


@pytest.mark.parametrize(
    ("fragment", "kept"),
    [("#/a?b", "#/a?b"), ("#!a", "#!a"), ("#/a#b", "#/a"), ("#!", ""), ("#a/b", "")],
)
def test_a_page_url_keeps_a_hash_route(fragment, kept):
    assert page_url("http://example.org/" + fragment) == "http://example.org/" + kept
