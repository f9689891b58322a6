"""The files behind a path or URI that the user named."""

import io
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from pyarrow import fs

from dataset.common.errors import InputError
from dataset.common.files import absolute, locate

Version = tuple[int, int | None]
"""A file's size and time, which tell when it has changed."""


class File(NamedTuple):
    """One file of an input."""

    location: str
    """An absolute path or a URI."""
    name: str
    """Its path inside ``folder``, or else its last name."""
    folder: str | None = None
    """The folder that the user named, or None if they named the file itself."""
    version: Version | None = None

    @property
    def local(self) -> bool:
        """Whether ``location`` is a path."""
        return "://" not in self.location


def files_of(name: str) -> list[File]:
    """The file that a path or URI names, or all the files under that folder, in order."""
    location = absolute(name.removeprefix("file://"))
    filesystem, root = locate(location)
    info = filesystem.get_file_info(root)
    if info.type == fs.FileType.NotFound:
        raise InputError(f"{name} does not exist.")
    if info.is_file:
        return [File(location, info.base_name, None, (info.size, info.mtime_ns))]
    if info.type != fs.FileType.Directory:
        raise InputError(f"{name} is neither a file nor a folder. Save it to a file first.")
    if "://" not in location:
        return sorted(_local_files(location))
    listing = filesystem.get_file_info(fs.FileSelector(root, recursive=True))
    found = {info.path.removeprefix(root).lstrip("/"): info for info in listing if info.is_file}
    return sorted(
        File(under(location, inner), inner, location, (info.size, info.mtime_ns))
        for inner, info in found.items()
    )


def _local_files(folder: str) -> Iterator[File]:
    """Unlike pyarrow's listing, this survives names that are not UTF-8, and loops of links."""
    seen = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders.sort()
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        for path in (Path(parent, name) for name in names):
            version = version_of(str(path)) if path.is_file() else None
            yield File(path.as_posix(), path.relative_to(folder).as_posix(), folder, version)


def under(folder: str, name: str) -> str:
    """The location of a file in a folder. A URI's options, after its ``?``, are kept."""
    address, mark, options = folder.partition("?") if "://" in folder else (folder, "", "")
    return f"{address.removesuffix('/')}/{name}{mark}{options}"


def version_of(location: str) -> Version | None:
    """A file's version, or None if it cannot be reached."""
    with suppress(InputError, OSError, ValueError):
        if "://" not in location:
            status = Path(location).stat()
            return status.st_size, status.st_mtime_ns
        filesystem, path = locate(location)
        if (info := filesystem.get_file_info(path)).is_file:
            return info.size, info.mtime_ns
    return None


def open_file(location: str) -> IO[bytes]:
    """Open a path or URI for reading, with ``seek``."""
    if "://" not in location:
        return Path(location).open("rb")
    filesystem, path = locate(location)
    return io.BufferedReader(filesystem.open_input_file(path), 1 << 20)
