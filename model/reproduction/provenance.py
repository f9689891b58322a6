"""What it takes to run the experiments again and get the same figures."""

import hashlib
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from dataset.graphs.indexed import Graph
from dataset.tables.edges import EdgeFile
from model.devices import choose_device
from model.reproduction.experiments import PAPER_EPOCHS, Experiments, Protocol

_PACKAGES = ("linkroles", "torch", "numpy", "scipy", "scikit-learn", "pyarrow", "matplotlib")


def provenance(
    command: str, protocol: Protocol, graphs: list[tuple[EdgeFile, Experiments]]
) -> dict[str, Any]:
    """The command, its settings, the software, and hashes of the inputs and the folds."""
    varied = ("model", "alpha", "seed", "structure_only", "text", "start")
    return {
        "command": command,
        "seeds": list(protocol.seeds),
        "folds": protocol.folds,
        "settings": {k: v for k, v in protocol.base.as_json().items() if k not in varied},
        "epochs_of_papers_models": protocol.base.epochs or PAPER_EPOCHS,
        "versions": {"python": platform.python_version(), **{p: version(p) for p in _PACKAGES}},
        "platform": platform.platform(),
        "graphs": {
            experiments.name: {
                "path": str(file.path),
                "made_by": file.provenance(),
                "file_sha256": _file_hash(Path(file.path)),
                "edges_sha256": _edges_hash(experiments.task.graph),
                "folds_sha256": _folds_hash(experiments),
                "device": str(choose_device(protocol.device, len(experiments.task.graph))),
                "best_model": str(experiments.best()),
            }
            for file, experiments in graphs
        },
    }


def _file_hash(path: Path) -> str | None:
    """None for a folder of parts or a URI."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _edges_hash(graph: Graph) -> str:
    """Of the distinct edges in order, and so the same in any file format."""
    digest = hashlib.sha256("\n".join([*graph.roles, *graph.names.to_pylist()]).encode())
    digest.update(np.array([graph.source, graph.target, graph.role], "<i4").data)
    return digest.hexdigest()


def _folds_hash(experiments: Experiments) -> str:
    rows = np.concatenate([test for tests in experiments.tests.values() for test in tests])
    return hashlib.sha256(rows.astype("<i8").data).hexdigest()
