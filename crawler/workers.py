"""Processes that label pages while the event loop fetches more.

They are spoken to over sockets, from the loop itself. ``ProcessPoolExecutor`` passes each job
through two threads, which costs more than labelling a small page.
"""

import asyncio
import multiprocessing
import pickle
import signal
import socket
import struct
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import cast

from dataset.common.errors import InputError
from dataset.labelling.labeller import Labeller
from dataset.pages.capture import Capture
from dataset.pages.visits import Visit
from dataset.visit import visit

_LENGTH = struct.Struct("!Q")
_BUSY_BYTES = 100_000  # below this backlog the first worker gets a page, since its caches are warm


class WorkerKilled(InputError):
    """A worker ended before it had answered."""

    def __init__(self) -> None:
        super().__init__(
            "A worker was killed, perhaps for lack of memory. Run the same command to resume."
        )


class _Worker(asyncio.Protocol):
    """Our end of one worker's socket. Answers come in the order of the pages."""

    def __init__(self, channel: socket.socket) -> None:
        self.channel = channel
        self.backlog = 0
        self._transport: asyncio.Transport | None = None
        self._received = bytearray()
        self._waiting: deque[asyncio.Future[bytes]] = deque()

    async def label(self, capture: Capture) -> Visit:
        if not self._transport or self._transport.is_closing():
            raise WorkerKilled
        self._waiting.append(answer := asyncio.get_running_loop().create_future())
        self._transport.write(_framed(capture))
        self.backlog += len(capture.body)
        try:
            result: Visit | Exception = pickle.loads(await answer)
        finally:
            self.backlog -= len(capture.body)
        if isinstance(result, Exception):
            raise result
        return result

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._received += data
        while len(self._received) >= _LENGTH.size:
            end = _LENGTH.size + _LENGTH.unpack_from(self._received)[0]
            if len(self._received) < end:
                return
            if not (answer := self._waiting.popleft()).cancelled():
                answer.set_result(bytes(self._received[_LENGTH.size : end]))
            del self._received[:end]

    def connection_lost(self, exc: Exception | None) -> None:
        for answer in self._waiting:
            if not answer.cancelled():
                answer.set_exception(WorkerKilled())


class Workers:
    """Some processes that each run ``visit``."""

    def __init__(self, channels: Sequence[socket.socket]) -> None:
        self._workers = [_Worker(channel) for channel in channels]

    async def connect(self) -> None:
        """Join the running event loop."""
        for worker in self._workers:
            await asyncio.get_running_loop().create_connection(
                lambda worker=worker: worker,  # type: ignore[misc]
                sock=worker.channel,
            )

    async def label(self, capture: Capture) -> Visit:
        """What ``visit`` gives for a capture."""
        worker = min(self._workers, key=lambda worker: worker.backlog // _BUSY_BYTES)
        return await worker.label(capture)


@contextmanager
def labelling_workers(count: int, labeller: Labeller) -> Iterator[Workers]:
    """Start the processes. They may be forks, so do that before any thread is started."""
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    channels, processes = [], []
    try:
        for _ in range(count):
            ours, theirs = socket.socketpair()
            channels.append(ours)
            with theirs:
                arguments = theirs, channels, labeller
                processes.append(context.Process(target=_serve, args=arguments, daemon=True))  # type: ignore[attr-defined]
                processes[-1].start()
        yield Workers(channels)
    finally:
        for channel in channels:
            with suppress(OSError):  # the loop has closed those that it took
                channel.close()
        for process in processes:
            process.kill()
            process.join()


def _serve(channel: socket.socket, parents: Sequence[socket.socket], labeller: Labeller) -> None:
    """Label pages until the parent ends, which closes its end of the socket."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for inherited in parents:
        inherited.close()
    with suppress(OSError), channel.makefile("rb") as incoming:
        while length := incoming.read(_LENGTH.size):
            capture = pickle.loads(incoming.read(_LENGTH.unpack(length)[0]))
            try:
                answer = _framed(visit(capture, labeller))
            except Exception as error:
                answer = _framed(error)
            channel.sendall(answer)


def _framed(value: object) -> bytes:
    payload = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return _LENGTH.pack(len(payload)) + payload
