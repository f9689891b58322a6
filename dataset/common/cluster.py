"""Jobs on a Ray cluster."""

import os
import socket
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from importlib.util import find_spec
from typing import Any, TypeVar

from dataset.common.errors import InputError
from dataset.common.parallel import Spread

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")
_RETRIES = 5
_KNOCK_SECONDS = 10


@contextmanager
def private_ray() -> Iterator[None]:
    """Ray nodes started in here listen on loopback and contact no one.

    With both the dashboard and usage statistics off, Ray still starts its API server, which
    probes cloud metadata addresses and reports that statistics are off. No option stops it.
    """
    from unittest.mock import patch

    os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
    with patch("ray._private.node.Node.start_api_server"):
        yield


@contextmanager
def on_ray(address: str, **task_options: float) -> Iterator[Spread]:
    """Ray runs a job again if its worker dies, so jobs must be safe to repeat."""
    if not find_spec("ray"):
        raise InputError('--ray needs Ray. Install it with `pip install ".[ray]"`.')
    with private_ray() if address == "local" else nullcontext():
        import ray

        try:
            host, _, port = address.rpartition("//")[2].rpartition(":")
            if port.isdecimal():  # Ray would go on knocking for minutes
                socket.create_connection((host.strip("[]"), int(port)), _KNOCK_SECONDS).close()
            ray.init(address, logging_level="ERROR", log_to_driver=False)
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


def _call(function: Any, job: Any) -> Any:
    return function(job)
