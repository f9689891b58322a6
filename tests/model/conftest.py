import pytest
import torch

from dataset.tables.edges import EdgeFile
from model.evaluation.task import Task
from model.training.fit import Trainer
from model.training.team import Team

torch.set_num_threads(1)  # the tests already run on every core


@pytest.fixture(scope="session")
def trainer():
    return Trainer(Team(torch.device("cpu")))


@pytest.fixture(scope="session")
def task(demo_graphs):
    return Task.load(EdgeFile(demo_graphs / "full.parquet"))
