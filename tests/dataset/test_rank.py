import csv
from collections import Counter
from random import Random

import networkx as nx
import numpy as np
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.demo.site import pages
from dataset import InputError, label_page
from dataset.roles import ROLES
from tests.support import ROOT, dataset, menu, prose, record, rows, run, write_csv

HEADER = ("source", "target", "role")
FROG = ("Type", "Source", "Destination", "Anchor", "Status Code", "Follow", "Rel")
PAGE = st.sampled_from("abcdefg")
URL = "https://example.org"


def rank(edges, *options):
    """The figures that ``rank`` prints, and each page's row."""
    out = edges.parent / f"{edges.stem}-ranks.parquet"
    figures = dataset("rank", edges, "--out", out, "--force", *options)
    return figures, {row.pop("url"): row for row in pq.read_table(out).to_pylist()}


def scores(ranked, name):
    return pytest.approx({url: row[name] for url, row in ranked.items()}, abs=1e-7)


def oracle(edges, weights):
    """networkx on the whole transition matrix, in which an unused share links to every page."""
    names = sorted({name for edge in edges for name in edge[:2]})
    matrix = np.zeros((len(names), len(names)))
    for row, page in zip(matrix, names, strict=True):
        for role, weight in zip(ROLES, weights, strict=True):
            targets = {t for s, t, r in edges if (s, r) == (page, role) and t != page} or names
            row[list(map(names.index, targets))] += weight / len(targets)
    graph = nx.from_numpy_array(matrix, create_using=nx.DiGraph, nodelist=names)
    return nx.pagerank(graph, tol=1e-13, max_iter=999)


def graph_of(tmp_path, *records):
    (archive := tmp_path / "site.warc.gz").write_bytes(b"".join(records))
    dataset("ingest", archive, "--out", tmp_path / "crawl")
    dataset("build", tmp_path / "crawl", "--out", tmp_path / "graphs")
    return tmp_path / "graphs/full.parquet"


def test_plain_scores_and_hits_match_networkx(demo_graphs, tmp_path):
    edges = rows(demo_graphs / "full.parquet", *HEADER)
    _, ranked = rank(write_csv(tmp_path / "e.csv", [HEADER, *edges]), "--weights", "1,10,0")
    weighted, weights = nx.DiGraph(), dict(zip(ROLES, (1, 10, 0), strict=True))
    weighted.add_weighted_edges_from(
        (source, target, weights[role]) for source, target, role in edges
    )
    plain = nx.DiGraph(list(weighted.edges))
    assert nx.pagerank(plain, tol=1e-13, max_iter=999) == scores(ranked, "plain_pagerank")
    for prefix, graph in (("", weighted), ("plain_", plain)):
        hubs, authorities = nx.hits(graph)
        assert hubs == scores(ranked, f"{prefix}hub")
        assert authorities == scores(ranked, f"{prefix}authority")


@given(
    st.lists(st.tuples(PAGE, PAGE, st.sampled_from(ROLES)), min_size=1),
    st.sampled_from([(), ("--weights", "0.1,1,0"), ("--weights", "3,2,1")]),
)
def test_pagerank_matches_networkx_on_any_small_graph(tmp_path_factory, edges, options):
    path = write_csv(tmp_path_factory.mktemp("rank") / "e.csv", [HEADER, *edges])
    figures, ranked = rank(path, *options)
    assert oracle(edges, figures["weights"]) == scores(ranked, "pagerank")


@pytest.mark.parametrize("size", [30, 3_000])
def test_no_menu_outranks_a_cited_page_however_large_the_site(tmp_path, size):
    edges = [(f"p{n}", menu, "navigation") for n in range(size) for menu in ("home", "terms")]
    edges += [("p0", f"p{n}", "suggestion") for n in range(1, 13)]
    figures, ranked = rank(write_csv(tmp_path / "e.csv", [HEADER, *edges]))
    assert {*list(ranked)[:12]} == {f"p{n}" for n in range(1, 13)}
    assert {*list(ranked)[12:14]} == {"home", "terms"}
    assert ranked["home"]["rank"] == 13 < ranked["p0"]["rank"]
    assert figures["biggest_risers"][0]["url"] == "p1"
    for name in ("biggest_fallers", "reached_only_by_navigation", "main_pages_by_navigation"):
        assert figures[name][0]["url"] == "home"


@pytest.mark.parametrize("rel", ["nofollow", "ugc", "noopener Sponsored"])
def test_an_unendorsed_suggestion_passes_nothing_and_a_menu_link_beside_it_does(tmp_path, rel):
    comment = prose("/spam", "/water").replace("<a ", f'<a rel="{rel}" ')
    html = menu("/water", "/terms") + prose("/study") + comment
    figures, ranked = rank(graph_of(tmp_path, record(f"{URL}/", html)))
    score = {url.removeprefix(URL): row["pagerank"] for url, row in ranked.items()}
    assert score["/study"] > score["/water"] == score["/terms"] > score["/spam"] == score["/"]
    assert ranked[f"{URL}/spam"]["suggestion_links"] == figures["nofollow"] == 1


