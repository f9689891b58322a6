"""How a model is trained. Importing this does not import torch."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import dataclass, fields
from typing import Self

from dataset.common import console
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

    @classmethod
    def from_arguments(cls, args: Namespace) -> Self:
        return cls(**{f.name: getattr(args, f.name) for f in fields(cls) if hasattr(args, f.name)})

    @property
    def model_name(self) -> str:
        return f"Trans{self.model[-1].upper()}" if self.model in PAPER_MODELS else self.model

    @property
    def title(self) -> str:
        if self.model == "composed":
            return "composed, structure only" if self.structure_only else "composed"
        return f"{self.model_name}, α {f'{self.alpha:g}' if self.alpha else 'auto'}"


def add_model_choice(parser: ArgumentParser) -> None:
    parser.add_argument("--model", type=str.lower, choices=MODELS, default=Settings.model)
    parser.add_argument(
        "--alpha",
        type=lambda text: None if text == "auto" else _above_zero(text),
        default=Settings.alpha,
        metavar="A",
        help="share of negatives with another page; 1 is the original model, auto chooses on a "
        "validation split (default: %(default)s)",
    )
    parser.add_argument("--structure-only", action="store_true", help="keep URLs from the model")


def add_training(parser: ArgumentParser) -> None:
    add, count, whole = parser.add_argument, console.positive, console.whole
    add("--dim", type=count, metavar="D", help="of a page's vector (default: 50; composed 32)")
    add("--norm", choices=("l2", "l1"), default=Settings.norm, help="l2 is squared")
    add("--side", choices=("uniform", "bern"), default=Settings.side, help="which end to corrupt")
    add("--margin", type=_above_zero, default=Settings.margin, help="default: %(default)s")
    add("--rate", type=_above_zero, help="learning rate of page vectors (default: by model)")
    add("--batch", type=count, metavar="N", help="edges a step (default: by the graph's size)")
    add("--epochs", type=count, metavar="N", help="at most (default: by the graph's size)")
    patience = "epochs without a better validation F1; 0 never stops early (default: %(default)s)"
    add("--patience", type=whole, default=Settings.patience, metavar="N", help=patience)
    add("--seed", type=whole, default=Settings.seed, metavar="N")
    add_device(parser)


def add_device(parser: ArgumentParser) -> None:
    parser.add_argument("--device", default="auto", metavar="D", help="auto, cpu, cuda or cuda:N")


def add_folds(parser: ArgumentParser) -> None:
    parser.add_argument("--folds", type=console.positive, default=5, metavar="K", help="default: 5")


def _above_zero(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError(f"takes a number above 0, not {text!r}")
