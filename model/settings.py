"""How a model is trained. Importing this does not import torch."""

import math
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from dataset.common.errors import InputError

if TYPE_CHECKING:
    from model.models.base import LinkModel

PAPER_MODELS = ("transe", "transh", "transr")
MODELS = ("composed", *PAPER_MODELS)
ALPHAS = (0.3, 0.5, 0.7, 1.0)
NORMS = ("l2", "l1")
SIDES = ("uniform", "bern")
MAX_DIM = 2_048


@dataclass(frozen=True)
class Settings:
    """The options of training. None leaves a value to be chosen from the model and the graph."""

    model: "str | type[LinkModel]" = "composed"
    """A built-in model's name, or a class of the user's."""
    alpha: float | None = 0.3
    """The chance that a negative has another page rather than another role."""
    dim: int | None = None
    norm: str = "l2"
    side: str = "uniform"
    margin: float = 0.4
    rate: float | None = None
    batch: int | None = None
    epochs: int | None = None
    patience: int = 25
    seed: int = 0
    structure_only: bool = False
    text: bool = True
    """Whether a model that can read anchor text does."""
    start: str = "pretrained"
    """The weights that the composed model starts from: ``pretrained``, ``scratch`` or a run."""

    def __post_init__(self) -> None:
        for name, choices in (("norm", NORMS), ("side", SIDES)):
            self._require(name, getattr(self, name) in choices, " or ".join(choices))
        for name in ("patience", "seed"):
            value = getattr(self, name)
            self._require(name, isinstance(value, int) and value >= 0, "a whole number from 0")
        for name in ("dim", "batch", "epochs"):
            value = getattr(self, name)
            counts = value is None or (isinstance(value, int) and value >= 1)
            self._require(name, counts, "a whole number from 1")
        self._require("dim", (self.dim or 0) <= MAX_DIM, f"at most {MAX_DIM:,}")
        self._require("margin", _is_positive(self.margin), "a number above 0")
        self._require("rate", self.rate is None or _is_positive(self.rate), "a number above 0")
        is_chance = self.alpha is None or (_is_positive(self.alpha) and self.alpha <= 1)
        self._require("alpha", is_chance, "above 0 and at most 1, or auto (None in Python)")

    def as_json(self) -> dict[str, Any]:
        """The settings as a run records them, with the model by its name."""
        name = self.model if isinstance(self.model, str) else self.model.name
        return asdict(self) | {"model": name}

    def _require(self, name: str, holds: bool, expected: str) -> None:
        if not holds:
            raise InputError(f"--{name} must be {expected}, not {getattr(self, name)!r}.")


def _is_positive(value: object) -> bool:
    return isinstance(value, int | float) and 0 < value < math.inf
