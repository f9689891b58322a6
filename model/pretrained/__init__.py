"""The run that ships with linkroles. docs/pretrained.md is its model card."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from model import load_run

if TYPE_CHECKING:
    import pyarrow as pa

    from dataset.tables.edges import EdgeFile

NAME = "pretrained"
FOLDER = Path(__file__).parent / "run"


def predict_roles(file: "EdgeFile") -> Iterator["pa.RecordBatch"]:
    """A row with a ``role`` for each of the file's edges. ``rank`` finds this by an entry point."""
    return load_run(FOLDER).stream_file(file)
