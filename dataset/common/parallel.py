"""Mapping a function over jobs, in this process or on all cores."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Protocol, TypeVar

from dataset.common.errors import InputError

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


class Spread(Protocol):
    """A way to run jobs: in this process, on several cores, or on a cluster."""

    def __call__(
        self, function: Callable[[_Job], _Result], jobs: Iterable[_Job], /
    ) -> Iterator[_Result]:
        """Yield ``function(job)`` for each job, in order."""


def in_order(function: Callable[[_Job], _Result], jobs: Iterable[_Job], /) -> Iterator[_Result]:
    """Run the jobs in this process."""
    return map(function, jobs)


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def worker_pool(workers: int, *, fork: bool) -> Iterator[Executor]:
    """Yield a pool of processes. ``fork`` starts them at once, but breaks network clients."""
    context = multiprocessing.get_context("fork" if fork and sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(workers, context, _start_worker)
    gc.freeze()  # a collection would touch, and so copy, all the memory that forks share
    try:
        pool.submit(int)  # fork now, before there are sockets and threads to inherit
        yield pool
    except BrokenExecutor:
        raise InputError(
            "A worker was killed, perhaps for lack of memory. Run the same command to resume."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)
        gc.unfreeze()


@contextmanager
def on_cores(workers: int, *, fork: bool) -> Iterator[Spread]:
    """Yield a way to spread jobs over so many processes."""
    if workers == 1:
        yield in_order
        return

    def spread(function: Callable[[_Job], _Result], jobs: Iterable[_Job], /) -> Iterator[_Result]:
        running: deque[Future[_Result]] = deque()  # bounded, unlike Executor.map
        for job in jobs:
            running.append(pool.submit(function, job))
            if len(running) > 2 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()

    with worker_pool(workers, fork=fork) as pool:
        yield spread


def _start_worker() -> None:
    """Leave Ctrl-C to the parent, and never outlive it: a worker shares its lock on the crawl."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    assert parent is not None

    def exit_with_parent() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()
