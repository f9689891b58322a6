from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.linalg import vector_norm

from model import devices
from model.models.registry import make_model
from model.models.translation import TransH
from model.settings import NORMS, PAPER_MODELS, Settings
from tests.model.graphs import CPU, graph_of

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


@pytest.mark.parametrize(("name", "norm"), DISTANCES)
def test_distances_worked_by_hand(name, norm):
    graph = graph_of([(0, 1, 0)], 2, roles="ab")
    model = make_model(graph, Settings(name, dim=2, norm=norm, margin=1), CPU)
    model.embedding.weight[:2] = torch.tensor([[0.6, 0.8], [0, -0.2]])
    weights = {
        "translations": [[0.1, 0], [0, -0.5]],
        "normals": [[0.0, 1], [1, 0]],
        "matrices": [[[0, 1], [0.5, 0]], [[0.5, 0], [0, 0.5]]],
    }
    model.load_state_dict({key: torch.tensor(value) for key, value in weights.items()}, False)
    first, second = DISTANCES[name, norm]

    h, t = model.embedding.weight[[0, 0]], model.embedding.weight[[1, 1]]
    assert model.distance(h, torch.arange(2), t).tolist() == pytest.approx([first, second])
    assert (-model.scores(graph))[0].tolist() == pytest.approx([first, second])
    # With a page replaced by the other end, h - t is 0 and the distance is that of r alone.
    alone = 0.01 if norm == "l2" else 0.1
    for negative, role, distance in [((0, 1), 1, second), ((0, 0), 0, alone), ((1, 1), 0, alone)]:
        pair = torch.tensor([[(0, 1), negative]]), torch.tensor([[0, role]])
        assert model.loss((*pair, torch.ones(1))).item() == pytest.approx(first + 1 - distance)
        assert model.loss((*pair, torch.zeros(1))).item() == 0


@pytest.mark.parametrize("name", PAPER_MODELS)
@pytest.mark.parametrize("skipping", [("cpu",), ()], ids=["as on the CPU", "as on a GPU"])
@settings(max_examples=12)
@given(st.sampled_from([2, 3, 70]), st.sampled_from(NORMS), st.integers(0, 99))
def test_the_fast_path_has_the_formulas_values_and_gradients(name, skipping, roles, norm, seed):
    graph = graph_of([(0, 1, 0)], 9, roles=map(str, range(roles)))
    model = make_model(graph, Settings(name, dim=5, norm=norm), CPU)
    with devices.seeded(seed, CPU), torch.no_grad():
        for tensor in (model.embedding.weight, *model.parameters()):
            tensor.normal_()
        ends, role = torch.randint(9, (40, 2)), torch.randint(roles, (40,))

    h, t = (model.embedding.weight[end].requires_grad_() for end in ends.T)
    plain = model.distance(h, role, t)
    of_h, *of_parameters = torch.autograd.grad(plain.sum(), [h, *model.parameters()])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(devices, "_SKIPPING_DEVICES", skipping)
        with torch.no_grad():
            in_place = model(ends, role)
        fast = model(ends, role)
    fast.sum().backward()

    (gradient,) = model.embedding.take_gradients()
    ours = [in_place, fast, gradient.of_sums, *(own.grad for own in model.parameters())]
    torch.testing.assert_close(ours, [plain, plain, of_h, *of_parameters], rtol=1e-3, atol=1e-3)


def test_a_subclass_with_its_own_formula_is_scored_by_it():
    class Constant(TransH):
        def distance(self, h, roles, t):
            return roles + 7.0

    graph = graph_of([(0, 1, 0)], 2)
    assert make_model(graph, Settings(Constant), CPU).scores(graph).tolist() == [[-7, -8, -9]]


@pytest.mark.parametrize("name", PAPER_MODELS)
def test_constraints_hold_after_training(trainer, task, name):
    model = trainer.fit(task.graph, Settings(name, epochs=8, rate=0.5, margin=4)).model
    vectors = model.embedding.weight[: len(task.graph.names)]
    assert 0.2 < vector_norm(vectors, dim=1).max() <= 1.0001
    if name == "transh":
        assert vector_norm(model.normals, dim=1).tolist() == pytest.approx([1, 1, 1], abs=1e-5)
        assert (model.normals * model.translations).sum(dim=1).abs().max() < 1e-5
    if name == "transr":
        assert vector_norm(model.translations, dim=1).max() <= 1.0001
        assert vector_norm(vectors @ model.matrices, dim=2).max() <= 1.0001


def test_transr_starts_from_transe():
    def train(transe, epochs):
        assert (transe.name, epochs) == ("transe", 10)
        transe.embedding.weight.fill_(0.1)
        transe.translations.data.fill_(0.2)

    model = make_model(graph_of([(0, 1, 0)], 2), Settings("transr", epochs=40), CPU)
    model.warm_start(train)
    assert (model.embedding.weight == 0.1).all()
    assert (model.translations == 0.2).all()


STAR = graph_of([(0, 1, 0), (0, 2, 1), (0, 3, 0), (4, 3, 0)], 6)
"""Its rarest targets are page 1, of role 0, and page 2, of role 1. Page 5 is in no edge."""


def assert_unseen_target_is(model, vectors):
    to_unseen = replace(STAR.rows(np.array([0])), target=np.array([5], np.int32))
    expected = (model.embedding.weight[0] + model.translations - vectors).square().sum(dim=1)
    torch.testing.assert_close(-model.scores(to_unseen)[0], expected)


def test_without_validation_an_unseen_page_is_the_mean_of_the_rarest(trainer):
    model = trainer.fit(STAR, Settings("transe", epochs=2, patience=0)).model
    assert_unseen_target_is(model, model.embedding.weight[[1, 2]].mean(dim=0))


@pytest.mark.parametrize(("gain", "by_role"), [(1, True), (0, False), (-1, False)])
def test_validation_gives_each_role_its_own_unseen_page_if_that_scores_better(gain, by_role):
    model = make_model(STAR, Settings("transe"), CPU)
    assert model.validate(lambda: 50 + gain * int(model.oov_by_role)) == 50 + max(gain, 0)
    first, second = model.embedding.weight[[1, 2]]
    shared = (first + second) / 2
    assert_unseen_target_is(model, torch.stack([first, second, shared]) if by_role else shared)
