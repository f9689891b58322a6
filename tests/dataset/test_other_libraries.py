"""The libraries that researchers load graphs with. They are in the benchmarks' environment."""

from collections import Counter

import pytest

from tests.support import dataset, rows

EDGE = ("source", "target", "role")


def test_hugging_face_datasets_opens_a_folder_of_graphs(demo_graphs, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    datasets = pytest.importorskip("datasets")
    for name, file in ((None, "full"), ("balanced", "balanced")):
        loaded = datasets.load_dataset(str(demo_graphs), name, cache_dir=str(tmp_path))["train"]
        edges = [tuple(row[column] for column in EDGE) for row in loaded]
        assert edges == rows(demo_graphs / f"{file}.parquet", *EDGE)
    assert (
        "url"
        in datasets.load_dataset(str(demo_graphs), "nodes", cache_dir=str(tmp_path))["train"][0]
    )


def test_pytorch_geometric_gets_every_edge_and_stratified_masks(demo_graphs):
    layers = pytest.importorskip("torch_geometric.nn")
    import torch

    from model import to_geometric

    data = to_geometric(demo_graphs)
    assert data.validate()
    ends, roles = data.edge_index.T.tolist(), [data.roles[code] for code in data.y]
    edges = [(data.urls[s], data.urls[t], role) for (s, t), role in zip(ends, roles, strict=True)]
    assert edges == rows(demo_graphs / "full.parquet", *EDGE)
    assert (data.train_mask.int() + data.val_mask + data.test_mask == 1).all()
    due = {code: round(count / 10) for code, count in Counter(data.y.tolist()).items()}
    assert Counter(data.y[data.test_mask].tolist()) == due
    hidden = layers.GCNConv(1, 4)(
        torch.ones(data.num_nodes, 1), data.edge_index[:, data.train_mask]
    )
    assert hidden.shape == (len(data.urls), 4)


def test_pykeen_keeps_every_triple(demo_graphs, tmp_path):
    pykeen = pytest.importorskip("pykeen.datasets")
    sizes = dataset("export", demo_graphs / "full.parquet", "--out", tmp_path, "--format", "pykeen")
    loaded = pykeen.PathDataset(*(tmp_path / f"{name}.txt" for name in ("train", "test", "valid")))
    splits = (loaded.training, loaded.validation, loaded.testing)
    assert [split.num_triples for split in splits] == list(sizes.values())
