"""Reading a run of format 1 as one of today's that predicts the same."""

from typing import Any

import torch
from torch import Tensor

from model.models.base import LinkModel
from model.models.composed import Composed

_RENAMED = {
    "table.vectors": "embedding.weight",
    "table.squares": "embedding.accumulator",
    "stand_ins_by_role": "oov_by_role",
}


def upgraded_record(record: dict[str, Any]) -> dict[str, Any]:
    """The contents of run.json, with today's fields."""
    calibration = record["calibration"]
    return record | {
        "calibration": calibration | {"logit_bias": calibration["lift"]},
        "settings": record["settings"] | {"text": False, "start": "scratch"},
    }


def upgraded_weights(weights: dict[str, Tensor], model: LinkModel) -> dict[str, Tensor]:
    """The weights for ``model``, which was just made from the run's graph and settings."""
    weights = {_RENAMED.get(name, name): tensor for name, tensor in weights.items()}
    if not isinstance(model, Composed):
        return weights
    # One layer read three vectors and then the measures. The inputs added since stand after
    # these, and get weights of zero. The vocabulary was not stored, but made from the graph.
    first_layer, vectors = weights.pop("network.0.weight"), 3 * model.dim
    return {
        "vocabulary": model.vocabulary,
        "free_pages": model.free_pages,
        "vector_layer.weight": _padded(first_layer[:, :vectors], model.vector_layer.in_features),
        "measure_layer.weight": _padded(first_layer[:, vectors:], model.measure_layer.in_features),
        "measure_layer.bias": weights.pop("network.0.bias"),
        **{
            f"network.{old - 1}.{kind}": weights.pop(f"network.{old}.{kind}")
            for old in (2, 4)
            for kind in ("weight", "bias")
        },
        **weights,
    }


def _padded(weight: Tensor, columns: int) -> Tensor:
    return torch.nn.functional.pad(weight, (0, columns - weight.shape[1]))
