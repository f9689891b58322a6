import numpy as np
import pyarrow as pa
import torch

from dataset.graphs.indexed import Graph
from dataset.roles import ROLES

CPU = torch.device("cpu")


def graph_of(triples, pages, roles=ROLES):
    """From rows of source, target and role numbers."""
    source, target, role = np.array(triples, np.int32).T.copy()
    names = pa.array([f"page{number}" for number in range(pages)], pa.large_string())
    return Graph(names, source, target, role.astype(np.int16), tuple(roles))
