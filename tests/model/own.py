"""Models as a user would write them, from public names alone."""

import torch
from torch import nn

from model import LinkModel, TripleModel


class Bilinear(LinkModel):
    def __init__(self, graph, settings):
        super().__init__(graph, settings)
        self.sources = self.targets = nn.Embedding(len(graph.names) + 1, 8)  # tied weights
        self.layers = nn.Sequential(nn.Dropout(0.1), nn.Linear(24, len(graph.roles)))

    def forward(self, source, target):
        h, t = self.sources(source), self.targets(target)
        return self.layers(torch.cat([h, t, h * t], dim=1))


class DistMult(TripleModel):
    def __init__(self, graph, settings):
        super().__init__(graph, settings)
        self.diagonals = nn.Parameter(torch.randn(len(graph.roles), self.dim))

    def distance(self, h, roles, t):
        return -(h * self.diagonals[roles] * t).sum(dim=1)
