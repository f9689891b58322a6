"""Hiding parts of the composed model's inputs in training, so that it learns to do without them."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from model.features.known_roles import SOURCE_VIEWS
from model.features.structure import Floats
from model.features.urls import SITE_SLOTS

_NEW_SITE, _NEW_SOURCE, _NO_TEXT, _DROPPED_TOKEN = 0.1, 0.1, 0.25, 0.15
_NOISE = 0.2  # standard deviation


class Hidden(NamedTuple):
    """The edges that are shown as if on a new site, from a new source, or without text."""

    site: NDArray[np.bool_]
    source: NDArray[np.bool_]
    text: NDArray[np.bool_]


def draw(edges: int, rng: np.random.Generator) -> Hidden:
    """Choose what to hide of each edge."""
    page, text = rng.random((2, edges))
    return Hidden(page < _NEW_SITE, page > 1 - _NEW_SOURCE, text < _NO_TEXT)


def thinned(counts: Floats, hidden: Hidden, rng: np.random.Generator) -> Floats:
    """Known roles' counts, each a little lower at random.

    A page's exact counts less the edge's own would give the edge's role to its free vector.
    """
    counts = counts * ~hidden.site
    counts[:SOURCE_VIEWS] *= ~hidden.source
    some = counts > 0
    kept = np.broadcast_to(rng.uniform(0.8, 1, counts.shape[2]), counts.shape)
    counts[some] = rng.binomial(counts[some].astype(np.int64), kept[some])
    return counts


def stacked(bags: list[NDArray[np.int32]]) -> NDArray[np.int32]:
    """Bags of embedding rows as one array of shape (n, bags, slots), padded with row 0."""
    rows = np.zeros((len(bags[0]), len(bags), max(bag.shape[1] for bag in bags)), np.int32)
    for index, bag in enumerate(bags):
        rows[:, index, : bag.shape[1]] = bag
    return rows


def dropped(rows: NDArray[np.int32], hidden: Hidden, rng: np.random.Generator) -> NDArray[np.int32]:
    """``stacked`` rows less some at random, and on a new site less the pages' own and hosts'."""
    random_bytes = np.frombuffer(rng.bytes(rows.size), np.uint8).reshape(rows.shape)
    rows = rows * (random_bytes >= round(256 * _DROPPED_TOKEN))
    rows[hidden.site, :2, : 1 + SITE_SLOTS] = 0
    return rows


def noise(shape: tuple[int, ...], device: torch.device) -> Tensor:
    """Uniform noise for vectors, so that small differences between them carry nothing."""
    bound = _NOISE * 3**0.5
    return torch.empty(shape, device=device).uniform_(-bound, bound)
