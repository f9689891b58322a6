import numpy as np
import pytest
import torch
from torch.linalg import vector_norm

from model.models.embedding import SparseEmbedding
from model.models.registry import make_model
from model.settings import PAPER_MODELS, Settings
from tests.model.graphs import graph_of

# h = (0.6, 0.8) and t = (0, -0.2), so h - t = (0.6, 1). Role 0 has r = (0.1, 0); role 1 (0, -0.5).
#   TransE: (0.7, 1) and (0.6, 0.5)
#   TransH, w = (0, 1) and (1, 0): (0.7, 0) and (0, 0.5)
#   TransR, M = [[0, 1], [0.5, 0]] and half the identity: (0.6, 0.6) and (0.3, 0)
DISTANCES = {
    ("transe", "l2"): (1.49, 0.61),
    ("transe", "l1"): (1.7, 1.1),
    ("transh", "l2"): (0.49, 0.25),
    ("transh", "l1"): (0.7, 0.5),
    ("transr", "l2"): (0.72, 0.09),
    ("transr", "l1"): (1.2, 0.3),
}


@pytest.mark.parametrize(("model", "norm"), DISTANCES)
def test_distances_in_prediction_and_in_training(model, norm):
    graph = graph_of([(0, 1, 0)], 2, roles="ab")
    net = make_model(graph, Settings(model, dim=2, norm=norm, margin=1), torch.device("cpu"))
    net.embedding.weight[:2] = torch.tensor([[0.6, 0.8], [0, -0.2]])
    weights = {
        "translations": [[0.1, 0], [0, -0.5]],
        "normals": [[0.0, 1], [1, 0]],
        "matrices": [[[0, 1], [0.5, 0]], [[0.5, 0], [0, 0.5]]],
    }
    net.load_state_dict({name: torch.tensor(value) for name, value in weights.items()}, False)
    first, second = DISTANCES[model, norm]

    assert (-net.scores(graph))[0].tolist() == pytest.approx([first, second])
    # With a page replaced by the other end, h - t is 0 and the distance is that of r alone.
    alone = 0.01 if norm == "l2" else 0.1
    for negative, role, distance in [((0, 1), 1, second), ((0, 0), 0, alone), ((1, 1), 0, alone)]:
        loss = net.loss(
            (torch.tensor([[(0, 1), negative]]), torch.tensor([[0, role]]), torch.ones(1))
        )
        assert loss.item() == pytest.approx(first + 1 - distance)


@pytest.mark.parametrize("model", PAPER_MODELS)
def test_constraints_hold_after_training(trainer, task, model):
    net = trainer.fit(task.graph, Settings(model, epochs=8, rate=0.5, margin=4)).model
    vectors = net.embedding.weight[: len(task.graph.names)]
    assert 0.2 < vector_norm(vectors, dim=1).max() <= 1.0001
    if model == "transh":
        assert vector_norm(net.normals, dim=1).tolist() == pytest.approx([1, 1, 1], abs=1e-5)
        assert (net.normals * net.translations).sum(dim=1).abs().max() < 1e-5
    if model == "transr":
        assert vector_norm(net.translations, dim=1).max() <= 1.0001
        assert vector_norm(vectors @ net.matrices, dim=2).max() <= 1.0001


def test_the_table_steps_against_the_dense_gradient():
    start = torch.tensor(np.random.default_rng(0).normal(size=(5, 3)), dtype=torch.float32)
    rows, weights = torch.tensor([[0, 1], [3, 2]]), torch.tensor([[1.0, -1], [1, 0]])
    dense, table = start.clone().requires_grad_(), SparseEmbedding(start.clone())
    (dense[rows] * weights[..., None]).sum(1).square().sum().backward()
    table(rows, weights).square().sum().backward()
    table.step(*table.take_gradients(), rate=0.1)
    scale = dense.grad.square().mean(dim=1, keepdim=True).add(1e-8).sqrt()
    assert torch.allclose(table.weight, start - 0.1 * dense.grad / scale, atol=1e-6)
