import pytest
import torch

from dataset.tables.edges import EdgeFile
from model.evaluation.task import Task
from model.training.fit import Trainer

torch.set_num_threads(1)  # the tests already run on every core


@pytest.fixture(scope="session")
def trainer():
    return Trainer("cpu")


@pytest.fixture(scope="session")
def task(demo_graphs):
    return Task.load(EdgeFile(demo_graphs / "full.parquet"))
