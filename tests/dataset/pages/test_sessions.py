import pytest

from dataset.pages.sessions import Sessions, carried_parameters

SITE = "https://example.org"
TOKEN, OTHER_TOKEN = "9f86d081884c7d65", "2c26b46b68ffc68f"


@pytest.mark.parametrize(
    ("paths", "carried"),
    [
        (["/a?s=1", "/b?x=2&s=1", "/c"], ("s",)),
        (["/a?cfid=1&cftoken=2", "/b?cfid=1&cftoken=2"], ("cfid", "cftoken")),
        (["/talk?session_id=101", "/talk?session_id=102"], ()),
        (["/a?s=1", "/b?s=1", "/c?s=2"], ()),
        (["/a?s=1", "/a?s=1"], ()),
        (["/slides?id=1", "/video?id=1", "/a", "/b", "/c"], ()),
    ],
)
def test_a_carried_parameter_has_one_value_on_most_links(paths, carried):
    targets = [SITE + path for path in paths] + ["https://other.example/?s=9"] * 9
    assert carried_parameters(SITE + "/", targets) == carried


def names(*pages, carried=("s",)):
    rows = [(SITE + path, digest, carried) for path, digest in pages]
    live = Sessions()
    for row in rows:
        live.observe(*row)
    assert Sessions.of(reversed(rows)).names(SITE) == live.names(SITE)
    return live.names(SITE)


def test_a_token_is_a_session_id_once_it_leaves_a_page_as_it_is():
    assert names(("/", 1), (f"/a?s={TOKEN}", 2)) == set()
    assert names(("/", 1), (f"/?s={TOKEN}", 1)) == {"s"}
    assert names((f"/?s={OTHER_TOKEN}", 2), (f"/?s={TOKEN}", 1)) == set()
    assert names(("/", 1), (f"/?s={TOKEN}", 1), carried=()) == set()


def test_a_short_value_needs_three_pages_and_few_against():
    same = [(f"/{page}?s={value}", page) for page in range(3) for value in ("en", "fr")]
    translated = [(f"/{page}?s={n}", page + n) for page in (10, 20) for n in (1, 2)]
    assert names(*same[:4]) == set()
    assert names(*same) == {"s"}
    assert names(*same, *translated) == set()


def test_equal_pages_that_do_not_pass_a_parameter_on_prove_nothing():
    sessions = Sessions()
    sessions.observe(SITE + "/", 0, ("chapter",))
    for number in range(30):
        sessions.observe(f"{SITE}/read?book={number // 5}&chapter={number % 5}", 1, ())
    assert sessions.names(SITE) == set()


def test_a_language_beside_a_session_id_is_kept():
    pages = [(f"/?l=en&s={TOKEN}", 1), (f"/?l=en&s={OTHER_TOKEN}", 1), (f"/?l=fr&s={TOKEN}", 2)]
    assert names(*pages, carried=("l", "s")) == {"s"}


def test_a_platforms_own_name_counts_until_the_content_says_otherwise():
    assert names(("/", 1), carried=("PHPSESSID",)) == {"PHPSESSID"}
    assert names(("/?PHPSESSID=1", 1), ("/?PHPSESSID=2", 2), carried=("PHPSESSID",)) == set()
    assert names(("/?PHPSESSID=1&session_id=2", None), carried=None) == {"PHPSESSID"}


def test_a_key_drops_the_session_id_on_its_own_origin_only():
    sessions = Sessions()
    assert not sessions.observe(SITE + "/", 1, ("s",))
    assert sessions.observe(f"{SITE}/?s={TOKEN}", 1, ("s",))
    assert sessions.key(SITE + "/%7Ea?s=1&x=2&utm_source=m") == SITE + "/~a?x=2"
    assert sessions.key("https://other.example/?s=1") == "https://other.example/?s=1"
