"""Models that classify links. docs/python.md describes this API.

Its names are imported on first use: torch takes a second to import, which ``--help`` should not.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from model.api import cross_validate, fit, make_folds, save_run
    from model.evaluation.cross import CrossValidation
    from model.geometric import to_geometric
    from model.models.base import LinkModel
    from model.models.embedding import SparseEmbedding
    from model.models.triples import TripleModel
    from model.run import Run
    from model.settings import Settings

__all__ = [
    "CrossValidation",
    "LinkModel",
    "Run",
    "Settings",
    "SparseEmbedding",
    "TripleModel",
    "cross_validate",
    "fit",
    "load_run",
    "make_folds",
    "save_run",
    "to_geometric",
]
_MODULES = {
    **dict.fromkeys(("cross_validate", "fit", "make_folds", "save_run"), "model.api"),
    "CrossValidation": "model.evaluation.cross",
    "LinkModel": "model.models.base",
    "Run": "model.run",
    "Settings": "model.settings",
    "SparseEmbedding": "model.models.embedding",
    "TripleModel": "model.models.triples",
    "to_geometric": "model.geometric",
}


def load_run(
    folder: str | Path, device: str = "auto", *, model: "type[LinkModel] | None" = None
) -> "Run":
    """Open a saved run, or ``"pretrained"``. A run of your own model needs its class."""
    from model.storage import load

    return load(Path(folder), device, model)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
