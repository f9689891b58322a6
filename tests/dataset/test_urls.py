import pyarrow as pa
import pytest
from ada_url import join_url
from hypothesis import given, settings
from hypothesis import strategies as st

from dataset.graphs.aliases import untracked
from dataset.urls import is_plain, page_url, site_of, without_noise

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
    ("noisy", "plain"),
    [
        ("/a;jsessionid=1A2B?x=1", "/a?x=1"),
        ("/a?osCsid=9&x=1&utm_source=mail", "/a?x=1"),
        ("/a?sid=0123456789abcdef0123456789abcdef", "/a"),
        ("/a?sid=story7&session=3&s=internationalization", None),
    ],
)
def test_the_crawler_and_the_graphs_merge_the_same_urls(noisy, plain):
    assert without_noise(noisy) == untracked(pa.array([noisy]))[0].as_py() == (plain or noisy)


def test_a_page_url_has_no_credentials_or_fragment():
    assert page_url("HTTP://ann:pw@Example.org:80/a/../b#c") == "http://example.org/b"
    assert page_url("example.org") is None
