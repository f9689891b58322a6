import csv
import gzip
import io

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dataset import InputError, read_edges
from dataset.tables.labels import read_labels

EDGES = [
    ("https://a.example/é", "https://a.example/b?x=1", "navigation"),
    ("https://a.example/b?x=1", "https://c.example/", "suggestion"),
    ("https://c.example/", "https://a.example/é", "action"),
]
BODY = "".join(",".join(edge) + "\n" for edge in EDGES)
CLEAN = "source,target,role\n" + BODY


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("edges") / "edges.csv"

    def edges(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        table = read_edges(path, **options).select(["source", "target", "role"])
        return [tuple(row.values()) for row in table.to_pylist()]

    return edges


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        BODY,
        BODY.replace(",", "\t"),
        BODY.replace(",", "  "),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("navigation", "Navigation. ").replace("source,target", "Source,Target"),
        "Links of my site,,\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("cp1252"),
        gzip.compress(CLEAN.encode(), mtime=0),
        "".join(f"{source}\t{role}\t{target}\n" for source, target, role in EDGES),
    ],
    ids=range(16),
)
def test_files_as_people_save_them_read_the_same(read, content):
    assert read(content) == EDGES


def test_names_stay_text(read):
    names = [("007", "7"), ("NA", "null"), ("1.0", "1e3"), ("True", "2020-01-01")]
    text = "source,target\n" + "".join(f"{source},{target}\n" for source, target in names)
    assert read(text) == [(*pair, None) for pair in names]


def test_late_long_names_are_not_cut(read):
    text = "".join(f"{n % 9_999}\tnavigation\t1\n" for n in range(60_000)) + "43210\taction\t7\n"
    assert read(text)[-1] == ("43210", "7", "action")


def test_snap_lists_and_triples_with_other_roles(read):
    snap = "# Directed graph\n# Nodes: 3 Edges: 2\n# FromNodeId\tToNodeId\n0\t1\n1\t2\n"
    assert read(snap) == [("0", "1", None), ("1", "2", None)]
    assert read("ann\tAunt\tbo\nbo\tson\tcy\n") == [("ann", "bo", "Aunt"), ("bo", "cy", "son")]


@pytest.mark.parametrize(("title", "kind"), [("", "Hyperlink"), ('"All Inlinks"\n', "HREF")])
def test_screaming_frog_gives_its_hyperlinks(read, title, kind):
    text = f"{title}Type,Source,Destination,Anchor,Target\n{kind},/a,/b,Go,_blank\nImage,/a,/c,,\n"
    assert read(text) == [("/a", "/b", None)]


def test_a_count_may_be_written_with_a_point(tmp_path):
    (path := tmp_path / "edges.csv").write_text("source,target,count\na,b,3.0\n")
    assert read_edges(path)["count"].to_pylist() == [3]


def test_parquet_with_numbers_for_names(tmp_path):
    pq.write_table(pa.table({"From": [1], "To": [2]}), path := tmp_path / "edges.parquet")
    assert read_edges(path).to_pylist() == [{"source": "1", "target": "2", "role": None}]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1,2,3\n2,3,1\n", "--columns"),
        ("page,link\n/a,/b\n/b,/c\n", "--columns"),
        ("source,target\n/a,\n", "edge 1 has no target"),
        ("source,target\n/a,/b\n/a,/b,/c\n", "/a,/b,/c"),
        ("source,source,target\n/a,/b,/c\n", "two columns"),
        ("source,target\n", "no edges"),
        ("", "no edges"),
        (b"PK\x03\x04", "workbook"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-20], "cannot be read"),
    ],
    ids=range(9),
)
def test_an_ambiguous_or_broken_file_names_its_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_columns_settles_a_layout(read):
    assert read("page,n,link\n/a,1,/b\n", columns="target,-,source") == [("/b", "/a", None)]


NAME = st.text("ab,;\t\"'#|é \n", max_size=6).map(lambda text: f"x{text}y")


@given(st.lists(st.tuples(NAME, NAME), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_whatever_the_csv_module_writes_reads_back(read, pairs, separator):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([("source", "target"), *pairs])
    assert read(text.getvalue()) == [(*pair, None) for pair in pairs]


def test_label_files_as_spreadsheets_save_them(tmp_path):
    text = (
        "Checked links;;;\n\nSource;Href;Occurrence;Role\nhttps://a.example/;/é;1,0;Action\n;;;\n"
    )
    (path := tmp_path / "labels.csv").write_bytes(text.encode("utf-16"))
    assert read_labels([path]) == {"https://a.example/": {("/é", 1): "action"}}
    path.write_text("source,href,role\nhttps://a.example/,/a,button\n")
    with pytest.raises(InputError, match="'button'"):
        read_labels([path])
