import json
import shutil
import string
from collections import Counter
from random import Random

import networkx as nx
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dataset import InputError
from dataset.graphs import balance, merging
from dataset.graphs.card import Built
from dataset.graphs.indexed import Names
from dataset.graphs.numbering import Numbering
from dataset.graphs.quotas import quotas
from dataset.graphs.spellings import respelled
from dataset.roles import ROLES
from dataset.storage.crawl import Crawl
from dataset.storage.summary import Coverage, save_coverage
from dataset.urls import page_key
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


@given(st.lists(st.lists(st.text("abc", max_size=3))))
def test_numbering_is_by_first_sight(calls):
    numbering, plain = Numbering(), {}
    for strings in calls:
        known = len(plain)
        numbers, new = numbering.add(pa.array(strings, pa.string()))
        assert numbers.tolist() == [plain.setdefault(text, len(plain)) for text in strings]
        assert new.to_pylist() == list(plain)[known:]


def test_known_names_keep_their_numbers():
    names = Names(pa.array(["a", "b"]))
    assert names.add(pa.chunked_array([["c", "b"]])).tolist() == [2, 1]
    assert names.add(pa.chunked_array([["a", "d"], ["c"]])).tolist() == [0, 3, 2]
    assert names.names.to_pylist() == ["a", "b", "c", "d"]


def test_urls_that_differ_in_two_letters_stay_apart():
    letters, numbering = string.ascii_lowercase, Numbering()
    for a in letters:  # each letter ends a block of 8 bytes, where a weak hash loses most of it
        numbering.add(
            pa.array([f"https://a.example/posts{a}/images{b}/and-so-on" for b in letters])
        )
    assert len(numbering) == len(letters) ** 2


def test_the_size_of_a_chunk_changes_nothing(demo_archive, tmp_path, monkeypatch):
    dataset(
        "ingest",
        write_warc(tmp_path / "b.warc.gz", {f"{URL}/": menu("/b")}),
        "--out",
        tmp_path / "b",
    )
    dataset("ingest", demo_archive, "--out", tmp_path / "a")
    dataset("build", tmp_path / "b", tmp_path / "a", "--out", tmp_path / "whole")
    monkeypatch.setattr(merging, "_CHUNK_LINKS", 1)
    dataset("build", tmp_path / "b", tmp_path / "a", "--out", tmp_path / "chunked")
    for name in ("full.parquet", "nodes.parquet", "balanced.parquet"):
        assert pq.read_table(tmp_path / "whole" / name) == pq.read_table(
            tmp_path / "chunked" / name
        )


@given(st.lists(st.sampled_from(["/", "a", "%7e", "%c3", "%2F", "?", "&", "utm_id=1", "#/", "="])))
def test_a_column_is_respelled_as_each_url_is(pieces):
    urls = [f"{URL}/{''.join(pieces)}", f"{URL}/plain"]
    assert respelled(pa.array(urls)).to_pylist() == list(map(page_key, urls))


def targets(graphs):
    return {url.removeprefix(URL) for url in column(graphs / "full.parquet", "target")}


def test_percent_spellings_are_one_page(tmp_path):
    pages = {f"{URL}/": menu("/%7Eann", "/~ann", "/caf%c3%a9", "/a%2Fb", "/a/b")}
    graphs, _ = build(write_warc(tmp_path / "a.warc.gz", pages | {f"{URL}/caf%C3%A9": menu("/")}))
    assert targets(graphs) == {"/", "/~ann", "/caf%C3%A9", "/a%2Fb", "/a/b"}


def test_a_session_id_is_dropped_only_on_evidence(tmp_path):
    talks = [f"/talk?session_id={n}" for n in range(4)]
    pages = {f"{URL}{path}": f"<h1>{path}</h1>" + menu(*talks) for path in talks}
    for token in ("8f14e45fceea167a", "c9f0f895fb98ab91"):
        links = menu(*(f"/{name}?visit={token}" for name in "abc"))
        pages |= {
            f"http://shop.test/{name}?visit={token}": f"<h1>{name}</h1>{links}" for name in "ab"
        }
    graphs, built = build(write_warc(tmp_path / "a.warc.gz", pages))
    assert targets(graphs) == {*talks, *(f"http://shop.test/{name}" for name in "abc")}
    assert built["merged"] == {"another spelling, or a session id": 2}


def article(canonical, seed, *links):
    words = " ".join(Random(seed).choices(string.ascii_lowercase, k=400))
    return f'<link rel="canonical" href="{canonical}"><p>{words}</p>' + menu("/", *links)


