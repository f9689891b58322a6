"""Embeddings that classify links. docs/python.md describes this API."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from model.models.base import LinkModel
    from model.run import Run


def load_run(
    folder: str | Path, device: str = "auto", *, model: "type[LinkModel] | None" = None
) -> "Run":
    """Open a run that ``python -m model.train`` saved."""
    from model.storage import load  # torch takes a second to import, which --help should not

    return load(Path(folder), device, model)
