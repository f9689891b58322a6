"""The state of unfinished training, in safetensors files."""

import json
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from safetensors import SafetensorError, safe_open
from torch import Tensor

from dataset.common.files import atomic
from model.weights import save_tensors

_SECONDS = 2.0  # between checkpoints, at least
_OVERHEAD = 0.05  # the share of training's time that saving may take


class Checkpoint(NamedTuple):
    """A stage after some epochs: groups of named tensors, and the learning curve so far."""

    tensors: dict[str, dict[str, Tensor]]
    curve: list[Any]


class Checkpoints:
    """The checkpoints of one run, a file for each stage.

    ``fingerprint`` names the data and settings, so that no other run's state is resumed.
    ``on_note`` is told when a stage resumes, and when it cannot.
    """

    def __init__(
        self, folder: Path, fingerprint: str, on_note: Callable[[str], None] = lambda _: None
    ) -> None:
        self._folder, self._fingerprint, self._on_note = folder, fingerprint, on_note
        self._due = time.monotonic() + _SECONDS

    def save_if_due(
        self, stage: str, checkpoint: Callable[[], Checkpoint], *, stage_ended: bool = False
    ) -> None:
        """Save if it is time to, or if this ends a stage that took long enough to be saved."""
        path, start = self._path(stage), time.monotonic()
        if start >= self._due or (stage_ended and path.exists()):
            _write(checkpoint(), path)
            self._due = time.monotonic() + max(_SECONDS, (time.monotonic() - start) / _OVERHEAD)

    def load(self, stage: str) -> Checkpoint | None:
        """The stage's checkpoint, on the CPU. A damaged one counts as none."""
        path = self._path(stage)
        if not path.exists():
            return None
        try:
            saved = _read(path)
        except (OSError, SafetensorError, ValueError) as error:
            self._on_note(f"The checkpoint of {stage} is damaged ({error}), so it starts again.")
            return None
        self._on_note(f"Resuming {stage} after epoch {len(saved.curve)}.")
        return saved

    def _path(self, stage: str) -> Path:
        return self._folder / f"{self._fingerprint}-{stage}.safetensors"


def _write(checkpoint: Checkpoint, path: Path) -> None:
    tensors = {
        f"{group}/{name}": tensor.cpu().contiguous()
        for group, named in checkpoint.tensors.items()
        for name, tensor in named.items()
    }
    curve = json.dumps(checkpoint.curve)
    with atomic(path) as draft:
        save_tensors(tensors, draft, {"curve": curve, "checksum": _checksum(tensors, curve)})


def _read(path: Path) -> Checkpoint:
    with safe_open(path, "pt") as file:
        metadata = file.metadata() or {}
        tensors = {key: file.get_tensor(key).clone() for key in file.keys()}  # noqa: SIM118
    if metadata.get("checksum") != _checksum(tensors, metadata.get("curve", "")):
        raise ValueError("its checksum differs")
    groups: dict[str, dict[str, Tensor]] = {}
    for key, tensor in tensors.items():
        group, _, name = key.partition("/")
        groups.setdefault(group, {})[name] = tensor
    return Checkpoint(groups, json.loads(metadata["curve"]))


def _checksum(tensors: dict[str, Tensor], curve: str) -> str:
    checksum = zlib.crc32(curve.encode())
    for name, tensor in sorted(tensors.items()):
        checksum = zlib.crc32(f"{name} {tensor.dtype} {tuple(tensor.shape)}".encode(), checksum)
        checksum = zlib.crc32(tensor.numpy().data, checksum)
    return str(checksum)
