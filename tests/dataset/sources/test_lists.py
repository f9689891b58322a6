import gzip

import pytest

from dataset import InputError
from dataset.labelling.labeller import Labeller
from dataset.sources.kept import KeptPages
from tests.dataset.sources.records import SITE, http, page, record
from tests.support import column, dataset


def write_archive(path, *names):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(b"".join(record(f"/{name}", http(page(f"/from-{name}"))) for name in names))


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace("\n", "\r\n").replace("/", "\\").encode("utf-16"),
        lambda text: ("# mine\n\n" + "".join(f' "{line}" \n' for line in text.split())).encode(
            "utf-8-sig"
        ),
    ],
)
def test_a_list_as_users_save_it(tmp_path, ingest, save):
    for name in "aé":
        write_archive(tmp_path / f"in/{name}.warc", len(name.encode()))
    (tmp_path / "warc.paths").write_bytes(save("in/a.warc\nin/é.warc\n"))
    result = ingest(tmp_path / "warc.paths")
    assert (list(result.pages), result.summary["problems"]) == ([f"{SITE}/1", f"{SITE}/2"], [])


def test_the_prefix_is_remembered_from_any_folder(tmp_path, ingest, monkeypatch):
    write_archive(tmp_path / "store/a.warc", "a")
    (tmp_path / "warc.paths").write_text("a.warc")
    monkeypatch.chdir(tmp_path)
    crawl = str(ingest("warc.paths", "--prefix", "store").crawl)
    monkeypatch.chdir("/")
    assert KeptPages(crawl).get(f"{SITE}/a").body.decode() == page("/from-a")
    write_archive(tmp_path / "store/a.warc", "b")
    assert KeptPages(crawl).get(f"{SITE}/a") is None


def test_a_missing_archive_is_added_later_and_a_changed_one_is_refused(tmp_path):
    write_archive(tmp_path / "1.warc", "a")
    (tmp_path / "warc.paths").write_text("1.warc\n2.warc\n")
    command = ["ingest", tmp_path / "warc.paths", "--out", tmp_path / "crawl"]
    assert "2.warc cannot be read" in dataset(*command)["problems"][0]
    write_archive(tmp_path / "2.warc", "a", "b")
    assert (dataset(*command)["pages"], dataset(*command)["problems"]) == (2, [])

    write_archive(tmp_path / "1.warc", "c", "d")
    with pytest.raises(InputError, match=r"1\.warc has changed.*--force"):
        dataset(*command)
    assert len(column(tmp_path / "crawl/pages", "url")) == 2
    assert dataset(*command, "--force")["pages"] == 4


def test_a_new_labeller_never_replaces_a_crawl_by_a_smaller_one(tmp_path, monkeypatch):
    for name in "ab":
        write_archive(tmp_path / f"{name}.warc", name)
    (tmp_path / "warc.paths").write_text("a.warc\nb.warc\n")
    dataset(*(command := ["ingest", tmp_path / "warc.paths", "--out", tmp_path / "crawl"]))
    monkeypatch.setattr(Labeller.load(), "version", "newer")
    (tmp_path / "b.warc").rename(tmp_path / "away")
    with pytest.raises(InputError, match=r"b\.warc cannot be read.*stays as it was"):
        dataset(*command)
    assert len(column(tmp_path / "crawl/pages", "url")) == 2
    (tmp_path / "away").rename(tmp_path / "b.warc")
    dataset(*command)
    assert column(tmp_path / "crawl/pages", "labeller") == ["newer"] * 2


def test_a_rerun_restores_a_part_that_was_lost(tmp_path):
    write_archive(tmp_path / "a.warc", "a")
    write_archive(tmp_path / "b.warc", "b")
    dataset(*(command := ["ingest", *tmp_path.glob("*.warc"), "--out", tmp_path / "crawl"]))
    next((tmp_path / "crawl/pages").iterdir()).unlink()
    assert dataset(*command)["pages"] == len(column(tmp_path / "crawl/links", "href")) == 2
