import json
import re
from random import Random

import networkx as nx
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dataset.audit import ranks
from dataset.audit.redirects import follow
from dataset.common.errors import InputError
from dataset.storage.crawl import Crawl
from tests.dataset.reviewing import SITE, blog, ingest, read_csv, templated
from tests.support import ROOT, buttons, dataset, menu, prose, rows, write_csv


def audit(crawl, *options):
    """The figures, the pages by path, the broken links, and the redirects by path."""
    figures = dataset("audit", crawl, "--out", out := crawl.parent / "audit", *options)
    assert json.loads((out / "audit.json").read_text()) == figures
    pages, broken, redirects = (
        read_csv(out / f"{n}.csv") for n in ("pages", "broken", "redirects")
    )
    by_path = [
        {row["url"].removeprefix(SITE): row for row in table} for table in (pages, redirects)
    ]
    return figures, by_path[0], broken, by_path[1]


def having(pages, column):
    return {path for path, row in pages.items() if row[column] == "true"}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    footer = '<footer><a href="/terms">Terms</a></footer>'
    site = {
        "/": menu("/guide", "/old", "/loop-a") + footer,
        "/guide": menu("/") + prose("/gone", "/older?utm_source=x", "/guide") + footer,
        "/new": "<meta name=robots content=noindex>" + prose("/gone", "/moved-away") + footer,
        "/deep": menu("/members") + footer,
        "/island": prose("/deep"),
        "/old": (301, "/older"),
        "/older": (302, "/new"),
        "/loop-a": (301, "/loop-b"),
        "/loop-b": (301, "/loop-a"),
        "/moved-away": (301, "/gone"),
        "/gone": 404,
        "/terms": 410,
        "/members": 403,
    }
    return audit(ingest(tmp_path_factory.mktemp("shop"), site))


def test_pages_have_their_status_depth_and_incoming_links(shop):
    pages = shop[1]
    depths = {path: row["depth"] for path, row in pages.items()}
    assert depths == {
        "/": "0",
        "/gone": "2",
        "/moved-away": "2",
        "/deep": "",
        "/island": "",
        "/members": "",
        **dict.fromkeys(["/guide", "/old", "/older", "/new", "/loop-a", "/loop-b", "/terms"], "1"),
    }
    assert [pages[path]["status"] for path in ("/", "/old", "/gone")] == ["200", "301", "404"]
    assert having(pages, "noindex") == {"/new"}
    new = pages["/new"]
    assert (new["navigation_inlinks"], new["suggestion_inlinks"]) == ("1", "1")
    assert set(new["anchor_texts"].split(" | ")) == {"Section (1)", "an earlier study (1)"}
    assert pages["/terms"]["anchor_texts"] == "Terms (4)"


def test_a_page_that_only_cites_itself_is_uncited_and_a_redirect_passes_a_citation_on(shop):
    assert having(shop[1], "uncited") == {"/", "/guide", "/island"}
    assert not shop[0]["provisional"]
    assert not any(row["caveat"] for row in shop[1].values())


def test_broken_links_list_each_writers_link_first_and_a_templates_link_once(shop):
    found = [
        (
            *(row[end].removeprefix(SITE) for end in ("source", "target")),
            row["reason"],
            row["pages"],
        )
        for row in shop[2]
    ]
    assert set(found[:3]) == {
        ("/guide", "/gone", "http-404", "1"),
        ("/new", "/gone", "http-404", "1"),
        ("/new", "/moved-away", "http-404", "1"),
    }
    assert found[3:] == [("/", "/terms", "http-410", "4"), ("/", "/loop-a", "redirect-loop", "1")]
    assert [row["role"] for row in shop[2]] == ["suggestion"] * 3 + ["navigation"] * 2


def test_redirects_have_their_hops_their_end_and_their_sources(shop):
    redirects = shop[3]
    found = {
        path: (row["hops"], row["destination"], row["role"]) for path, row in redirects.items()
    }
    assert found == {
        "/older": ("1", f"{SITE}/new", "suggestion"),
        "/moved-away": ("1", f"{SITE}/gone", "suggestion"),
        "/loop-a": ("2", "", "navigation"),
        "/old": ("2", f"{SITE}/new", "navigation"),
        "/loop-b": ("2", "", ""),
    }
    assert set(list(redirects)[:2]) == {"/older", "/moved-away"}
    assert having(redirects, "loop") == {"/loop-a", "/loop-b"}
    assert redirects["/older"]["sources"] == f"{SITE}/guide"
    assert redirects["/moved-away"]["destination_status"] == "404"


@given(st.dictionaries(st.sampled_from("abcdefg"), st.sampled_from("abcdefgh")))
def test_chains_end_where_following_each_hop_ends(redirects):
    expected = set()
    for start in redirects:
        seen, url = [], start
        while url in redirects and url not in seen:
            seen.append(url)
            url = redirects[url]
        expected.add((start, len(seen), None if url in seen else url))
    assert set(follow(redirects)) == expected


