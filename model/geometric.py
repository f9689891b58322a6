"""A graph for PyTorch Geometric."""

from pathlib import Path
from typing import TYPE_CHECKING

import torch

from dataset.common.errors import InputError
from dataset.graphs.indexed import load_graph
from dataset.graphs.splits import stratified_split
from dataset.tables.edges import EdgeFile, EdgeSource

if TYPE_CHECKING:
    from torch_geometric.data import Data


def to_geometric(edges: EdgeSource, *, seed: int = 0) -> "Data":
    """Return an edge list, or a folder's full graph, as a ``Data`` for classifying edges.

    It has an edge for each input row. ``y`` is its index in ``roles``, or -1 if it has no role,
    and ``urls`` names the nodes. ``train_mask``, ``val_mask`` and ``test_mask`` split each role
    80:10:10; a row that repeats an earlier one is in none of them.
    """
    try:
        from torch_geometric.data import Data  # optional
    except ImportError:
        raise InputError("This needs PyTorch Geometric: `pip install torch_geometric`.") from None

    if isinstance(edges, str | Path) and Path(edges, "full.parquet").is_file():
        edges = Path(edges, "full.parquet")
    graph = load_graph(EdgeFile.of(edges))
    splits = stratified_split(graph, seed)

    def mask(split: str) -> torch.Tensor:
        return torch.zeros(len(graph), dtype=torch.bool).index_fill(
            0, torch.tensor(splits[split]), 1
        )

    return Data(
        edge_index=torch.stack([torch.tensor(graph.source), torch.tensor(graph.target)]).long(),
        y=torch.tensor(graph.role).long(),
        num_nodes=len(graph.names),
        urls=graph.names.to_pylist(),
        roles=graph.roles,
        train_mask=mask("train"),
        val_mask=mask("valid"),
        test_mask=mask("test"),
    )
