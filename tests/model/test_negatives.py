from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from model import devices
from model.devices import seeded
from model.models.negatives import NegativeSampler
from tests.model.graphs import CPU, graph_of


@pytest.fixture(
    params=[("cpu",), ()], ids=["as on the CPU", "as on a GPU"], autouse=True, scope="module"
)
def _skipping(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(devices, "_SKIPPING_DEVICES", request.param)
        yield


def corrupt(graph, alpha, side="uniform", repeats=1):
    sampler = NegativeSampler(graph, alpha, side, CPU)
    positives = sampler.triples.repeat(repeats, 1)
    with seeded(0, CPU):
        negatives, usable = sampler.sample(positives)
    return np.array([positives[usable].numpy(), negatives[usable].numpy()])


@pytest.mark.parametrize("alpha", [0.3, 0.7, 1])
def test_the_three_kinds_have_the_papers_shares(task, alpha):
    true, false = corrupt(task.graph, alpha, repeats=20)
    assert ((true != false).sum(axis=1) == 1).all()
    shares = (true != false).mean(axis=0)
    assert shares.tolist() == pytest.approx([alpha / 2, alpha / 2, 1 - alpha], abs=0.006)


def test_bern_replaces_the_side_that_has_few_pages():
    star = graph_of([(source, 5 + 4 * source + n, 0) for source in range(5) for n in range(4)], 25)
    true, false = corrupt(star, 1, "bern", repeats=1_000)
    assert (true != false).mean(axis=0).tolist() == pytest.approx([0.8, 0.2, 0], abs=0.01)


@given(st.sets(st.tuples(*[st.integers(0, 2)] * 3), min_size=1), st.floats(0.01, 1))
def test_no_negative_is_a_training_triple(triples, alpha):
    true, false = corrupt(graph_of(sorted(triples), 3), alpha, repeats=10)
    assert set(map(tuple, true.tolist())) <= triples
    assert not set(map(tuple, false.tolist())) & triples


def test_redrawing_finds_each_free_page_equally_often():
    # Page 0 links to 0, 1 and 2, so a target must be drawn again half the time.
    graph = graph_of([(0, 0, 0), (0, 1, 0), (0, 2, 0), (3, 4, 1), (4, 5, 1)], 6)
    true, false = corrupt(graph, 1, repeats=3_000)
    assert len(true) > 0.99 * 15_000
    targets = false[(true[:, 0] == 0) & (false[:, 0] == 0), 1]
    assert np.bincount(targets) / len(targets) == pytest.approx([0] * 3 + [1 / 3] * 3, abs=0.02)


def test_sampling_ends_on_a_graph_that_has_every_triple():
    assert not corrupt(graph_of(list(product(range(3), repeat=3)), 3), 0.5).size