def test_a_page_is_merged_into_its_canonical_one_only_if_they_are_alike(tmp_path):
    posts = [f"/post{n}" for n in range(9)]
    pages = {
        "/shop/rye": article("/old-rye", 1, "/shop/") + "In the shop",
        "/rye": article("/rye", 1, "/oats"),
        "/about": article("/rye", 2),
        "/rye?page=2": article("/rye", 1, *posts),
        "/barley": article("/never-fetched", 3),
        "/ping": article("/pong", 4),
        "/pong": article("/ping", 4),
    }
    archive = write_warc(tmp_path / "a.warc.gz", {URL + path: html for path, html in pages.items()})
    with archive.open("ab") as file:
        file.write(record(f"{URL}/", menu(*pages)))
        file.write(record(f"{URL}/old-rye", "", 301, {"Location": "/rye"}))
    graphs, built = build(archive)
    assert targets(graphs) == {"/", "/oats", *posts, *pages} - {"/shop/rye"}
    assert built["merged"] == {"redirect": 1, "copy of its canonical page": 1}
    assert built["dropped"]["on a copy of another page"]["navigation"] == 2
    assert "4 pages name a canonical page" in built["notes"][-1]


@pytest.mark.parametrize(
    ("claimants", "merged"),
    [
        (["/guide-print"], 1),
        (["/contact"], 0),
        (["/long-guide/2"], 0),
        (["/a-guide", "/b-guide"], 0),
    ],
)
def test_a_page_with_related_text_is_merged_only_if_no_template_made_its_claim(
    tmp_path, claimants, merged
):
    shared = article("/long-guide", 0)
    pages = {
        URL + path: shared + article("/long-guide", path) for path in ("/long-guide", *claimants)
    }
    _, built = build(write_warc(tmp_path / "a.warc.gz", pages))
    assert sum(built["merged"].values()) == merged


def test_several_crawls_make_one_graph(tmp_path):
    sites = [{"/": menu("/a"), "/a": menu("/b")}, {"/a": menu("/later"), "/b": menu("/")}]
    for name, site in zip("12", sites, strict=True):
        archive = write_warc(tmp_path / f"{name}.warc.gz", {URL + p: h for p, h in site.items()})
        dataset("ingest", archive, "--out", tmp_path / name)
    alone = dataset("build", tmp_path / "1", "--out", tmp_path / "alone")
    both = dataset("build", tmp_path / "1", tmp_path / "2", "--out", graphs := tmp_path / "both")
    assert targets(graphs) == {"/", "/a", "/b"}
    assert (alone["coverage"]["left"], both["coverage"]["complete"]) == (1, True)
    assert all(f"{name}.warc.gz" in (graphs / "README.md").read_text() for name in "12")


def test_the_card_and_the_ranking_say_what_the_crawl_left_out(demo_crawl, tmp_path):
    crawl = shutil.copytree(demo_crawl, tmp_path / "crawl")
    save_coverage(Crawl(crawl), Coverage(False, ["it stopped at its budget"], 7, ["staging.test"]))
    dataset("build", crawl, "--out", graphs := tmp_path / "graphs")
    card = (graphs / "README.md").read_text()
    assert "`ROBOTSTXT_OBEY=0`) on staging.test" in card
    for text in (card, " ".join(dataset("rank", graphs / "full.parquet")["notes"])):
        assert all(fact in text for fact in ("partial", "its budget", "7 known URLs"))


def test_rules_reach_the_graph_and_labels_overrule_them(tmp_path):
    archive = write_warc(tmp_path / "a.warc.gz", {f"{URL}/a": menu("/b", "/c") + prose("/d")})
    dataset("ingest", archive, "--out", tmp_path / "crawl")
    slot = column(tmp_path / "crawl/links", "slot")[0]
    (rules := tmp_path / "rules.toml").write_text(f'[[rule]]\nrole = "action"\nslot = "{slot}"\n')
    labels = [("source", "href", "role"), (f"{URL}/a", "/c", "navigation")]
    options = ["--rules", rules, "--labels", write_csv(tmp_path / "labels.csv", labels)]
    graphs, built = build(archive, *options)
    assert dict(rows(graphs / "full.parquet", "target", "role")) == {
        f"{URL}/b": "action",
        f"{URL}/c": "navigation",
        f"{URL}/d": "suggestion",
    }
    assert (built["changed_by_rules"], built["corrected"]) == (2, 1)


@pytest.mark.parametrize("content", ["", "[]", '{"graphs": {}}', '{"graphs": {"full": 1}}'])
def test_damaged_figures_are_named(tmp_path, content):
    (tmp_path / "graphs.json").write_text(content)
    with pytest.raises(InputError, match=r"graphs\.json is damaged"):
        Built.read(tmp_path)


class CountedReads(list):
    reads = 0

    def __getitem__(self, index):
        self.reads += 1
        return super().__getitem__(index)


@pytest.mark.parametrize("order", [1, -1])
def test_joining_the_pieces_of_a_long_chain_takes_linear_time(order):
    parent = CountedReads(range(-1, 2_000))
    tree = balance._PathTree(0, parent, [0] * len(parent), [500, 0, 0])
    joined = [step for piece in range(10, 2_001, 10)[::order] for step in tree.join(piece)]
    assert sorted(joined) == list(range(1, 501))
    assert parent.reads <= 2 * len(parent)
