import pytest
from ada_url import join_url
from hypothesis import given, settings
from hypothesis import strategies as st

from dataset.urls import is_plain, page_url, site_of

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


def test_a_page_url_has_no_credentials_or_fragment():
    assert page_url("HTTP://ann:pw@Example.org:80/a/../b#c") == "http://example.org/b"
    assert page_url("example.org") is None
