import csv

import networkx as nx
import pytest

from dataset import read_edges, to_networkx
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


@pytest.mark.parametrize(("ending", "load"), [("graphml", nx.read_graphml), ("gexf", nx.read_gexf)])
def test_xml_loads_in_networkx(awkward, tmp_path, ending, load):
    dataset("export", awkward, "--out", out := tmp_path / f"out.{ending}")
    expected = [("/a", "/b&<c>", "action"), ("/a", "@b", "suggestion")]
    assert list(load(out).edges(data="role")) == expected
    assert list(to_networkx(awkward).edges(data="role")) == expected


@pytest.mark.parametrize("form", ["pykeen", "kb2e", "openke"])
def test_triples_hold_each_edge_once_and_train_knows_every_page(demo_graphs, tmp_path, form):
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
    assert len(valid) == len(test) == round(len(expected) / 10)
    assert {name for edge in valid + test for name in edge} <= {n for edge in train for n in edge}
