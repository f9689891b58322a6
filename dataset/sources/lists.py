"""The reader of lists of archives, such as Common Crawl's ``warc.paths``."""

import os
from pathlib import Path

from dataset.common.errors import InputError
from dataset.common.files import absolute
from dataset.sources.files import File, under
from dataset.tables.text import read_head

_SUFFIXES = (".paths", ".paths.gz", ".txt", ".txt.gz")


def is_list(file: File) -> bool:
    """A list must be named: one that lies in a folder of archives would repeat them."""
    return not file.folder and file.name.lower().endswith(_SUFFIXES)


def listed_archives(file: File, prefix: str | None) -> list[str]:
    """The location of each archive. Relative lines start at the prefix, or else beside the list."""
    address, mark, options = (file.location, "", "") if file.local else file.location.partition("?")
    folder = prefix or address.removesuffix(file.name) + mark + options
    lines = [line.strip() for line in read_head(file.location, None).lines]
    names = [line.strip("\"'") for line in lines if line and not line.startswith("#")]
    if not names:
        raise InputError(f"{file.location} lists no archive. Give a path or URI on each line.")
    return [name if "://" in name else _location(name, folder) for name in names]


def _location(name: str, folder: str) -> str:
    path = os.fsdecode(name.encode())  # the same bytes in any locale
    if path.startswith("~/") or Path(path).is_absolute():
        return absolute(Path(path).expanduser())
    relative = (name if "://" in folder else path).replace("\\", "/").removeprefix("./")
    return absolute(under(folder, relative))
