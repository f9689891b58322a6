import csv
import gzip
import re
from collections import Counter
from xml.etree import ElementTree

import networkx as nx
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dataset import read_edges, to_networkx
from dataset.roles import ROLES
from tests.support import dataset, rows, write_csv

SPLITS = ("train", "valid", "test")


@pytest.fixture
def awkward(tmp_path):
    edges = [("/a", "/b&<c>", "action", '=HYPERLINK("x")'), ("/a", "@b", "suggestion", "é\x01")]
    return write_csv(tmp_path / "in.csv", [("source", "target", "role", "text"), *edges])


def fields(path, separator="\t"):
    return [tuple(line.split(separator)) for line in path.read_text().splitlines()]


def test_no_cell_of_a_csv_is_a_formula(awkward, tmp_path):
    dataset("export", awkward, "--out", out := tmp_path / "out.csv")
    with out.open(encoding="utf-8-sig") as file:
        _, first, second = csv.reader(file)
    assert (first[3], second[1]) == ('\'=HYPERLINK("x")', "'@b")
    assert read_edges(out).equals(read_edges(awkward))


@pytest.mark.parametrize("name", ["out.csv", "out.TSV.GZ", "out.parquet"])
def test_tables_read_back(demo_graphs, tmp_path, name):
    dataset("export", demo_graphs / "biased.parquet", "--out", tmp_path / name)
    assert read_edges(tmp_path / name).equals(read_edges(demo_graphs / "biased.parquet"))


NAME = st.text("ab<>&\"' \t\n\ré]", max_size=4).map(lambda text: f"/{text}.")
ROW = st.fixed_dictionaries(
    {
        "source": NAME,
        "target": NAME,
        "role": st.sampled_from([*ROLES, None]),
        "text": NAME,
        "count": st.integers(1, 9),
        "nofollow": st.booleans(),
        "confidence": st.sampled_from([0.5, 1.0]),
    }
)


@pytest.mark.parametrize(("ending", "load"), [("graphml", nx.read_graphml), ("gexf", nx.read_gexf)])
@settings(max_examples=20)
@given(edges=st.lists(ROW, min_size=1, max_size=5))
def test_networkx_reads_back_every_edge_of_xml(tmp_path_factory, ending, load, edges):
    folder = tmp_path_factory.mktemp("xml")
    pq.write_table(pa.Table.from_pylist(edges := edges + edges[:1]), folder / "in.parquet")
    dataset("export", folder / "in.parquet", "--out", out := folder / f"out.{ending}")
    graph = load(out)
    label = dict(graph.nodes(data="label"))
    read = [
        {"source": label[source], "target": label[target], "role": None} | attributes
        for source, target, attributes in graph.edges(data=True)
    ]
    assert Counter(tuple(edge[name] for name in edges[0]) for edge in read) == Counter(
        tuple(edge[name] for name in edges[0]) for edge in edges
    )


@pytest.mark.parametrize("ending", ["graphml", "gexf"])
def test_xml_has_the_ids_and_types_of_its_schema(demo_graphs, tmp_path, ending):
    dataset("export", demo_graphs / "biased.parquet", "--out", out := tmp_path / f"g.{ending}.gz")
    root = ElementTree.fromstring(gzip.decompress(out.read_bytes()))
    nodes, edges = (root.findall(f".//{{*}}{tag}") for tag in ("node", "edge"))
    ids = [element.get("id") for element in nodes + edges]
    assert len(set(ids)) == len(ids)
    assert {edge.get(end) for edge in edges for end in ("source", "target")} == {*ids[: len(nodes)]}
    if ending == "graphml":
        assert all(re.fullmatch(r"[\w.:-]+", name) for name in ids)  # an NMTOKEN
        types = {key.get("id"): key.get("attr.type") for key in root.findall("{*}key")}
        flags = {data.text for data in root.findall(".//{*}data[@key='nofollow']")}
    else:
        types = {key.get("id"): key.get("type") for key in root.findall(".//{*}attribute")}
        flags = {data.get("value") for data in root.findall(".//{*}attvalue[@for='nofollow']")}
    assert types["count"] == {"graphml": "int", "gexf": "integer"}[ending]
    assert (types["nofollow"], types["confidence"]) == ("boolean", "float")
    assert "false" in flags <= {"true", "false"}


def test_characters_that_xml_forbids_merge_no_pages(tmp_path):
    edges = write_csv(tmp_path / "in.csv", [("source", "target", "text"), ("a\1", "a\2", "\3")])
    dataset("export", edges, "--out", out := tmp_path / "out.gexf")
    assert list(nx.read_gexf(out).edges(data="text")) == [("a%01", "a%02", "\ufffd")]


def test_to_networkx(awkward):
    expected = [("/a", "/b&<c>", "action"), ("/a", "@b", "suggestion")]
    assert list(to_networkx(awkward).edges(data="role")) == expected


@pytest.mark.parametrize(
    ("form", "cited_again", "sizes", "cost"),
    [
        ("pykeen", 40, (200, 20), ""),
        ("pykeen", 20, (100, 10), "110 triples where 220 are due"),
        ("kb2e", 20, (200, 20), "20 of the 440"),
    ],
)
def test_splits_keep_the_roles_shares_and_say_the_cost(
    tmp_path, capsys, form, cited_again, sizes, cost
):
    edges = [(f"p{n}", f"m{m}", "navigation") for n in range(200) for m in range(10)]
    edges += [
        (f"p{n}", f"p{n + 1}" if n < cited_again else f"x{n}", "suggestion") for n in range(200)
    ]
    path = write_csv(tmp_path / "edges.csv", [("source", "target", "role"), *edges])
    dataset("export", path, "--out", out := tmp_path / "kg", "--format", form)
    for split in ("valid", "test"):
        roles = Counter(cell for row in fields(out / f"{split}.txt") for cell in row)
        assert (roles["navigation"], roles["suggestion"]) == sizes
    said = capsys.readouterr().err
    assert cost in said if cost else not said


@pytest.mark.parametrize("form", ["pykeen", "kb2e", "openke"])
def test_triples_hold_each_edge_once_and_pykeen_trains_on_every_page(demo_graphs, tmp_path, form):
    dataset("export", demo_graphs / "full.parquet", "--out", tmp_path, "--format", form)
    if form == "openke":
        (count,), *entities = fields(tmp_path / "entity2id.txt")
        assert [number for _, number in entities] == list(map(str, range(int(count))))
        relations = fields(tmp_path / "relation2id.txt")[1:]
        splits = [
            [
                (entities[int(head)][0], entities[int(tail)][0], relations[int(role)][0])
                for head, tail, role in fields(tmp_path / f"{split}2id.txt", " ")[1:]
            ]
            for split in SPLITS
        ]
    else:
        splits = [fields(tmp_path / f"{split}.txt") for split in SPLITS]
    if form == "pykeen":
        splits = [[(head, tail, role) for head, role, tail in split] for split in splits]
    train, valid, test = splits
    expected = rows(demo_graphs / "full.parquet", "source", "target", "role")
    assert sorted(train + valid + test) == sorted(expected)
    assert len(valid) == len(test) > 0
    if form != "pykeen":
        assert len(test) == pytest.approx(len(expected) / 10, abs=2)
        return
    assert {name for edge in valid + test for name in edge} <= {n for edge in train for n in edge}
