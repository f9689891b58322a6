"""The built-in models by name, and making a model from settings."""

import torch

from dataset.common.errors import InputError
from dataset.graphs.indexed import Graph
from model.devices import seeded
from model.models.base import LinkModel
from model.models.composed import Composed
from model.models.translation import TransE, TransH, TransR
from model.settings import Settings

BUILT_IN: dict[str, type[LinkModel]] = {
    model.name: model for model in (Composed, TransE, TransH, TransR)
}


def model_class(model: str | type[LinkModel]) -> type[LinkModel]:
    """The class of a built-in model's name, or a user's own class."""
    if isinstance(model, type) and issubclass(model, LinkModel):
        return model
    if not isinstance(model, str) or model not in BUILT_IN:
        raise InputError(
            f"There is no model {model!r}. Give one of {', '.join(BUILT_IN)}, "
            "or a subclass of model.LinkModel."
        )
    return BUILT_IN[model]


def title_of(settings: Settings) -> str:
    """How tables name the model of these settings."""
    return model_class(settings.model).title(settings)


def make_model(graph: Graph, settings: Settings, device: torch.device) -> LinkModel:
    """An untrained model, whose weights depend on the seed and not on the device."""
    with seeded(settings.seed, torch.device("cpu")):
        return model_class(settings.model)(graph, settings).to(device).eval()
