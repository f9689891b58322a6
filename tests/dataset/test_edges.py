import csv
import gzip
import io
from contextlib import suppress

import networkx as nx
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from dataset import InputError, read_edges
from dataset.tables.edges import EdgeFile
from dataset.tables.labels import read_labels
from dataset.tables.seeds import read_seed_list
from tests.support import write_csv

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
        ('source,target\na,"b\nc,d\n', "closed quotes"),
        ("head,part_of,tail\nhot,antonym,cold\n", "a header or an edge"),
        ("<!doctype html>\n<p>Not found</p>\n", "HTML"),
    ],
    ids=range(12),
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


TRIPLES = [("cat", "is_a", "animal"), ("hot", "antonym", "cold"), ("cold", "antonym", "hot")]


@pytest.mark.parametrize("place", [0, 1, 3])
@pytest.mark.parametrize(
    "lookalike",
    [("head", "antonym", "tail"), ("source", "antonym", "target"), ("from", "unlike", "to")],
)
def test_a_row_that_looks_like_a_header_is_an_edge(read, lookalike, place):
    triples = [*TRIPLES[:place], lookalike, *TRIPLES[place:]]
    text = "".join("\t".join(triple) + "\n" for triple in triples)
    assert read(text, columns="source,role,target") == [(h, t, r) for h, r, t in triples]


@pytest.mark.parametrize(
    ("content", "options", "pairs"),
    [
        ("/a\t/b\tFlights from Paris to Rome\n", {"columns": "source,target,-"}, ["/a /b"]),
        ("/source,/target\n/a,/b\n", {}, ["/source /target", "/a /b"]),
        ("a,b\nsource,target\n", {}, ["a b", "source target"]),
        ("source,target\nsource,a\na,target\n", {}, ["source a", "a target"]),
        ("head,relation,tail\na,r,b\n", {"columns": "source,role,target"}, ["a b"]),
        ("#rye #oats\n# a comment\n%7Ea b\n", {}, ["#rye #oats", "%7Ea b"]),
        ("0 1\n1\t2\n2\t3\n", {}, ["0 1", "1 2", "2 3"]),
        ("# target,source\na,b\n", {}, ["b a"]),
        ("Links of my site\na,b\nb,c\n", {}, ["a b", "b c"]),
        ("Made,today\nfrom,to\n/a,/b\nfrom,to\n/b,/c\n", {}, ["/a /b", "/b /c"]),
        ("http://a/?n=1,2\thttp://b/\n", {}, ["http://a/?n=1,2 http://b/"]),
        ("http://a/?n=1,2 http://b/\n", {}, ["http://a/?n=1,2 http://b/"]),
        ("a,1;b\nc,2;d\n", {"separator": ";"}, ["a,1 b", "c,2 d"]),
        ("source,target,role\n#a,b\nb,c,action\n", {}, ["#a b", "b c"]),
        ('"a b" "c"\n"c" "d"\n', {}, ["a b c", "c d"]),
        ('"a", "b, c"\n"b, c", "d"\n', {}, ["a b, c", "b, c d"]),
        ("2\n0 1 0\n1 2 0\n", {"columns": "source,target,role"}, ["0 1", "1 2"]),
        pytest.param(f"a,{'b' * 200_000}\nc,d\n", {}, [f"a {'b' * 200_000}", "c d"], id="long"),
    ],
)
def test_no_edge_is_lost_and_none_invented(read, content, options, pairs):
    assert [f"{source} {target}" for source, target, _ in read(content, **options)] == pairs


@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
@pytest.mark.parametrize("attributes", [{}, {"weight": 2, "role": "action", "text": "a, b"}])
def test_networkx_edge_lists(read, delimiter, attributes):
    graph = nx.DiGraph([("a", "b", attributes), ("b", "c", {})])
    text = "\n".join(nx.generate_edgelist(graph, delimiter)) + "\n"
    assert read(text) == [("a", "b", attributes.get("role")), ("b", "c", None)]


def test_uneven_rows_far_down_are_read_as_the_first_are(read):
    pairs = [(f"/page/{n:030}", f"/page/{n + 1}") for n in range(60_000)]
    lines = [f"{source},{target},\n\n" for source, target in pairs]
    lines[-5] = lines[-5].replace(",\n", "\n")
    assert read("source,target,role\n" + "".join(lines)) == [(*pair, None) for pair in pairs]


def workbook(*sheets):
    with xlsxwriter.Workbook(content := io.BytesIO(), {"strings_to_urls": False}) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number + 1, 1, row)
    return content.getvalue()


def test_workbooks(read):
    header = ("Source", "Target", "Role")
    assert read(workbook([["My links"], [], header, *EDGES])) == EDGES
    assert read(workbook([["Notes"]], [header, *EDGES[:2]], [], [header, EDGES[2]])) == EDGES
    assert read(workbook([(1, 2), (2, "007")])) == [("1", "2", None), ("2", "007", None)]
    with pytest.raises(InputError, match="several sheets"):
        read(workbook(EDGES, EDGES))


