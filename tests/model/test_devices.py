"""What can be known of the GPU's path without a GPU."""

import os

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from model import Settings, devices
from model.devices import GPU_EDGES, choose_device
from model.models.registry import make_model
from model.settings import MODELS, PAPER_MODELS
from model.training.distributed import ProcessGroup
from model.training.loop import Stage
from tests.model.graphs import CPU, graph_of
from tests.model.own import Bilinear, DistMult

META = torch.device("meta")
"""Its tensors have shapes and no values, so whatever would wait for a GPU fails on it."""


class CopiesToDevice(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.count = 0

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        result = func(*args, **kwargs or {})
        if func is torch.ops.aten._to_copy.default:
            self.count += args[0].device != result.device
        return result


@pytest.mark.parametrize("wait", [torch.Tensor.nonzero, torch.Tensor.tolist, torch.bincount, bool])
def test_the_meta_device_traps_a_wait(wait):
    with pytest.raises((RuntimeError, NotImplementedError)):
        wait(torch.ones(1, dtype=torch.long, device=META))


@pytest.mark.parametrize("model", [*MODELS, Bilinear, DistMult])
def test_an_epoch_never_waits_for_the_device(task, model):
    settings = Settings(model, batch=len(task.graph) // 2 + 1, start="scratch", text=False)
    stage = Stage("", make_model(task.graph, settings, META), 2, ProcessGroup())
    assert stage.train_epoch(0).is_meta
    if model in PAPER_MODELS:  # their triples stay on the device too
        with CopiesToDevice() as copies:
            stage.train_epoch(1)
        assert copies.count == 0


@pytest.mark.parametrize("model", MODELS)
def test_computing_every_row_takes_the_same_steps_as_skipping_some(model, monkeypatch):
    graph = graph_of([(s, t, t % 3) for s in range(20) for t in range(20, 35)], 35)
    settings = Settings(model, start="scratch", text=False, rate=0.3)
    skipping, computing = (make_model(graph, settings, CPU) for _ in range(2))
    with devices.seeded(0, CPU):
        batches = list(skipping.batches(np.random.default_rng(0)))
    skipping.batches = computing.batches = lambda _: batches
    Stage("", skipping, 3, ProcessGroup()).run()
    monkeypatch.setattr(devices, "_SKIPPING_DEVICES", ())
    Stage("", computing, 3, ProcessGroup()).run()
    torch.testing.assert_close(skipping.state_dict(), computing.state_dict(), atol=1e-3, rtol=1e-3)


def test_auto_leaves_small_jobs_to_the_cpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    environment = dict(os.environ)
    assert choose_device("auto", GPU_EDGES - 1) == CPU
    assert choose_device("auto", GPU_EDGES) == choose_device("cuda", 1) == torch.device("cuda:0")
    assert dict(os.environ) == environment
    assert not torch.are_deterministic_algorithms_enabled()
