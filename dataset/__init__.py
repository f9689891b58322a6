"""Links, their roles, and the graphs made of them. docs/python.md describes this API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dataset.common.errors import InputError
    from dataset.graphs.export import to_networkx
    from dataset.labelling.labeller import Labeller, label_page, label_site
    from dataset.tables.edges import read_edges

__all__ = ["InputError", "Labeller", "label_page", "label_site", "read_edges", "to_networkx"]

# Loaded on first use, so that each command imports only what it needs.
_HOMES = {
    "InputError": "common.errors",
    "Labeller": "labelling.labeller",
    "label_page": "labelling.labeller",
    "label_site": "labelling.labeller",
    "read_edges": "tables.edges",
    "to_networkx": "graphs.export",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
