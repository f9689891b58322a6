"""The models by name."""

import torch

from dataset.graphs.indexed import Graph
from model.models.composed import Composed
from model.models.net import Net
from model.models.translation import TransE, TransH, TransR
from model.settings import Settings

NETS: dict[str, type[Net]] = {
    "composed": Composed,
    "transe": TransE,
    "transh": TransH,
    "transr": TransR,
}


def make_net(graph: Graph, settings: Settings, device: torch.device) -> Net:
    """The first weights depend on the seed alone, and leave the caller's generator as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(settings.seed)
        return NETS[settings.model](graph, settings).to(device)
