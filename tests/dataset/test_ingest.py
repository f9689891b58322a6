import gzip
import sys
import zipfile
import zlib
from random import Random

import brotli
import pytest

from dataset import InputError
from tests.support import column, dataset, menu, record, rows, run, write_warc

URL = "https://example.org/"
HTML = b'<a href="/long">x</a>'


@pytest.fixture
def ingest(tmp_path):
    def links_of(content, name="a.warc.gz"):
        (tmp_path / name).write_bytes(content)
        summary = dataset("ingest", tmp_path / name, "--out", tmp_path / "crawl", "--force")
        return rows(tmp_path / "crawl/links", "source", "target"), summary

    return links_of


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (gzip.compress(HTML, mtime=0), {"Content-Encoding": "gzip"}),
        (zlib.compress(HTML), {"Content-Encoding": "deflate"}),
        (brotli.compress(HTML), {"Content-Encoding": "br"}),
        (HTML, {"Content-Encoding": "gzip"}),
        (
            b"c\r\n%s\r\n9\r\n%s\r\n0\r\n\r\n" % (HTML[:12], HTML[12:]),
            {"Transfer-Encoding": "chunked"},
        ),
        (HTML, {"Transfer-Encoding": "chunked"}),
    ],
)
def test_encodings_as_declared_or_already_undone(ingest, body, headers):
    assert ingest(record(URL, body, 200, headers))[0] == [(URL, f"{URL}long")]


def test_containers(ingest, tmp_path):
    plain, expected = record(URL, HTML, gzip=False), [(URL, f"{URL}long")]
    http = b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n" + HTML
    version = b"1 0 Test\nURL IP-address Archive-date Content-type Archive-length\n\n"
    arc = b"filedesc://a.arc 0.0.0.0 20200101000000 text/plain %d\n%s\n" % (len(version), version)
    arc += b"%s 192.0.2.1 20200101000000 text/html %d\n%s\n" % (URL.encode(), len(http), http)
    with zipfile.ZipFile(tmp_path / "package", "w") as package:
        package.writestr("archive/data.warc.gz", record(URL, HTML))
    assert ingest(plain, "a.warc")[0] == expected
    assert ingest(plain.replace(b"WARC/1.0", b"WARC/1.1"), "a.warc")[0] == expected
    assert ingest(plain.replace(URL.encode(), f"<{URL}>".encode()), "a.warc")[0] == expected
    assert ingest(gzip.compress(plain * 2))[0] == expected
    assert ingest(arc, "a.arc")[0] == expected
    assert ingest((tmp_path / "package").read_bytes(), "a.wacz")[0] == expected


def test_redirects_revisits_errors_and_bombs(ingest):
    digest = {"WARC_Payload_Digest": "sha1:SAME"}
    links, summary = ingest(
        record(f"{URL}copy/", kind="revisit", **digest)
        + record(f"{URL}first/", menu("next"), **digest)
        + record(f"{URL}first/", menu("later"))
        + record(f"{URL}old", "", 301, {"Location": "/first/"})
        + record(f"{URL}gone", menu("/no"), 404)
        + record(f"{URL}bomb", gzip.compress(bytes(50 << 20), 1), 200, {"Content-Encoding": "gzip"})
    )
    assert sorted(links) == [(f"{URL}{at}/", f"{URL}{at}/next") for at in ("copy", "first")]
    assert (summary["redirects"], summary["skipped"]) == (1, {"http-404": 1, "too-large": 1})


@pytest.mark.parametrize("compressed", [True, False])
@pytest.mark.parametrize("harm", ["cut", "garble"])
def test_a_damaged_archive_keeps_what_is_readable(ingest, compressed, harm):
    first, second, third = (record(f"{URL}{n}", menu(*"abc"), gzip=compressed) for n in range(3))
    rest = second[:-30] if harm == "cut" else second[:3] + b"?" * 60 + second[63:] + third
    links, summary = ingest(first + rest)
    assert {source[-1] for source, _ in links} == ({"0"} if harm == "cut" else {"0", "2"})
    ((problem),) = summary["problems"]
    assert f"a.warc.gz is damaged at byte {len(first):,}" in problem


def test_files_without_markup_are_named_as_such(ingest):
    wat = b"WARC/1.0\r\nWARC-Type: metadata\r\nContent-Type: application/json\r\n"
    with pytest.raises(InputError, match="WAT"):
        ingest(wat + b"Content-Length: 2\r\n\r\n{}\r\n\r\n")
    with pytest.raises(InputError, match="not a WARC"):
        ingest(b"source,target\n")


def test_saved_pages_take_a_base_or_their_canonical_address(tmp_path):
    (saved := tmp_path / "saved/sub").mkdir(parents=True)
    html = '<meta charset="windows-1252"><link rel="canonical" href="https://own.example/x/">'
    (saved / "a b.html").write_bytes(f'{html}<a href="y">café</a>'.encode("cp1252"))
    (saved / "lost.html").write_text("<p>")
    summary = dataset("ingest", saved.parent, "--out", tmp_path / "own")
    assert rows(tmp_path / "own/links", "target", "text") == [("https://own.example/x/y", "café")]
    assert "--base" in summary["problems"][0]
    dataset("ingest", saved.parent, "--out", tmp_path / "based", "--base", f"{URL}docs")
    assert column(tmp_path / "based/links", "source") == [f"{URL}docs/sub/a%20b.html"]


def test_workers_share_one_file_and_write_the_same_parts(tmp_path):
    rng = Random(0)
    pages = {
        f"{URL}{n}": menu(*rng.sample(range(99), 9)) + f"<p>{'word ' * 20_000}" for n in range(130)
    }
    archive = write_warc(tmp_path / "a.warc.gz", pages)
    parts = []
    for workers in (1, 2):
        run(
            "dataset",
            "ingest",
            archive,
            "--out",
            out := tmp_path / f"{workers}",
            "--workers",
            workers,
        )
        parts.append({path.name: path.read_bytes() for path in out.glob("links/*")})
    assert len(parts[0]) > 2
    assert parts[0] == parts[1]


def test_an_interrupted_ingest_is_finished_before_it_is_built(tmp_path, monkeypatch):
    archive, crawl = write_warc(tmp_path / "a.warc", {URL: HTML}), tmp_path / "crawl"
    with monkeypatch.context() as patch:
        patch.setattr("dataset.ingest.finish", lambda *_: sys.exit(130))
        with pytest.raises(SystemExit):
            dataset("ingest", archive, "--out", crawl)
    with pytest.raises(InputError, match="not finished"):
        dataset("build", crawl, "--out", tmp_path / "graphs")
    dataset("ingest", archive, "--out", crawl)
    assert dataset("build", crawl, "--out", tmp_path / "graphs")["graphs"]["full"]["edges"] == 1


def test_a_rerun_adds_nothing_and_other_input_is_refused(tmp_path):
    first, second = (write_warc(tmp_path / f"{n}.warc", {f"{URL}{n}": HTML}) for n in range(2))
    for _ in range(2):
        dataset("ingest", first, "--out", tmp_path / "crawl")
    with pytest.raises(InputError, match="--force"):
        dataset("ingest", second, "--out", tmp_path / "crawl")
    with pytest.raises(InputError, match="not a crawl"):
        dataset("ingest", second, "--out", tmp_path, "--force")
    assert column(tmp_path / "crawl/links", "source") == [f"{URL}0"]
