"""A command changes only files that it wrote, and --force never touches an input or a stranger."""

import json
import os
import shutil
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dataset import InputError
from dataset.common.errors import CrawlChanged
from dataset.common.outputs import Origin, output_file, output_folder
from dataset.labelling.labeller import Labeller
from dataset.storage.crawl import Crawl
from dataset.storage.manifest import Manifest
from dataset.storage.writing import writing
from tests.crawler.server import Site
from tests.support import ROOT, column, dataset, menu, prose, rows, run, write_csv, write_warc

URL = "https://example.org"
STORED = ROOT / "tests/stored/1"
EDGES = [(f"n{n}", f"n{(7 * n + role) % 30}", "ab"[role]) for n in range(30) for role in (0, 1)]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def site_archive(path, pages):
    return write_warc(path, {f"{URL}/{n}": menu(n + 1) + prose("/cited") for n in range(pages)})


@pytest.fixture
def edges(tmp_path):
    return write_csv(tmp_path / "edges.csv", [("source", "target", "role"), *EDGES])


@pytest.fixture
def crawl(tmp_path):
    dataset("ingest", site_archive(tmp_path / "a.warc.gz", 3), "--out", tmp_path / "crawl")
    return tmp_path / "crawl"


def test_force_replaces_neither_a_strangers_file_nor_an_input(edges, tmp_path):
    (notes := tmp_path / "notes.csv").write_text("mine")
    dataset("export", edges, "--out", ours := tmp_path / "ours.csv")
    (link := tmp_path / "link.csv").symlink_to(ours)
    before = contents(tmp_path)
    with pytest.raises(InputError, match="not even --force"):
        dataset("export", edges, "--out", notes, "--force")
    for out in (ours, link):
        with pytest.raises(InputError, match="is an input"):
            dataset("export", ours, "--out", out, "--force")
    assert contents(tmp_path) == before


def test_an_edit_is_seen_though_size_and_time_are_the_same(edges, tmp_path):
    for _ in range(2):
        dataset("export", edges, "--out", out := tmp_path / "out.csv")
    original, times = out.read_bytes(), out.stat()
    out.write_bytes(original.replace(b"n1", b"m1"))
    os.utime(out, ns=(times.st_atime_ns, times.st_mtime_ns))
    with pytest.raises(InputError, match="has been edited"):
        dataset("export", edges, "--out", out)
    dataset("export", edges, "--out", out, "--force")
    assert out.read_bytes() == original


def test_a_folder_loses_only_our_own_unedited_files(tmp_path):
    def write(*names):
        with output_folder(tmp_path, Origin("test"), force=True) as draft:
            for name in names:
                (draft / name).write_text("ours")

    write("kept", "obsolete", "edited")
    for name in ("edited", "theirs"):
        (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="theirs was not written"):
        write("kept", "theirs")
    write("kept", "new")
    held = {path.name: path.read_text() for path in tmp_path.glob("[!.]*")}
    assert held == {"kept": "ours", "new": "ours", "edited": "mine", "theirs": "mine"}


def test_one_output_takes_one_writer_and_a_live_draft_is_left_alone(tmp_path):
    with output_file(tmp_path / "a.csv", Origin("test")) as draft:
        draft.write_text("first")
        with pytest.raises(InputError, match="Another command"):
            output_file(tmp_path / "a.csv", Origin("test")).__enter__()
        with output_file(tmp_path / "b.csv", Origin("test")) as other:
            other.write_text("second")
    assert [(tmp_path / name).read_text() for name in ("a.csv", "b.csv")] == ["first", "second"]


def test_build_keeps_an_edited_card_and_the_graphs_of_another_crawl(crawl, tmp_path):
    dataset("build", crawl, "--out", graphs := tmp_path / "graphs")
    dataset("ingest", tmp_path / "a.warc.gz", "--out", crawl, "--force")
    with pytest.raises(InputError, match="other crawl"):
        dataset("build", crawl, "--out", graphs)
    dataset("build", crawl, "--out", graphs, "--force")
    (graphs / "README.md").write_text("My licence")
    with pytest.raises(InputError, match=r"README\.md has been edited"):
        dataset("build", crawl, "--out", graphs)


def test_the_output_of_version_0_1_is_replaced_only_by_force(crawl, tmp_path):
    shutil.copytree(STORED / "graphs", graphs := tmp_path / "graphs")
    (graphs / ".linkroles").write_text(json.dumps(["build", {"scope": "site"}]))
    with pytest.raises(InputError, match="--force"):
        dataset("build", crawl, "--out", graphs)
    dataset("build", crawl, "--out", graphs, "--force")
    assert len(column(graphs / "full.parquet", "source")) == 6


