"""The state of unfinished training, in safetensors files."""

import json
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import cast

from safetensors import safe_open
from safetensors.torch import save
from torch import Tensor

from dataset.common import console
from dataset.common.files import atomic
from model.training.team import Team

State = dict[str, dict[str, Tensor]]
Saved = tuple[State, list[list[float]]]

_SECONDS = 2.0  # between checkpoints, at least
_OVERHEAD = 0.05


class Checkpoints:
    """``fingerprint`` names the data and settings, so that no other run's state is resumed."""

    def __init__(self, folder: Path, fingerprint: str) -> None:
        self._folder, self._fingerprint = folder, fingerprint
        self._due = time.monotonic() + _SECONDS

    def offer(
        self, stage: str, state: Callable[[], State], curve: Sequence[object], last: bool = False
    ) -> None:
        """Save if it is time to, or if this ends a stage that took long enough to be saved."""
        path, start = self._path(stage), time.monotonic()
        if start < self._due and not (last and path.exists()):
            return
        tensors = {
            f"{group}/{name}": t for group, own in state().items() for name, t in own.items()
        }
        with atomic(path) as draft:
            draft.write_bytes(save(tensors, {"curve": json.dumps(curve)}))
        self._due = time.monotonic() + max(_SECONDS, (time.monotonic() - start) / _OVERHEAD)

    def load(self, stage: str, team: Team) -> Saved | None:
        saved: Saved | None = None
        if team.leads and self._path(stage).exists():
            with safe_open(self._path(stage), "pt") as file:
                saved = {}, json.loads(file.metadata()["curve"])
                for key in file.keys():  # noqa: SIM118  (not a dict)
                    group, _, name = key.partition("/")
                    saved[0].setdefault(group, {})[name] = file.get_tensor(key).clone()
            console.note(f"Resuming {stage} after epoch {len(saved[1])}.")
        if saved := cast(Saved | None, team.leaders(saved)):
            for tensors in saved[0].values():
                tensors.update({name: tensor.to(team.device) for name, tensor in tensors.items()})
        return saved

    def _path(self, stage: str) -> Path:
        return self._folder / f"checkpoint-{self._fingerprint}-{stage}.safetensors"
