"""Checks against the reference data: real pages, other programs' files and standard cases."""

import csv
import json
from html import escape

import pytest
from warcio import ArchiveIterator

from benchmarks.accuracy import held_out_scores
from benchmarks.reference import refit
from dataset import InputError, label_page, read_edges
from dataset.urls import WEB_SCHEMES, page_url, resolve
from tests.support import dataset, rows, run

# Half a point under what docs/benchmarks/labelling.md says. Raise them as the labeller improves.
FLOORS = {"stackexchange": 98.2, "web": 91.8, "communities": 94.8, "sites": 87.5, "pagination": 99}


def test_accuracy_on_the_held_out_third_has_not_dropped(reference, tmp_path):
    shipped = held_out_scores(tmp_path, None)
    honest = held_out_scores(tmp_path, refit(tmp_path, lambda held: not held))
    for name, floor in FLOORS.items():
        assert min(honest[name]["macro"]["f1"], shipped[name]["macro"]["f1"]) >= floor, name


@pytest.mark.parametrize(("options", "floor"), [([], 97), (["--model", "transh"], 81)])
def test_the_models_keep_their_accuracy(reference, options, floor):
    done = run("model.evaluate", reference / "graphs/mediawiki.tsv.gz", *options, "--json")
    assert json.loads(done.stdout)["macro"]["f1"] >= floor


def test_known_faults_of_other_extractors(reference):
    cases = map(json.loads, (reference / "cases.jsonl").read_text().splitlines())
    cases = [case for case in cases if case["area"] == "link-extraction"]
    assert len(cases) >= 8
    for case in cases:
        page = label_page(case["input"]["html"], case["input"]["url"])
        assert page.target == case["expected"]["targets"], case["fault"]


def test_the_web_platforms_urls(reference):
    cases = json.loads((reference / "formats/url/urltestdata.json").read_text())
    checked = 0
    for case in (case for case in cases if isinstance(case, dict)):
        href, base = case["input"], case["base"] or ""
        if base.startswith(WEB_SCHEMES) and page_url(base) == base and href.isprintable():
            expected = [] if case.get("failure") else [case["href"].partition("#")[0]]
            assert label_page(f'<a href="{escape(href)}">', base).target == expected, href
            checked += 1
    assert checked > 150


def test_archives_of_many_writers_give_their_pages(reference, tmp_path):
    with (reference / "formats/index.csv").open() as file:
        archives = [row for row in csv.DictReader(file) if row["file"].startswith("warc/")]
    assert len(archives) > 10
    for row in archives:
        command = ["ingest", reference / "formats" / row["file"], "--out", tmp_path, "--force"]
        if ".wat" in row["file"]:
            with pytest.raises(InputError, match="no markup"):
                dataset(*command)
        else:
            pages = dataset(*command)["pages"]
            # A page that only refreshes to another is kept as a redirect.
            visits = rows(tmp_path / "pages", "status", "redirect")
            refreshes = sum(status == 200 and bool(redirect) for status, redirect in visits)
            assert pages + refreshes >= int(row["html_pages"] or 1), row["file"]


def recorded(path):
    with path.open("rb") as file:
        for record in ArchiveIterator(file):
            if record.rec_type == "metadata":
                yield record.rec_headers["WARC-Target-URI"], record.content_stream().read()


def test_we_find_the_links_that_heritrix_found(reference, tmp_path):
    archive = reference / "formats/warc/heritrix-archive-org-2008.warc.gz"
    dataset("ingest", archive, "--out", tmp_path)
    ours = set(rows(tmp_path / "links", "source", "target"))
    read = {source for source, _ in ours}
    theirs = {
        (url, resolve(line.split()[1], url))
        for url, body in recorded(archive)
        for line in body.decode("latin-1").splitlines()
        if url in read and line.startswith("outlink:") and line.endswith(" a/@href")
    }
    assert len(theirs & ours) > 0.999 * len(theirs) > 1_000


@pytest.mark.parametrize(
    ("name", "edges"),
    [("snap-p2p-Gnutella08.txt", 20_777), ("screamingfrog-2017-all_inlinks.csv", 307)],
)
def test_other_programs_exports(reference, name, edges):
    assert len(read_edges(reference / "formats/exports" / name)) == edges
