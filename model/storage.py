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

from dataset.common.errors import InputError
from dataset.graphs.indexed import UNLABELLED, Graph
from dataset.storage.runs import DISAGREEMENTS, MAP, RECORD, RUN_FORMAT, read_record
from model import format_1, pretrained
from model.devices import choose_device
from model.models.base import LinkModel, NoPageVectors
from model.models.registry import BUILT_IN, make_model
from model.run import Run
from model.settings import Settings
from model.training.calibration import Calibration
from model.training.loop import Epoch
from model.weights import save_tensors

_WEIGHTS, _EDGES, _PAGES = "weights.safetensors", "edges.parquet", "pages.parquet"
_MAPPED_PAGES = 1_500
_MAP_SCHEMA = pa.schema({"url": "string", "role": "string", "x": "float32", "y": "float32"})
_DISAGREEMENTS_SCHEMA = pa.schema(
    dict.fromkeys(("source", "target", "role", "label"), "string") | {"confidence": "float32"}
)
_DAMAGE = (
    OSError,
    pa.ArrowException,
    SafetensorError,
    AttributeError,
    LookupError,
    TypeError,
    ValueError,
)


def save(
    run: Run, folder: Path, figures: dict[str, Any], disagreements: pa.Table | None = None
) -> None:
    """Write a run's files to an empty folder."""
    graph = run.model.graph
    save_tensors(run.model.state_dict(), folder / _WEIGHTS)
    edges = {"source": graph.source, "target": graph.target, "role": graph.role}
    if graph.text is not None and run.model.reads_text(run.model.settings):
        edges["text"] = graph.text
    tables = {
        _EDGES: pa.table(edges),
        _PAGES: pa.table({"url": graph.names}),
        MAP: _map(run),
        DISAGREEMENTS: disagreements or _DISAGREEMENTS_SCHEMA.empty_table(),
    }
    for name, table in tables.items():
        pq.write_table(table, folder / name, compression="zstd", use_dictionary=["text"])
    record = {
        "format": RUN_FORMAT,
        "title": run.title,
        "settings": run.model.settings.as_json(),
        "roles": run.roles,
        "calibration": asdict(run.calibration),
        "curve": [epoch._asdict() for epoch in run.curve],
        **figures,
    }
    (folder / RECORD).write_text(json.dumps(record, indent=2))


def load(folder: Path, device: str = "auto", own_class: type[LinkModel] | None = None) -> Run:
    """Open a run. That of a user's model needs its class."""
    if folder == Path(pretrained.NAME) and not (folder / RECORD).exists():
        folder = pretrained.FOLDER
    record = read_record(folder)
    try:
        name, graph = record["settings"]["model"], _read_graph(folder, record["roles"])
        weights = load_file(folder / _WEIGHTS)
        if record["format"] == 1:
            record = format_1.upgraded_record(record)
        settings = Settings(**record["settings"] | {"model": own_class or name})
        calibration = _read_calibration(record["calibration"], len(graph.roles))
        curve = [Epoch(**epoch) for epoch in record["curve"]]
    except (*_DAMAGE, InputError) as error:
        raise _damaged(folder, error) from None
    _check_model_name(folder, str(name), own_class)
    model = make_model(graph, settings, choose_device(device, len(graph)))
    try:
        if record["format"] == 1:
            weights = format_1.upgraded_weights(weights, model)
        model.load_state_dict(weights)
    except (RuntimeError, LookupError) as error:
        if own_class:
            raise InputError(f"The weights in {folder} do not fit the class. {error}") from None
        raise _damaged(folder, ValueError("its weights do not fit its settings")) from error
    return Run(model, calibration, curve, minds_new_sites=record["format"] > 1)


def _check_model_name(folder: Path, name: str, own_class: type[LinkModel] | None) -> None:
    if own_class and own_class.name != name:
        raise InputError(f"{folder} is a run of the model {name}, not of {own_class.name}.")
    if not own_class and name not in BUILT_IN:
        raise InputError(
            f"{folder} is a run of the model {name}, which is not built in. Open it from Python "
            f"with its class: model.load_run({str(folder)!r}, model={name})."
        )


def _read_graph(folder: Path, roles: list[str]) -> Graph:
    edges, pages = (pq.ParquetFile(folder / name).read() for name in (_EDGES, _PAGES))
    source, target, role = (edges[name].to_numpy() for name in ("source", "target", "role"))
    names = pages["url"].combine_chunks()
    ends_fit = all(np.all((end >= 0) & (end < len(names))) for end in (source, target))
    roles_fit = np.all((role >= UNLABELLED) & (role < len(roles)))
    # The pretrained run has neither edges nor pages. Any other has an edge with a role.
    roles_fit &= not len(names) or np.any(role != UNLABELLED)
    if not (ends_fit and roles_fit and all(isinstance(own, str) for own in roles)):
        raise ValueError("its edges do not fit its pages and roles")
    names.validate(full=True)
    text = edges["text"].combine_chunks() if "text" in edges.column_names else None
    return Graph(names, source, target, role, tuple(roles), text)


def _read_calibration(fields: dict[str, Any], roles: int) -> Calibration:
    calibration = Calibration(float(fields["temperature"]), list(map(float, fields["logit_bias"])))
    if not calibration.temperature > 0 or len(calibration.logit_bias) != roles:
        raise ValueError("its calibration does not fit its roles")
    return calibration


def _damaged(folder: Path, error: Exception) -> InputError:
    reason = f"{error} is missing" if isinstance(error, KeyError) else str(error).partition("\n")[0]
    return InputError(f"The run in {folder} is damaged ({reason}). Train it again.")


def _map(run: Run) -> pa.Table:
    """Some targets' vectors on their two main axes, with the role of a link to each."""
    graph = run.model.graph
    labelled = np.flatnonzero(graph.role != UNLABELLED)
    if not len(labelled):
        return _MAP_SCHEMA.empty_table()
    edges = np.random.default_rng(0).choice(labelled, min(len(labelled), 50_000), replace=False)
    first_to_each_target = np.sort(np.unique(graph.target[edges], return_index=True)[1])
    edges = edges[first_to_each_target][:_MAPPED_PAGES]
    try:
        table = run.vectors(graph.target[edges])
    except NoPageVectors:
        return _MAP_SCHEMA.empty_table()
    vectors = table["vector"].combine_chunks().flatten().to_numpy().reshape(len(edges), -1)
    vectors = vectors - vectors.mean(axis=0)
    axes = np.linalg.eigh(vectors.T @ vectors)[1]
    x, y = vectors @ axes[:, -1], vectors @ axes[:, -min(2, len(axes))]
    roles = pa.array(graph.roles).take(graph.role[edges])
    return pa.table([table["url"], roles, x, y], schema=_MAP_SCHEMA)
