from collections import Counter
from random import Random

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from crawler.walk.walkers import JUMP
from dataset.roles import ROLES
from dataset.walk import WalkPolicy
from tests.crawler.simulation import HOME, simulate


@pytest.mark.parametrize("weights", [(1, 6, 2), (5, 1, 1)])
def test_steps_follow_the_role_weights(weights):
    rng, counts = Random(1), (6, 2, 3)

    def links_of(url):
        roles = [role for role, count in zip(ROLES, counts, strict=True) for _ in range(count)]
        return dict(zip((f"/p{n}" for n in rng.sample(range(900), 11)), roles, strict=True))

    steps = simulate(links_of, policy=WalkPolicy(weights)).steps
    taken = Counter(role for *_, role in steps if role != JUMP)
    chances = [count * weight for count, weight in zip(counts, weights, strict=True)]
    expected = [taken.total() * chance / sum(chances) for chance in chances]
    assert taken.total() > 4_000
    assert chisquare([taken[role] for role in range(3)], expected).pvalue > 0.01


def test_jumps_reach_the_end_of_a_long_chain_and_no_action_is_fetched():
    def links_of(url):
        number = int(url.removeprefix(HOME) or 0)
        return {f"/{min(number + 1, 300)}": "navigation", f"/form/{number}": "action"}

    result = simulate(links_of)
    assert result.fetched == [HOME, *(f"{HOME}{number}" for number in range(1, 301))]
    assert {role for *_, role in result.steps} == {0, 2, JUMP}
    assert result.skips == {"action": 301}


@given(st.integers(0, 10_000), st.integers(0, 4), st.integers(1, 8))
def test_each_page_within_reach_is_fetched_once(seed, depth, per_host):
    graph = nx.gnm_random_graph(40, 70, seed=seed, directed=True)
    result = simulate(
        lambda url: [f"/{target}" for target in graph[int(url.removeprefix(HOME))]],
        seed=f"{HOME}0",
        depth=depth,
        per_host=per_host,
    )
    reachable = nx.single_source_shortest_path_length(graph, 0, depth or None)
    assert sorted(result.fetched) == sorted(f"{HOME}{page}" for page in reachable)
    assert result.most_in_flight <= per_host


def test_spellings_of_a_page_are_fetched_once():
    spellings = ["/~ann", "/%7Eann", "/%7eann?utm_source=x", "/~ann?fbclid=1"]
    for per_host in (1, 8):  # the others come up after it has been read, or while it is fetched
        assert len(simulate(lambda url: spellings, per_host=per_host).fetched) == 2


def test_a_session_id_is_known_by_evidence():
    rng = Random(0)

    def links_of(url):
        session = f"{rng.getrandbits(128):032x}"
        return [f"/{page}?s={session}" for page in "abcdefgh"]

    fetched = simulate(links_of, lambda url: url.partition("?")[0]).fetched
    assert {url.partition("?")[0] for url in fetched} == {HOME + page for page in ["", *"abcdefgh"]}
    assert len(fetched) < 20
