"""The files of a run that can be read without torch. ``model`` writes them."""

import json
from pathlib import Path
from typing import Any

from dataset.common.errors import InputError
from dataset.common.outputs import recover

RUN_FORMAT = 2
RECORD, MAP, DISAGREEMENTS = "run.json", "map.parquet", "disagreements.parquet"


def read_record(folder: Path) -> dict[str, Any]:
    """A run's settings, learning curve and scores."""
    recover(folder)
    try:
        record: dict[str, Any] = json.loads((folder / RECORD).read_text())
        newer = record["format"] > RUN_FORMAT
    except (OSError, ValueError, KeyError, TypeError):
        if (folder / "full" / RECORD).is_file():
            raise InputError(f"{folder} holds several runs. Name one: {folder / 'full'}") from None
        raise InputError(f"{folder} holds no finished run. Make one: linkroles train") from None
    if newer:
        raise InputError(f"{folder} is from a newer linkroles. Upgrade to read it.")
    return record