def test_training_with_other_settings_takes_a_new_name(edges, tmp_path):
    for epochs in (1, 2, 1):
        run("model.train", edges, "--model", "transe", "--epochs", epochs, cwd=tmp_path)
    runs = sorted((tmp_path / "data/runs").iterdir())
    records = {one.name: json.loads((one / "run.json").read_text()) for one in runs}
    assert {name: len(own["curve"]) for name, own in records.items()} == {"edges": 1, "edges-2": 2}


@pytest.mark.parametrize("foreign", ['[{"title": "a feed"}]', '{"format": 1}', "", '{"pages": 3}'])
def test_a_folder_with_another_programs_crawl_json_is_left_alone(tmp_path, foreign):
    (tmp_path / "project/archive").mkdir(parents=True)
    archive = site_archive(tmp_path / "project/archive/0000000.warc.gz", 2)
    (tmp_path / "project/crawl.json").write_text(foreign)
    before = contents(tmp_path)
    with pytest.raises(InputError, match="not a crawl"):
        dataset("ingest", archive, "--out", tmp_path / "project", "--force")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("options", [[], ["--force"]])
def test_files_added_to_a_crawl_are_neither_read_nor_removed(crawl, tmp_path, options):
    (part,) = crawl.glob("pages/*")
    (crawl / "backup").mkdir()
    copies = [crawl / "backup" / part.name, part.with_stem(f"{part.stem}-1")]
    copies += [crawl / "links/0000009.parquet", crawl / "inputs/notes.json"]
    for copy in copies:
        shutil.copy(part, copy)
    assert dataset("ingest", tmp_path / "a.warc.gz", "--out", crawl, *options)["pages"] == 3
    assert all(copy.exists() for copy in copies)


def test_a_replacement_without_a_page_leaves_the_old_crawl(crawl, tmp_path):
    before = contents(crawl)
    with pytest.raises(InputError):
        dataset("ingest", write_warc(tmp_path / "empty.warc", {}), "--out", crawl, "--force")
    assert contents(crawl) == before


def test_a_reader_sees_one_set_of_parts_or_is_told(crawl, tmp_path):
    reader, writer = Crawl(crawl), Crawl(crawl)
    (part,) = reader.parts()
    writer.commit("later", {table: writer.read_part(table, part) for table in ("links", "pages")})
    assert (len(reader.read("pages")), len(writer.read("pages"))) == (3, 6)
    dataset("ingest", site_archive(tmp_path / "b.warc.gz", 5), "--out", crawl, "--force")
    with pytest.raises(CrawlChanged):
        reader.read("links")


def test_an_ingest_is_done_again_when_the_labeller_has_changed(crawl, tmp_path, monkeypatch):
    dataset("build", crawl, "--out", tmp_path / "graphs")
    monkeypatch.setattr(Labeller, "version", property(lambda _: "newer"))
    dataset("ingest", tmp_path / "a.warc.gz", "--out", crawl)
    assert column(crawl / "pages", "labeller") == ["newer"] * 3
    dataset("build", crawl, "--out", tmp_path / "graphs")  # it is still the same crawl


def test_a_kept_crawl_is_relabelled_in_place_and_still_resumes(tmp_path):
    (rules := tmp_path / "rules.toml").write_text("[[rule]]\nrole = 'suggestion'\ncss = 'nav'")
    out = tmp_path / "crawl"
    with Site({}, lambda path: menu(f"/{int(path[1:]) + 1}", "https://far.example/")) as site:
        command = ["crawler", "--seed", f"{site.url}/0", "--out", out, "--delay", 0, "--keep"]
        run(*command, "--pages", 3)
        kept, pages = contents(out / "archive"), rows(out / "pages", "url", "skipped")
        with pytest.raises(InputError, match="--force"):
            dataset("ingest", out / "archive", "--out", out, "--rules", rules)
        dataset("ingest", out / "archive", "--out", out, "--rules", rules, "--force")
        assert (contents(out / "archive"), rows(out / "pages", "url", "skipped")) == (kept, pages)
        run(*command, "--pages", 5, "--rules", rules)
    assert column(out / "links", "role") == ["suggestion"] * 10
    assert site.paths == [f"/{n}" for n in range(5)]


