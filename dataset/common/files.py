"""Local paths and URIs."""

from pathlib import Path

import pyarrow as pa
from pyarrow import fs

from dataset.common.errors import InputError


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
