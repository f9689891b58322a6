"""Our optimisers against torch's."""

import copy

import torch
from torch import nn

from model import LinkModel, Settings, SparseEmbedding
from model.devices import seeded
from model.models.registry import make_model
from model.training.distributed import ProcessGroup
from model.training.optimiser import BETAS, EPSILON, Optimiser
from tests.model.graphs import CPU, graph_of


class Linear(LinkModel):
    def __init__(self, graph, settings):
        super().__init__(graph, settings)
        self.layer = nn.Linear(4, 3)


def test_the_dense_step_is_adams():
    ours = make_model(graph_of([(0, 1, 0)], 2), Settings(Linear, rate=0.2), CPU)
    theirs = copy.deepcopy(ours.layer)
    optimiser = Optimiser(ours, ProcessGroup())
    adam = torch.optim.Adam(theirs.parameters(), 0.1, BETAS, EPSILON)
    for inputs in torch.arange(40.0).sin().view(5, 2, 4):
        for layer in (ours.layer, theirs):
            layer(inputs).square().sum().backward()
        optimiser.step(rate_scale=0.5)
        adam.step()
        adam.zero_grad()
    torch.testing.assert_close(ours.layer.state_dict(), theirs.state_dict())


def test_with_one_dimension_the_embeddings_step_is_adagrads():
    with seeded(0, CPU):
        start = torch.randn(9, 1)
        batches = [(torch.randperm(9)[:6].view(3, 2), torch.randn(3, 2)) for _ in range(5)]
    ours, theirs = SparseEmbedding(start.clone(), 0.3), start.clone().requires_grad_()
    adagrad = torch.optim.Adagrad([theirs], 0.1, initial_accumulator_value=0.3, eps=0)
    for rows, weights in batches:
        ours(rows, weights).square().sum().backward()
        ours.step(*ours.take_gradients(), rate=0.1)
        (theirs[rows] * weights[..., None]).sum(dim=1).square().sum().backward()
        adagrad.step()
        adagrad.zero_grad()
    torch.testing.assert_close(ours.weight, theirs.detach())


def test_a_row_has_one_accumulator_and_a_weight_of_zero_moves_nothing():
    start = torch.arange(15.0).cos().view(5, 3)
    rows, weights = torch.tensor([[0, 1], [3, 2]]), torch.tensor([[1.0, -1], [1, 0]])
    dense, embedding = start.clone().requires_grad_(), SparseEmbedding(start.clone())
    (dense[rows] * weights[..., None]).sum(1).square().sum().backward()
    embedding(rows, weights).square().sum().backward()
    embedding.step(*embedding.take_gradients(), rate=0.1)
    scale = dense.grad.square().mean(dim=1, keepdim=True).add(1e-8).sqrt()
    torch.testing.assert_close(embedding.weight, start - 0.1 * dense.grad / scale)
