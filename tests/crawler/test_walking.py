import re
from collections import Counter
from random import Random

import pytest
from scipy.stats import chisquare

from crawler.walk.frontier import Frontier
from crawler.walk.safety import changes_state
from crawler.walk.scope import Scope
from crawler.walk.walkers import JUMP, Walkers
from dataset.roles import ROLES
from dataset.urls import resolve
from dataset.walk import WalkPolicy

HOME = "https://example.org/"


def walk(links_of, budget=1_000, policy=None, seed=HOME):
    """Crawl a site given as a function from a URL to its hrefs, or to its hrefs by role."""
    policy = policy or WalkPolicy()
    frontier = Frontier(Scope({"example.org"}), policy.weights)
    walkers = Walkers(frontier, [frontier.add_seed(seed)], policy, 30, 8, Random(0))
    fetched = []
    while len(fetched) < budget and (walker := walkers.next_fetch()):
        fetched.append(url := frontier.urls[walker.page])
        links = links_of(url)
        links = links if isinstance(links, dict) else dict.fromkeys(links, "navigation")
        targets = [resolve(href, url) for href in links]
        frontier.add_page(walker.page, targets, list(links.values()), private=False)
        walkers.arrived(walker)
    return fetched, walkers.steps, Counter(skip.skipped for skip in frontier.skips)


@pytest.mark.parametrize("weights", [(1, 6, 2), (5, 1, 1)])
def test_steps_follow_the_role_weights(weights):
    rng, counts = Random(1), (6, 2, 3)

    def links_of(url):
        roles = [role for role, count in zip(ROLES, counts, strict=True) for _ in range(count)]
        return dict(zip((f"/p{n}" for n in rng.sample(range(900), 11)), roles, strict=True))

    _, steps, _ = walk(links_of, policy=WalkPolicy(weights))
    taken = Counter(role for *_, role in steps if role != JUMP)
    chances = [count * weight for count, weight in zip(counts, weights, strict=True)]
    expected = [taken.total() * chance / sum(chances) for chance in chances]
    assert taken.total() > 5_000
    assert chisquare([taken[role] for role in range(3)], expected).pvalue > 0.01


def test_jumps_reach_the_end_of_a_long_chain_and_no_action_is_fetched():
    def links_of(url):
        number = int(url.removeprefix(HOME) or 0)
        return {f"/{min(number + 1, 300)}": "navigation", f"/form{number}": "action"}

    fetched, steps, _ = walk(links_of)
    assert fetched == [HOME, *(f"{HOME}{number}" for number in range(1, 301))]
    assert {role for *_, role in steps} == {0, 2, JUMP}


def number_in(url):
    return int(([0, *re.findall(r"\d+", url)])[-1])


def month(index):
    return f"/events/{2000 + index // 12}/{index % 12 + 1:02}/"


def next_month(url):
    year, number = map(int, re.findall(r"\d+", url) or (2000, 1))
    return [month((year - 2000) * 12 + number)]


@pytest.mark.parametrize(
    ("links_of", "reason", "most"),
    [
        (lambda url: ["www.example.net/rules/"], "trap-repeating-path", 5),
        (lambda url: [f"d{url.count('/')}/"], "trap-long-url", 20),
        (next_month, "trap-calendar", 15),
        (lambda url: [f"/cal?year={number_in(url) + 1}"], "trap-calendar", 15),
        (lambda url: [f"/w?title=A&oldid={number_in(url) + 1}"], "trap-history", 1),
        (lambda url: [f"/a?sid={number_in(url) + 1}"], "trap-session", 4),
        (lambda url: [f"/shop?colour=red&price={number_in(url) + 1}"], "trap-facets", 25),
        (lambda url: [f"/list?page={number_in(url) + 1}"], "trap-paging", 205),
        (
            lambda url: [f"/shop?{url.partition('?')[2]}&{key}=on" for key in "uvwxyz"],
            "trap-facets",
            30,
        ),
    ],
)
def test_a_trap_cannot_eat_the_budget(links_of, reason, most):
    fetched, _, skips = walk(links_of)
    assert len(fetched) <= most
    assert skips[reason]


@pytest.mark.parametrize(
    ("index", "each"),
    [
        ([f"/talk?session={n}" for n in range(30)], False),
        ([f"/story?sid=story{n}" for n in range(30)], False),
        ([f"/{year}/{month:02}/" for year in (2021, 2022, 2023) for month in range(1, 13)], True),
        ([f"/shop/calendar/item-{n}" for n in range(40)], True),
    ],
)
def test_lists_that_resemble_traps_are_read_whole(index, each):
    seed = resolve(index[0], HOME) if each else HOME
    fetched, _, skips = walk(lambda url: index, seed=seed)
    assert (len(fetched), skips) == (len({seed, *(resolve(url, HOME) for url in index)}), {})


def test_a_new_session_id_is_not_a_new_page():
    rng = Random(0)
    fetched, _, _ = walk(lambda url: [f"/{p}?sid={rng.getrandbits(128):032x}" for p in "ab"])
    assert len(fetched) == 3


@pytest.mark.parametrize(
    "form",
    [
        "/view.php?id={}",
        "/index.php?title=Page{}",
        "/2020/05/{}/a-post/",
        "/?p={}",
        "/?threads/a.{}/",
        "/doc.php?lang=en&page=topic{}",
        "/shop.php?cat=a&sku=A{}",
    ],
)
def test_an_ordinary_site_is_no_trap(form):
    fetched, _, skips = walk(lambda url: [form.format(n) for n in range(number_in(url) + 30)], 400)
    assert (len(fetched), skips) == (400, {})


@pytest.mark.parametrize(
    "path",
    [
        "log-out",
        "account/LogOff",
        "ucp.php?mode=logout&sid=1",
        "index.php?title=Special:UserLogout",
        "posts/5/delete",
        "deletePost.php?id=5",
        "q/5/vote_up",
        "shop?add-to-cart=9",
        "cart/add/9",
        "page?_wpnonce=abc",
        "%6cogout",
        "wiki/Special:UserLogout",
        "docs/5/delete",
        "cart/change?line=1&quantity=0",
        "cart?add=5",
        "wishlist/add/5",
        "vote_for_post?id=1",
        "index.php?route=account/logout",
        "delete-account",
        "item/5/delete_confirm",
        "posts/7/like",
    ],
)
def test_urls_that_may_change_state(path):
    assert changes_state(HOME + path)


@pytest.mark.parametrize(
    "path",
    [
        "questions/5/how-to-delete-a-branch",
        "docs/sql-delete.html",
        "search?q=logout",
        "about",
        "wiki/Vote",
        "wiki/Del_Monte",
        "docs/git-checkout",
        "docs/payments/checkout/quickstart",
        "questions/tagged/delete-file",
        "2020/05/remove-duplicates/",
        "products/trash-cans",
        "buy/houses/london",
        "blog/why-we-vote-on-tuesdays",
    ],
)
def test_pages_that_only_speak_of_it(path):
    assert not changes_state(HOME + path)
