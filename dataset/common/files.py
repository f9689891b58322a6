"""Local paths and URIs, locks, and writing a file whole or not at all."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
from filelock import FileLock, Timeout
from pyarrow import fs

from dataset.common.errors import InputError


class Busy(InputError):
    """Another process holds a lock."""


def locate(location: str | Path) -> tuple[fs.FileSystem, str]:
    """Split a local path, or a URI such as ``s3://bucket/key``, into file system and path."""
    if "://" not in str(location):
        return fs.LocalFileSystem(), Path(location).resolve().as_posix()
    try:
        filesystem, path = fs.FileSystem.from_uri(str(location))
    except pa.ArrowException as error:
        raise InputError(
            f"{error}. Give a local path, or an s3://, gs:// or hdfs:// URI."
        ) from None
    return filesystem, path


def absolute(location: str | Path) -> str:
    """A path or URI as a process in another working directory would name it."""
    return str(location) if "://" in str(location) else locate(location)[1]


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a hidden path, which becomes ``path`` once it is fully written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    try:
        yield draft
        flush_to_disk(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def flush_to_disk(path: Path) -> None:
    """Wait until a file would survive a power cut."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def run_to_completion(steps: Callable[[], None]) -> None:
    """Run steps that are safe to repeat and must not stop halfway: after Ctrl-C, repeat them."""
    try:
        steps()
    except (OSError, KeyboardInterrupt):
        steps()


@contextmanager
def locked(path: Path, busy: str) -> Iterator[None]:
    """Hold a lock that ends with this process, or raise ``Busy`` with the message ``busy``."""
    lock = FileLock(path, blocking=False, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise Busy(busy) from None
    try:
        yield
    finally:
        lock.release()
