"""Starting one composed model from another's weights."""

from typing import TYPE_CHECKING

import torch
from torch import Tensor

if TYPE_CHECKING:
    from model.models.composed import Composed


@torch.no_grad()
def copy_weights(start: "Composed", model: "Composed") -> None:
    """Copy what the two have in common. ``model`` must have all of ``start``'s vocabulary.

    They may differ in roles, in dimension and in whether they read text. A measure that only
    ``model`` has starts with no effect.
    """
    dim = min(start.dim, model.dim)
    tokens = start.vocabulary.numpy()
    vectors = start.embedding.weight[1 : 1 + len(tokens), :dim]
    model.embedding.weight[model.tensor(model.token_rows[tokens]), :dim] = vectors.to(model.device)
    _by_vector(model)[..., :dim] = _by_vector(start)[..., :dim]

    theirs, ours = start.measure_layer, model.measure_layer
    ours.weight.zero_()
    ours.bias.copy_(theirs.bias)
    for kind, span in model.features.columns.items():
        if kind in start.features.columns and (kind != "roles" or _same_roles(start, model)):
            ours.weight[:, span] = theirs.weight[:, start.features.columns[kind]]

    model.network[1].load_state_dict(start.network[1].state_dict())
    for row, role in enumerate(model.graph.roles):
        if role in start.graph.roles:
            for name, output in model.network[-1].named_parameters():
                output[row] = start.network[-1].get_parameter(name)[start.graph.roles.index(role)]


def _by_vector(model: "Composed") -> Tensor:
    """A view of the first layer's weights for vectors, of shape (hidden, vectors, dim)."""
    weight: Tensor = model.vector_layer.weight.unflatten(1, (-1, model.dim))
    return weight


def _same_roles(start: "Composed", model: "Composed") -> bool:
    return start.graph.roles == model.graph.roles