@pytest.mark.parametrize("seed", range(2))
def test_depth_agrees_with_networkx_and_rank_with_the_rank_command(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(ranks, "_CHUNK_LINKS", 20)
    rng, paths = Random(seed), ["/", *(f"/p{n}" for n in range(30))]
    site, graph = {}, nx.DiGraph()
    for path in paths:
        targets = rng.sample(paths, 4)
        if path == "/" or (kind := rng.random()) < 0.7:
            unendorsed = prose(targets[0]).replace("<a ", "<a rel=ugc ")
            cited = prose(targets[1], f"https://other.example/{rng.randrange(4)}")
            site[path] = menu(*targets[:3]) + cited + unendorsed + buttons(targets[3])
            graph.add_edges_from(((path, target) for target in targets), weight=1)
        elif kind < 0.9:
            site[path] = (301, targets[0])
            graph.add_edge(path, targets[0], weight=0)
        else:
            site[path] = 404
    pages = audit(crawl := ingest(tmp_path, site))[1]
    depths = {path: int(row["depth"]) for path, row in pages.items() if row["depth"]}
    assert depths == nx.single_source_dijkstra_path_length(graph, "/")

    dataset("build", crawl, "--out", tmp_path / "graphs")
    dataset("rank", tmp_path / "graphs/full.parquet", "--out", out := tmp_path / "ranks.parquet")
    expected = {
        url: (rank, pytest.approx(score))
        for url, rank, score, broken in rows(out, "url", "rank", "pagerank", "broken")
        if url.removeprefix(SITE) in site and not broken
    }
    ranked = [row for row in pages.values() if row["rank"]]
    assert {row["url"]: (int(row["rank"]), float(row["pagerank"])) for row in ranked} == expected


def test_a_partial_crawl_marks_what_it_cannot_support(tmp_path):
    figures, pages, *_ = audit(ingest(tmp_path, {"/": prose("/a", "/missing"), "/a": menu("/")}))
    assert figures["provisional"] == ["ranking", "uncited", "orphans"]
    assert figures["coverage"]["left"] == 1
    assert "partial" in pages["/"]["caveat"]
    assert not pages["/a"]["caveat"]


def test_corrections_beside_the_crawl_count(tmp_path):
    crawl = ingest(tmp_path, blog())
    assert having(audit(crawl)[1], "uncited") == {"/"}
    (folder := tmp_path / "crawl-corrections").mkdir()
    labels = [["source", "href", "role"], [f"{SITE}/post/4", "/post/5", "navigation"]]
    write_csv(folder / "labels.csv", labels)
    assert having(audit(crawl)[1], "uncited") == {"/", "/post/5"}


def test_no_cell_is_a_formula(tmp_path):
    site = {"/": templated("=1+1", "<a href=/gone>@SUM(A1)</a>"), "/gone": 404}
    _, pages, broken, _ = audit(ingest(tmp_path, site))
    assert pages["/"]["title"] == "'=1+1"
    assert broken[0]["text"] == "'@SUM(A1)"
    assert pages["/gone"]["anchor_texts"] == "'@SUM(A1) (1)"


@pytest.mark.parametrize(("name", "value"), [("role", "menu"), ("target", None), ("source", "x")])
def test_links_that_were_edited_out_of_shape_are_refused(name, value, tmp_path):
    crawl = ingest(tmp_path, {"/": menu("/a")})
    [part] = (crawl / "links").iterdir()
    links = pq.read_table(part)
    pq.write_table(links.from_pylist([links.to_pylist()[0] | {name: value}], links.schema), part)
    with pytest.raises(InputError, match="links without a page, a target or a role"):
        audit(crawl)


def test_a_page_without_links_is_audited(tmp_path):
    assert audit(ingest(tmp_path, {"/": "<p>Soon"}))[1]["/"]["depth"] == "0"


def test_a_copy_passes_its_links_on_to_its_canonical_page(tmp_path):
    article = templated("Article", "<p>The same words on both pages.</p>")
    site = {"/": prose("/a?print=1"), "/a": article}
    site["/a?print=1"] = f"<link rel=canonical href=/a>{article}"
    pages = audit(ingest(tmp_path, site))[1]
    original, copy = pages["/a"], pages["/a?print=1"]
    assert (original["citing_pages"], original["depth"], original["uncited"]) == ("1", "1", "false")
    assert (copy["canonical"], copy["rank"]) == (f"{SITE}/a", "")


def test_a_crawl_of_format_1_is_audited(tmp_path):
    stored = ROOT / "tests/stored/1/crawl"
    dataset("audit", stored, "--out", tmp_path / "audit")
    pages = read_csv(tmp_path / "audit/pages.csv")
    read = {url for url, links in rows(stored / "pages", "url", "links") if links is not None}
    assert {row["url"] for row in pages if row["status"] == "200"} == read
    assert [row["url"] for row in pages if row["depth"] == "0"] == Crawl(stored).manifest().seeds


@pytest.mark.parametrize("name", ["wordpress-block", "wordpress-classic"])
def test_the_posts_that_no_writer_cites_on_real_sites(name, reference, tmp_path):
    dataset("ingest", reference / f"known/{name}.warc.gz", "--out", tmp_path / "crawl")
    uncited = having(audit(tmp_path / "crawl")[1], "uncited")
    posts = {url for url in uncited if re.search(r"/\d{4}/\d\d/\d\d/[^/]+/$", url)}
    cited = {row["href"].partition("#")[0] for row in read_csv(reference / f"known/{name}.csv")}
    assert abs(len(posts) - 43) <= 2
    assert len(posts & cited) <= 2
