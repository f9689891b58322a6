"""The run that ships, and what runs do on sites that they never saw."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dataset import InputError
from dataset.graphs.indexed import load_graph
from dataset.roles import ROLES
from dataset.tables.edges import EdgeFile
from model import load_run, pretrained, storage
from model.models.registry import make_model
from model.run import all_scores
from model.settings import Settings
from tests.model.graphs import CPU
from tests.support import ROOT, column, rows, run, write_csv

CHANCES = [f"p_{role}" for role in ROLES]
QUICK = Settings(epochs=2, patience=0)


def blog(host, posts=40):
    """Rows of source, target, role and text, for a site whose roles follow from how it is made."""
    subjects = ["kites", "bees", "maps", "bread", "boats", "clocks", "ferns"]
    titles = [f"Notes on {subjects[n % 7]} and {subjects[n // 7]}" for n in range(posts)]
    site = f"https://{host}"
    urls = [f"{site}/2024/{title.lower().replace(' ', '-')}/" for title in titles]
    links = [(f"{site}/", url, "navigation", text) for url, text in zip(urls, titles, strict=True)]
    for n, url in enumerate(urls):
        own = [(f"{site}/{name}", "navigation", name.title()) for name in ("", "about", "archive")]
        own += [
            (urls[n - 1], "navigation", "Older"),
            (urls[(n + 1) % posts], "navigation", "Newer"),
        ]
        own.append((f"https://twitter.com/intent/tweet?url={url}", "action", "Tweet"))
        own.append((f"https://guild{n}.example/{subjects[n % 7]}.html", "suggestion", "a survey"))
        links += [(url, *link) for link in own]
    return links


def graph_of(links):
    return load_graph(EdgeFile.of(links), with_text=True)


def chances(table):
    return np.column_stack([table[name] for name in CHANCES])


@pytest.mark.parametrize("columns", [2, 4])
def test_the_pretrained_run_labels_a_new_site_with_or_without_text(columns):
    links = blog("new.example")
    table = load_run("pretrained").predict([link[:columns] for link in links])
    truth, predicted = np.array([link[2] for link in links]), np.array(table["role"])
    for role in ROLES:
        assert np.mean(predicted[truth == role] == role) > 0.9
    assert np.mean(table["confidence"]) > 0.8


def test_text_tells_a_writers_link_from_a_templates():
    links = blog("new.example")
    writers, templates = (
        load_run("pretrained").predict([*links, (links[5][1], links[20][1], None, text)])
        for text in ("our earlier notes", "Next page")
    )
    assert chances(writers)[-1, 1] > chances(templates)[-1, 1] + 0.3


@pytest.mark.parametrize("blank", ["", None])
def test_a_blank_text_column_is_no_text(blank):
    links, shipped = blog("new.example"), load_run("pretrained")
    table = shipped.predict([(*link[:3], blank) for link in links])
    assert chances(table) == pytest.approx(chances(shipped.predict([own[:2] for own in links])))


def test_the_shipped_files_are_small_and_hold_no_pages():
    files = list(pretrained.FOLDER.iterdir())
    assert sum(file.stat().st_size for file in files) < 5_000_000
    assert not any(re.search(rb"https?:|\.example", file.read_bytes()) for file in files)
    assert not any(len(pq.read_table(file)) for file in files if file.suffix == ".parquet")


def test_predict_keeps_what_rank_needs_of_an_export_and_says_what_it_read(tmp_path):
    links = blog("new.example")
    lines = [(source, target, text, role == "action") for source, target, role, text in links]
    edges = write_csv(tmp_path / "links.csv", [("source", "target", "text", "nofollow"), *lines])
    printed = run("model.predict", "pretrained", edges, "--out", out := tmp_path / "roles.parquet")
    assert "URLs and text" in printed.stdout
    assert rows(out, "source", "target", "nofollow") == [(s, t, n) for s, t, _, n in lines]
    for_rank = pa.Table.from_batches(pretrained.predict_roles(EdgeFile(edges)))
    assert for_rank["role"].to_pylist() == column(out, "role")


def test_a_run_keeps_its_conventions_on_its_site_and_leaves_others_to_the_pretrained_run(trainer):
    # This user knows no actions, and calls a tweet a suggestion.
    own = [(s, t, role.replace("action", "suggestion"), x) for s, t, role, x in blog("own.example")]
    other = blog("other.example")
    table = trainer.fit(graph_of(own), replace(QUICK, epochs=10)).predict([*own, *other])
    assert table["site_unseen"].to_pylist() == [False] * len(own) + [True] * len(other)
    assert table["role"].to_pylist()[: len(own)] == [link[2] for link in own]
    shipped = load_run("pretrained").predict([*own, *other])
    assert chances(table)[len(own) :] == pytest.approx(chances(shipped)[len(own) :], abs=1e-5)


@pytest.mark.parametrize("change", [{"start": "scratch"}, {"structure_only": True}])
def test_a_run_without_a_fallback_is_never_sure_on_a_new_site(trainer, change):
    trained = trainer.fit(graph_of(blog("own.example")), replace(QUICK, epochs=10, **change))
    assert np.max(trained.predict(blog("own.example"))["confidence"]) > 0.9
    assert np.max(trained.predict(blog("other.example"))["confidence"]) <= 2 / 3 + 1e-6


def test_a_run_of_format_1_stays_as_sure_as_it_was_on_a_new_site():
    table = load_run(ROOT / "tests/stored/1/runs/composed").predict(blog("other.example"))
    assert np.max(table["confidence"]) > 0.9


@pytest.mark.parametrize("settings", [Settings(), Settings(text=False), Settings(dim=48)])
def test_before_any_training_a_run_scores_as_the_weights_that_it_starts_from(settings):
    graph = graph_of(blog("own.example"))
    model = make_model(graph, settings, CPU)
    model.warm_start(None)
    shipped = load_run("pretrained").model.for_new_edges()
    shipped.add_edges(graph)
    expected = all_scores(shipped, graph if settings.text else replace(graph, text=None))
    assert all_scores(model, graph).numpy() == pytest.approx(expected.numpy(), abs=1e-3)


def test_a_run_that_reads_text_is_saved_whole_and_can_be_a_start(trainer, tmp_path):
    links = blog("own.example")
    trained = trainer.fit(graph_of(links), QUICK)
    storage.save(trained, tmp_path, {})
    assert load_run(tmp_path).predict(links).equals(trained.predict(links))
    further = trainer.fit(graph_of(blog("b.example")), replace(QUICK, start=str(tmp_path)))
    assert {*trained.model.vocabulary.tolist()} <= {*further.model.vocabulary.tolist()}


def test_a_start_must_be_a_composed_run(trainer):
    start = str(ROOT / "tests/stored/1/runs/transh")
    with pytest.raises(InputError, match=r"--start takes .* TransH"):
        trainer.fit(graph_of(blog("own.example")), replace(QUICK, start=start))


def test_a_users_own_run_named_pretrained_still_opens(trainer, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := Path("pretrained")).mkdir()
    storage.save(trainer.fit(graph_of(blog("own.example")), QUICK), folder, {})
    assert len(load_run("pretrained").model.graph)