def test_a_crawl_of_format_1_is_relabelled_whole(tmp_path):
    shutil.copytree(STORED / "crawl", out := tmp_path / "crawl")
    dataset("ingest", out, "--out", out)
    for table, columns in {
        "links": ["href"],
        "pages": ["url", "skipped"],
        "steps": ["target"],
    }.items():
        assert rows(out / table, *columns) == rows(STORED / "crawl" / table, *columns)
    assert [*contents(out / "archive").values()] == [*contents(STORED / "crawl/archive").values()]
    assert set(column(out / "pages", "labeller")) - {None} == {Labeller.load().version}


def test_an_input_in_a_linked_folder_of_the_crawl_outlives_force(tmp_path):
    shutil.copytree(STORED / "crawl", out := tmp_path / "crawl")
    (out / "archive").symlink_to(disk := (out / "archive").rename(tmp_path / "other-disk"))
    before = contents(disk)
    dataset("ingest", *out.glob("archive/*"), "--out", out, "--force")
    assert contents(disk) == before != {}


def test_a_crawl_that_lost_its_pages_table_is_not_taken_for_empty(tmp_path):
    shutil.copytree(STORED / "crawl", out := tmp_path / "crawl")
    shutil.rmtree(out / "pages")
    before = contents(out / "archive")
    with pytest.raises(InputError, match="differs"):
        dataset("ingest", site_archive(tmp_path / "b.warc.gz", 2), "--out", out)
    assert contents(out / "archive") == before != {}


def test_going_on_with_the_old_crawl_removes_an_abandoned_replacement(crawl, tmp_path):
    before = contents(crawl)
    other = Manifest("ingest", {"files": "others"})
    with pytest.raises(KeyboardInterrupt), writing(Crawl(crawl), other, force=True):
        raise KeyboardInterrupt
    assert contents(crawl) != before
    dataset("ingest", tmp_path / "a.warc.gz", "--out", crawl)
    assert contents(crawl) == before


@pytest.mark.parametrize("table", [{"other": [1]}, {"source": [[1]]}])
def test_a_part_that_holds_another_table_is_damaged(crawl, table):
    (part,) = crawl.glob("links/*")
    pq.write_table(pa.table(table), part)
    with pytest.raises(InputError, match="is damaged"):
        Crawl(crawl).read("links")


def test_a_changed_byte_is_damage_and_not_another_url(crawl, tmp_path):
    dataset("build", crawl, "--out", tmp_path / "graphs")
    graph, (part,) = tmp_path / "graphs/full.parquet", crawl.glob("links/*")
    for path in (graph, part):
        path.write_bytes(path.read_bytes().replace(b"example", b"exbmple", 1))
    with pytest.raises(InputError, match="checksum"):
        Crawl(crawl).read("links")
    with pytest.raises(InputError, match="checksum"):
        dataset("export", graph, "--out", tmp_path / "edges.csv")


def test_a_damaged_record_vouches_for_no_file(edges, tmp_path):
    dataset("export", edges, "--out", out := tmp_path / "out.csv")
    (tmp_path / ".out.csv.linkroles").write_text('{"origin": 5, "files": 5}')
    with pytest.raises(InputError, match="move it away"):
        dataset("export", edges, "--out", out, "--force")


@pytest.mark.parametrize("command", ["export", "rank"])
def test_an_output_never_joins_the_parts_that_it_is_made_from(edges, tmp_path, command):
    dataset("export", edges, "--out", tmp_path / "parts/0.parquet")
    with pytest.raises(InputError, match="part of the input"):
        dataset(command, tmp_path / "parts", "--out", tmp_path / "parts/all.parquet", "--force")


def test_a_table_on_another_disk_is_replaced(crawl, tmp_path):
    if not os.path.ismount("/dev/shm"):
        pytest.skip("needs a second file system")
    with TemporaryDirectory(dir="/dev/shm") as disk:
        (crawl / "links").symlink_to(shutil.move(crawl / "links", disk))
        dataset("ingest", site_archive(tmp_path / "b.warc.gz", 5), "--out", crawl, "--force")
        assert len(column(crawl / "links", "href")) == 10


def test_damaged_nodes_beside_a_graph_are_named(crawl, tmp_path):
    dataset("build", crawl, "--out", tmp_path / "graphs")
    pq.write_table(pa.table({"url": [[1]], "status": [200]}), tmp_path / "graphs/nodes.parquet")
    with pytest.raises(InputError, match=r"nodes\.parquet cannot be read"):
        dataset("rank", tmp_path / "graphs/full.parquet")
