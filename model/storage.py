"""A run on disk: JSON, safetensors and Parquet. Nothing is pickled."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from safetensors import SafetensorError
from safetensors.torch import load_file
from safetensors.torch import save as serialise

from dataset.common.errors import InputError
from dataset.graphs.indexed import Graph
from dataset.storage.runs import DISAGREEMENTS, MAP, RECORD, RUN_FORMAT, read_record
from model.models.catalogue import make_net
from model.run import Run
from model.settings import Settings
from model.training.calibration import Calibration
from model.training.loop import Epoch
from model.training.team import choose_device

_WEIGHTS, _EDGES, _PAGES = "weights.safetensors", "edges.parquet", "pages.parquet"
_MAPPED_PAGES = 1_500


def save(run: Run, folder: Path, figures: dict[str, Any], disagreements: pa.Table) -> None:
    """Write a run's files to an empty folder."""
    graph = run.net.graph
    (folder / _WEIGHTS).write_bytes(serialise(run.net.state_dict()))
    tables = {
        _EDGES: pa.table({"source": graph.source, "target": graph.target, "role": graph.role}),
        _PAGES: pa.table({"url": graph.names}),
        MAP: _map(run),
        DISAGREEMENTS: disagreements,
    }
    for name, table in tables.items():
        pq.write_table(table, folder / name, compression="zstd", use_dictionary=False)
    record = {
        "format": RUN_FORMAT,
        "title": run.net.settings.title,
        "settings": asdict(run.net.settings),
        "roles": run.roles,
        "calibration": asdict(run.calibration),
        "curve": [epoch._asdict() for epoch in run.curve],
        **figures,
    }
    (folder / RECORD).write_text(json.dumps(record, indent=2))


def load(folder: Path, device: str = "auto") -> Run:
    record, chosen = read_record(folder), choose_device(device)
    try:
        edges, pages = (pq.ParquetFile(folder / name).read() for name in (_EDGES, _PAGES))
        source, target, role = (column.to_numpy() for column in edges.columns)
        graph = Graph(pages["url"].combine_chunks(), source, target, role, tuple(record["roles"]))
        net = make_net(graph, Settings(**record["settings"]), chosen)
        net.load_state_dict(load_file(folder / _WEIGHTS))
        curve = [Epoch(**epoch) for epoch in record["curve"]]
        return Run(net, Calibration(**record["calibration"]), curve)
    except (OSError, pa.ArrowException, SafetensorError, KeyError, RuntimeError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"The run in {folder} is damaged ({reason}). Train it again.") from None


def _map(run: Run) -> pa.Table:
    """Some targets' vectors on their two main axes, with the role of a link to each."""
    graph = run.net.graph
    edges = np.random.default_rng(0).choice(len(graph), min(len(graph), 50_000), replace=False)
    edges = edges[graph.role[edges] >= 0]
    edges = edges[np.sort(np.unique(graph.target[edges], return_index=True)[1])][:_MAPPED_PAGES]
    table = run.vectors(graph.target[edges])
    vectors = table["vector"].combine_chunks().flatten().to_numpy().reshape(len(edges), -1)
    vectors = vectors - vectors.mean(axis=0)
    axes = np.linalg.eigh(vectors.T @ vectors)[1]
    x, y = vectors @ axes[:, -1], vectors @ axes[:, -min(2, len(axes))]
    return pa.table(
        {"url": table["url"], "role": pa.array(graph.roles).take(graph.role[edges]), "x": x, "y": y}
    )