@pytest.mark.parametrize("exported", [False, True])
def test_broken_pages_come_last_and_redirects_give_way(tmp_path, exported):
    html = prose("/gone", "/old", "/guarded", "https://other.example/", "https://blog.example.org/")
    edges = graph_of(
        tmp_path,
        record(f"{URL}/", html),
        record(f"{URL}/new", menu("/")),
        record(f"{URL}/old", "", 301, {"Location": "/new"}),
        record(f"{URL}/gone", "", 404),
        record(f"{URL}/guarded", "", 403),
    )
    if exported:
        dataset("export", edges, "--out", edges := tmp_path / "edges.csv")
    figures, ranked = rank(edges)
    assert [(url, row["status"], row["internal"]) for url, row in sorted(ranked.items())] == [
        ("https://blog.example.org/", None, True),
        (f"{URL}/", 200, True),
        (f"{URL}/gone", 404, True),
        (f"{URL}/guarded", 403, True),
        (f"{URL}/new", 200, True),
        ("https://other.example/", None, False),
    ]
    gone = ranked[f"{URL}/gone"]
    assert (gone["rank"], gone["plain_rank"], gone["pagerank"], gone["broken"]) == (6, 6, 0, True)
    assert ranked[f"{URL}/new"]["rank"] == ranked[f"{URL}/guarded"]["rank"] == 1
    assert f"{URL}/gone" not in str(figures)
    assert (figures["coverage"]["complete"], figures["coverage"]["left"]) == (False, 1)
    assert {*rank(edges, "--internal")[1]} == {*ranked} - {"https://other.example/"}


def test_a_redirect_loop_is_broken(tmp_path):
    loop = [record(f"{URL}/{a}", "", 302, {"Location": f"/{b}"}) for a, b in ("ab", "ba")]
    figures, ranked = rank(graph_of(tmp_path, record(f"{URL}/", prose("/a")), *loop))
    assert (ranked[f"{URL}/a"]["status"], ranked[f"{URL}/a"]["broken"]) == (302, True)
    assert figures["coverage"]["complete"]


@pytest.fixture
def export(tmp_path):
    links = [
        ("Hyperlink", "/old", 301, "true", ""),
        ("Hyperlink", "/new?utm_source=menu", 200, "true", ""),
        ("Hyperlink", "/gone", 404, "true", ""),
        ("Hyperlink", "/loop", 302, "true", ""),
        ("Hyperlink", "/ad", 200, "true", "sponsored"),
        ("Hyperlink", "/login", 200, "false", "nofollow"),
        ("Image", "/logo.png", 200, "true", ""),
    ]
    lines = [(kind, f"{URL}/", URL + path, "Text", *rest) for kind, path, *rest in links]
    lines += [
        ("HTTP Redirect", URL + start, URL + end, "", status, "true", "")
        for start, end, status in (("/old", "/new", 200), ("/loop", "/loop", 302))
    ]
    return write_csv(tmp_path / "all_inlinks.csv", [FROG, *lines])


def check_export(ranked):
    score = {url.removeprefix(URL): row["plain_pagerank"] for url, row in ranked.items()}
    assert {*score} == {"/", "/new", "/gone", "/loop", "/ad", "/login"}
    assert score["/new"] > score["/"] == score["/ad"] == score["/login"] > score["/gone"] == 0
    assert score["/loop"] == 0
    assert [ranked[URL + path]["status"] for path in ("/new", "/gone", "/loop")] == [200, 404, 302]


def test_an_export_ranks_as_a_crawl_would(export):
    figures, ranked = rank(export, "--no-predict")
    check_export(ranked)
    assert (figures["roles_from"], figures["redirected"], figures["broken"]) == (None, 1, 2)


def test_predictions_keep_what_the_ranking_needs(export):
    stored = ROOT / "tests/stored/1/runs/transh"
    run("model.predict", stored, export, "--out", roles := export.with_name("roles.csv"))
    check_export(rank(roles)[1])


def test_the_pretrained_model_gives_an_export_its_roles(tmp_path):
    links = [
        (page.url, link)
        for page in (label_page(html, URL + path) for path, html in pages().items())
        for link in page
        if link.target.startswith("http")
    ]
    lines = [("Hyperlink", url, link.target, link.text, 200, "true", "") for url, link in links]
    figures, ranked = rank(write_csv(tmp_path / "export.csv", [FROG, *lines]))
    assert figures["roles_from"] == "pretrained"
    assert "pretrained model" in figures["notes"][0]
    cited = {link.target for _, link in links if link.role == "suggestion"}
    assert len(cited & {*list(ranked)[:10]}) >= 8


def test_names_that_are_no_urls_get_the_plain_ranking(tmp_path):
    (path := tmp_path / "snap.txt").write_text("1 2\n3 2\n")
    figures, ranked = rank(path)
    assert figures["roles_from"] is None
    assert {name: row["plain_rank"] for name, row in ranked.items()} == {"2": 1, "1": 2, "3": 2}


def test_a_long_chain_is_ranked(tmp_path):
    rng = Random(0)
    edges = [
        (n, n + step, "navigation") for n in range(3_000) for step in (1, 2, rng.choice([3, 4]))
    ]
    _, ranked = rank(write_csv(tmp_path / "e.csv", [HEADER, *edges]))
    assert sum(row["authority"] for row in ranked.values()) == pytest.approx(1)


def test_a_users_file_is_not_replaced(demo_graphs, tmp_path):
    (out := tmp_path / "notes.csv").write_text("mine")
    with pytest.raises(InputError, match="--force"):
        dataset("rank", demo_graphs / "full.parquet", "--out", out)
    assert out.read_text() == "mine"


@pytest.mark.parametrize("site", ["wordpress-block", "wordpress-classic", "redmine"])
def test_writers_cite_the_top_pages_of_real_sites(reference, tmp_path, site):
    edges = graph_of(tmp_path, (reference / f"known/{site}.warc.gz").read_bytes())
    target = {row[:2]: row[2] for row in rows(tmp_path / "crawl/links", "source", "href", "target")}
    with (reference / f"known/{site}.csv").open(encoding="utf-8") as file:
        cited = Counter(target[row["source"], row["href"]] for row in csv.DictReader(file))
    top = list(rank(edges)[1])[:10]
    assert len(cited.keys() & top) >= 9
    if "wordpress" in site:
        assert top[0].endswith("/ultimate-brewing-guide/")
