import json
from collections import Counter
from random import Random

import networkx as nx
import numpy as np
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dataset import InputError
from dataset.graphs.quotas import quotas
from dataset.roles import ROLES
from tests.support import buttons, column, dataset, menu, prose, record, rows, write_csv, write_warc

URL = "https://example.org"
EDGE = ("source", "target", "role")
SAMPLES = ("natural", "filtered", "biased", "balanced")


def build(archive, *options):
    crawl, graphs = archive.with_name("crawl"), archive.with_name("graphs")
    dataset("ingest", archive, "--out", crawl)
    return graphs, dataset("build", crawl, "--out", graphs, *options)


def shares(graph):
    counts = Counter(column(graph, "role"))
    return [100 * counts[role] / counts.total() for role in ROLES]


def in_one_piece(graph):
    whole = nx.DiGraph(rows(graph, "source", "target"))
    pieces = map(whole.subgraph, nx.weakly_connected_components(whole))
    return max(piece.size() for piece in pieces) / whole.size()


@pytest.fixture(scope="module")
def islands(tmp_path_factory):
    """Pages that share a menu and never link to one another, as saved Q&A pages do."""
    rng, pages = Random(0), {}
    for n in range(200):
        html = menu(*(f"/menu{m}" for m in range(30)), *rng.sample(range(1_000, 90_000), 30))
        html += prose(*(f"https://cited.example/{n}-{m}" for m in range(n % 4)))
        pages[f"{URL}/q{n}"] = html + buttons(*(f"/q{n}/edit{m}" for m in range(5)))
    return build(write_warc(tmp_path_factory.mktemp("islands") / "a.warc.gz", pages))[0]


def test_a_pair_of_pages_is_one_edge(tmp_path):
    html = menu("/b", "/old", "/c?utm_source=x", "/d", "/a#top") + prose("/b")
    html += buttons("/d", "/d", "mailto:a@example.org")
    (archive := tmp_path / "a.warc.gz").write_bytes(
        record(f"{URL}/a", html) + record(f"{URL}/old", "", 301, {"Location": "/c"})
    )
    graphs, built = build(archive)
    assert sorted(rows(graphs / "full.parquet", "target", "role", "count", "text")) == [
        (f"{URL}/b", "suggestion", 2, "an earlier study"),
        (f"{URL}/c", "navigation", 2, "Section"),
        (f"{URL}/d", "action", 3, "Edit"),
    ]
    assert built["dropped"]["same page"]["navigation"] == 1
    assert built["dropped"]["not http or https"]["action"] == 1
    nodes = rows(graphs / "nodes.parquet", "url", "site", "fetched", "status")
    assert (len(nodes), nodes[0]) == (4, (f"{URL}/a", "example.org", True, 200))


def test_samples_have_the_papers_sizes_and_invent_nothing(islands):
    full = set(rows(islands / "full.parquet", *EDGE))
    edges = {name: rows(islands / f"{name}.parquet", *EDGE) for name in SAMPLES}
    assert [len(edges[name]) for name in SAMPLES[:3]] == [10_000, 1_442, 437]
    for sample in edges.values():
        assert len(set(sample)) == len(sample)
        assert set(sample) <= full
    assert not any("/menu" in target for _, target, _ in edges["filtered"])
    assert shares(islands / "biased.parquet")[1] > 3 * shares(islands / "full.parquet")[1]


def test_balanced_is_even_large_and_connected(islands):
    graph = islands / "balanced.parquet"
    assert shares(graph) == pytest.approx([100 / 3] * 3, abs=2)
    assert column(graph, "role").count("suggestion") == 300
    assert in_one_piece(graph) >= 0.9


def test_asked_shares_and_size(demo_crawl, tmp_path):
    dataset("build", demo_crawl, "--out", tmp_path, "--shares", "60,10,30", "--edges", 500)
    assert len(column(tmp_path / "balanced.parquet", "role")) == 500
    assert shares(tmp_path / "balanced.parquet") == pytest.approx([60, 10, 30], abs=2)
    assert in_one_piece(tmp_path / "balanced.parquet") >= 0.9


@given(st.tuples(*[st.integers(60, 400)] * 3), st.tuples(*[st.integers(1, 2)] * 3))
def test_quotas_are_the_largest_that_meet_the_shares(available, asked):
    counts, notes = quotas(available, asked)
    wanted = np.array(asked) / sum(asked)
    assert not notes
    assert np.abs(counts / np.sum(counts) - wanted).max() <= 0.02
    assert all(np.array(counts) <= available)
    for total in range(sum(counts) + 1, sum(available) + 1):
        least = np.ceil(total * (wanted - 0.0198))
        most = np.minimum(np.floor(total * (wanted + 0.0198)), available)
        assert not (all(least <= most) and least.sum() <= total <= most.sum())


def test_an_absent_role_is_said_and_the_others_balanced(tmp_path):
    pages = {f"{URL}/{n}": menu(*range(20)) + prose(*range(30, 35)) for n in range(20)}
    graphs, built = build(write_warc(tmp_path / "a.warc.gz", pages))
    assert "Action edges are absent" in built["notes"][0]
    assert shares(graphs / "balanced.parquet") == pytest.approx([50, 50, 0], abs=2)


def test_the_seed_decides_the_graphs(demo_crawl, demo_graphs, tmp_path):
    for seed in (0, 1):
        dataset("build", demo_crawl, "--out", tmp_path, "--seed", seed, "--force")
        for name in SAMPLES[1:]:
            ours, theirs = (rows(at / f"{name}.parquet", *EDGE) for at in (tmp_path, demo_graphs))
            assert (ours == theirs) == (seed == 0)


def test_graphs_say_how_they_were_made(demo_graphs):
    made = json.loads(pq.read_schema(demo_graphs / "biased.parquet").metadata[b"linkroles"])
    assert (made["format"], made["graph"], made["seed"]) == (2, "biased", 0)
    card = (demo_graphs / "README.md").read_text()
    assert all(fact in card for fact in ("crumb.warc.gz", "heuristics", "| biased |"))


def test_corrections_reach_the_graph(tmp_path):
    labels = [("source", "href", "role"), (f"{URL}/a", "/c", "suggestion")]
    archive = write_warc(tmp_path / "a.warc.gz", {f"{URL}/a": menu("/b", "/c")})
    graphs, _ = build(archive, "--labels", write_csv(tmp_path / "labels.csv", labels))
    assert column(graphs / "full.parquet", "role") == ["navigation", "suggestion"]


def test_another_crawls_graphs_are_not_replaced(demo_crawl, tmp_path):
    graphs, _ = build(write_warc(tmp_path / "a.warc.gz", {f"{URL}/a": menu("/b")}))
    with pytest.raises(InputError, match="--force"):
        dataset("build", demo_crawl, "--out", graphs)
    assert column(graphs / "full.parquet", "target") == [f"{URL}/b"]
