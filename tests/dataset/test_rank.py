import shlex

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.demo.site import pages, serve
from dataset import InputError, label_page
from dataset.roles import ROLES
from tests.support import column, dataset, rows, run, write_csv

HEADER = ("source", "target", "role")
WEIGHTS = dict(zip(ROLES, (0.1, 1, 0), strict=True))
PAGE = st.sampled_from("abcdefg")


def weighted(edges):
    graph = nx.DiGraph()
    graph.add_weighted_edges_from((source, target, WEIGHTS[role]) for source, target, role in edges)
    return graph


def scores(path, name):
    return pytest.approx(dict(rows(path, "url", name)), abs=1e-7)


def test_ranks_match_networkx(demo_graphs, tmp_path):
    dataset("rank", demo_graphs / "full.parquet", "--out", out := tmp_path / "ranks.parquet")
    graph = weighted(rows(demo_graphs / "full.parquet", *HEADER))
    for prefix, own in (("", graph), ("plain_", nx.DiGraph(list(graph.edges)))):
        assert nx.pagerank(own, tol=1e-13, max_iter=999) == scores(out, f"{prefix}pagerank")
        hubs, authorities = nx.hits(own)
        assert hubs == scores(out, f"{prefix}hub")
        assert authorities == scores(out, f"{prefix}authority")


@given(st.dictionaries(st.tuples(PAGE, PAGE), st.sampled_from(ROLES), min_size=1))
def test_pagerank_matches_on_any_small_graph(tmp_path_factory, roles):
    edges, folder = [(*pair, role) for pair, role in roles.items()], tmp_path_factory.mktemp("rank")
    dataset("rank", write_csv(folder / "e.csv", [HEADER, *edges]), "--out", folder / "r.parquet")
    expected = nx.pagerank(weighted(edges), tol=1e-13, max_iter=999)
    assert expected == scores(folder / "r.parquet", "pagerank")


def test_a_cited_page_overtakes_the_menu(tmp_path):
    edges = [(page, "terms", "navigation") for page in "abcde"]
    edges += [(page, "study", "suggestion") for page in "abcd"]
    lists = dataset("rank", write_csv(tmp_path / "e.csv", [HEADER, *edges]))
    assert {name: lists[name][0]["url"] for name in list(lists)[2:-1]} == {
        "top_pages": "study",
        "biggest_risers": "study",
        "biggest_fallers": "terms",
        "reached_only_by_navigation": "terms",
        "main_pages_by_navigation": "terms",
    }


def test_a_users_file_is_not_replaced(demo_graphs, tmp_path):
    (out := tmp_path / "notes.csv").write_text("mine")
    with pytest.raises(InputError, match="--force"):
        dataset("rank", demo_graphs / "full.parquet", "--out", out)
    assert out.read_text() == "mine"


def test_the_recipe_for_edges_without_roles_works(tmp_path):
    site = pages()
    with serve(site) as seed:
        truth = {
            (page.url, link.target): link.role
            for page in (label_page(html, seed + path[1:]) for path, html in site.items())
            for link in page
            if link.target.startswith("http")
        }
        export = write_csv(tmp_path / "my export.csv", [("Source", "Destination"), *truth])
        for command in dataset("rank", export)["next"]:
            _, _, module, *arguments = shlex.split(command)
            sample = ["--delay", 0, "--pages", 100] if module == "crawler" else []
            run(module, *arguments, *sample, cwd=tmp_path)
    predicted = column(tmp_path / "sample/roles.parquet", "role")
    assert sum(map(str.__eq__, predicted, truth.values())) > 0.92 * len(truth)
    assert (tmp_path / "sample/ranks.csv").read_text().startswith("url,rank,pagerank")
