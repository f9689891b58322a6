import socket

import pytest
import torch
from safetensors.torch import load_file

from model.train import command
from tests.support import ENVIRONMENT, run


@pytest.mark.parametrize("model", ["composed", "transh"])
def test_two_ranks_reach_the_weights_of_one_process(demo_graphs, tmp_path, model):
    options = [str(demo_graphs / "biased.parquet"), "--model", model, "--epochs", "3"]
    options += ["--device", "cpu", "--test-share", "0"]
    command.main([*options, "--out", str(tmp_path / "one")], standalone_mode=False)

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    ranks = ["--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    # torch asks DNS for the name of each peer, unless the resolver may make no attempt.
    loopback = {"GLOO_SOCKET_IFNAME": socket.if_indextoname(1), "RES_OPTIONS": "attempts:0"}
    options += ["--out", tmp_path / "two"]
    run("torch.distributed.run", *ranks, "-m", "model.train", *options, env=ENVIRONMENT | loopback)

    one, two = (load_file(tmp_path / name / "weights.safetensors") for name in ("one", "two"))
    torch.testing.assert_close(two, one, atol=5e-4, rtol=1e-3)
