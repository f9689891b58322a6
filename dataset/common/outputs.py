"""No command replaces or mixes into output that it did not make for the same input.

``made_from`` is any JSON value that names the command and its input. It is kept in a hidden
stamp, inside a folder or beside a file.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dataset.common.errors import InputError

_STAMP = ".linkroles"


@contextmanager
def claim_folder(folder: Path, made_from: object, *, force: bool = False) -> Iterator[None]:
    """Make sure that ``folder`` exists and is this command's to write in. Deletes nothing."""
    stamp, expected = folder / _STAMP, json.dumps(made_from, sort_keys=True)
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give --out a folder.")
    occupied = folder.exists() and any(path != stamp for path in folder.iterdir())
    if occupied and not force and not _says(stamp, expected):
        raise _occupied(folder)
    folder.mkdir(parents=True, exist_ok=True)
    if not occupied:  # a folder that is taken by force stays its old owner's until we succeed
        stamp.write_text(expected)
    yield
    stamp.write_text(expected)


@contextmanager
def claim_file(path: Path, made_from: object, *, force: bool = False) -> Iterator[Path]:
    """Like ``atomic``, but refuse at once if ``path`` holds something else or was edited."""
    stamp = path.with_name(f".{path.name}{_STAMP}")

    def expected() -> str:
        status = path.stat()
        return json.dumps([made_from, status.st_size, status.st_mtime_ns], sort_keys=True)

    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file. Give --out a file name.")
    if not force and path.exists() and path.stat().st_size and not _says(stamp, expected()):
        raise _occupied(path)
    with atomic(path) as draft:
        yield draft
    stamp.write_text(expected())


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a hidden path with the same suffixes, which becomes ``path`` once fully written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}-{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _says(stamp: Path, expected: str) -> bool:
    return stamp.is_file() and stamp.read_text() == expected


def _occupied(path: Path) -> InputError:
    return InputError(
        f"{path} holds something that this command did not make from this input. "
        "Choose another --out, or replace it with --force."
    )