FROG_LANGUAGES = [
    "Type,Source,Destination,Size,Alt,Anchor,Status Code,Status,Follow;Hyperlink;HTTP Redirect",
    "Type,Source,Destination,Taille,Alt,Ancrage,Code,Statut,Suivre;Hyperlien;Redirection HTTP",
    "Typ,Quelle,Ziel,Größe,Alt,Anker,Statuscode,Status,Folgen;Hyperlink;HTTP-Weiterleitung",
    "Tipo,Fuente,Destino,Tamaño,Alt,Ancla,Código,Estado,Seguir;Hipervínculo;Redirección HTTP",
    "種類,元,先,サイズ,代替,アンカー,コード,状態,フォロー;ハイパーリンク;HTTPリダイレクト",
]


@pytest.mark.parametrize("columns", [None, "-,source,target,-,-,text"])
@pytest.mark.parametrize("save", [workbook, None], ids=["xlsx", "csv"])
@pytest.mark.parametrize("language", FROG_LANGUAGES, ids=range(5))
def test_screaming_frog_in_any_language(tmp_path, language, save, columns):
    header, hyperlink, redirect = language.split(";")
    rows = [
        header.split(","),
        (hyperlink, "http://a/", "http://a/old", 0, "", "CSS", 301, "Moved", True),
        ("CSS", "http://a/", "http://a/a.css", 9, "", "", 200, "OK", True),
        (redirect, "http://a/old", "http://a/older", 0, "", "", 302, "Found", True),
        (redirect, "http://a/older", "http://a/gone", 0, "", "", 404, "Not Found", True),
        (hyperlink, "http://a/", "http://b/", 0, "", "Ad", 0, "Blocked", False),
    ]
    path = write_csv(tmp_path / "all_inlinks", rows)
    if save:
        path.write_bytes(save(rows))
    table = read_edges(path, columns)
    names = ("target", "text", "nofollow", "status", "redirects_to")
    assert [tuple(row.values()) for row in table.select(names).to_pylist()] == [
        ("http://a/old", "CSS", False, 404, "http://a/gone"),
        ("http://b/", "Ad", True, None, None),
    ]


@pytest.mark.parametrize("columns", [None, "-,source,target"])
def test_screaming_frog_in_an_unknown_language_is_refused(read, columns):
    text = "Laji,Lähde,Kohde\nLinkki,http://a/,http://a/b\nCSS,http://a/,http://a/a.css\n"
    with pytest.raises(InputError, match=r"Linkki.*English"):
        read(text, columns=columns)


def test_another_tools_types_are_not_filtered(read):
    assert len(read("type,source,target\nimage,/a,/b\ncitation,/a,/c\n")) == 2


@pytest.mark.parametrize(
    "table",
    [
        pa.table({"source": ["a"], "target": [["b", "c"]]}),
        pa.table({"source": ["a"], "target": ["b"], "role": [{"name": "action"}]}),
        pa.table({"source": [b"\xff"], "target": ["b"]}),
        pa.table({"source": ["a"], "target": ["b"], "count": ["many"]}),
        pa.table([["a"], ["b"], ["c"]], names=["source", "target", "target"]),
    ],
    ids=range(5),
)
def test_odd_parquet_columns_are_named(tmp_path, table):
    pq.write_table(table, path := tmp_path / "edges.parquet")
    with pytest.raises(InputError, match="column"):
        read_edges(path)


def parquet(table):
    pq.write_table(table, sink := io.BytesIO())
    return sink.getvalue()


SOUND_FILES = [
    CLEAN.encode(),
    BODY.replace(",", " ").encode(),
    gzip.compress(CLEAN.encode(), mtime=0),
    workbook(EDGES),
    parquet(pa.table(list(map(list, zip(*EDGES, strict=True))), ["source", "target", "role"])),
]


@given(st.sampled_from(SOUND_FILES), st.floats(0, 1), st.binary(max_size=4), st.booleans())
def test_damage_never_gives_a_traceback(read, content, place, noise, cut):
    at = int(place * len(content))
    with suppress(InputError):
        assert read(content[:at] + noise + (b"" if cut else content[at + len(noise) :]))


@pytest.mark.parametrize(
    "content",
    [
        b"# seeds\nhttp://a/?n=1,2\n\nhttp://b/?n=3,4\n",
        b"http://a/?n=1,2 the first\r\nhttp://b/?n=3,4\r\n",
        b'Seeds\nURL,Note\n"http://a/?n=1,2",first\n"http://b/?n=3,4"\n',
        "name;url\nA;http://a/?n=1,2\nB;http://b/?n=3,4\n".encode("utf-16"),
        workbook([("Address", "Status"), ("http://a/?n=1,2", 200), ("http://b/?n=3,4", 200)]),
    ],
    ids=range(5),
)
def test_seed_lists(tmp_path, content):
    (path := tmp_path / "seeds").write_bytes(content)
    assert read_seed_list(str(path)) == ["http://a/?n=1,2", "http://b/?n=3,4"]


def test_a_seed_without_scheme_is_not_passed_over(tmp_path):
    (path := tmp_path / "seeds.txt").write_text("http://a/\nexample.org/b\n")
    with pytest.raises(InputError, match=r"example\.org/b"):
        read_seed_list(str(path))


def test_edges_in_memory():
    expected = [{"source": "a", "target": "b", "role": "action"}]
    columns = {"From": ["a"], "To": ["b"], "Role": ["Action"]}
    for edges in ([("a", "b", "action")], columns, pa.table(columns)):
        assert next(EdgeFile.of(edges).scan()).to_pylist() == expected
    for edges in ([("a", "b"), ("a",)], [("a", None)], [], 7):
        with pytest.raises(InputError):
            next(EdgeFile.of(edges).scan())
