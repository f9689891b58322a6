"""Text files in any common encoding, gzipped or not, local or at a URI."""

import codecs
import io
from typing import NamedTuple

import pyarrow as pa
from w3lib.encoding import html_encoding

from dataset.common.errors import InputError
from dataset.common.files import locate

_HEAD_BYTES = 1 << 20


class Head(NamedTuple):
    """A text file's encoding and its first whole lines, with their line ends."""

    encoding: str
    lines: list[str]


def open_bytes(path: str) -> pa.NativeFile:
    """Open a file for reading, and unpack it if it is gzipped, whatever its name."""
    filesystem, name = locate(path)
    with filesystem.open_input_stream(name, compression=None) as stream:
        gzipped = stream.read(2) == b"\x1f\x8b"
    return filesystem.open_input_stream(name, compression="gzip" if gzipped else None)


def first_bytes(path: str, size: int | None) -> bytes:
    """The start of a file, unpacked."""
    try:
        with open_bytes(path) as stream:
            return bytes(stream.read(size))
    except FileNotFoundError:
        raise InputError(f"{path} does not exist.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error}.") from None


def read_head(path: str, size: int | None = _HEAD_BYTES) -> Head:
    """Decode the start of a text file, or all of it if ``size`` is None."""
    head = first_bytes(path, size)
    whole = size is None or len(head) < size
    uncut = head if whole else head.rpartition(b"\n")[0]
    # Without "<", markup in a cell cannot pass for a declaration of the charset.
    encoding = html_encoding(None, uncut.replace(b"<", b""))
    text = codecs.decode(head, encoding, "replace").removeprefix("\ufeff")
    if "\0" in text:
        raise InputError(f"{path} is not text in a known encoding. Save it as CSV in UTF-8.")
    lines = list(io.StringIO(text, newline=""))
    return Head(encoding, lines if whole else lines[:-1] or lines)
