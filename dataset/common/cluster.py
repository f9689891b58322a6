"""Jobs on a Ray cluster."""

import os
import socket
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any, TypeVar

from dataset.common.errors import InputError
from dataset.common.parallel import Spread

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")
_RETRIES = 5
_CONNECT_SECONDS = 10


@contextmanager
def on_ray(address: str, **task_options: float) -> Iterator[Spread]:
    """Yield a way to spread jobs over a cluster, or over a private one if ``address`` is "local".

    Ray runs a job again if its worker dies, so jobs must be safe to repeat.
    """
    if not find_spec("ray"):
        raise InputError('--ray needs Ray. Install it with `pip install ".[ray]"`.')
    if address == "local":  # Ray reads these on import: listen on loopback, and report nothing
        os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
    import ray

    try:
        with _local_options() if address == "local" else _cluster_options(address) as options:
            ray.init(address, log_to_driver=False, logging_level="CRITICAL", **options)
    except (OSError, OverflowError, ValueError) as error:
        raise InputError(f"No Ray cluster answers at {address}: {error}") from None

    def spread(function: Callable[[_Job], _Result], jobs: Iterable[_Job], /) -> Iterator[_Result]:
        task = ray.remote(max_retries=_RETRIES, **task_options)(_call)
        shared = ray.put(function)
        for result in [task.remote(shared, job) for job in jobs]:
            yield ray.get(result)

    try:
        yield spread
    except ray.exceptions.RayTaskError as error:
        raise error.cause from error
    except ray.exceptions.RayError as error:
        raise InputError(f"Ray gave up: {error} Run the same command again to resume.") from None
    finally:
        ray.shutdown()


@contextmanager
def _local_options() -> Iterator[dict[str, Any]]:
    """Keep Ray's API server from starting, by giving it a port that is taken.

    Even with the dashboard and usage statistics off, that server probes cloud metadata addresses.
    """
    with socket.create_server(("127.0.0.1", 0)) as taken:
        host, port = taken.getsockname()
        yield {"include_dashboard": False, "dashboard_host": host, "dashboard_port": port}


@contextmanager
def _cluster_options(address: str) -> Iterator[dict[str, Any]]:
    """Try the address first, since Ray would go on trying a wrong one for minutes."""
    host, _, port = address.rpartition("//")[2].rpartition(":")
    if port.isdecimal():
        socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
    yield {}


def _call(function: Any, job: Any) -> Any:
    return function(job)
