"""How a model is trained. Importing this does not import torch."""

from dataclasses import dataclass

from dataset.common.errors import InputError

PAPER_MODELS = ("transe", "transh", "transr")
MODELS = ("composed", *PAPER_MODELS)
ALPHAS = (0.3, 0.5, 0.7, 1.0)
MAX_DIM = 2_048


@dataclass(frozen=True)
class Settings:
    """None leaves a value to be chosen from the model and the graph."""

    model: str = "composed"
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

    def __post_init__(self) -> None:
        if self.alpha is not None and not 0 < self.alpha <= 1:
            raise InputError(f"--alpha must be above 0 and at most 1, or auto, not {self.alpha}.")
        if (self.dim or 0) > MAX_DIM:
            raise InputError(f"--dim may be at most {MAX_DIM:,}.")

    @property
    def model_name(self) -> str:
        return f"Trans{self.model[-1].upper()}" if self.model in PAPER_MODELS else self.model

    @property
    def title(self) -> str:
        if self.model == "composed":
            return "composed, structure only" if self.structure_only else "composed"
        return f"{self.model_name}, α {f'{self.alpha:g}' if self.alpha else 'auto'}"
