"""Real Ray nodes and an S3-compatible server, on loopback."""

import os
import signal
import socket
from itertools import pairwise

import psutil
import pyarrow.parquet as pq
import pytest
from moto.server import ThreadedMotoServer
from pyarrow import fs

from tests.crawler.server import Site
from tests.crawler.test_crawl import LINK, assert_whole, ring, wait_until
from tests.support import ENVIRONMENT, dataset, menu, prose, rows, run, start, write_warc

# With these, Arrow's S3 client asks no metadata service who or where it is.
AWS = {
    "AWS_ACCESS_KEY_ID": "test",
    "AWS_SECRET_ACCESS_KEY": "test",
    "AWS_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}
PRIVATE_RAY = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


@pytest.fixture(scope="module")
def cluster():
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (ENVIRONMENT | AWS | PRIVATE_RAY).items():
            patch.setenv(name, value)
        from ray.cluster_utils import Cluster

        # The API server would probe cloud metadata addresses.
        patch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
        nodes = Cluster()
        for cpus in (0, 1, 1):  # a head and two workers
            nodes.add_node(num_cpus=cpus, object_store_memory=100 << 20)
        yield nodes
        nodes.shutdown()


@pytest.fixture(scope="module")
def archives(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archives")
    for number in range(4):
        html = menu(*range(150)) + prose("/cited") + "<p>" + "word " * 5_000
        pages = {f"https://site{number}.example/{page}": html for page in range(400)}
        write_warc(folder / f"{number}.warc.gz", pages)
    dataset("ingest", folder, "--out", crawl := tmp_path_factory.mktemp("local"))
    return folder, rows(crawl / "links", *LINK)


def kill_a_busy_worker(cluster):
    nodes = [node.all_processes["raylet"][0].process.pid for node in cluster.worker_nodes]
    workers = [child for pid in nodes for child in psutil.Process(pid).children()]
    busy = next(worker for worker in workers if "ray::_call" in "".join(worker.cmdline()))
    busy.send_signal(signal.SIGKILL)


def test_ingest_from_s3_to_s3_gives_the_local_rows(cluster, archives):
    folder, expected = archives
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    try:
        options = f"?endpoint_override=127.0.0.1:{server.get_host_and_port()[1]}&scheme=http"
        options += "&region=us-east-1&allow_bucket_creation=true"
        store, _ = fs.FileSystem.from_uri(f"s3://bucket{options}")
        store.create_dir("bucket")
        files = {path.name: path.read_bytes() for path in sorted(folder.iterdir())}
        files["bad.warc.gz"] = b"not an archive"
        files["warc.paths"] = "\n".join([*files, "absent.warc.gz"]).encode()
        for name, content in files.items():
            with store.open_output_stream(f"bucket/{name}", compression=None) as stream:
                stream.write(content)

        command = ["ingest", f"s3://bucket/warc.paths{options}", "--ray", cluster.address]
        done = run("dataset", *command, "--out", f"s3://bucket/crawl{options}", env=os.environ)
        assert all(name in done.stderr for name in ("bad.warc.gz", "absent.warc.gz"))
        links = pq.read_table("bucket/crawl/links", filesystem=store, columns=list(LINK))
        assert list(zip(*links.to_pydict().values(), strict=True)) == expected
    finally:
        server.stop()


def test_a_killed_worker_loses_nothing_and_a_rerun_writes_nothing(cluster, archives, tmp_path):
    folder, expected = archives
    command = ["dataset", "ingest", folder, "--out", tmp_path, "--ray", cluster.address]
    with start(*command, env=os.environ) as job:
        wait_until(lambda: any(tmp_path.glob("pages/*.parquet")))
        kill_a_busy_worker(cluster)
        assert job.wait() == 0, job.stderr.read()
    assert rows(tmp_path / "links", *LINK) == expected
    written = {path: path.stat().st_mtime_ns for path in tmp_path.glob("*/*")}
    run(*command, env=os.environ)
    assert {path: path.stat().st_mtime_ns for path in tmp_path.glob("*/*")} == written


def test_each_site_keeps_its_delay_though_a_worker_dies(cluster, tmp_path):
    with Site({}, ring(25)) as first, Site({}, ring(25)) as second:
        seeds = [f"{site.url}/p{page}" for site in (first, second) for page in (0, 12)]
        options = ["--out", tmp_path, "--delay", 0.2, "--ray", cluster.address]
        with start("crawler", "--seed", *seeds, *options, env=os.environ) as job:
            wait_until(lambda: any(tmp_path.glob("pages/*.parquet")))
            kill_a_busy_worker(cluster)
            assert job.wait() == 0, job.stderr.read()
    assert_whole(tmp_path, 50)
    for site in (first, second):
        assert min(b.time - a.time for a, b in pairwise(site.requests)) >= 0.19


def test_a_private_instance_starts_no_api_server(archives, tmp_path):
    folder, expected = archives
    with start(
        "dataset", "ingest", folder / "0.warc.gz", "--out", tmp_path, "--ray", "local"
    ) as job:
        wait_until(lambda: (tmp_path / "crawl.json").exists())
        started = " ".join(
            " ".join(child.cmdline()) for child in psutil.Process(job.pid).children()
        )
        assert job.wait() == 0, job.stderr.read()
    assert "raylet" in started
    assert "dashboard.py" not in started
    assert rows(tmp_path / "links", *LINK) == expected[: len(expected) // 4]


def test_an_address_where_no_cluster_answers_is_an_error(archives, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as closed:
        address = f"127.0.0.1:{closed.getsockname()[1]}"
    done = run("dataset", "ingest", archives[0], "--out", tmp_path, "--ray", address, status=1)
    assert f"No Ray cluster answers at {address}" in done.stderr
