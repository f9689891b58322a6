"""The paper's negative sampling: another source or target with chance α/2 each, else another role.

Triples are rows of (source, target, role). All of it runs on the triples' device.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from dataset.common.errors import InputError
from dataset.graphs.indexed import Graph
from model.devices import needed_rows

SOURCE, TARGET, ROLE = range(3)
DRAWS = 8
"""The most draws for one negative, so that a dense graph cannot hang training."""

_FIBONACCI = 0x9E3779B97F4A7C15 - (1 << 64)  # multiplier of Knuth's hash, as a signed number


class TripleSet:
    """Tells which triples are among some known ones."""

    def __init__(self, triples: Tensor, pages: int, roles: int) -> None:
        if pages**2 * roles >= 1 << 63:
            raise InputError("The graph has too many pages for this many roles.")
        self._pages, self._roles = pages, roles
        self._keys = self._key(triples).sort().values
        # A flag for each hashed key spares nearly every other triple a search through all the keys.
        self._hash_bits = min((16 * len(triples)).bit_length(), 27)
        self._flags = triples.new_zeros(1 << self._hash_bits, dtype=torch.bool)
        self._flags.index_fill_(0, self._hash(self._keys), True)

    def contains(self, triples: Tensor) -> Tensor:
        keys = self._key(triples)
        found = self._flags.index_select(0, self._hash(keys))
        rows = needed_rows(found)
        suspects = keys.index_select(0, rows)
        places = torch.searchsorted(self._keys, suspects).clamp_(max=len(self._keys) - 1)
        return found.index_copy_(0, rows, self._keys.index_select(0, places) == suspects)

    def _key(self, triples: Tensor) -> Tensor:
        source, target, role = triples.unbind(1)
        return (source.long() * self._pages).add_(target).mul_(self._roles).add_(role)

    def _hash(self, keys: Tensor) -> Tensor:
        return (keys * _FIBONACCI >> 64 - self._hash_bits) & (1 << self._hash_bits) - 1


class NegativeSampler:
    """Holds a graph's triples on a device, and pairs each with a corrupted one."""

    def __init__(self, graph: Graph, alpha: float, side: str, device: torch.device) -> None:
        triples = np.column_stack([graph.source, graph.target, graph.role])
        pages = np.flatnonzero(np.bincount(triples[:, :ROLE].ravel())).astype(triples.dtype)
        source_share = _bern(graph) if side == "bern" else np.full(len(graph.roles), 0.5)
        self.triples = torch.from_numpy(triples).to(device)
        self._pages = torch.from_numpy(pages).to(device)
        self._source_chance = torch.from_numpy(alpha * source_share).float().to(device)
        self._alpha, self._roles = alpha, len(graph.roles)
        self._known = TripleSet(self.triples, len(graph.names), self._roles)

    def sample(self, positives: Tensor) -> tuple[Tensor, Tensor]:
        """A negative for each triple, and whether it is usable.

        A negative that is a training triple is drawn again. After ``DRAWS``, it is not usable.
        """
        columns = self._choose_columns(positives[:, ROLE])
        negatives = self._corrupt(positives, columns)
        known = self._known.contains(negatives)

        # The further draws are made all at once, and the first that is no training triple wins.
        rows = needed_rows(known)
        repeated = rows.repeat(DRAWS - 1)
        redrawn = self._corrupt(positives[repeated], columns[repeated])
        draws = torch.cat([negatives[rows], redrawn]).view(DRAWS, len(rows), 3)
        draws_known = torch.cat([known[rows], self._known.contains(redrawn)]).view(DRAWS, len(rows))
        all_known, first_new = draws_known.min(dim=0)
        negatives[rows] = draws[first_new, torch.arange(len(rows), device=rows.device)]
        known[rows] = all_known
        return negatives, ~known

    def _choose_columns(self, roles: Tensor) -> Tensor:
        """For each triple, which of ``SOURCE``, ``TARGET`` and ``ROLE`` to replace."""
        draws = torch.rand(len(roles), device=roles.device)
        spares_source = draws >= self._source_chance.index_select(0, roles)
        return spares_source.long() + (draws >= self._alpha)

    def _corrupt(self, triples: Tensor, columns: Tensor) -> Tensor:
        roles = triples[:, ROLE]
        pages = self._pages.index_select(0, torch.randint_like(roles, len(self._pages)))
        other_roles = torch.randint_like(roles, self._roles - 1)
        other_roles += other_roles >= roles  # skips the triple's own
        values = torch.where(columns == ROLE, other_roles, pages)
        return triples.scatter(1, columns[:, None], values[:, None])


def _bern(graph: Graph) -> NDArray[np.float64]:
    """For each role, the chance of corrupting the source (Wang et al. 2014).

    Their tph / (tph + hpt) equals the role's distinct targets over its distinct ends.
    """
    roles = len(graph.roles)

    def distinct_by_role(pages: NDArray[np.int32]) -> NDArray[np.intp]:
        pairs = np.unique(pages.astype(np.int64) * roles + graph.role)
        return np.bincount(pairs % roles, minlength=roles)

    sources, targets = distinct_by_role(graph.source), distinct_by_role(graph.target)
    return np.asarray(targets / np.maximum(sources + targets, 1))
