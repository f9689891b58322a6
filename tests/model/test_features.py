"""The features, which are worked out in bulk, against their plain forms."""

import math
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from model.features.counts import Counts
from model.features.edges import EdgeFeatures
from model.features.known_roles import KnownRoles
from model.features.texts import describe_texts, identities
from model.features.urls import Urls
from tests.model.graphs import graph_of

PAIR = st.tuples(st.integers(0, 4), st.integers(0, 4))
PIECES = ["a", "Bc", "edit", "1", "23", "4567", "/", "/", "?", ".", "=", "&", "-", "é"]
URL = st.lists(st.sampled_from(PIECES), max_size=25).map(lambda own: "https://" + "".join(own))
WORD = re.compile(rb"[a-z\x80-\xff]+|[0-9]+")
MOD = 1 << 32


def hashed(text):
    return sum(byte * 0x01000193**place for place, byte in enumerate(text)) % MOD


def mix(value, salt):
    value %= MOD
    value = (value ^ value >> 15 ^ salt) * 0x85EBCA6B % MOD
    return (value ^ value >> 13) * 0xC2B2AE35 % MOD | 1


def padded(values, count):
    return [*values, *[0] * count][:count]


def plain_words(part):
    """Each word, the mark before it, and its token."""
    for match in WORD.finditer(part):
        word, before = match[0], part[match.start() - 1 : match.start()]
        mark = 0 if WORD.match(before) else before[0]
        known_by = min(len(word), 5) // 2 if word.isdigit() else hashed(word)
        yield word, chr(mark), mix(known_by, mark << 20)


def plain_url(url):
    """What ``Urls`` holds for one URL."""
    text = re.sub(r"^https?://(www\.)?", "", url).encode()[:400].lower()
    host, path, query = re.fullmatch(rb"([^/?]*)([^?]*)(.*)", text).groups()
    domain = b".".join(host.split(b".")[-2:])
    folder = path[: max(path[:-1].rfind(b"/"), 0)]
    prefixes = [b"/".join(path.split(b"/")[: count + 1]) for count in (1, 2, 3)]
    in_path, in_query = list(plain_words(path)), list(plain_words(query))
    words = [word for word, _, _ in in_path + in_query]

    opening = padded([token for *_, token in in_path], 6)
    closing = padded([mix(token, 1) for *_, token in reversed(in_path)], 4)
    asked = [mix(token, 2) for *_, token in in_query]
    keys = sum(token for _, mark, token in in_query if mark in "?&")
    outline = sum(mix(word.isdigit(), ord("/") << 8) for word, mark, _ in in_path if mark == "/")
    wholes = [hashed(host), hashed(domain), hashed(folder), keys, outline, opening[0] + outline]
    wholes += [opening[0] + closing[0] + keys, opening[0] + 3 * opening[1]]
    tokens = [mix(whole, salt) for salt, whole in enumerate(wholes, 3)]
    tokens += [*opening, *closing, *padded(asked, 4), *padded(asked[4:][::-1], 4)]
    sizes = [len(path), len(query), path[:-1].count(b"/"), len(in_path)]
    sizes += [sum(map(bytes.isdigit, words)), query.count(b"=")]
    sizes += [len(host) - len(domain), len(path) - len(folder)]
    return {
        "tokens": [token >> 10 for token in tokens],
        "shape": pytest.approx([math.log1p(size) / 2 for size in sizes], abs=0.002),
        "parts": list(map(hashed, (host, domain, path, folder, *prefixes))),
        "words": padded([mix(hashed(w), 0) >> 10 if len(w) > 2 else 0 for w in words[::-1]], 8),
    }


@settings(derandomize=True, deadline=None)
@given(st.lists(URL, min_size=1, max_size=4))
@example(["https://www.Blog.example.org/2024/a-b/c/d/e/f.html?x=1&y=22&z=a&w=b", "/" + "a/" * 300])
def test_urls_in_bulk_are_described_as_one_at_a_time(urls):
    described = vars(Urls.of(pa.array(urls, pa.large_string())))
    for row, url in enumerate(urls):
        assert {name: own[row].tolist() for name, own in described.items()} == plain_url(url)


def test_a_text_shares_its_words_with_urls_and_its_identity_ignores_case():
    text = pa.array(["Édit Page", " édit page ", None, "Edit page"]).dictionary_encode()
    described = describe_texts(text)
    assert len(set(described.identity)) == 3
    assert (described.identity == identities(text)).all()
    assert described.words[3].tolist() == plain_url("https://a.example/edit/page")["words"]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(st.integers(-3, 3)), max_size=3))
def test_counts_add_up_over_chunks(chunks):
    counts, plain = Counts(), Counter()
    for chunk in chunks:
        counts, plain = counts.plus(np.array(chunk, np.int64)), plain + Counter(chunk)
    assert counts.of(np.arange(-4, 5)).tolist() == [plain[key] or 1 for key in range(-4, 5)]


def test_repeats_are_counted_as_by_hand_however_often_an_export_lists_a_link():
    paths = ["posts/1", "posts/2", "about", "tags/a", "tags/b"]
    links = [(0, 3, "a"), (0, 4, "b"), (1, 3, "A"), (2, 3, "more"), (0, 1, "a")] * 2
    edges = replace(
        graph_of([(source, target, -1) for source, target, _ in links], 5),
        names=pa.array([f"https://site.example/{path}" for path in paths], pa.large_string()),
        text=pa.array([text for *_, text in links]).dictionary_encode(),
    )
    features = EdgeFeatures(edges.rows(np.arange(2)), with_urls=True, with_text=True)
    features.add_edges(edges)
    measures = features.describe(edges, features.known.counts(edges.source, edges.target))[0][0]
    counts = np.expm1(3 * measures)  # of the link from posts/1 to tags/a
    # From the source to the host, within the host, source to tags/, posts/ to the target.
    assert counts[features.columns["repeats"]][:4] == pytest.approx([3, 5, 2, 2], abs=1e-3)
    # The text "a": on the site, to the target, from the source.
    assert counts[features.columns["text"]][-6:-3] == pytest.approx([3, 2, 2], abs=1e-3)


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(PAIR, st.integers(0, 2), min_size=1), st.integers(-1, 2))
def test_an_edges_own_role_never_reaches_its_features(roles, other):
    triples = [(*pair, role) for pair, role in roles.items()]
    graphs = graph_of(triples, 5), graph_of([(*triples[0][:2], other), *triples[1:]], 5)
    first, second = (KnownRoles(one).counts(one.source[:1], one.target[:1]) for one in graphs)
    assert (first == second).all()
