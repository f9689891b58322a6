import re
from datetime import date, timedelta
from random import Random
from urllib.parse import quote

import pytest

from tests.crawler.simulation import HOME, simulate

ARTICLES = [f"/article-{n}" for n in range(100)]
FILTERS = {"hue": "rgbk", "cut": "smlx", "make": "abcd", "cloth": "cwsp"}
WORDS = [a + b + c for a in "bdfgklm" for b in "aeiou" for c in "nprst"]


def numbers(url):
    return [int(number) for number in re.findall(r"-?\d+", url.replace("-", " "))]


def last(url, default=0):
    return ([default, *numbers(url)])[-1]


def story(url):
    """Text that is new on each page, from few words."""
    return " ".join(Random(url).choices(WORDS, k=30))


def months(url):
    year, month = numbers(url)[:2]
    index = year * 12 + month - 1
    return [f"/events/{one // 12}/{one % 12 + 1:02}/" for one in (index - 1, index + 1)]


def months_and_days(url):
    year, month = numbers(url)[:2]
    days = [f"/day?date={year}-{month:02}-{day:02}" for day in range(1, 29)]
    return (
        [*months(url), *days, f"/account?next={quote(url, safe='')}"] if "next" not in url else []
    )


def facets(url):
    chosen = dict(re.findall(r"(\w+)=(\w)", url))
    options = [chosen | {key: value} for key, values in FILTERS.items() for value in values]
    queries = ("&".join(map("=".join, sorted(option.items()))) for option in options)
    return [*(f"/shop?{query}" for query in queries), *Random(url).sample(ARTICLES, 9)]


def path_facets(url):
    chosen = set(url.removeprefix(HOME).split("/")[1:-1])
    return ["/shop/" + "/".join(sorted({*chosen, word})) + "/" for word in WORDS[:16]]


def echo(url):
    """What an empty listing says: its own address, the time and a token."""
    rng = Random(url)
    return (
        f"Nothing for {url}\nMade at 12:{rng.randrange(60)}:{rng.random()}, {rng.getrandbits(60):x}"
    )


@pytest.mark.parametrize(
    ("entry", "links_of", "reason"),
    [
        ("/events/2024/05/", months, "trap-calendar"),
        ("/events/2024/05/", months_and_days, "trap-calendar"),
        ("/plan?year=2024", lambda url: [f"/plan?year={last(url) + 1}"], "trap-calendar"),
        ("/shop", facets, "trap-facets"),
        ("/s?c=red&price=1", lambda url: [f"/s?c=red&price={last(url) + 1}"], "trap-facets"),
        ("/shop/", path_facets, "trap-repeating-path"),
        ("/x/", lambda url: ["www.example.net/rules/"], "trap-repeating-path"),
        ("/x/", lambda url: ["a/", "b/", "c/"], "trap-repeating-path"),
        ("/x/", lambda url: [f"d{url.count('/')}/"], "trap-repeating-path"),
        ("/w?title=A&oldid=1", lambda url: [f"/w?title=A&oldid={last(url) + 1}"], "trap-history"),
        ("/list?page=1", lambda url: [f"/list?page={last(url) + 1}"], "trap-paging"),
        ("/a?t=1700000000", lambda url: [f"/a?t={last(url) + 1}"], "trap-session"),
    ],
)
@pytest.mark.parametrize("text_of", [lambda url: "", echo])
def test_a_trap_ends_within_a_small_share_of_the_budget(entry, links_of, reason, text_of):
    def site(url):
        return [entry, *ARTICLES] if url == HOME else [] if "/article-" in url else links_of(url)

    result = simulate(site, lambda url: story(url) if "/article-" in url else text_of(url))
    assert {HOME + path[1:] for path in ARTICLES} <= set(result.fetched)
    assert len(result.fetched) - len(ARTICLES) <= 100
    assert result.skips[reason]


def test_filters_that_are_appended_for_ever_end():
    result = simulate(
        lambda url: [f"{url}&{key}=on" for key in "uvwxyz"], echo, seed=f"{HOME}?a=on"
    )
    assert len(result.fetched) <= 100
    assert result.skips["trap-facets"]


def test_a_counter_that_repeats_one_text_ends():
    result = simulate(lambda url: [f"/view?n={last(url) + 1}"], lambda url: "No such entry")
    assert (len(result.fetched), result.skips) == (102, {"trap-counter": 1})


def test_a_suspicious_family_goes_last():
    def site(url):
        return (
            ["/events/2024/05/", *ARTICLES] if url == HOME else months(url) if "ev" in url else []
        )

    fetched = simulate(site, pages=110, per_host=1).fetched
    assert sum("/events/" in url for url in fetched[:105]) <= 4


def books(url):
    if url == HOME:
        return [f"/read.php?book={book}&chapter=1" for book in range(30)]
    book, chapter = numbers(url)
    return [f"/read.php?book={book}&chapter={min(chapter + 1, 10)}"]


def threads(url):
    if url == HOME:
        return [f"/thread/{thread}/1" for thread in range(1990, 2050)]
    return [f"/thread/{numbers(url)[0]}/{page}" for page in range(1, 6)]


def diary(url):
    day = date(*numbers(url)) if url != HOME else date(2019, 12, 31)
    return [f"/diary/{min(day + timedelta(1), date(2020, 10, 26))}"]


def listing(url):
    if "/item" in url:
        return []
    return [f"/list?page={min(last(url) + 1, 300)}", *[f"/item/{last(url)}"] * (url != HOME)]


@pytest.mark.parametrize(
    ("links_of", "text_of", "size"),
    [
        (books, lambda url: url, 301),
        (threads, lambda url: "", 301),
        (lambda url: [f"/article.php?sid={min(last(url) + 1, 300)}"], lambda url: "", 301),
        (lambda url: [f"/p/{min(last(url) + 1, 300)}"], lambda url: "The same", 301),
        (diary, story, 301),
        (listing, lambda url: "", 601),
        (lambda url: [f"/story/page/{min(last(url) + 1, 300)}/"], story, 301),
        (lambda url: [f"/talk?session={n}" for n in range(300)], lambda url: "", 301),
        (lambda url: [f"/{2000 + n // 12}/{n % 12 + 1:02}/" for n in range(300)], echo, 301),
        (lambda url: [f"/shirt?colour={word}" for word in WORDS], echo, len(WORDS) + 1),
        (lambda url: ["more/"] * (url.count("/") < 43), story, 41),
    ],
)
def test_a_finite_site_that_resembles_a_trap_is_read_whole(links_of, text_of, size):
    result = simulate(links_of, text_of)
    assert (len(result.fetched), result.skips) == (size, {})


def test_a_list_that_yields_goes_on_beside_filters_that_do_not():
    def site(url):
        if url == HOME or "/item" in url:
            return ["/shop"]
        if "page=" in url or url.endswith("/shop"):
            return [f"/shop?page={min(last(url) + 1, 250)}", f"/item/{last(url)}", "/shop?hue=r"]
        return facets(url)[:-9]

    fetched = simulate(site).fetched
    assert sum("/item/" in url for url in fetched) == 251
